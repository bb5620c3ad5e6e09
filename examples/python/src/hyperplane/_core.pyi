from collections.abc import Callable, Sequence
from enum import Enum, auto
from os import PathLike
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

_Array: TypeAlias = NDArray[Any]
_Labels: TypeAlias = NDArray[np.int32]
_Floats: TypeAlias = NDArray[np.float64]
_Rows: TypeAlias = _Array | tuple[_Array, _Array, _Array, int]
_Fit: TypeAlias = tuple[_Array, _Array, _Labels, float | None, int, str]
_Encoded: TypeAlias = tuple[list[Any], list[str]]

class Rule(Enum):
    logistic = auto()
    softmax = auto()
    one_vs_one = auto()
    one_vs_rest = auto()
    multi_label = auto()

class Loss(Enum):
    log = auto()
    squared_hinge = auto()
    hinge = auto()

class Penalty(Enum):
    l2 = auto()
    l1 = auto()

class Exact:
    def __init__(self, tolerance: float, full_precision: bool, /) -> None: ...

class Trainer:
    def __init__(
        self, rule: Rule, loss: Loss, l2: float, l1: float, intercept: bool, solver: Exact, threads: int, /
    ) -> None: ...
    def fit(self, x: _Rows, labels: _Labels, weights: _Floats, wanted: Callable[[], bool], /) -> _Fit: ...
    def path(
        self,
        x: _Rows,
        labels: _Labels,
        weights: _Floats,
        penalty: Penalty,
        penalties: Sequence[float],
        wanted: Callable[[], bool],
        /,
    ) -> list[_Fit]: ...
    def search(
        self,
        x: _Rows,
        labels: _Labels,
        weights: _Floats,
        penalty: Penalty,
        folds: int,
        class_names: Sequence[str],
        groups: _Labels,
        wanted: Callable[[], bool],
        /,
    ) -> tuple[float, list[float], list[float]]: ...

class Model:
    def __init__(
        self, rule: Rule, weights: _Array, intercepts: _Array, labels: _Labels, threshold: float, loss: Loss, /
    ) -> None: ...
    @property
    def rule(self) -> Rule: ...
    @property
    def labels(self) -> _Labels: ...
    def predict(self, x: _Rows, threads: int, /) -> _Labels: ...
    def predict_sets(self, x: _Rows, threads: int, /) -> Any: ...
    def predict_proba(self, x: _Rows, threads: int, /) -> _Floats: ...
    def decision_function(self, x: _Rows, threads: int, /) -> _Floats: ...

class Pipeline:
    @staticmethod
    def of(model: Model, class_names: Sequence[str], feature_names: Sequence[str], label: str, /) -> Pipeline: ...
    @staticmethod
    def parse(text: bytes, name: str, /) -> Pipeline: ...
    def text(self) -> str: ...
    def save(self, path: str | PathLike[str], /) -> None: ...
    @property
    def model(self) -> Model: ...
    @property
    def class_names(self) -> list[str]: ...
    @property
    def has_encoding(self) -> bool: ...
    def model_of_all_indices(self) -> Model: ...
    def encode_file(self, path: str | PathLike[str], /) -> _Encoded: ...
    def encode_columns(
        self, names: Sequence[str], columns: Sequence[_Floats | tuple[_Array, list[str]]], rows: int, /
    ) -> _Encoded: ...
