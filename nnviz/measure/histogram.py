"""Choosing bins, and regrouping buckets into them."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from nnviz.basics.arrays import Counts, Matrix, Vector
from nnviz.measure.buckets import Buckets
from nnviz.measure.stats import Stats

MOST_BINS = 64
TAIL = 0.002  # the share at each end that may be left off a chart, and counted beside it
FAINTEST = 1e-4  # of a layer's size. GELU's tail reaches 1e-38, and would fill a log axis
FEWEST_BINS = 5  # a bulk that covers fewer is a narrow peak, and needs an axis of its own


@dataclass(frozen=True, eq=False)
class Histogram:
    """As in NumPy, a bin includes its low edge, and the last includes both."""

    edges: Vector
    counts: Counts
    below: int
    above: int
    non_finite: int
    zeros: int  # how many of all those are exactly 0

    @classmethod
    def of(cls, values: Matrix, edges: Vector) -> Self:
        """Count the values themselves, for bins finer than a bucket."""
        finite = values[np.isfinite(values)].astype(np.float64)
        return cls(
            edges,
            np.histogram(finite, edges)[0],
            below=int((finite < edges[0]).sum()),
            above=int((finite > edges[-1]).sum()),
            non_finite=values.size - finite.size,
            zeros=int((finite == 0).sum()),
        )

    def __add__(self, other: Self) -> Self:
        return replace(
            self,
            counts=self.counts + other.counts,
            below=self.below + other.below,
            above=self.above + other.above,
            non_finite=self.non_finite + other.non_finite,
            zeros=self.zeros + other.zeros,
        )

    @property
    def total(self) -> int:
        return int(self.counts.sum()) + self.below + self.above + self.non_finite

    def with_zeros(self, amount: int) -> Self:
        """Add exact zeros to wherever they fall, or take them out."""
        zeros = self.zeros + amount
        if self.edges[0] > 0:
            return replace(self, below=self.below + amount, zeros=zeros)
        if self.edges[-1] < 0:
            return replace(self, above=self.above + amount, zeros=zeros)
        counts = self.counts.copy()
        counts[np.searchsorted(self.edges[:-1], 0, side="right") - 1] += amount
        return replace(self, counts=counts, zeros=zeros)


def linear_histogram(stats: Stats, edges: Vector) -> Histogram:
    """Exact wherever `fits_buckets(edges)`."""
    buckets = stats.buckets
    places = buckets.lows
    if stats.high <= edges[-1]:  # a sigmoid's 1.0 belongs in the last bin
        places = np.minimum(places, edges[-2])
    return _regroup(buckets, places, edges).with_zeros(buckets.zeros)


def magnitude_histogram(stats: Stats, edges: Vector) -> Histogram:
    """Counts of |value| between edges from `magnitude_edges`. Zeros count as below."""
    buckets = stats.buckets
    return _regroup(buckets, np.abs(buckets.middles), edges).with_zeros(buckets.zeros)


def _regroup(buckets: Buckets, places: Vector, edges: Vector) -> Histogram:
    counts = np.zeros(len(edges) + 1, np.int64)
    np.add.at(counts, np.searchsorted(edges, places, side="right"), buckets.counts)
    return Histogram(edges, counts[1:-1], int(counts[0]), int(counts[-1]), buckets.non_finite, 0)


def bulk_range(stats: Stats) -> tuple[float, float]:
    """Where nearly all the non-zero values lie, so that one outlier cannot flatten a chart."""
    low, high = stats.buckets.bulk(TAIL)
    if not stats.finite:
        return low, high
    reach = (high - low) / 8  # tails this short may as well be shown
    lowest = stats.low if stats.low >= low - reach else low
    return lowest, stats.high if stats.high <= high + reach else high


def linear_edges(low: float, high: float, most: int = MOST_BINS) -> Vector:
    """Up to `most` bins that cover a range, at whole multiples of a power of two."""
    if high <= low:
        margin = abs(low) / 2 or 1.0
        low, high = low - margin, high + margin
    width = 2.0 ** math.ceil(math.log2((high - low) / most))
    return np.arange(math.floor(low / width), math.ceil(high / width) + 1) * width


def shared_edges(
    layers: Sequence[Stats], bounds: tuple[float, float] | None = None, most: int = MOST_BINS
) -> Vector:
    """One set of linear bins for several layers: a bounded activation's range, or their bulk."""
    if bounds is not None:
        return linear_edges(*bounds, most)
    lows, highs = zip(*map(bulk_range, layers), strict=True)
    return linear_edges(min(*lows, 0.0), max(*highs, 0.0), most)


def magnitude_edges(layers: Sequence[Stats], most: int = MOST_BINS) -> Vector:
    """One set of bins, even in log |value|, for layers of very different sizes."""
    ranges = [_magnitude_range(stats.buckets) for stats in layers if len(stats.buckets.keys)]
    lows, highs = zip(*(ranges or [(-4.0, 0.0)]), strict=True)
    smallest = min((stats.rms for stats in layers if 0 < stats.rms < math.inf), default=0)
    low = max(min(lows), math.log2(FAINTEST * smallest)) if smallest else min(lows)
    powers = linear_edges(low, max(*highs, low + 4), most)
    # Rounding to the eight binary digits of a bucket's edge keeps the counts exact.
    digits, exponents = np.frexp(2.0**powers)
    return np.asarray(np.ldexp(np.round(digits * 256) / 256, exponents))


def _magnitude_range(buckets: Buckets) -> tuple[float, float]:
    powers = np.log2(np.abs(buckets.middles))
    order = powers.argsort()
    running = buckets.counts[order].cumsum()
    smallest = powers[order[np.searchsorted(running, TAIL * running[-1])]]
    return float(smallest) - 0.01, float(powers.max()) + 0.01


def is_narrow(stats: Stats, edges: Vector) -> bool:
    """Whether these bins would draw a spread of values as a bar or two."""
    low, high = bulk_range(stats)
    return stats.low < stats.high and 0 < high - low < FEWEST_BINS * (edges[1] - edges[0])


def fits_buckets(edges: Vector) -> bool:
    """Whether every edge is a bucket's edge too. Finer bins need another pass."""
    digits = np.frexp(edges)[0] * 256
    return bool((digits == np.round(digits)).all())
