"""Seeded data for the tests of the Python package."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]


def overlapping(rows: int = 120, columns: int = 6, classes: int = 3, seed: int = 0) -> tuple[Array, Array]:
    """Uneven classes, with half of the cells 0. The numbers are exact in float32."""
    rng = np.random.default_rng(seed)
    x = rng.standard_normal((rows, columns)).astype(np.float32) * (rng.random((rows, columns)) < 0.5)
    scores = x @ rng.normal(0, 3 / np.sqrt(columns), (columns, classes)) + np.linspace(0, 1, classes)
    return x.astype(np.float64), (scores + rng.gumbel(size=scores.shape)).argmax(axis=1)
