"""Times the ROC area and PCA beside scikit-learn's fastest way."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from sklearn.decomposition import PCA
from sklearn.metrics import roc_auc_score

import datasets
import yardstick
from datasets import Data, Labelled
from peers import Run
from yardstick import Row


def ranked() -> Labelled:
    """Synthetic: ten million probabilities, nearly all distinct."""
    rng = np.random.default_rng(0)
    y = rng.integers(0, 2, 10_000_000)
    return 1 / (1 + np.exp(-rng.normal(y)))[:, None], y


class RocArea:
    tolerance = 1e-9
    checks_peer = False

    def arguments(self, data: Data) -> list[object]:
        return ["roc"]

    def peer(self, data: Data) -> Run:
        return lambda: np.array([roc_auc_score(data.y, data.x[:, 0])])

    def error(self, data: Data, answer: np.ndarray) -> float:
        return float(np.abs(answer - self.peer(data)()).max())


@dataclass
class TwoComponents:
    """The error is the largest difference in a loading."""

    solver: Literal["covariance_eigh", "arpack"]
    tolerance = 1e-5
    checks_peer = False

    def arguments(self, data: Data) -> list[object]:
        return ["pca"]

    def peer(self, data: Data) -> Run:
        return lambda: PCA(2, svd_solver=self.solver).fit(data.x).components_

    def error(self, data: Data, answer: np.ndarray) -> float:
        return float(np.abs(answer - self.peer(data)().ravel()).max())


ROWS = [
    Row("roc-area", "ranked", "sklearn roc_auc_score", RocArea()),
    Row("pca-fashion", "fashion", "sklearn covariance_eigh", TwoComponents("covariance_eigh")),
    Row("pca-tall", "tall", "sklearn covariance_eigh", TwoComponents("covariance_eigh")),
    Row("pca-glosses", "glosses", "sklearn arpack", TwoComponents("arpack")),
    Row("pca-nouns", "nouns", "sklearn arpack", TwoComponents("arpack")),
]

if __name__ == "__main__":
    datasets.BUILDERS["ranked"] = ranked
    yardstick.main(ROWS)
