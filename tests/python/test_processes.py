"""Other threads, Ctrl-C and worker processes."""

import multiprocessing
import signal
import threading
import time
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from typing import Any

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from sklearn.model_selection import cross_val_score

from hyperplane import LinearSVC, LogisticRegression, LogisticRegressionCV, _core
from samples import overlapping


@pytest.fixture
def ctrl_c_in_the_fit(monkeypatch: pytest.MonkeyPatch) -> Iterator[list[str]]:
    """Has another thread send Ctrl-C once the library is at work, and gives how the library's calls ended.

    That thread can run only if the fit has released the GIL.
    """
    started, endings, real = threading.Event(), list[str](), _core.Trainer

    class Watched:
        def __init__(self, *arguments: Any) -> None:
            self.trainer = real(*arguments)

        def __getattr__(self, name: str) -> Any:
            def call(*arguments: Any) -> Any:
                started.set()
                endings.append("interrupted")
                result = getattr(self.trainer, name)(*arguments)
                endings[-1] = (result[-1] if name == "path" else result)[-1]
                return result

            return call

    def press() -> None:
        if started.wait(60):
            time.sleep(0.02)
            signal.raise_signal(signal.SIGINT)

    monkeypatch.setattr(_core, "Trainer", Watched)
    usual = signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job ignores it
    presser = threading.Thread(target=press)
    presser.start()
    yield endings
    presser.join()
    signal.signal(signal.SIGINT, usual)


@pytest.mark.parametrize(
    ("estimator", "shape", "ending"),
    [
        (LogisticRegressionCV(Cs=20_000), (600, 12, 8), "interrupted"),
        (LogisticRegression(C=1e3, l1_ratio=1, tol=1e-12), (3000, 150, 40), "the progress callback stopped the fit"),
        (LinearSVC(C=1e3, penalty="l1", tol=1e-12), (3000, 150, 200), "the progress callback stopped the fit"),
    ],
    ids=["on the main thread", "in the background", "an ensemble"],
)
def test_ctrl_c_stops_the_library(
    estimator: Any, shape: tuple[int, int, int], ending: str, ctrl_c_in_the_fit: list[str]
) -> None:
    x, y = overlapping(*shape)
    before = set(threading.enumerate())
    with pytest.raises(KeyboardInterrupt):
        estimator.fit(x, y)
    for thread in set(threading.enumerate()) - before:
        thread.join()
    assert ctrl_c_in_the_fit == [ending]
    assert not hasattr(estimator, "coef_")


def test_an_error_in_the_background_reaches_the_caller() -> None:
    x, y = overlapping(3, 5000, 2)
    x[1, 4000] = np.inf
    with pytest.raises(ValueError, match="infinity in row 1, column 4000"):
        LogisticRegression().fit(x, [0, 1, 0])


@pytest.mark.parametrize("start", [*sorted(set(multiprocessing.get_all_start_methods()) - {"forkserver"}), "threads"])
def test_workers_fit_alike_after_the_parent_has_started_its_threads(start: str) -> None:
    x, y = overlapping(20_000, 20)
    expected = LogisticRegression(n_jobs=2).fit(x, y)
    pool = ThreadPoolExecutor(2) if start == "threads" else ProcessPoolExecutor(2, multiprocessing.get_context(start))
    with pool:
        for fit in [pool.submit(LogisticRegression(n_jobs=2).fit, x, y) for _ in range(2)]:
            assert_array_equal(fit.result(timeout=300).coef_, expected.coef_)


def test_joblibs_workers_take_a_mapped_matrix() -> None:
    x, y = overlapping(8000, 20)  # above the megabyte from which joblib maps it, read-only
    assert_array_equal(cross_val_score(LinearSVC(), x, y, cv=2, n_jobs=2), cross_val_score(LinearSVC(), x, y, cv=2))
