"""What is known about a (rows, units) table of values once the values themselves are gone."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from nnviz.basics.arrays import Matrix, Vector
from nnviz.measure.buckets import Buckets
from nnviz.measure.tally import count_buckets, sum_units
from nnviz.net.activations import UNBOUNDED


@dataclass(frozen=True, eq=False)
class Stats:
    """Means and spreads are meaningful only where `finite` is true."""

    rows: int
    buckets: Buckets
    sums: NDArray[np.float64]  # these two are as `sum_units` gives them
    extremes: NDArray[np.float32]

    @classmethod
    def of(
        cls,
        values: Matrix,
        responsive: tuple[float, float] = UNBOUNDED,
        buckets: Buckets | None = None,
    ) -> Self:
        """Give `buckets` where they are known already, since counting is the slower half."""
        return cls(len(values), buckets or count_buckets(values), *sum_units(values, responsive))

    @classmethod
    @np.errstate(invalid="ignore")  # an overflowed block may add inf to -inf
    def merge(cls, parts: Sequence[Self]) -> Self:
        if len(parts) == 1:
            return parts[0]
        extremes = np.stack([part.extremes for part in parts])
        return cls(
            sum(part.rows for part in parts),
            Buckets.merge([part.buckets for part in parts]),
            np.sum([part.sums for part in parts], axis=0),
            np.stack([extremes[:, 0].min(axis=0), extremes[:, 1].max(axis=0)]),
        )

    @property
    def nbytes(self) -> int:
        arrays = self.buckets.keys, self.buckets.counts, self.sums, self.extremes
        return sum(array.nbytes for array in arrays)

    @property
    def units(self) -> int:
        return int(self.sums.shape[1])

    @property
    def finite(self) -> bool:
        return self.buckets.non_finite == 0

    @property
    def unit_low(self) -> Vector:
        return np.asarray(self.extremes[0], np.float64)

    @property
    def unit_high(self) -> Vector:
        return np.asarray(self.extremes[1], np.float64)

    @property
    def unit_mean(self) -> Vector:
        return self._per_row(0)

    @property
    @np.errstate(invalid="ignore")
    def unit_std(self) -> Vector:
        """How much each unit varies from row to row."""
        # Float64 sums of float32 values keep the digits that this subtraction needs.
        variance = np.maximum(self._per_row(1) - np.square(self.unit_mean), 0)
        return np.where(self.unit_low == self.unit_high, 0, np.sqrt(variance))

    @property
    def unit_positive_share(self) -> Vector:
        return self._per_row(2)

    @property
    def unit_saturated_share(self) -> Vector:
        return self._per_row(3)

    @property
    def unit_dead(self) -> NDArray[np.bool_]:
        """A dead unit gives every row the same output. One row shows that only by giving 0."""
        constant: NDArray[np.bool_] = self.unit_low == self.unit_high
        return constant if self.rows > 1 else constant & (self.unit_high == 0)

    @property
    def low(self) -> float:
        return float(self.unit_low.min())

    @property
    def high(self) -> float:
        return float(self.unit_high.max())

    @property
    @np.errstate(invalid="ignore")
    def mean(self) -> float:
        return float(self.unit_mean.mean())

    @property
    @np.errstate(invalid="ignore")
    def std(self) -> float:
        """The spread of all the values pooled: within units and between them."""
        return math.hypot(self.row_std, self.unit_mean.std())

    @property
    def row_std(self) -> float:
        """The part of the spread that tells one row from another."""
        return math.sqrt(np.square(self.unit_std).mean())

    @property
    def rms(self) -> float:
        return math.sqrt(self._per_row(1).mean())

    @property
    def zero_share(self) -> float:
        return self.buckets.zeros / (self.rows * self.units)

    @property
    def saturated_share(self) -> float:
        return float(self.unit_saturated_share.mean())

    @property
    def dead_units(self) -> int:
        return int(self.unit_dead.sum())

    def _per_row(self, which: int) -> Vector:
        means: Vector = self.sums[which] / self.rows
        return means
