"""Linear classifiers that prove their optimum, as scikit-learn estimators."""

from importlib.metadata import version

from ._estimators import LinearSVC, LogisticRegression
from ._model_files import Model, load
from ._tuning import LogisticRegressionCV

__all__ = ["LinearSVC", "LogisticRegression", "LogisticRegressionCV", "Model", "load"]
__version__ = version(__name__)
