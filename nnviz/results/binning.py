"""Histograms of a probe's layers, with a second pass where a peak is too narrow for buckets."""

import operator
from collections.abc import Sequence
from functools import reduce

import numpy as np

from nnviz.basics.arrays import Indices, Rows, Vector
from nnviz.measure.histogram import (
    FEWEST_BINS,
    TAIL,
    Histogram,
    bulk_range,
    fits_buckets,
    is_narrow,
    linear_edges,
    linear_histogram,
    shared_edges,
)
from nnviz.measure.profile import Stage
from nnviz.measure.stats import Stats
from nnviz.probe import INPUT, Probe


def layer_stats(probe: Probe, layer: int, stage: Stage) -> Stats:
    return probe.input_stats if layer == INPUT else probe.profile.layers[layer].at(stage)


def fixed_range(probe: Probe, layers: Sequence[int], stage: Stage) -> tuple[float, float] | None:
    """The range that these layers' values can never leave, if there is one."""
    if stage == "z" or INPUT in layers:
        return None
    activations = [probe.network.layers[layer].activation for layer in layers]
    if not all(activation.bounded for activation in activations):
        return None
    return min(a.bounds[0] for a in activations), max(a.bounds[1] for a in activations)


def layer_histogram(probe: Probe, layer: int, stage: Stage = "a") -> Histogram:
    """One layer on the linear bins that suit it best."""
    stats = layer_stats(probe, layer, stage)
    edges = shared_edges([stats], fixed_range(probe, [layer], stage))
    if stats.finite and is_narrow(stats, edges):
        return zoomed_histogram(probe, layer, stage)
    return linear_histogram(stats, edges)


def zoomed_histogram(probe: Probe, layer: int, stage: Stage) -> Histogram:
    """Close in on the bulk until it covers enough bins to have a shape."""
    stats = layer_stats(probe, layer, stage)
    histogram = histogram_on(probe, layer, stage, linear_edges(*bulk_range(stats)))
    for _ in range(3):  # each round gains five bits; a bucket leaves sixteen unknown
        running = histogram.with_zeros(-histogram.zeros).counts.cumsum()
        first = np.searchsorted(running, TAIL * running[-1], side="right")
        last = np.searchsorted(running, (1 - TAIL) * running[-1])
        if not 0 <= last - first < FEWEST_BINS:
            break
        edges = linear_edges(histogram.edges[first], histogram.edges[last + 1])
        histogram = histogram_on(probe, layer, stage, edges)
    return histogram


def histogram_on(probe: Probe, layer: int, stage: Stage, edges: Vector) -> Histogram:
    """Exact counts between any edges: from the buckets if they can tell, else by a pass."""
    if fits_buckets(edges):
        return linear_histogram(layer_stats(probe, layer, stage), edges)
    return counted_histogram(probe, layer, stage, edges)


def counted_histogram(
    probe: Probe, layer: int, stage: Stage, edges: Vector, rows: Indices | None = None
) -> Histogram:
    def count(block: Rows) -> Histogram:
        return Histogram.of(probe.values(block, layer, stage), edges)

    return reduce(operator.add, probe.each_block(count, rows))
