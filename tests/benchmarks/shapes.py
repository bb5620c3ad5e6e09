"""Time to the optimum on data of other shapes, types and penalties than the yardstick's, beside the best peer.

The first run of a row searches the peers' solvers and tolerances for the fastest that reaches the optimum, and keeps
the choice. Every run then times that peer and hyperplane side by side.
"""

import argparse
import json
import signal
import subprocess
import sys
import time
import warnings
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import scipy.sparse as sp
from sklearn.linear_model import LogisticRegression

import datasets
import peers
from datasets import Data
from jobs import objective
from peers import Run
from yardstick import build_driver, time_peer

TOLERANCE, PATIENCE = 1e-6, 20  # distance from the optimum; seconds for one peer run


@dataclass
class Shape:
    data: str
    l2: float = 1
    storage: str = "rows"  # or "columns", or "float"
    intercept: bool = True

    @property
    def name(self) -> str:
        marks = [f"{self.l2:g}"] + [self.storage] * (self.storage != "rows") + ["origin"] * (not self.intercept)
        return "-".join([self.data, *marks])

    def stored(self, data: Data) -> Data:
        x = data.x.astype(np.float32) if self.storage == "float" else data.x
        return replace(data, x=np.asfortranarray(x) if self.storage == "columns" else x)


SHAPES = [
    Shape("cancer", 1e-4),
    Shape("digits", 1, "columns"),
    Shape("satellite", 100, "float"),
    Shape("musk", 0.01),
    Shape("insurance", 1, "columns"),
    Shape("genes", 1),
    Shape("genes", 100, "columns"),
    Shape("wide", 100, "float"),
    Shape("embeddings", 0.01, "float"),
    Shape("many", 1),
    Shape("fraud", 1e-4, "columns"),
    Shape("survey", 1),
    Shape("clicks", 1),
    Shape("clicks", 100, "float", intercept=False),
    Shape("counts", 1, intercept=False),
    Shape("documents", 1, intercept=False),
    Shape("documents", 100),
    Shape("topics", 10),
    Shape("nouns", 0.01, intercept=False),
    # No constant of the solver was tuned on these.
    Shape("zoo", 0.1),
    Shape("glass", 0.01, "columns"),
    Shape("promoters", 1, "float"),
    Shape("ionosphere", 1, "columns"),
    Shape("pairs", 0.3),
    Shape("orders", 0.3),
]
EMBEDDINGS = [
    Shape("ten-unit", 1, "float"),
    Shape("ten-long", 1, "float"),
    Shape("flat-unit", 0.1, "float"),
    Shape("flat-long", 1, "float"),
    Shape("steep-long", 1, "float"),
    Shape("overlap-unit", 0.1, "float"),
    Shape("overlap-long", 1, "float"),
    Shape("positive", 1, "float"),
    Shape("thousand", 0.1, "float"),
    Shape("thousand-long", 1, "float"),
    Shape("fashion600", 1),
]


def candidates(shape: Shape, data: Data) -> dict[str, Callable[[float], Run]]:
    """Each peer that suits the data, as a function of its tolerance."""

    def sklearn(solver: str, tol: float) -> Run:
        settings = {"C": 1 / shape.l2, "fit_intercept": shape.intercept, "solver": solver, "max_iter": 10**5}
        estimator = LogisticRegression(tol=tol / 10, **settings)
        return lambda: peers.hyperplanes(estimator.fit(data.x, data.y))

    def liblinear(solver: int, tol: float) -> Run:
        return peers.liblinear(solver, tol * (30 if solver == 7 else 1), 1 / shape.l2)(data)

    found: dict[str, Callable[[float], Run]] = {}
    if data.x.shape[1] * (data.classes if data.classes > 2 else 1) < 2000:
        found["sklearn newton-cholesky"] = partial(sklearn, "newton-cholesky")
    if sp.issparse(data.x) and data.classes == 2 and not shape.intercept:
        found |= {f"LIBLINEAR -s {solver}": partial(liblinear, solver) for solver in (0, 7)}
    return found | {f"sklearn {solver}": partial(sklearn, solver) for solver in ("newton-cg", "lbfgs")}


def run_within(run: Run, seconds: float) -> tuple[float, np.ndarray]:
    def give_up(*_: object) -> None:
        raise TimeoutError

    signal.signal(signal.SIGALRM, give_up)
    signal.setitimer(signal.ITIMER_REAL, seconds)
    try:
        start = time.perf_counter()
        answer = run()
        return time.perf_counter() - start, answer
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)


def search_peers(shape: Shape, data: Data, error: Callable[[np.ndarray], float]) -> tuple[str, float]:
    """The fastest peer that reaches the optimum, and its loosest tolerance; if none does, the nearest."""
    trials = []
    best = float(PATIENCE)
    for name, prepare in candidates(shape, data).items():
        for tol in 10.0 ** -np.arange(2, 12.5, 0.5):
            try:
                seconds, answer = run_within(prepare(tol), 1.3 * best + 0.05)
            except TimeoutError:
                break
            trials.append((max(error(answer), TOLERANCE), seconds, name, tol))
            if trials[-1][0] == TOLERANCE:
                best = min(best, seconds)
                break
    return min(trials)[2:]


def measure(shape: Shape) -> bool:
    data = datasets.load(shape.data)
    stored = shape.stored(data)
    exact = replace(data, x=stored.x.astype(np.float64))

    def ours(tolerance: float) -> tuple[float, np.ndarray]:
        job = ["shape", shape.l2, int(shape.intercept), shape.storage, tolerance]
        done = subprocess.run([build_driver(), data.folder, *map(str, job)], stdout=subprocess.PIPE, check=True)
        return float(done.stdout), np.fromfile(data.folder / "answer")

    def value(answer: np.ndarray) -> float:
        return objective(exact.x, exact.y, answer.astype(float).reshape(-1, data.x.shape[1] + 1), shape.l2, 0)

    notes = data.folder / f"{shape.name}.json"
    if not notes.exists():
        bound = value(ours(1e-11)[1])
        notes.write_text(json.dumps([bound, *search_peers(shape, stored, lambda answer: value(answer) / bound - 1)]))
    optimum, peer, tol = json.loads(notes.read_text())
    peer_seconds, peer_answer = time_peer(candidates(shape, stored)[peer](tol))
    seconds, answer = ours(TOLERANCE)
    optimum = min(optimum, value(peer_answer))
    error, peer_error, ratio = value(answer) / optimum - 1, value(peer_answer) / optimum - 1, peer_seconds / seconds
    verdict = "ok" if error <= TOLERANCE else "WRONG"
    remark = f" (peer off by {peer_error:.1e})" if peer_error > TOLERANCE else ""
    print(f"{shape.name:25}{peer:25}{peer_seconds:9.4f}{seconds:9.4f}{ratio:8.1f}x{error:9.1e}  {verdict}{remark}")
    return verdict == "ok"


def main() -> None:
    by_name = {shape.name: shape for shape in SHAPES + EMBEDDINGS}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="ROW", help=" ".join(by_name))
    parser.add_argument("--embeddings", action="store_true", help="only those rows")
    options = parser.parse_args()
    names = options.names or ([shape.name for shape in EMBEDDINGS] if options.embeddings else list(by_name))
    if unknown := set(names) - set(by_name):
        parser.error(f"no such row: {', '.join(unknown)}")
    warnings.simplefilter("ignore")
    print(f"{'data-l2':25}{'peer':25}{'peer s':>9}{'ours s':>9}{'ratio':>9}{'error':>9}")
    sys.exit(sum(not measure(by_name[name]) for name in names) > 0)


if __name__ == "__main__":
    main()
