"""Every kind of matrix and label gives the same model, and matrices stay where they are."""

import subprocess
import sys
import tracemalloc
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
import pytest
import scipy.sparse as sp
from numpy.testing import assert_allclose, assert_array_equal

from hyperplane import LinearSVC, LogisticRegression
from samples import Array, overlapping


def with_indices(matrix: Any, index: type, starts: type | None = None) -> Any:
    matrix.indices, matrix.indptr = matrix.indices.astype(index), matrix.indptr.astype(starts or index)
    return matrix


def unsorted_with_repeats(x: Array) -> Any:
    both = sp.csr_array(np.hstack([x / 2, x / 2]))
    return sp.csr_array((both.data, both.indices % x.shape[1], both.indptr), x.shape)


def unaligned(x: Array) -> Array:
    return np.frombuffer(b"." + x.tobytes(), x.dtype, offset=1).reshape(x.shape)


VIEWED: dict[str, Callable[[Array], Any]] = {
    "rows": np.ascontiguousarray,
    "columns": np.asfortranarray,
    "strided": lambda x: x.repeat(2, 0).repeat(3, 1)[::2, ::3],
    "read-only": lambda x: np.frombuffer(x.tobytes(), x.dtype).reshape(x.shape),
    "frame": pd.DataFrame,
    "csr": sp.csr_matrix,
    "csr-64": lambda x: with_indices(sp.csr_array(x), np.int64),
    "csr-unsorted": unsorted_with_repeats,
}
CONVERTED: dict[str, Callable[[Array], Any]] = {
    "csc": sp.csc_matrix,
    "csc-64": lambda x: with_indices(sp.csc_array(x), np.int64),
    "csr-mixed": lambda x: with_indices(sp.csr_array(x), np.int32, np.int64),
    "coo": sp.coo_array,
    "backwards": lambda x: x[::-1, ::-1].copy()[::-1, ::-1],
    "unaligned": unaligned,
    "big-endian": lambda x: x.astype(x.dtype.newbyteorder()),
    "lists": lambda x: x.tolist(),
}


@pytest.mark.parametrize("precision", [np.float64, np.float32])
@pytest.mark.parametrize("form", VIEWED | CONVERTED)
def test_every_form_gives_the_same_model(form: str, precision: type) -> None:
    x, y = overlapping()
    given = (VIEWED | CONVERTED)[form](x.astype(precision))
    for estimator in (LogisticRegression(), LogisticRegression(l1_ratio=1), LinearSVC()):
        expected = estimator.fit(x, y).decision_function(x)
        assert_allclose(estimator.decision_function(given), expected, atol=1e-12)
        assert_allclose(estimator.fit(given, y).decision_function(given), expected, atol=1e-5)
        assert form in CONVERTED or estimator.coef_.dtype == precision


@pytest.mark.parametrize("precision", [np.float64, np.float32])
@pytest.mark.parametrize("form", VIEWED)
def test_python_makes_no_copy(form: str, precision: type) -> None:
    x, y = overlapping(2000, 200, 2)
    given, model = VIEWED[form](x.astype(precision)), LogisticRegression(C=1e-4, tol=0.1)
    tracemalloc.start()
    model.fit(given, y).predict_proba(given)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < x.size  # the least copy, of half the cells in float32, takes twice that


@pytest.mark.skipif(sys.platform != "linux", reason="reads Linux's count of a process's pages")
def test_the_library_makes_no_copy() -> None:
    script = """if True:
        import re, numpy as np, scipy.sparse as sp, hyperplane
        def kilobytes(name):
            return int(re.search(name + r":\\s*(\\d+)", open("/proc/self/status").read())[1])
        x = np.random.default_rng(0).random((50_000, 150), np.float32)
        y, model = x[:, 0] > 0.5, hyperplane.LogisticRegression(C=1e-6, tol=0.5, n_jobs=1)
        for given in (x, np.asfortranarray(x), sp.csr_array(x)):
            open("/proc/self/clear_refs", "w").write("5")  # forgets the peak
            before = kilobytes("VmRSS")
            model.fit(given, y).predict(given)
            print((kilobytes("VmHWM") - before) * 1024 / x.nbytes)
    """
    shares = [float(line) for line in subprocess.check_output([sys.executable, "-c", script], text=True).split()]
    assert len(shares) == 3 and max(shares) < 0.5


@pytest.mark.parametrize(
    "names",
    [
        np.array([-7, 0, 2**40]),
        np.array([3, 5, 200], np.uint8),
        np.array([1, 2, 100], np.int8),
        np.array([1.0, 2.0, 4.0]),
        np.array(["1", "10", "2"]),
        np.array(["", "b", "ü"], object),
    ],
    ids=str,
)
def test_labels_keep_their_type(names: Array) -> None:
    x, y = overlapping()
    model = LogisticRegression(class_weight={names.tolist()[0]: 2}).fit(x, names[y])
    assert_array_equal(model.classes_, names, strict=True)
    assert_array_equal(model.predict(x), names[LogisticRegression(class_weight={0: 2}).fit(x, y).predict(x)])


def test_a_class_without_weight_is_no_class() -> None:
    x, y = overlapping()
    model = LogisticRegression(class_weight="balanced").fit(x, y, y != 0)
    assert list(model.classes_) == [1, 2]
    assert_allclose(model.coef_, LogisticRegression(class_weight="balanced").fit(x[y != 0], y[y != 0]).coef_)


def test_bad_values_are_named_by_their_place() -> None:
    x, y = overlapping()
    model = LogisticRegression().fit(x, y)
    with pytest.raises(ValueError, match="sample_weight is -1.0 in row 1"):
        model.fit(x, y, -np.arange(len(y)))
    with pytest.raises(ValueError, match="NaN"):
        model.fit(x, pd.Series(["a", "b", None] * 40))
    x[7, 2] = np.nan
    for given in (x, sp.csr_array(x)):
        with pytest.raises(ValueError, match="NaN in row 7, column 2"):
            model.predict(given)
        with pytest.raises(ValueError, match="NaN in row 7, column 2"):
            LinearSVC().fit(given, y)


@pytest.mark.parametrize(("part", "value"), [("indices", 6), ("indices", -1), ("indptr", 10**6), ("indptr", -1)])
def test_a_broken_sparse_matrix_is_refused(part: str, value: int) -> None:
    x, y = overlapping()
    broken = sp.csr_array(x)
    getattr(broken, part)[5] = value
    with pytest.raises(ValueError, match="not a valid CSR matrix"):
        LogisticRegression().fit(broken, y)
