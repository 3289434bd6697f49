"""The histograms of the overview: which bins each layer gets, so that layers can be compared."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from nnviz.basics.arrays import Vector
from nnviz.measure.histogram import (
    Histogram,
    fits_buckets,
    is_narrow,
    linear_histogram,
    magnitude_edges,
    magnitude_histogram,
    shared_edges,
)
from nnviz.measure.profile import Profile, Stage
from nnviz.measure.stats import Stats
from nnviz.probe import INPUT, Probe
from nnviz.results.binning import (
    counted_histogram,
    fixed_range,
    layer_histogram,
    layer_stats,
    zoomed_histogram,
)
from nnviz.results.groups import Group, groups_of

Axis = Literal["auto", "linear", "log"]

COMPARABLE = 12  # layers further apart in size than this cannot share a linear axis


@dataclass(frozen=True, eq=False)
class Panel:
    layer: int  # or INPUT
    stage: Stage
    stats: Stats
    histogram: Histogram
    magnitude: bool  # whether the bins are of |value|, on a log axis
    zoomed: bool = False  # whether it left the shared bins to show a narrow peak


@dataclass(frozen=True, eq=False)
class ClassGroup(Group):
    """A group of rows, with its own statistics."""

    inputs: Stats
    profile: Profile


def needs_magnitude(layers: Sequence[Stats]) -> bool:
    sizes = [stats.rms for stats in layers if stats.rms > 0]
    return bool(sizes) and max(sizes) > COMPARABLE * min(sizes)


def input_panel(probe: Probe, axis: Axis) -> Panel:
    stats = probe.input_stats
    if axis == "log":
        return Panel(INPUT, "a", stats, magnitude_histogram(stats, magnitude_edges([stats])), True)
    return Panel(INPUT, "a", stats, layer_histogram(probe, INPUT), False)


def hidden_panels(probe: Probe, stage: Stage, axis: Axis, zoom: bool = True) -> list[Panel]:
    """The layers before any overflow, on shared bins. With `zoom`, narrow peaks get their own."""
    layers = range(len(probe.profile.sound))
    every = [layer_stats(probe, layer, stage) for layer in layers]
    if not every:
        return []
    if axis == "log" or (axis == "auto" and needs_magnitude(every)):
        edges = magnitude_edges(every)
        return [
            Panel(i, stage, s, magnitude_histogram(s, edges), True) for i, s in enumerate(every)
        ]
    edges = shared_edges(every, fixed_range(probe, layers, stage))
    return [
        Panel(layer, stage, stats, zoomed_histogram(probe, layer, stage), False, zoomed=True)
        if zoom and is_narrow(stats, edges)
        else Panel(layer, stage, stats, linear_histogram(stats, edges), False)
        for layer, stats in enumerate(every)
    ]


def class_groups(probe: Probe) -> list[ClassGroup]:
    """One more pass over the rows, a class at a time."""
    return [
        ClassGroup(g.name, g.colour, g.rows, probe.input_stats_of(g.rows), probe.profile_of(g.rows))
        for g in groups_of(probe)
    ]


def group_histogram(probe: Probe, panel: Panel, group: ClassGroup) -> Histogram:
    """One class's part of a panel, on the panel's bins."""
    edges: Vector = panel.histogram.edges
    stats = (
        group.inputs if panel.layer == INPUT else group.profile.layers[panel.layer].at(panel.stage)
    )
    if panel.magnitude:
        return magnitude_histogram(stats, edges)
    if fits_buckets(edges):
        return linear_histogram(stats, edges)
    return counted_histogram(probe, panel.layer, panel.stage, edges, group.rows)
