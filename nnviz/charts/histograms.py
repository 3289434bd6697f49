"""Histograms as bars, as outlines laid over each other, or as the columns of a heatmap."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from nnviz.basics.arrays import Vector
from nnviz.charts.style import (
    TROUBLE,
    VALUES,
    Trace,
    compact,
    density_scale,
    faded,
    power_ticks,
    safe,
)
from nnviz.measure.histogram import Histogram
from nnviz.net.activations import UNBOUNDED

SHARE_AXIS = {"tickformat": ".2~%", "rangemode": "tozero", "nticks": 5}


def hides_zeros(zero_share: float) -> bool:
    """A spike of exact zeros, such as ReLU's, would flatten the rest. It is stated instead."""
    return 0.2 <= zero_share < 1


def shares(histogram: Histogram, hide_zeros: bool = False) -> Vector:
    """Each bin's share of all the values."""
    drawn = histogram.with_zeros(-histogram.zeros) if hide_zeros else histogram
    return drawn.counts / max(histogram.total, 1)


def off_chart_share(histogram: Histogram) -> float:
    """The share of non-zero values that lie beyond the edges."""
    drawn = histogram.with_zeros(-histogram.zeros)
    return (drawn.below + drawn.above) / max(histogram.total, 1)


def positions(edges: Vector, magnitude: bool) -> Vector:
    return np.log10(edges) if magnitude else edges


def value_axis(edges: Vector, magnitude: bool, title: str | None = None) -> dict[str, Any]:
    low, high = positions(edges, magnitude)[[0, -1]].tolist()
    ticks = power_ticks(low, high, 4) if magnitude else {"nticks": 5, "exponentformat": "e"}
    return {"range": [low, high], "tickangle": 0, **ticks, **({"title": title} if title else {})}


def bars(
    histogram: Histogram,
    *,
    magnitude: bool = False,
    hide_zeros: bool = False,
    colour: str = VALUES,
    responsive: tuple[float, float] = UNBOUNDED,
) -> Trace:
    """Bars beyond `responsive` are marked as saturated. Each carries its edges as customdata."""
    edges = histogram.edges
    places = positions(edges, magnitude)
    middles = (edges[:-1] + edges[1:]) / 2
    saturated = (middles < responsive[0]) | (middles > responsive[1])
    marked = saturated.any() and not magnitude
    return {
        "type": "bar",
        "x": (places[:-1] + places[1:]) / 2,
        "y": compact(shares(histogram, hide_zeros)),
        "width": float(np.diff(places).mean()),
        "customdata": np.column_stack([edges[:-1], edges[1:]]).tolist(),
        "marker": {
            "color": np.where(saturated, TROUBLE, colour).tolist() if marked else colour,
            "line": {"width": 0},
        },
        "hovertemplate": "%{customdata[0]:.5~g} to %{customdata[1]:.5~g}: %{y:.2%}<extra></extra>",
    }


def outline(
    histogram: Histogram,
    name: str,
    colour: str,
    *,
    magnitude: bool = False,
    hide_zeros: bool = False,
) -> Trace:
    """A step line, for laying histograms over each other. `name` is plain text."""
    return {
        "type": "scatter",
        "mode": "lines",
        "name": safe(name),
        "x": positions(histogram.edges, magnitude)[np.r_[0, : len(histogram.edges)]],
        "y": compact(np.r_[0, shares(histogram, hide_zeros), 0]),
        "line": {"shape": "hv", "color": colour, "width": 1.5},
        "hovertemplate": "%{y:.2%}<extra>%{fullData.name}</extra>",
    }


def ridge(places: Vector, heights: Vector, line: int, colour: str, text: str) -> Trace:
    """A histogram that stands on a line of its own, scaled to its tallest bin."""
    return {
        "type": "scatter",
        "mode": "lines",
        "x": compact(np.repeat(places, 2)),
        "y": compact(line - np.r_[0, np.repeat(0.9 * heights / heights.max(), 2), 0]),
        "fill": "toself",
        "fillcolor": faded(colour, 0.7),
        "line": {"color": colour, "width": 1},
        "text": safe(text),
        "hoveron": "fills",
        "hoverinfo": "text",
    }


def columns(
    heights: Sequence[Vector], places: Vector, name: str, colour: str = VALUES, first: int = 1
) -> Trace:
    """A heatmap with one histogram a column, each shaded against its own tallest bin."""
    table = np.column_stack(heights)
    tallest = np.maximum(table.max(axis=0), np.finfo(float).tiny)
    return {
        "type": "heatmap",
        "x0": first,
        "y": places,
        "z": np.ceil(255 * (table / tallest)).astype(np.uint8),
        "zmin": 0,
        "zmax": 255,
        "colorscale": density_scale(colour),
        "showscale": False,
        "xgap": 1 if len(heights) <= 60 else 0,
        "hovertemplate": f"{name} %{{x}}<extra></extra>",
    }
