"""The estimators that make one fit."""

from collections.abc import Sequence
from os import PathLike
from typing import Any, Literal, Self

import numpy as np
import scipy.sparse as sp
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.validation import check_is_fitted

from . import _core
from ._fitting import Fit, Problem, is_number, require, require_among, rule_of, threads_of, warn_of_shortfall
from ._inputs import Array, ClassWeight, Matrix, Targets, features_of, rows_of
from ._model_files import labels_in_files, save, squeezed


class LinearClassifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """Predicts from `coef_`, `intercept_` and `classes_` as they are at the call, so they can be edited or set."""

    classes_: Array
    coef_: Array
    intercept_: Array
    gap_: float | None
    n_features_in_: int
    feature_names_in_: Array

    class_weight: ClassWeight
    n_jobs: int | None

    def predict(self, X: Matrix) -> Array:
        """The class of each row."""
        codes = self._apply(_core.Model.predict, X)
        return np.asarray(self.classes_)[codes]

    def decision_function(self, X: Matrix) -> Array:
        """A column of scores for each class. For two classes, one score, which is positive for `classes_[1]`."""
        return squeezed(self._in_precision_of_fit(self._apply(_core.Model.decision_function, X), X))

    def save(self, path: str | PathLike[str]) -> None:
        """Writes a model file, which C++, the command line and `hyperplane.load` read."""
        check_is_fitted(self)
        labels, names = labels_in_files(np.asarray(self.classes_))
        save(self._model(labels), names, list(getattr(self, "feature_names_in_", [])), path)

    def sparsify(self) -> Self:
        """Keeps `coef_` as a sparse matrix, which makes the pickle of an L1 model small."""
        check_is_fitted(self)
        self.coef_ = sp.csr_matrix(self.coef_)
        return self

    def densify(self) -> Self:
        """Keeps `coef_` as an array again."""
        check_is_fitted(self)
        self.coef_ = dense(self.coef_)
        return self

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "coef_")

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags

    def _loss(self) -> _core.Loss:
        return _core.Loss.log

    def _problem(self, x: Matrix, y: ArrayLike, sample_weight: ArrayLike | None) -> tuple[Matrix, Problem]:
        x = features_of(self, x, reset=True)
        return x, Problem(self, self._loss(), x, Targets.of(y, sample_weight, self.class_weight, x.shape[0]))

    def _take(self, classes: Array, fit: Fit) -> None:
        self.classes_, self.coef_, self.intercept_, self.gap_ = classes, fit.weights, fit.intercepts, fit.gap

    def _model(self, labels: Array) -> _core.Model:
        weights = np.atleast_2d(np.asarray(dense(self.coef_), np.float64))
        intercepts = np.full(len(weights), self.intercept_, np.float64)
        return _core.Model(rule_of(self._loss(), len(weights)), weights, intercepts, labels, 0.5, self._loss())

    def _apply(self, method: Any, x: Matrix) -> Array:
        if not self.__sklearn_is_fitted__():
            check_is_fitted(self)
        rows = rows_of(features_of(self, x, reset=False))
        return method(self._model(np.arange(len(self.classes_), dtype=np.int32)), rows, threads_of(self.n_jobs))

    def _in_precision_of_fit(self, values: Array, x: Matrix) -> Array:
        single = getattr(x, "dtype", None) == np.float32 == getattr(self.coef_, "dtype", None)
        return values.astype(np.float32) if single else values


class LogisticClassifier(LinearClassifier):
    def predict_proba(self, X: Matrix) -> Array:
        """A column of probabilities for each of `classes_`."""
        return self._in_precision_of_fit(self._apply(_core.Model.predict_proba, X), X)

    def predict_log_proba(self, X: Matrix) -> Array:
        """The logarithms of `predict_proba`."""
        return np.log(self.predict_proba(X))

    def _check_solver(self) -> None:
        require_among("solver", self.solver, "lbfgs", "liblinear", "newton-cg", "newton-cholesky", "sag", "saga")
        if self.solver == "liblinear":  # the others ignore it in scikit-learn too
            check_intercept_scaling(self)


def dense(matrix: Matrix) -> Array:
    return matrix.toarray() if sp.issparse(matrix) else matrix


def check_intercept_scaling(estimator: Any) -> None:
    holds = estimator.intercept_scaling == 1 or not estimator.fit_intercept
    require("intercept_scaling", estimator.intercept_scaling, holds, "1, since the intercept is never penalised")


def l1_ratios_under(penalty: str | None, name: str, given: Sequence[Any]) -> list[float]:
    """The shares of L1 that the older parameter `penalty` and the `given` ones mean together."""
    for ratio in given:
        holds = (is_number(ratio) and 0 <= ratio <= 1) or (ratio is None and penalty != "elasticnet")
        require(name, ratio, holds, "from 0 to 1")
    ratios = [float(ratio or 0) for ratio in given]
    if penalty not in ("l1", "l2"):
        return ratios
    meant = float(penalty == "l1")
    for ratio in ratios:
        require(name, ratio, ratio in (0, meant), f"left out beside penalty={penalty!r}")
    return [meant]


class LogisticRegression(LogisticClassifier):
    """Logistic regression for two classes and softmax regression for more, as in scikit-learn.

    It minimises `C * sum(weight * log_loss) + (1 - l1_ratio) / 2 * |W|^2 + l1_ratio * |W|_1`.

    `tol` is how far above its optimum the objective may end, relative to it, and the fitted `gap_` is the bound that
    was proved. `n_jobs` is the count of threads, or None for all. `solver`, `dual`, `max_iter`, `warm_start`,
    `random_state` and `verbose` have no effect.
    """

    n_iter_: Array

    def __init__(
        self,
        penalty: Literal["l1", "l2", "elasticnet", "deprecated"] | None = "deprecated",
        *,
        C: float = 1.0,
        l1_ratio: float | None = 0.0,
        dual: bool = False,
        tol: float = 1e-6,
        fit_intercept: bool = True,
        intercept_scaling: float = 1,
        class_weight: ClassWeight = None,
        random_state: object = None,
        solver: str = "lbfgs",
        max_iter: int = 100,
        verbose: int = 0,
        warm_start: bool = False,
        n_jobs: int | None = None,
    ) -> None:
        self.penalty = penalty
        self.C = C
        self.l1_ratio = l1_ratio
        self.dual = dual
        self.tol = tol
        self.fit_intercept = fit_intercept
        self.intercept_scaling = intercept_scaling
        self.class_weight = class_weight
        self.random_state = random_state
        self.solver = solver
        self.max_iter = max_iter
        self.verbose = verbose
        self.warm_start = warm_start
        self.n_jobs = n_jobs

    def fit(self, X: Matrix, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """Fits to the optimum, and gives a `ConvergenceWarning` if it cannot."""
        self._check_solver()
        require_among("penalty", self.penalty, "l1", "l2", "elasticnet", None, "deprecated")
        require("C", self.C, is_number(self.C) and self.C > 0, "above 0")
        require("C", self.C, self.penalty is not None or self.C in (1, np.inf), "left out beside penalty=None")
        [l1_ratio] = l1_ratios_under(self.penalty, "l1_ratio", [self.l1_ratio])
        _, problem = self._problem(X, y, sample_weight)
        fit = problem.fit(np.inf if self.penalty is None else float(self.C), l1_ratio)
        self._take(problem.targets.classes, fit)
        self.n_iter_ = np.array([fit.passes], np.int32)
        warn_of_shortfall(self, [fit])
        return self


class LinearSVC(LinearClassifier):
    """A linear support vector machine, with one class against the rest for more than two, as in scikit-learn.

    It minimises `C * sum(weight * loss) + |W|^2 / 2`, or `+ |W|_1`. Unlike scikit-learn's, it does not penalise the
    intercept, and a class's weight holds for its rows in every hyperplane's fit.

    `tol`, `gap_` and `n_jobs` are as in `LogisticRegression`. `dual`, `max_iter`, `random_state` and `verbose` have no
    effect.
    """

    n_iter_: int

    def __init__(
        self,
        penalty: Literal["l1", "l2"] = "l2",
        loss: Literal["squared_hinge", "hinge"] = "squared_hinge",
        *,
        dual: bool | Literal["auto"] = "auto",
        tol: float = 1e-6,
        C: float = 1.0,
        multi_class: Literal["ovr"] = "ovr",
        fit_intercept: bool = True,
        intercept_scaling: float = 1,
        class_weight: ClassWeight = None,
        verbose: int = 0,
        random_state: object = None,
        max_iter: int = 1000,
        n_jobs: int | None = None,
    ) -> None:
        self.penalty = penalty
        self.loss = loss
        self.dual = dual
        self.tol = tol
        self.C = C
        self.multi_class = multi_class
        self.fit_intercept = fit_intercept
        self.intercept_scaling = intercept_scaling
        self.class_weight = class_weight
        self.verbose = verbose
        self.random_state = random_state
        self.max_iter = max_iter
        self.n_jobs = n_jobs

    def fit(self, X: Matrix, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """Fits to the optimum, and gives a `ConvergenceWarning` if it cannot."""
        require_among("penalty", self.penalty, "l2", "l1")
        require_among("loss", self.loss, "squared_hinge", "hinge")
        require("penalty", self.penalty, self.penalty == "l2" or self.loss != "hinge", "'l2' beside loss='hinge'")
        require_among("multi_class", self.multi_class, "ovr")
        require("C", self.C, is_number(self.C) and 0 < self.C < np.inf, "above 0 and finite")
        check_intercept_scaling(self)
        _, problem = self._problem(X, y, sample_weight)
        fit = problem.fit(float(self.C), float(self.penalty == "l1"))
        self._take(problem.targets.classes, fit)
        self.n_iter_ = fit.passes
        warn_of_shortfall(self, [fit])
        return self

    def _loss(self) -> _core.Loss:
        return _core.Loss[self.loss]
