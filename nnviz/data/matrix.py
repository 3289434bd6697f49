"""Gather number columns into one matrix, in the narrowest type that changes no value."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

_TILE_ROWS, _TILE_COLUMNS = 4_000, 256  # turned on its side while it is still in the cache


def gather(columns: Sequence[NDArray[Any]], rows: int) -> NDArray[Any]:
    """A read-only (rows, columns) matrix in C order."""
    matrix = np.empty((rows, len(columns)), _narrowest(columns))
    for left in range(0, len(columns), _TILE_COLUMNS):
        group = columns[left : left + _TILE_COLUMNS]
        for top in range(0, rows, _TILE_ROWS):
            tile = np.array([column[top : top + _TILE_ROWS] for column in group])
            matrix[top : top + _TILE_ROWS, left : left + _TILE_COLUMNS] = tile.T
    matrix.flags.writeable = False
    return matrix


def _narrowest(columns: Sequence[NDArray[Any]]) -> type[np.generic]:
    for dtype in (np.uint8, np.float32):
        if all(_fits(column, dtype) for column in columns):
            return dtype
    return np.float64


def _fits(column: NDArray[Any], dtype: type[np.generic]) -> bool:
    if np.can_cast(column.dtype, dtype):
        return True
    with np.errstate(invalid="ignore", over="ignore"):
        same = column.astype(dtype) == column
    return bool(np.all(same if dtype is np.uint8 else same | np.isnan(column)))
