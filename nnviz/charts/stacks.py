"""Many histograms on one axis, each standing on a line of its own."""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np

from nnviz.basics.arrays import Vector
from nnviz.charts.histograms import hides_zeros, positions, ridge, shares, value_axis
from nnviz.charts.style import Figure, figure, short
from nnviz.measure.histogram import (
    Histogram,
    linear_histogram,
    magnitude_edges,
    magnitude_histogram,
    shared_edges,
)
from nnviz.measure.stats import Stats
from nnviz.results.panels import needs_magnitude

MOST_LABELS = 12


class Bins(NamedTuple):
    """One set of bins for several sets of values."""

    edges: Vector
    magnitude: bool

    @classmethod
    def shared_by(cls, every: Sequence[Stats], bounds: tuple[float, float] | None = None) -> Self:
        if needs_magnitude(every):
            return cls(magnitude_edges(every), True)
        return cls(shared_edges(every, bounds), False)

    def histogram(self, stats: Stats) -> Histogram:
        return (magnitude_histogram if self.magnitude else linear_histogram)(stats, self.edges)

    def heights(self, stats: Stats) -> Vector:
        return shares(self.histogram(stats), hide_zeros=hides_zeros(stats.zero_share))

    def undrawn(self, stats: Stats) -> float:
        """The share of values left out: a spike of zeros, and whatever is off the axis."""
        return round(1 - float(self.heights(stats).sum()), 2)

    def axis(self, noun: str) -> dict[str, object]:
        title = f"size of {noun}, log scale" if self.magnitude else noun
        return value_axis(self.edges, self.magnitude, title)

    def outline(self, heights: Vector) -> tuple[Vector, Vector]:
        """The corners of a histogram, from the axis and back to it."""
        places = np.repeat(positions(self.edges, self.magnitude), 2)
        return places, np.r_[0, np.repeat(heights, 2), 0]


class Row(NamedTuple):
    name: str
    heights: Vector | None  # None leaves the line empty
    colour: str
    remark: str  # shown on hover


def stack_chart(
    rows: Sequence[Row], bins: Bins, title: str, notes: Sequence[str], noun: str
) -> Figure:
    """Each histogram is scaled to its own tallest bin."""
    places = positions(bins.edges, bins.magnitude)
    traces = [
        ridge(places, row.heights, index, row.colour, f"{row.name}: {row.remark}")
        for index, row in enumerate(rows)
        if row.heights is not None and row.heights.any()
    ]
    ticks = list(range(0, len(rows), -(-len(rows) // MOST_LABELS)))
    labels = {"tickvals": ticks, "ticktext": [short(rows[index].name) for index in ticks]}
    return figure(
        traces,
        title,
        notes,
        height=stack_height(len(rows)),
        x=bins.axis(noun),
        y={**labels, "range": [len(rows) - 0.9, -1]},
    )


def undrawn_note(bins: Bins, every: Sequence[Stats | None]) -> str:
    left_out = any(bins.undrawn(stats) for stats in every if stats)
    return "Zeros and far tails are not drawn" if left_out else ""


def stack_height(rows: int) -> int:
    return min(max(110 + 26 * rows, 270), 380)
