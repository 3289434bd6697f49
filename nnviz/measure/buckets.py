"""Counts of float32 values by their top 16 bits: a histogram that needs no range in advance.

Those bits hold the sign, the exponent and seven binary digits, so a bucket is under 1% wide at
any magnitude. Buckets merge by addition, and regroup exactly into bins whose edges they share.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from nnviz.basics.arrays import Counts, Vector

KEYS = 2**16
FIRST_POSITIVE = KEYS // 2  # keys rise with the value: negative values lie below this one


@dataclass(frozen=True, eq=False)
class Buckets:
    keys: NDArray[np.uint16]  # the occupied buckets, in rising order
    counts: Counts
    zeros: int  # exact zeros are counted apart
    non_finite: int

    @classmethod
    def merge(cls, parts: Sequence[Self]) -> Self:
        dense = np.zeros(KEYS, np.int64)
        keys = np.concatenate([part.keys for part in parts])
        np.add.at(dense, keys, np.concatenate([part.counts for part in parts]))
        occupied = (dense != 0).nonzero()[0]
        return cls(
            occupied.astype(np.uint16),
            dense[occupied],
            sum(part.zeros for part in parts),
            sum(part.non_finite for part in parts),
        )

    def rectified(self) -> Self:
        """The buckets of max(value, 0), for values that are all finite."""
        first = np.searchsorted(self.keys, FIRST_POSITIVE)
        zeros = self.zeros + int(self.counts[:first].sum())
        return replace(self, keys=self.keys[first:], counts=self.counts[first:], zeros=zeros)

    @property
    def total(self) -> int:
        return int(self.counts.sum()) + self.zeros + self.non_finite

    @property
    def lows(self) -> Vector:
        """A bucket holds the values from its low edge up to, but not including, its high edge."""
        return _edge(self.keys.astype(np.int32))

    @property
    def highs(self) -> Vector:
        return _edge(self.keys.astype(np.int32) + 1)

    @property
    def middles(self) -> Vector:
        return (self.lows + self.highs) / 2

    def quantiles(self, shares: ArrayLike) -> Vector:
        """Quantiles of the finite values, each within 1%."""
        first_positive = int(np.searchsorted(self.keys, FIRST_POSITIVE))
        values = np.insert(self.middles, first_positive, 0.0)
        running = np.insert(self.counts, first_positive, self.zeros).cumsum()
        ranks = np.maximum(np.asarray(shares) * running[-1], 0.5)
        return np.asarray(values[np.searchsorted(running, ranks).clip(max=len(values) - 1)])

    def bulk(self, tail: float) -> tuple[float, float]:
        """A range that leaves out at most `tail` of the non-zero values at each end."""
        if not len(self.keys):
            return 0.0, 0.0
        running = self.counts.cumsum()
        first = np.searchsorted(running, tail * running[-1], side="right")
        last = np.searchsorted(running, (1 - tail) * running[-1])
        low, high = _edge(np.array([self.keys[first], int(self.keys[last]) + 1], np.int32))
        return float(low), float(high)


def _edge(keys: NDArray[np.int32]) -> Vector:
    ranks = keys - np.int32(FIRST_POSITIVE)
    sizes = (np.abs(ranks) << 16).view(np.float32).astype(np.float64)
    edges: Vector = np.copysign(np.minimum(sizes, 2.0**128), ranks)  # the outermost reads as inf
    return edges
