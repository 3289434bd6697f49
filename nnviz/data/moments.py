"""Summaries of the number columns, in float64 and in bounded memory."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import reduce
from typing import Any

import numpy as np
from numpy.typing import NDArray

from nnviz.basics.arrays import Indices, Matrix, Vector
from nnviz.basics.once import once
from nnviz.basics.parallel import BLOCK_VALUES, blocks, map_blocks


@dataclass(frozen=True, eq=False)
class ColumnMoments:
    """Each figure is worked out when first asked for, with the gaps filled as `gaps` says."""

    numbers: NDArray[Any]
    rows: Indices | None  # None for all of them
    gaps: str

    @once
    def fill(self) -> Vector:
        if self.gaps == "zero":
            return np.zeros(self.numbers.shape[1])
        if self.gaps == "median":
            return self._by_column(_median_of_present).ravel()
        return self._present_mean

    @once
    def low(self) -> Vector:
        return np.where(self._missing > 0, np.fmin(self._present_low, self.fill), self._present_low)

    @once
    def high(self) -> Vector:
        return np.where(
            self._missing > 0, np.fmax(self._present_high, self.fill), self._present_high
        )

    @once
    def mean(self) -> Vector:
        return self._present_mean + (self.fill - self._present_mean) * (self._missing / self._count)

    @once
    def std(self) -> Vector:
        """The population standard deviation, from a second pass about the mean."""
        unit, centre = self._unit, self.mean / self._unit
        gap = self.fill / unit - centre

        def squares(block: Matrix) -> Vector:
            offsets = block / unit - centre
            np.copyto(offsets, gap, where=np.isnan(offsets))
            return np.asarray(np.einsum("ij,ij->j", offsets, offsets))

        return np.sqrt(self._over_blocks(squares, np.add) / self._count) * unit

    @once
    def quartiles(self) -> Matrix:
        """Shape (3, columns)."""
        fill = self.fill
        return self._by_column(
            lambda values, part: np.quantile(
                np.where(np.isnan(values), fill[part, None], values), [0.25, 0.5, 0.75], axis=1
            )
        )

    @property
    def _count(self) -> int:
        return len(self.numbers if self.rows is None else self.rows)

    @once
    def _missing(self) -> Vector:
        if self.numbers.dtype.kind != "f":
            return np.zeros(self.numbers.shape[1])
        return self._over_blocks(lambda block: np.isnan(block).sum(axis=0), np.add)

    @once
    def _present_low(self) -> Vector:
        return self._over_blocks(np.fmin.reduce, np.fmin)

    @once
    def _present_high(self) -> Vector:
        return self._over_blocks(np.fmax.reduce, np.fmax)

    @once
    def _unit(self) -> Vector:
        """A power of two near each column's size: dividing by it keeps sums of 1e300 finite."""
        size = np.nan_to_num(np.fmax(np.abs(self._present_low), np.abs(self._present_high)))
        return np.asarray(np.ldexp(0.5, np.frexp(size)[1]))

    @once
    def _present_mean(self) -> Vector:
        unit = self._unit
        if self.numbers.dtype.kind == "f":
            total = self._over_blocks(lambda block: np.nansum(block / unit, axis=0), np.add)
        else:
            total = (
                self._over_blocks(lambda block: block.sum(axis=0, dtype=np.uint32), np.add) / unit
            )
        return total / np.maximum(self._count - self._missing, 1) * unit

    def _over_blocks(self, measure: Callable[[Matrix], Any], combine: np.ufunc) -> Vector:
        parts = blocks(len(self.numbers) if self.rows is None else self.rows, self.numbers.shape[1])
        results = map_blocks(lambda rows: measure(self.numbers[rows]).astype(np.float64), parts)
        return np.asarray(reduce(combine, results))

    def _by_column(self, measure: Callable[[Matrix, Any], Matrix]) -> Matrix:
        """Quantiles need whole columns, so these blocks are a few columns each."""
        rows = slice(None) if self.rows is None else self.rows
        step = max(4 * BLOCK_VALUES // self._count, 1)
        parts = [slice(start, start + step) for start in range(0, self.numbers.shape[1] or 1, step)]

        def work(part: Any) -> Matrix:
            return measure(np.array(self.numbers[rows, part].T, np.float64, order="C"), part)

        return np.hstack(list(map_blocks(work, parts)))


def _median_of_present(values: Matrix, _: slice) -> Matrix:
    values[np.isnan(values).all(axis=1)] = 0
    return np.nanmedian(values, axis=1).reshape(1, -1)
