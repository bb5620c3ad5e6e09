"""The model files that C++ and the command line read and write."""

import os
import re
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
import scipy.sparse as sp

from . import _core
from ._inputs import Array, Matrix, matrix_of, rows_of

Source: TypeAlias = Matrix | str | os.PathLike[str]


class Model:
    """A model with the encoding of its columns, as `load` gives it.

    Its methods take the path of a table, a LIBSVM file or a .npy file; a pandas data frame, whose columns are found by
    name; or a matrix, whose columns are taken by position. Values that the model has not seen give a warning.
    """

    classes_: Array

    def __init__(self, text: bytes, name: str = "the model") -> None:
        """From the contents of a model file. Messages call it `name`."""
        self._pipeline = _core.Pipeline.parse(text, name)
        names = self._pipeline.class_names
        whole = all(re.fullmatch(r"0|-?[1-9][0-9]{0,17}", name) for name in names)
        self.classes_ = np.array([int(name) for name in names]) if whole else np.array(names, object)

    def predict(self, X: Source) -> Array:
        """The class of each row. A multi-label model gives a column of 0 and 1 for each of `classes_`."""
        model = self._pipeline.model
        if model.rule is _core.Rule.multi_label:
            return self._apply(lambda *arguments: _core.Model.predict_sets(*arguments).toarray(), X)
        return self.classes_[np.searchsorted(model.labels, self._apply(_core.Model.predict, X))]

    def predict_proba(self, X: Source) -> Array:
        """A column of probabilities for each of `classes_`."""
        return self._apply(_core.Model.predict_proba, X)

    def decision_function(self, X: Source) -> Array:
        """A column of scores for each hyperplane, or a vector if there is only one."""
        return squeezed(self._apply(_core.Model.decision_function, X))

    def __reduce__(self) -> tuple[type["Model"], tuple[bytes]]:
        return Model, (self._pipeline.text().encode(),)

    def _apply(self, method: Callable[..., Array], x: Source) -> Array:
        pipeline = self._pipeline
        if isinstance(x, str | os.PathLike) and Path(x).suffix == ".npy":
            x = np.load(x, mmap_mode="r")
        if isinstance(x, str | os.PathLike):
            os.stat(x)  # a missing file is Python's usual error
            blocks, remarks = pipeline.encode_file(x)
        elif pipeline.has_encoding or hasattr(x, "columns"):
            blocks, remarks = pipeline.encode_columns(*columns_of(x))
        else:
            return method(pipeline.model_of_all_indices(), rows_of(matrix_of(x)), 0)
        for remark in remarks:
            warnings.warn(remark, stacklevel=3)
        if not (blocks := [block for block in blocks if block.shape[0]]):
            raise ValueError("X has no rows")
        return np.concatenate([method(pipeline.model, rows_of(block), 0) for block in blocks])


def load(path: str | os.PathLike[str]) -> Model:
    """Reads a model file of the command line, of C++ or of an estimator's `save`, or one of LIBLINEAR's."""
    return Model(Path(path).read_bytes(), os.fspath(path))


def save(model: _core.Model, class_names: list[str], feature_names: list[str], path: str | os.PathLike[str]) -> None:
    label = "label"
    while label in feature_names:
        label += "_"
    pipeline = _core.Pipeline.of(model, class_names, feature_names, label)
    try:
        pipeline.save(path)
    except ValueError as error:
        raise OSError(*error.args) from None


def labels_in_files(classes: Array) -> tuple[Array, list[str]]:
    """A C++ model's labels for these classes, and their names. Whole numbers that fit are their own labels."""
    if classes.dtype.kind not in "iuf":
        return np.arange(len(classes), dtype=np.int32), [str(name) for name in classes]
    numbers = [int(label) for label in classes]
    fit = all(abs(number) < 2**31 for number in numbers)
    return np.array(numbers if fit else range(len(numbers)), np.int32), [str(number) for number in numbers]


def squeezed(scores: Array) -> Array:
    return scores[:, 0] if scores.shape[1] == 1 else scores


def columns_of(x: Matrix) -> tuple[list[str], list[Any], int]:
    """The names, if there are any, the columns, and the count of rows."""
    if sp.issparse(x):
        raise TypeError("this model encodes its columns, so X must be a data frame, an array or a file, and not sparse")
    if not hasattr(x, "columns"):
        x = matrix_of(x)
        return [], list(np.ascontiguousarray(x.T, np.float64)), len(x)
    if not hasattr(x, "iloc"):
        raise TypeError(f"X is a {type(x).__module__} table; convert it to a pandas data frame")
    if not x.columns.is_unique:
        raise ValueError(f"X has the column {x.columns[x.columns.duplicated()][0]!r} twice")
    if x.shape[1] == 0:
        raise ValueError("X has no columns")
    named = any(isinstance(name, str) for name in x.columns)
    return [str(name) for name in x.columns] if named else [], [column_of(each) for _, each in x.items()], len(x)


def column_of(series: Any) -> Any:
    """Floats as they are, and all else as a file would spell it."""
    if series.dtype.kind == "f":
        return np.ascontiguousarray(series.to_numpy(np.float64, na_value=np.nan))
    codes, texts = series.astype("string").factorize()
    return codes.astype(np.int64), list(texts)
