"""From what scikit-learn accepts to what the library views.

scikit-learn's validation takes as long as a small fit, so inputs that need no conversion go around it. The library
finds NaN and infinities itself, at no cost to clean data.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal, TypeAlias

import numpy as np
import scipy.sparse as sp
from numpy.typing import ArrayLike, NDArray
from sklearn.utils import check_array, column_or_1d, compute_class_weight
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import assert_all_finite, validate_data

Array: TypeAlias = NDArray[Any]
Matrix: TypeAlias = Any  # an array, a data frame, nested lists or a sparse matrix
Rows: TypeAlias = Array | tuple[Array, Array, Array, int]
ClassWeight: TypeAlias = Mapping[Any, float] | Literal["balanced"] | None

FLOATS = (np.dtype(np.float64), np.dtype(np.float32))
CONVERSION = {"accept_sparse": "csr", "dtype": FLOATS, "ensure_all_finite": False}


def is_plain(x: Matrix) -> bool:
    known = type(x) in (np.ndarray, sp.csr_matrix, sp.csr_array)
    return known and x.ndim == 2 and x.dtype in FLOATS and min(x.shape) > 0


def matrix_of(x: Matrix) -> Matrix:
    """An array or a CSR matrix of floats."""
    return x if is_plain(x) else check_array(x, input_name="X", **CONVERSION)


def features_of(estimator: Any, x: Matrix, *, reset: bool) -> Matrix:
    """The same, with the count and the names of the columns recorded in the estimator, or checked against it."""
    if is_plain(x) and not hasattr(estimator, "feature_names_in_"):
        if reset:
            estimator.n_features_in_ = x.shape[1]
        if getattr(estimator, "n_features_in_", None) == x.shape[1]:
            return x
    return validate_data(estimator, x, reset=reset, **CONVERSION)


def rows_of(x: Matrix) -> Rows:
    """Such a matrix as `_core` takes it. Only memory that the library cannot step through is copied."""
    if isinstance(x, np.ndarray):
        steps = [step for step, size in zip(x.strides, x.shape, strict=True) if size > 1]
        return x if x.flags.aligned and all(step > 0 for step in steps) else x.copy()
    index = np.promote_types(np.promote_types(x.indices.dtype, x.indptr.dtype), np.int32)
    starts, columns = np.require(x.indptr, index, ["C", "A"]), np.require(x.indices, index, ["C", "A"])
    # SciPy builds a matrix from any three arrays, and a wrong index would be read or written out of bounds.
    sound = len(starts) == x.shape[0] + 1 and starts[0] == 0 and starts[-1] <= min(len(columns), len(x.data))
    if not sound or (starts[1:] < starts[:-1]).any():
        raise ValueError("X is not a valid CSR matrix: its indptr does not rise from 0 to the count of its entries")
    if columns[: starts[-1]].view(f"u{index.itemsize}").max(initial=0) >= x.shape[1]:
        raise ValueError(f"X is not a valid CSR matrix: it has an index outside its {x.shape[1]} columns")
    return np.require(x.data, requirements=["C", "A"]), columns, starts, x.shape[1]


def labels_of(y: ArrayLike, rows: int) -> Array:
    if y is None:
        raise ValueError("fit requires y to be passed, but the target y is None")
    if type(y) is not np.ndarray or y.ndim != 1 or y.dtype.kind not in "biuU":
        y = column_or_1d(y, warn=True)
        assert_all_finite(y, input_name="y")
        check_classification_targets(y)
    labels = np.asarray(y)
    if len(labels) != rows:
        raise ValueError(f"X and y have inconsistent numbers of samples: {rows} and {len(labels)}")
    return labels


def sample_weights_of(given: ArrayLike | None, rows: int) -> Array | None:
    if given is None:
        return None
    weights = np.asarray(given, np.float64)
    if weights.shape not in ((), (rows,)):
        raise ValueError(f"sample_weight has the shape {weights.shape}, but X has {rows} rows")
    weights = np.full(rows, weights)
    if (bad := np.flatnonzero(~np.isfinite(weights) | (weights < 0))).size:
        raise ValueError(f"sample_weight is {weights[bad[0]]} in row {bad[0]}; it must be finite and not negative")
    if not weights.any():
        raise ValueError("sample_weight is zero in every row")
    return weights


def class_factors(class_weight: ClassWeight, classes: Array, codes: Array, weights: Array) -> Array:
    if isinstance(class_weight, str) and class_weight == "balanced":
        counted = weights > 0
        present, factors = np.unique(codes[counted]), np.zeros(len(classes))
        factors[present] = compute_class_weight(
            "balanced", classes=present, y=codes[counted], sample_weight=weights[counted]
        )
        return factors
    if not isinstance(class_weight, Mapping):
        raise ValueError(f"class_weight is {class_weight!r}; it must be a dict, 'balanced' or None")
    names = classes.tolist()
    # A fold can lack a class, but a key that stands in place of one is a slip.
    if (unknown := set(class_weight) - set(names)) and not set(names) <= set(class_weight):
        raise ValueError(f"class_weight names {unknown.pop()!r}, which is not among the classes {names}")
    factors = np.array([class_weight.get(name, 1) for name in names], np.float64)
    if not (np.isfinite(factors) & (factors >= 0)).all():
        raise ValueError(f"class_weight is {class_weight!r}; its values must be finite and not negative")
    return factors


@dataclass
class Targets:
    """What a fit knows of each row besides its features."""

    classes: Array  # those that have any weight
    codes: NDArray[np.int32]  # places among them
    labels: Array
    sample_weights: Array | None
    weights: Array | None  # with the class weights

    @staticmethod
    def of(y: ArrayLike, sample_weight: ArrayLike | None, class_weight: ClassWeight, rows: int) -> "Targets":
        labels = labels_of(y, rows)
        weights = sample_weights = sample_weights_of(sample_weight, rows)
        classes, codes = number_classes(labels)
        if class_weight is not None:
            weights = np.ones(rows) if weights is None else weights
            weights = weights * class_factors(class_weight, classes, codes, weights)[codes]
        if weights is not None:
            present = np.bincount(codes, weights) > 0
            classes, codes = classes[present], (np.cumsum(present, dtype=np.int32) - 1)[codes]
        if len(classes) < 2:
            found = f"only one class, {classes.tolist()[0]!r}" if len(classes) else "none"
            where = "y has" if weights is None else "the rows with any weight have"
            raise ValueError(f"a classifier needs two classes, but {where} {found}")
        return Targets(classes, codes, labels, sample_weights, weights)


def number_classes(labels: Array) -> tuple[Array, NDArray[np.int32]]:
    """The sorted classes, and each label's place among them. Small whole numbers are counted, which beats a sort."""
    if labels.dtype.kind in "bi" and labels.min() >= 0 and labels.max() < len(labels):
        present = np.bincount(labels) > 0
        places = np.cumsum(present, dtype=np.int32) - 1
        return np.flatnonzero(present).astype(labels.dtype), places.take(labels)
    classes = np.unique(labels)
    return classes, np.searchsorted(classes, labels).astype(np.int32)
