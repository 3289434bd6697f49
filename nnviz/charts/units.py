"""Inside one layer: every unit's range, a histogram to click on, and the two-dimensional map."""

from collections.abc import Sequence

import numpy as np

from nnviz.basics.arrays import Indices, Vector
from nnviz.basics.wording import count, percent
from nnviz.charts.histograms import SHARE_AXIS, bars, value_axis
from nnviz.charts.layers import group_colour
from nnviz.charts.pictures import NO_AXIS, UNFADED
from nnviz.charts.style import (
    REFERENCE,
    TROUBLE,
    VALUES,
    Figure,
    Trace,
    faded,
    figure,
    short,
)
from nnviz.inside.projection import Projection
from nnviz.inside.units import Units
from nnviz.measure.histogram import Histogram
from nnviz.results.groups import Group

MOST_UNITS = 512
MARK = {"fillcolor": faded(REFERENCE, 0.3), "line": {"width": 0}, "layer": "above"}


def _band(low: float, high: float) -> Trace:
    """Marks what was chosen, from the foot of a chart to its top."""
    return {"type": "rect", "x0": low, "x1": high, "yref": "paper", "y0": 0, "y1": 1, **MARK}


def _rounded(values: Vector) -> list[float]:
    return [float(f"{value:.6g}") for value in values]


def ranges_chart(units: Units, order: Indices, chosen: int, title: str, axis: str) -> Figure:
    """A bar for each unit. Each carries its number, from 1, first in its customdata."""
    shown, stats = order[:MOST_UNITS], units.values
    low, high = stats.unit_low[shown], stats.unit_high[shown]
    troubled = (units.dead | units.saturated)[shown].astype(int).tolist()
    colours = {"color": troubled, "colorscale": [[0, VALUES], [1, TROUBLE]], "cmin": 0, "cmax": 1}
    facts = zip(shown.tolist(), _rounded(low), _rounded(high), units.active[shown], strict=True)
    shared = {
        "customdata": [[unit + 1, a, b, percent(active)] for unit, a, b, active in facts],
        "hovertemplate": "Unit %{customdata[0]}: %{customdata[1]:.3~g} to %{customdata[2]:.3~g}, "
        "active for %{customdata[3]} of rows<extra></extra>",
        **UNFADED,
    }
    faint = [[0, faded(VALUES, 0.4)], [1, faded(TROUBLE, 0.5)]]
    traces = [
        {
            "type": "bar",
            "base": _rounded(low),
            "y": _rounded(high - low),
            "marker": {**colours, "colorscale": faint, "line": {"width": 0}},
            **shared,
        },
        {
            "type": "scatter",
            "mode": "markers",
            "y": _rounded(stats.unit_mean[shown]),
            "marker": {**colours, "size": 7 if len(shown) <= 100 else 4},
            **shared,
        },
    ]
    note = "Lowest to highest over every row, with a dot at the mean. Click a unit."
    if len(shown) < len(order):
        note = f"The first {len(shown)} in this order. {note}"
    places = np.arange(0, len(shown), -(-len(shown) // 16))
    return figure(
        traces,
        title,
        [note],
        height=215,
        x={
            **{"tickvals": places, "ticktext": [str(unit + 1) for unit in shown[places]]},
            **{"range": [-0.6, len(shown) - 0.4], "title": "unit"},
        },
        y={"title": axis, "exponentformat": "e", "nticks": 5},
        bargap=0.25,
        shapes=[_band(place - 0.5, place + 0.5) for place in np.flatnonzero(shown == chosen)],
    )


def stacked_bars(values: Vector, edges: Vector, groups: Sequence[Group], hide: bool) -> list[Trace]:
    """One unit's histogram, each bar divided among the classes of its rows."""
    traces = []
    for group in groups:
        part = Histogram.of(values[group.rows], edges)
        trace = bars(part, hide_zeros=hide, colour=group_colour(group))
        trace["y"] = (trace["y"] * (len(group.rows) / len(values))).astype(float).round(6)
        traces.append(trace)
    return traces


def clickable_histogram(
    traces: Sequence[Trace],
    edges: Vector,
    bar: int | None,
    title: str,
    notes: Sequence[str],
    axis: str,
    height: int,
) -> Figure:
    """Clear bars of full height take the clicks, since the short ones are often those wanted."""
    heights = np.sum([trace["y"] for trace in traces], axis=0)
    targets = {
        **{"type": "bar", "x": traces[0]["x"], "width": traces[0]["width"]},
        **{"y": [1] * len(heights), "yaxis": "y2", "marker": {"color": "rgba(0,0,0,0)"}},
        "customdata": np.column_stack([edges[:-1], edges[1:], heights]).tolist(),
        "hovertemplate": "%{customdata[0]:.6~g} to %{customdata[1]:.6~g}: %{customdata[2]:.2%}"
        "<extra></extra>",
    }
    looks = ("type", "x", "y", "width", "marker")
    drawn = [{**{k: trace[k] for k in looks}, **UNFADED, "hoverinfo": "skip"} for trace in traces]
    return figure(
        [*drawn, targets],
        title,
        notes,
        height=height,
        x=value_axis(edges, False, axis),
        y=SHARE_AXIS,
        barmode="stack",
        yaxis2={**NO_AXIS, "overlaying": "y", "range": [0, 1]},
        shapes=[] if bar is None else [_band(edges[bar], edges[bar + 1])],
    )


def projection_chart(
    projection: Projection, rows: Indices, groups: Sequence[Group], title: str, height: int
) -> Figure:
    """Each point carries its row number as customdata."""
    parts = [(short(g.name), group_colour(g), g.rows) for g in groups]
    points = (projection.points * 500).round().astype(int)
    traces = [
        {
            "type": "scatter",
            "mode": "markers",
            "name": name,
            "x": points[members, 0],
            "y": points[members, 1],
            "customdata": rows[members] + 1,
            "marker": {"color": faded(colour, 0.75), "size": 5 if len(rows) > 300 else 7},
            "hovertemplate": "Row %{customdata}<extra>%{fullData.name}</extra>",
            **UNFADED,
        }
        for name, colour, members in parts or [("", VALUES, np.arange(len(rows)))]
    ]
    note = f"Shows {percent(projection.kept)} of the variance"
    chart = figure(
        traces,
        title,
        [note if projection.kept else f"No variation among {count(len(rows), 'row')}"],
        height=height,
        x=NO_AXIS,
        y={**NO_AXIS, "scaleanchor": "x"},
        plot_bgcolor=faded(REFERENCE, 0.07),
    )
    chart["layout"]["margin"] |= {"l": 0, "r": 0, "b": 4}
    return chart
