"""Times the L1 path beside glmnet, and the choice of l2 beside LogisticRegressionCV, on standardised columns."""

import subprocess
import sys
import tempfile
import warnings
from collections.abc import Callable
from pathlib import Path

import numpy as np
from scipy.special import logsumexp
from sklearn.linear_model import LogisticRegressionCV
from sklearn.model_selection import StratifiedKFold
from sklearn.preprocessing import scale

import datasets
import yardstick
from datasets import Data, Labelled

# The peer, its seconds, ours, our error, and whether that is small enough.
Result = tuple[str, float, float, float, bool]

TABLES = {
    "spam": ("kernlab", "spam", "type"),
    "satellite": ("mlbench", "Satellite", "classes"),
    "dna": ("mlbench", "DNA", "Class"),
    "letter": ("mlbench", "LetterRecognition", "lettr"),
}

# Writes the best time, glmnet's own penalties on our scale, and the objective at each.
GLMNET = """
suppressMessages(library(glmnet))
folder <- commandArgs(TRUE)[1]
shape <- readBin(file.path(folder, "shape"), "integer", 2)
x <- matrix(readBin(file.path(folder, "values"), "double", prod(shape)), shape[1], byrow = TRUE)
y <- factor(readBin(file.path(folder, "labels"), "integer", shape[1]))
family <- if (nlevels(y) == 2) "binomial" else "multinomial"
times <- c()
while (sum(times) < 2) {
  times <- c(times, system.time(fit <- glmnet(x, y, family, standardize = FALSE))[["elapsed"]])
}
l1 <- fit$lambda * shape[1]
norms <- Reduce(`+`, lapply(c(fit$beta), function(beta) Matrix::colSums(abs(beta))))
writeBin(as.numeric(c(min(times), l1, deviance(fit) / 2 + l1 * norms)), commandArgs(TRUE)[2])
"""


def standardised(name: str) -> Data:
    def build() -> Labelled:
        x, y = datasets.r_table(*TABLES[name])
        return scale(x), y

    datasets.BUILDERS[f"{name}-standardised"] = build
    return datasets.load(f"{name}-standardised")


def ours(data: Data, job: str, penalties: np.ndarray) -> tuple[float, np.ndarray]:
    command = [str(yardstick.build_driver()), str(data.folder), job, *(repr(float(each)) for each in penalties)]
    return float(subprocess.check_output(command)), np.fromfile(data.folder / "answer")


def lasso_objective(data: Data, planes: np.ndarray, l1: float) -> float:
    scores = data.x @ planes[:, :-1].T + planes[:, -1]
    if data.classes == 2:
        scores = np.hstack([np.zeros_like(scores), scores])
    loss = logsumexp(scores, axis=1) - scores[np.arange(len(data.y)), data.y]
    return float(loss.sum() + l1 * np.abs(planes[:, :-1]).sum())


def path(data: Data) -> Result:
    """The error is our worst objective over glmnet's, less 1."""
    with tempfile.TemporaryDirectory() as folder:
        script, answer = Path(folder, "path.R"), Path(folder, "answer")
        script.write_text(GLMNET)
        subprocess.run(["Rscript", script, data.folder, answer], check=True)
        written = np.fromfile(answer)
    penalties, objectives = written[1:].reshape(2, -1)
    seconds, planes = ours(data, "path", penalties)
    fits = zip(planes.reshape(len(penalties), -1, data.x.shape[1] + 1), penalties, strict=True)
    error = max(np.array([lasso_objective(data, *fit) for fit in fits]) / objectives) - 1
    return f"glmnet, {len(penalties)} penalties", written[0], seconds, error, error <= 1e-6


def tune(data: Data, solver: str = "lbfgs") -> Result:
    """The error is the peer's loss at our choice over that at its own, less 1. The folds differ."""
    grid = np.logspace(-4, 4, 10)
    folds = StratifiedKFold(5, shuffle=True, random_state=0)
    search = LogisticRegressionCV(Cs=grid, cv=folds, solver=solver, scoring="neg_log_loss")
    peer_seconds, _ = yardstick.time_peer(lambda: search.fit(data.x, data.y).coef_)
    losses = -next(iter(search.scores_.values())).mean(axis=0).ravel()
    seconds, chosen = ours(data, "tune", 1 / grid)
    error = losses[np.abs(np.log(grid * chosen)).argmin()] / losses.min() - 1
    return f"sklearn {solver}", peer_seconds, seconds, error, error <= 0.03


def newton(data: Data) -> Result:
    """The same with the peer's Newton solver in place of its default."""
    return tune(data, "newton-cholesky")


JOBS: dict[str, Callable[[Data], Result]] = {"path": path, "tune": tune, "newton": newton}
ROWS = {f"{kind}-{name}": (job, name) for kind, job in JOBS.items() for name in TABLES}

if __name__ == "__main__":
    warnings.simplefilter("ignore")
    print(f"{'row':18}{'peer':25}{'peer s':>10}{'ours s':>10}{'ratio':>9}{'error':>10}")
    for row in sys.argv[1:] or ROWS:
        job, name = ROWS[row]
        peer, peer_seconds, seconds, error, right = job(standardised(name))
        ratio = peer_seconds / seconds
        verdict = "ok" if right else "WRONG"
        print(f"{row:18}{peer:25}{peer_seconds:10.5f}{seconds:10.5f}{ratio:8.1f}x{error:10.1e}  {verdict}", flush=True)
