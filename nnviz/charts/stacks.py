"""Many histograms on one axis, each standing on a line of its own."""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np

from nnviz.arrays import Vector
from nnviz.charts.histograms import positions, shares, value_axis
from nnviz.charts.layers import SPIKE
from nnviz.charts.style import Figure, compact, faded, figure, safe, short
from nnviz.measure.histogram import (
    linear_histogram,
    magnitude_edges,
    magnitude_histogram,
    shared_edges,
)
from nnviz.measure.stats import Stats
from nnviz.panels import needs_magnitude

MOST_LABELS = 12
FAINTEST = 1e-3  # GELU's tail reaches 1e-38, and would take up most of a log axis


class Bins(NamedTuple):
    """One set of bins for several sets of values."""

    edges: Vector
    magnitude: bool

    @classmethod
    def shared_by(
        cls, every: Sequence[Stats], bounds: tuple[float, float] | None = None, faintest: float = 0
    ) -> Self:
        """A log axis stops at `faintest` times the size of the smallest set."""
        if needs_magnitude(every):
            floor = faintest * min(stats.rms for stats in every if stats.rms)
            return cls(magnitude_edges(every, floor=floor), True)
        return cls(shared_edges(every, bounds), False)

    def heights(self, stats: Stats) -> Vector:
        count = magnitude_histogram if self.magnitude else linear_histogram
        return shares(count(stats, self.edges), hide_zeros=SPIKE <= stats.zero_share < 1)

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
    traces = []
    for index, row in enumerate(rows):
        if row.heights is None or not row.heights.any():
            continue
        x, y = bins.outline(0.9 * row.heights / row.heights.max())
        traces.append(
            {
                "type": "scatter",
                "mode": "lines",
                "x": compact(x),
                "y": compact(index - y),
                "fill": "toself",
                "fillcolor": faded(row.colour, 0.6),
                "line": {"color": row.colour, "width": 1},
                "text": safe(f"{row.name}: {row.remark}"),
                "hoveron": "fills",
                "hoverinfo": "text",
            }
        )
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
