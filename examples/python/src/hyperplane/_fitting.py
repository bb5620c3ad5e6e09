"""Calls the library's fits with scikit-learn's parameters, in a way that Ctrl-C can stop."""

import threading
import warnings
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from numbers import Integral, Real
from typing import Any, NamedTuple, TypeVar

import numpy as np
import scipy.sparse as sp
from joblib import cpu_count
from sklearn.exceptions import ConvergenceWarning

from . import _core
from ._inputs import Array, Matrix, Targets, rows_of

Result = TypeVar("Result")

TINY = 10_000  # stored numbers times classes, up to which full precision adds a fraction of a millisecond
LEAST_TOLERANCE = 1e-12  # that rounding lets the library prove
PENALTIES = {0.0: _core.Penalty.l2, 1.0: _core.Penalty.l1}  # by l1_ratio


class Fit(NamedTuple):
    weights: Array
    intercepts: Array
    codes: Array  # of the classes that its rows had
    gap: float | None
    passes: int
    shortfall: str  # empty if it converged


def require(name: str, value: object, holds: bool, rule: str) -> None:
    if not holds:
        raise ValueError(f"{name} is {value!r}; it must be {rule}")


def require_among(name: str, value: object, *choices: object) -> None:
    if not (isinstance(value, str | int | np.generic | None) and value in choices):
        raise ValueError(f"{name} is {value!r}; it must be {' or '.join(map(repr, choices))}")


def is_number(value: Any) -> bool:
    return isinstance(value, float | int | Real)


def threads_of(n_jobs: int | None) -> int:
    """0 stands for all."""
    if n_jobs is None or n_jobs == -1:
        return 0
    require("n_jobs", n_jobs, isinstance(n_jobs, Integral) and n_jobs != 0, "None or a whole number other than 0")
    return int(n_jobs) if n_jobs > 0 else max(1, cpu_count() + 1 + n_jobs)


def rule_of(loss: _core.Loss, hyperplanes: int) -> _core.Rule:
    if hyperplanes == 1:
        return _core.Rule.logistic
    return _core.Rule.softmax if loss is _core.Loss.log else _core.Rule.one_vs_rest


def has_brief_steps(x: Matrix, classes: int) -> bool:
    """Whether a penalised fit's passes are short, and its Hessian is either small or too large to be formed."""
    if sp.issparse(x) and x.shape[1] > 20_000:
        return x.size * classes <= 10_000_000
    return x.size * classes <= 1_000_000 and x.shape[1] * classes <= 2_000


def in_background(work: Callable[[Callable[[], bool]], Result]) -> Result:
    """Waits for `work(wanted)`. After an interrupt it returns at once, and the work ends with its current step."""
    abandoned = threading.Event()
    worker = ThreadPoolExecutor(1)
    try:
        future = worker.submit(work, lambda: not abandoned.is_set())
        while not wait([future], 0.1).done:  # an endless wait is deaf to Ctrl-C on Windows
            pass
        worker.shutdown()
        return future.result()
    finally:
        abandoned.set()
        worker.shutdown(wait=False)


def warn_of_shortfall(estimator: object, fits: Sequence[Fit], what: str = "the fit") -> None:
    if reason := next((fit.shortfall for fit in fits if fit.shortfall), None):
        # The library's advice names its own options.
        reason = reason.replace("set l2 above 0", "give a finite C").replace("the tolerance", "tol")
        reason = reason.replace("raise max_passes or l2", "lower C").replace("raise l2", "lower C")
        warnings.warn(f"{type(estimator).__name__}: {what} fell short: {reason}", ConvergenceWarning, stacklevel=3)


class Problem:
    """Data, and all that an estimator says about its fits but the penalty."""

    def __init__(self, estimator: Any, loss: _core.Loss, x: Matrix, targets: Targets) -> None:
        require("tol", estimator.tol, is_number(estimator.tol) and 0 <= estimator.tol < np.inf, "a number from 0 up")
        require_among("fit_intercept", estimator.fit_intercept, True, False)
        classes = len(targets.classes)
        self.rows, self.targets, self.loss = rows_of(x), targets, loss
        self.rule = rule_of(loss, 1 if classes == 2 else classes)
        self.intercept, self.threads = bool(estimator.fit_intercept), threads_of(estimator.n_jobs)
        full_precision = x.size * classes <= TINY or estimator.tol < LEAST_TOLERANCE
        tolerance = max(float(estimator.tol), LEAST_TOLERANCE)
        self.solver = _core.Exact(tolerance, bool(full_precision) and loss is not _core.Loss.hinge)
        self.brief = self.rule is not _core.Rule.one_vs_rest and has_brief_steps(x, classes)

    def fit(self, c: float, l1_ratio: float, weights: Array | None = None) -> Fit:
        """`weights` take the place of the targets' own."""
        trainer = self._trainer((1 - l1_ratio) / c, l1_ratio / c)
        return Fit(*self._call(trainer.fit, self.targets.weights if weights is None else weights, brief=c < np.inf))

    def path(self, cs: Array, l1_ratio: float, weights: Array) -> list[Fit]:
        """A fit for each C. Where only one penalty varies, each starts from the one before."""
        if 0 < l1_ratio < 1:
            return [self.fit(c, l1_ratio, weights) for c in cs]
        fits = self._call(
            self._trainer(0, 0).path, weights, PENALTIES[l1_ratio], (1 / cs).tolist(), brief=max(cs) < np.inf
        )
        return [Fit(*fits[place]) for place in np.argsort(np.argsort(cs))]

    def search(self, l1_ratio: float, folds: int, groups: Array) -> tuple[float, Array, Array]:
        """The library's own choice of C, the Cs that it tried in every fold, and their mean held-out log-losses."""
        names = [str(name) for name in self.targets.classes]
        arguments = self.targets.weights, PENALTIES[l1_ratio], folds, names, groups
        chosen, penalties, losses = self._call(self._trainer(0, 0).search, *arguments, brief=False)
        return 1 / chosen, 1 / np.array(penalties), np.array(losses)

    def _trainer(self, l2: float, l1: float) -> _core.Trainer:
        return _core.Trainer(self.rule, self.loss, l2, l1, self.intercept, self.solver, self.threads)

    def _call(self, method: Callable[..., Result], weights: Array | None, *arguments: object, brief: bool) -> Result:
        """Signals reach only the main thread, and there only between steps of its own. So it leaves to another thread
        all that may take long steps or wait for other threads' fits. That would cost a short fit too much."""

        def work(wanted: Callable[[], bool]) -> Result:
            return method(
                self.rows, self.targets.codes, np.empty(0) if weights is None else weights, *arguments, wanted
            )

        if (brief and self.brief) or threading.current_thread() is not threading.main_thread():
            return work(lambda: True)
        return in_background(work)
