"""Frames: what every layer looked like at one moment of training, in a few hundred numbers."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from nnviz.basics.arrays import Counts, Indices, Matrix, Vector
from nnviz.measure.histogram import linear_edges, linear_histogram, shared_edges
from nnviz.measure.stats import Stats
from nnviz.net.backprop import backward
from nnviz.net.network import Layer, Network, forward

# The ends, and where a normal distribution is 0, 0.5, 1 and 1.5 std from its mean.
BANDS = (0.0, 0.067, 0.159, 0.309, 0.5, 0.691, 0.841, 0.933, 1.0)
MOST_DECADES = 15
MOST_FRAMES = 64
MOST_LAYER_FRAMES = 1_600  # so that a deep network keeps fewer frames, and no more bytes
LAYER_FRAME_BYTES = 5_000  # at most, as Python objects


@dataclass(frozen=True)
class Spread:
    """A histogram of the values that are not exactly 0, and percentiles of them all."""

    low: float
    width: float  # a power of two, so that any two frames' bins line up
    counts: tuple[int, ...]
    zeros: int
    total: int  # which includes any that lie beyond the bins
    bands: tuple[float, ...]  # at each of BANDS
    rms: float

    @classmethod
    def of_values(cls, stats: Stats, bounds: tuple[float, float] | None) -> Self:
        edges = shared_edges([stats], bounds)
        histogram = linear_histogram(stats, edges).with_zeros(-stats.buckets.zeros)
        return cls._binned(stats, edges, histogram.counts)

    @classmethod
    def of_sizes(cls, stats: Stats) -> Self:
        """With bins of log10 |value|, for gradients, which shrink by orders of magnitude."""
        sizes = np.log10(np.abs(stats.buckets.middles))
        high = float(sizes.max()) if len(sizes) else 0.0
        edges = linear_edges(max(sizes.min(initial=high - 1), high - MOST_DECADES), high)
        return cls._binned(
            stats, edges, np.histogram(sizes, edges, weights=stats.buckets.counts)[0]
        )

    @classmethod
    def _binned(cls, stats: Stats, edges: Vector, counts: Counts) -> Self:
        inner = stats.buckets.quantiles(BANDS[1:-1]).clip(stats.low, stats.high)
        return cls(
            low=float(edges[0]),
            width=float(edges[1] - edges[0]),
            counts=tuple(counts.tolist()),
            zeros=stats.buckets.zeros,
            total=stats.buckets.total,
            bands=(stats.low, *inner.tolist(), stats.high),
            rms=stats.rms,
        )

    @property
    def edges(self) -> Vector:
        return self.low + self.width * np.arange(len(self.counts) + 1.0)


@dataclass(frozen=True)
class LayerFrame:
    activations: Spread  # the logits, for the last layer
    gradients: Spread  # of each row's own loss, at z
    dead_share: float
    saturated_share: float
    update_size: float | None  # how far the last step moved the weights, over their length


@dataclass(frozen=True)
class Frame:
    step: int
    epoch: float
    layers: tuple[LayerFrame, ...]


@np.errstate(over="ignore", invalid="ignore")
def measure_layers(
    network: Network, before: Network | None, x: Matrix, labels: Indices
) -> tuple[LayerFrame, ...] | None:
    """`before` is the network one step earlier. Gives None if anything overflows."""
    trace = forward(network, x)
    at_logits = network.head.loss_gradient(trace[-1].z, labels) * len(labels)
    frames = []
    for index, gradient in enumerate(backward(network, trace, at_logits)):
        layer = network.layers[index]
        activation = layer.activation
        values = Stats.of(gradient.step.a, activation.responsive)
        slopes = Stats.of(gradient.z)
        if not (values.finite and slopes.finite):
            return None
        frames.append(
            LayerFrame(
                Spread.of_values(values, activation.bounds if activation.bounded else None),
                Spread.of_sizes(slopes),
                values.dead_units / values.units,
                values.saturated_share,
                _update_size(before.layers[index], layer) if before else None,
            )
        )
    return tuple(frames)


def with_frame(frames: tuple[Frame, ...], frame: Frame) -> tuple[Frame, ...]:
    """Add a frame. Once there are too many, drop the one that leaves the smallest gap."""
    frames = (*frames, frame)
    if len(frames) <= min(MOST_FRAMES, MOST_LAYER_FRAMES // len(frame.layers) + 2):
        return frames
    times = np.sqrt([each.step for each in frames])  # most happens early, so keep more from then
    dropped = 1 + int(np.argmin(times[2:] - times[:-2]))
    return frames[:dropped] + frames[dropped + 1 :]


def _update_size(before: Layer, after: Layer) -> float | None:
    size = np.linalg.norm(after.weights - before.weights) / (
        np.linalg.norm(before.weights) or np.nan
    )
    return float(size) if np.isfinite(size) else None
