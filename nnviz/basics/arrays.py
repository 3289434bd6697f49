"""Names for the kinds of array that pass between modules."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Matrix = NDArray[np.floating[Any]]  # (rows, units), or (in, out) for weights
Vector = NDArray[np.floating[Any]]
Counts = NDArray[np.int64]
Indices = NDArray[np.integer[Any]]
Rows = slice | Indices  # which rows of a table


def seeded_sample(rows: int, most: int) -> Indices:
    """Up to `most` row numbers, in order, and the same ones every time."""
    if rows <= most:
        return np.arange(rows)
    return np.sort(np.random.default_rng(0).choice(rows, most, replace=False, shuffle=False))


def evenly_spaced(size: int, most: int) -> list[int]:
    """Up to `most` different positions among `size`, from the first to the last."""
    return sorted({int(place) for place in np.linspace(0, size - 1, most).round()})
