"""The input and the hidden layers: a panel each, or one map when there are many."""

from collections.abc import Sequence

import numpy as np

from nnviz.basics.wording import count, mean_and_std, number, percent
from nnviz.charts.histograms import (
    SHARE_AXIS,
    bars,
    columns,
    hides_zeros,
    off_chart_share,
    outline,
    positions,
    shares,
    value_axis,
)
from nnviz.charts.style import CLASSES, REFERENCE, Figure, figure
from nnviz.measure.profile import Stage
from nnviz.net.activations import UNBOUNDED
from nnviz.probe import INPUT, Probe
from nnviz.results.groups import Group
from nnviz.results.panels import (
    Axis,
    ClassGroup,
    Panel,
    group_histogram,
    hidden_panels,
    input_panel,
)

MOST_PANELS = 6
HEIGHT = 270


def is_deep(probe: Probe) -> bool:
    return len(probe.profile.sound) > MOST_PANELS


def layer_charts(
    probe: Probe, stage: Stage = "a", axis: Axis = "auto", groups: Sequence[ClassGroup] = ()
) -> list[Figure]:
    """From the input to the last hidden layer before any overflow."""
    charts = []
    if probe.input_stats.finite:
        charts.append(panel_chart(probe, input_panel(probe, axis), groups))
    if is_deep(probe):
        return [*charts, depth_map(hidden_panels(probe, stage, axis, zoom=False))]
    panels = hidden_panels(probe, stage, axis)
    hidden = [panel_chart(probe, panel, groups) for panel in panels]
    _share_height([chart for chart, panel in zip(hidden, panels, strict=True) if not panel.zoomed])
    return charts + hidden


def group_colour(group: Group) -> str:
    return REFERENCE if group.colour is None else CLASSES[group.colour]


def panel_chart(probe: Probe, panel: Panel, groups: Sequence[ClassGroup] = ()) -> Figure:
    histogram, magnitude = panel.histogram, panel.magnitude
    hide_zeros = _hides_zeros(panel)
    if groups:
        traces = [
            outline(
                group_histogram(probe, panel, group),
                group.name,
                group_colour(group),
                magnitude=magnitude,
                hide_zeros=hide_zeros,
            )
            for group in groups
        ]
    else:
        activated = panel.layer != INPUT and panel.stage == "a"
        activation = probe.network.layers[panel.layer].activation
        responsive = activation.responsive if activated else UNBOUNDED
        traces = [
            bars(histogram, magnitude=magnitude, hide_zeros=hide_zeros, responsive=responsive)
        ]
    return figure(
        traces,
        _title(probe, panel),
        _key_figures(probe, panel),
        height=HEIGHT,
        x=value_axis(histogram.edges, magnitude, _axis_title(panel)),
        y=dict(SHARE_AXIS),
    )


def depth_map(panels: Sequence[Panel]) -> Figure:
    first, last = panels[0], panels[-1]
    edges = first.histogram.edges
    heights = [shares(panel.histogram, _hides_zeros(panel)) for panel in panels]
    trace = columns(heights, positions(edges, first.magnitude), "layer")
    zeros = float(np.mean([panel.stats.zero_share for panel in panels]))
    hidden = first.magnitude or any(map(_hides_zeros, panels))
    return figure(
        [trace],
        f"Layers 1 to {len(panels)}",
        [
            f"std {number(first.stats.std)} in the first, {number(last.stats.std)} in the last",
            "Each column is one layer's histogram",
            f"{percent(zeros)} zero, not drawn" if hidden and zeros else "",
        ],
        height=HEIGHT,
        x={"title": "layer", "tickformat": "d"},
        y=value_axis(edges, first.magnitude, _axis_title(first)),
    )


def _hides_zeros(panel: Panel) -> bool:
    return hides_zeros(panel.stats.zero_share)


def _title(probe: Probe, panel: Panel) -> str:
    if panel.layer == INPUT:
        return f"Input · {probe.model.preprocessor.description}"
    layer = probe.network.layers[panel.layer]
    return f"Layer {panel.layer + 1} · {layer.units:,} {layer.activation.name}"


def _axis_title(panel: Panel) -> str:
    symbol = "x" if panel.layer == INPUT else panel.stage
    meaning = {"x": "input x", "z": "sum z", "a": "activation a"}[symbol]
    if panel.magnitude:
        return f"|{symbol}|, log scale"
    return f"{meaning}, zoomed in" if panel.zoomed else meaning


def _key_figures(probe: Probe, panel: Panel) -> list[str]:
    stats = panel.stats
    health = [count(stats.units, "input")]
    if panel.layer != INPUT:
        activations = probe.profile.layers[panel.layer].a
        health = [count(activations.dead_units, "dead unit")]
        if probe.network.layers[panel.layer].activation.saturates:
            health.insert(0, f"{percent(activations.saturated_share)} saturated")
    undrawn = []
    if _hides_zeros(panel) or (panel.magnitude and stats.zero_share):
        undrawn.append(f"{percent(stats.zero_share)} zero")
    if off_chart := off_chart_share(panel.histogram):
        undrawn.append(f"{percent(off_chart, 1)} tail")
    return [
        mean_and_std(stats.mean, stats.std),
        " · ".join(health),
        f"Not drawn: {', '.join(undrawn)}" if undrawn else "",
    ]


def _share_height(charts: Sequence[Figure]) -> None:
    """One scale for the bars, unless a spike in one layer would flatten another."""
    peaks = [max(float(trace["y"].max()) for trace in chart["data"]) for chart in charts]
    if peaks and 0 < max(peaks) < 5 * min(peaks):
        for chart in charts:
            chart["layout"]["yaxis"]["range"] = [0, 1.05 * max(peaks)]
