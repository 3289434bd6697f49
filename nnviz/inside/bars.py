"""Closing in on a histogram: finer bins, and the rows behind one bar."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from nnviz.basics.arrays import Indices, Matrix, Rows, Vector
from nnviz.inside.editing import LARGEST
from nnviz.measure.histogram import TAIL, Histogram, is_narrow, linear_edges, shared_edges
from nnviz.measure.profile import Stage
from nnviz.measure.stats import Stats
from nnviz.probe import Probe

FINEST = 2.0**-19  # a range this narrow, for its size, holds only a few float32 values


@dataclass(frozen=True)
class Bar:
    low: float
    high: float
    closed: bool  # the last bar includes its high edge
    zeros: bool  # whether exact zeros are drawn in it

    @classmethod
    def at(cls, edges: Vector, index: int, zeros: bool) -> Self:
        return cls(float(edges[index]), float(edges[index + 1]), index == len(edges) - 2, zeros)

    def holds(self, values: Matrix) -> NDArray[np.bool_]:
        low, high = np.float64(self.low), np.float64(self.high)  # or NumPy would round the edges
        inside = (values >= low) & ((values <= high) if self.closed else (values < high))
        return np.asarray(inside if self.zeros else inside & (values != 0))


class Behind(NamedTuple):
    """The rows that put values in a bar."""

    rows: Indices
    counts: Indices  # how many of each row's units are in it


def rows_behind(probe: Probe, layer: int, stage: Stage, bar: Bar) -> Behind:
    """One pass. The rows with the most units in the bar come first."""

    def count(rows: Rows) -> Indices:
        return np.asarray(bar.holds(probe.values(rows, layer, stage)).sum(axis=1, dtype=np.int32))

    counts = np.concatenate(list(probe.each_block(count)))
    rows = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)]
    return Behind(rows, counts[rows])


def unit_edges(values: Vector, bounds: tuple[float, float] | None) -> tuple[Vector, bool]:
    """Bins for one unit's values, and whether they close in on a narrow peak."""
    stats = Stats.of(values[:, None])
    edges = shared_edges([stats], bounds, most=48)
    if not is_narrow(stats, edges):
        return edges, False
    low, high = np.quantile(values[values != 0].astype(np.float64), [TAIL, 1 - TAIL])
    if can_zoom(low, high) or can_zoom(low := stats.low, high := stats.high):
        return linear_edges(low, high, most=48), True
    return edges, False


def can_zoom(low: float, high: float) -> bool:
    size = max(abs(low), abs(high), 1e-37)
    return -2 * LARGEST <= low < high <= 2 * LARGEST and high - low > FINEST * size


def around(histogram: Histogram, bar: int) -> tuple[float, float]:
    """The range of a bar and its two neighbours, since a peak may straddle an edge."""
    edges = histogram.edges
    return float(edges[max(bar - 1, 0)]), float(edges[min(bar + 2, len(edges) - 1)])


def zoom_edges(text: str) -> Vector | None:
    """Bins for a range written as "low,high" in a link, or None if it is not a usable one."""
    try:
        low, high = map(float, text.split(","))
    except ValueError:
        return None
    return linear_edges(low, high) if can_zoom(low, high) else None
