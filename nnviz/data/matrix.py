"""Gather number columns into one matrix, in the narrowest type that changes no value."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from nnviz.data.table import Field, Table

_TILE_ROWS, _TILE_COLUMNS = 4_000, 256  # turned on its side while it is still in the cache

Matrix = NDArray[Any]


def gather(table: Table, fields: Sequence[Field]) -> Matrix:
    """A read-only (rows, fields) matrix in C order."""
    dtype = _narrowest(fields)
    slots = [field.slot for field in fields if field.slot is not None]
    if table.matrix is not None and slots and len(slots) == len(fields):
        is_run = slots == list(range(slots[0], slots[-1] + 1))
        chosen = (
            table.matrix[:, slots[0] : slots[-1] + 1] if is_run else table.matrix.take(slots, 1)
        )
        matrix = np.ascontiguousarray(chosen, dtype)
    else:
        matrix = np.empty((table.rows, len(fields)), dtype)
        for left in range(0, len(fields), _TILE_COLUMNS):
            group = fields[left : left + _TILE_COLUMNS]
            for top in range(0, table.rows, _TILE_ROWS):
                tile = np.array([field.numbers[top : top + _TILE_ROWS] for field in group])
                matrix[top : top + _TILE_ROWS, left : left + _TILE_COLUMNS] = tile.T
    matrix.flags.writeable = False
    return matrix


def sharing(table: Table, fields: Sequence[Field], matrix: Matrix) -> Table:
    """The table with these fields as views of the matrix, so that each number is held once."""
    slots = {field.name: slot for slot, field in enumerate(fields)}

    def share(field: Field) -> Field:
        slot = slots.get(field.name)
        if slot is None and field.slot is None:
            return field
        # A copy lets go of the matrix that the column was part of before.
        numbers = field.numbers.copy() if slot is None else matrix[:, slot]
        return Field(field.name, numbers, field.text, field.named, slot)

    return replace(table, fields=tuple(map(share, table.fields)), matrix=matrix)


def plain_means(matrix: Matrix) -> list[float]:
    """Each column's mean; NaN or infinite where it has a gap or its sum overflows."""
    exact = np.uint32 if matrix.dtype == np.uint8 else np.float64  # enough for one tile
    sums = np.zeros(matrix.shape[1])
    with np.errstate(over="ignore", invalid="ignore"):
        for top in range(0, len(matrix), _TILE_ROWS):
            sums += matrix[top : top + _TILE_ROWS].sum(axis=0, dtype=exact)
    return list((sums / len(matrix)).tolist())


def _narrowest(fields: Sequence[Field]) -> type[np.generic]:
    for dtype in (np.uint8, np.float32):
        if all(_fits(field.numbers, dtype) for field in fields):
            return dtype
    return np.float64


def _fits(column: NDArray[Any], dtype: type[np.generic]) -> bool:
    if column.itemsize <= np.dtype(dtype).itemsize:
        return True
    with np.errstate(invalid="ignore", over="ignore"):
        same = column.astype(dtype) == column
    return bool(np.all(same if dtype is np.uint8 else same | np.isnan(column)))
