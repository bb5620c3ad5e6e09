"""Times each public function on a small and a large table, beside the nearest call of scikit-learn and its kin."""

import pickle
import subprocess
import sys
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import polars
import statsmodels.api as sm
from scipy import special, stats
from sklearn import metrics, model_selection
from sklearn.calibration import calibration_curve
from sklearn.decomposition import PCA
from sklearn.linear_model import LogisticRegression, SGDClassifier
from sklearn.multiclass import OneVsOneClassifier, OneVsRestClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from threadpoolctl import threadpool_limits

import datasets
from datasets import Data
from yardstick import build_driver, time_peer

Calls = dict[str, Callable[[], Any]]


def lbfgs() -> LogisticRegression:
    """With its default tolerance, but never cut short."""
    return LogisticRegression(max_iter=1000)


def kernels(z: np.ndarray, y: np.ndarray) -> Calls:
    return {
        "softmax": lambda: special.softmax(z, axis=1),
        "softmax into out": lambda: special.softmax(z, axis=1),
        "log_softmax": lambda: special.log_softmax(z, axis=1),
        "logsumexp": lambda: special.logsumexp(z, axis=1),
        "sigmoid": lambda: special.expit(z),
        "log_sigmoid": lambda: special.log_expit(z),
        "argmax": lambda: z.argmax(axis=1),
        "one_hot": lambda: np.eye(z.shape[1])[y],
    }


def predictions(model: LogisticRegression, x: np.ndarray, y: np.ndarray) -> Calls:
    pairs = OneVsOneClassifier(lbfgs()).fit(x, y)
    return {
        "predict": lambda: model.predict(x),
        "predict_proba": lambda: model.predict_proba(x),
        "decision_function": lambda: model.decision_function(x),
        "signed_distance": lambda: model.decision_function(x) / np.linalg.norm(model.coef_, axis=1),
        "one-vs-one predict": lambda: pairs.predict(x),
    }


def scores(y: np.ndarray, p: np.ndarray) -> Calls:
    predicted, is_first, first = p.argmax(axis=1), y == 0, p[:, 0].copy()
    return {
        "accuracy": lambda: metrics.accuracy_score(y, predicted),
        "accuracy_interval": lambda: stats.binomtest(int((y == predicted).sum()), len(y)).proportion_ci(0.95, "wilson"),
        "majority_baseline": lambda: np.unique(y, return_counts=True)[1].max() / len(y),
        "log_loss": lambda: metrics.log_loss(y, p),
        "brier_score": lambda: metrics.brier_score_loss(y, p),
        "top_k_accuracy": lambda: metrics.top_k_accuracy_score(y, p),
        "confusion_matrix": lambda: metrics.confusion_matrix(y, predicted),
        "roc_auc": lambda: metrics.roc_auc_score(is_first, first),
        "average_precision": lambda: metrics.average_precision_score(is_first, first),
        "roc_curve": lambda: metrics.roc_curve(is_first, first),
        "precision_recall_curve": lambda: metrics.precision_recall_curve(is_first, first),
        "calibration_bins": lambda: calibration_curve(is_first, first, n_bins=10),
    }


def fits(x: np.ndarray, y: np.ndarray) -> Calls:
    classes = np.unique(y)

    def descend() -> None:
        weights, targets = np.zeros((x.shape[1], len(classes))), np.eye(len(classes))[y]
        for _ in range(20):
            weights -= 0.1 / len(y) * x.T @ (special.softmax(x @ weights, axis=1) - targets)

    def learn_online() -> None:
        learner = SGDClassifier("log_loss")
        for first in range(0, len(y), 100):
            learner.partial_fit(x[first : first + 100], y[first : first + 100], classes)

    return {
        "split": lambda: model_selection.train_test_split(x, y, test_size=0.2, stratify=y),
        "stratified_folds": lambda: list(model_selection.StratifiedKFold(5, shuffle=True).split(x, y)),
        "pca": lambda: PCA(2).fit_transform(x),
        "SoftmaxRegression": lambda: lbfgs().fit(x, y),
        "OneVsRest": lambda: OneVsRestClassifier(lbfgs()).fit(x, y),
        "OneVsOne": lambda: OneVsOneClassifier(lbfgs()).fit(x, y),
        "Sgd": lambda: SGDClassifier("log_loss", max_iter=5, tol=None, n_jobs=-1).fit(x, y),
        "GradientDescent": descend,
        "OnlineLearner": learn_online,
        "cross_validate": lambda: model_selection.cross_val_predict(lbfgs(), x, y, method="predict_proba"),
        "infer": lambda: sm.Logit(y == 0, sm.add_constant(x)).fit(disp=False).bse,
    }


def files(path: Path) -> Calls:
    table = pd.read_csv(path)
    y = table.pop("label")
    pipeline = make_pipeline(StandardScaler(), lbfgs())

    def train() -> None:
        train_x, test_x, train_y, _ = model_selection.train_test_split(table, y, test_size=0.2, stratify=y)
        pipeline.fit(train_x, train_y).predict_proba(test_x)
        pipeline.fit(table, y)

    def probabilities() -> np.ndarray:
        return np.asarray(pipeline.predict_proba(polars.read_csv(path).drop("label")))

    train()
    saved, record = pickle.dumps(pipeline), table.head(1)
    return {
        "load_csv": lambda: polars.read_csv(path).drop("label").to_numpy(),
        "read_table": lambda: polars.read_csv(path),
        "train": train,
        "predict a table": lambda: pipeline.predict_proba(table),
        "predict a record": lambda: pipeline.predict_proba(record),
        "predict_file": lambda: polars.DataFrame(probabilities()).write_csv(),
        "evaluate": lambda: metrics.log_loss(y, probabilities()),
        "to_json_text": lambda: pickle.dumps(pipeline),
        "load_pipeline": lambda: pickle.loads(saved),
    }


def peer_calls(data: Data) -> Calls:
    x, y = data.x.round(5), data.y
    model = lbfgs().fit(x, y)
    calls = kernels(model.decision_function(x), y) | predictions(model, x, y) | scores(y, model.predict_proba(x))
    return calls | fits(x, y) | files(data.text_file())


def measure(data: Data, names: list[str]) -> dict[str, str]:
    """Our time for each function, and the ratio if it has a peer."""
    with threadpool_limits(1):  # two pools that spin would fight over the cores
        calls = peer_calls(data)
    output = subprocess.check_output([build_driver("functions.cpp"), data.folder, *names], text=True)
    cells = {}
    for name, text in (line.split("\t") for line in output.splitlines()):
        ratio = f"{time_peer(calls[name], 0.1)[0] / float(text):.1f}x" if name in calls else ""
        cells[name] = f"{float(text) * 1e3:12.4f}{ratio:>9}"
    return cells


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    small, large = (measure(datasets.load(name), sys.argv[1:]) for name in ("small-table", "large-table"))
    print(f"{'function':26}{'small ms':>12}{'ratio':>9}{'large ms':>12}{'ratio':>9}")
    for function, cell in small.items():
        print(f"{function:26}{cell}{large[function]}")
