"""Two networks laid over each other, or many stacked, always on shared bins."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from nnviz.basics.arrays import Vector, evenly_spaced
from nnviz.basics.wording import count, number, percent
from nnviz.charts.histograms import SHARE_AXIS
from nnviz.charts.stacks import Bins, Row, stack_chart, undrawn_note
from nnviz.charts.style import (
    CLASSES,
    REFERENCE,
    TROUBLE,
    VALUES,
    Figure,
    Trace,
    class_colour,
    compact,
    faded,
    figure,
    safe,
    short,
    size_axis,
)
from nnviz.comparison import Side
from nnviz.measure.outputs import regroup_probabilities
from nnviz.measure.profile import Stage
from nnviz.measure.stats import Stats

PAIR = (REFERENCE, VALUES)  # the earlier side, and the present one
NOUNS = {"a": "activation a", "z": "sum z"}


class Place(NamedTuple):
    """One place in the network, and each side's values there; None where it has none."""

    title: str
    noun: str
    bins: Bins
    values: list[Stats | None]

    @property
    def heights(self) -> list[Vector | None]:
        return [self.bins.heights(stats) if stats else None for stats in self.values]

    @property
    def remarks(self) -> list[str]:
        return [_remark(stats, self.noun == NOUNS["a"]) for stats in self.values]


def overlay_charts(pair: Sequence[Side], stage: Stage = "a", most: int = 3) -> list[Figure]:
    """The input if it differs, up to `most` layers from first to last, and the confidence."""
    same_input = np.array_equal(pair[0].inputs.sums, pair[1].inputs.sums)
    places = [*([] if same_input else _input_places(pair)), *_layer_places(pair, stage, most)]
    charts = [
        _overlay(
            pair, p.bins, p.heights, p.remarks, p.title, p.noun, undrawn_note(p.bins, p.values)
        )
        for p in places
    ]
    if any_answers(pair):
        charts.append(_overlay(pair, *_confidences(pair), "Confidence", "highest probability"))
    return charts


def any_answers(sides: Sequence[Side]) -> bool:
    """Whether any side reaches its output without overflowing."""
    return any(side.profile.overflow is None for side in sides)


def sweep_charts(sides: Sequence[Side], stage: Stage, with_input: bool) -> list[Figure]:
    """A line for each side. Those with a problem are marked."""

    def rows(heights: Sequence[Vector | None], remarks: Sequence[str]) -> list[Row]:
        return [
            Row(side.name, each, TROUBLE if side.problems else VALUES, remark)
            for side, each, remark in zip(sides, heights, remarks, strict=True)
        ]

    charts = []
    for place in [*(_input_places(sides) if with_input else []), *_layer_places(sides, stage, 2)]:
        notes = [undrawn_note(place.bins, place.values) or "All values"]
        charts.append(
            stack_chart(
                rows(place.heights, place.remarks), place.bins, place.title, notes, place.noun
            )
        )
    if not any_answers(sides):
        return charts
    bins, heights, remarks = _confidences(sides)
    notes = ["Of each row's predicted class"]
    return [*charts, stack_chart(rows(heights, remarks), bins, "Confidence", notes, "probability")]


def spread_lines(sides: Sequence[Side], stage: Stage) -> list[Figure]:
    """Two sides by name, or many as a band of thin lines. No chart if no side has a layer."""
    pair = len(sides) == 2
    spreads = [[layer.at(stage).std for layer in side.profile.sound] for side in sides]
    if not any(spreads):
        return []
    traces = [
        {
            "type": "scatter",
            "mode": "lines+markers" if len(sizes) <= 12 else "lines",
            "name": safe(side.name),
            "x0": 1,
            "y": sizes,
            "line": {"color": PAIR[index] if pair else faded(VALUES, 0.4), "width": 1 + pair},
            "marker": {"size": 7 if pair else 4},
            "hovertemplate": "layer %{x}: %{y:.3~g}<extra>%{fullData.name}</extra>",
        }
        for index, (side, sizes) in enumerate(zip(sides, spreads, strict=True))
    ]
    chart = figure(
        traces,
        "Spread by depth",
        [f"Standard deviation of {stage}" + ("" if pair else ", a line for each seed")],
        x={"title": "layer", "dtick": -(-max(map(len, spreads)) // 10)},
        y=size_axis([size for sizes in spreads for size in sizes]),
        showlegend=pair,
        height=270,
    )
    return [chart]


def class_shares(sides: Sequence[Side], classes: Sequence[str], axis: str = "") -> Figure:
    """A bar for each side, cut into the shares of rows that it sends to each class."""
    shares = np.zeros((len(sides), len(classes)))
    for index, side in enumerate(sides):
        counts = side.profile.outputs.predicted_counts
        if side.profile.overflow is None and len(counts) == len(classes):
            shares[index] = counts / counts.sum()
    few = len(classes) <= len(CLASSES)
    parts = zip(classes, shares.T, strict=True) if few else [("top class", shares.max(axis=1))]
    traces: list[Trace] = [
        {
            "type": "bar",
            "name": short(name),
            "x": [safe(side.name) for side in sides],
            "y": compact(heights),
            "marker": {"color": class_colour(index, len(classes))},
            "hovertemplate": "%{y:.1%}<extra>%{fullData.name}</extra>",
        }
        for index, (name, heights) in enumerate(parts)
    ]
    chart = figure(
        traces,
        "Predicted classes",
        ["Share of rows sent to " + ("each class" if few else "the commonest")],
        x={"type": "category", "title": axis, "tickangle": 0},
        y={**SHARE_AXIS, "range": [0, 1]},
        showlegend=few,
        barmode="stack",
        bargap=0.25,
        height=270,
    )
    chart["layout"]["legend"]["traceorder"] = "normal"
    return chart


def _input_places(sides: Sequence[Side]) -> list[Place]:
    values = [side.inputs if side.inputs.finite else None for side in sides]
    finite = [stats for stats in values if stats]
    return [Place("Input", "input x", Bins.shared_by(finite), values)] if finite else []


def _layer_places(sides: Sequence[Side], stage: Stage, most: int) -> list[Place]:
    """The layers share their bins too, or growth with depth would be hidden."""
    depth = max(len(side.profile.sound) for side in sides)
    if not depth:
        return []
    shown = evenly_spaced(depth, most)
    table = [
        [s.profile.sound[i].at(stage) if i < len(s.profile.sound) else None for s in sides]
        for i in shown
    ]
    lows, highs = zip(*(each.bounds for side in sides for each in side.activations), strict=True)
    bounded = stage == "a" and np.isfinite([*lows, *highs]).all()
    every = [stats for values in table for stats in values if stats]
    bins = Bins.shared_by(every, (min(lows), max(highs)) if bounded else None)
    return [
        Place(f"Layer {index + 1}", NOUNS[stage], bins, values)
        for index, values in zip(shown, table, strict=True)
    ]


def _confidences(sides: Sequence[Side]) -> tuple[Bins, list[Vector | None], list[str]]:
    outputs = [side.profile.outputs if side.profile.overflow is None else None for side in sides]
    fine = np.stack([side.profile.outputs.confidence_counts for side in sides])
    edges, counts = regroup_probabilities(fine)
    heights = [row / each.rows if each else None for each, row in zip(outputs, counts, strict=True)]
    remarks = [f"mean {number(each.mean_confidence)}" if each else "overflowed" for each in outputs]
    return Bins(edges, False), heights, remarks


def _remark(stats: Stats | None, activated: bool) -> str:
    if stats is None:
        return "no values here"
    spread = f"std {number(stats.std)}"
    if stats.saturated_share >= 0.005:
        return f"{spread}, {percent(stats.saturated_share)} saturated"
    if activated and stats.dead_units:
        return f"{spread}, {count(stats.dead_units, 'dead unit')}"
    return f"{spread}, {percent(stats.zero_share)} zero" if stats.zero_share >= 0.005 else spread


def _overlay(
    pair: Sequence[Side],
    bins: Bins,
    heights: Sequence[Vector | None],
    remarks: Sequence[str],
    title: str,
    noun: str,
    footnote: str = "",
) -> Figure:
    traces = []
    for side, each, colour in zip(pair, heights, PAIR, strict=True):
        if each is None:
            continue
        x, y = bins.outline(each)
        traces.append(
            {
                "type": "scatter",
                "mode": "lines",
                "name": safe(side.name),
                "x": compact(x),
                "y": compact(y),
                "fill": "tozeroy",
                "fillcolor": faded(colour, 0.3),
                "line": {"color": colour, "width": 1.5},
                "hovertemplate": "%{y:.2%}<extra>%{fullData.name}</extra>",
            }
        )
    notes = [f"{side.name}: {remark}" for side, remark in zip(pair, remarks, strict=True)]
    axes: dict[str, Any] = {"x": bins.axis(noun), "y": dict(SHARE_AXIS)}
    return figure(traces, title, [*notes, footnote], height=260, showlegend=True, **axes)
