"""What the spread of each layer would be if the network were infinitely wide.

A unit's z is then normal, with variance q = in * Var(w) * E[x²] + Var(b), and the E[x²] of the
next layer is E[f(√q N)²] for a standard normal N.
"""

from collections.abc import Iterator
from itertools import chain, islice, repeat
from typing import NamedTuple

import numpy as np

from nnviz.basics.arrays import Vector, seeded_sample
from nnviz.net.network import Layer, Network
from nnviz.probe import Probe

SAMPLE_ROWS = 256
SAMPLE_WEIGHTS = 2**16

# The midpoint rule, since Gauss-Hermite converges slowly on ReLU's kink and on a steep tanh.
_NORMAL = np.linspace(-6, 6, 200)
_DENSITY = np.exp(-(_NORMAL**2) / 2) / np.exp(-(_NORMAL**2) / 2).sum()

_SUITED_VARIANCE = {
    "he": lambda fan_in, fan_out: 2 / fan_in,
    "lecun": lambda fan_in, fan_out: 1 / fan_in,
    "glorot": lambda fan_in, fan_out: 2 / (fan_in + fan_out),
}


class Spread(NamedTuple):
    """The standard deviation of all a layer's values, before and after the activation."""

    z: float
    a: float


def wide_limit(probe: Probe) -> tuple[Spread | None, ...]:
    """One for each hidden layer; None where the theory does not apply.

    It assumes independent random weights, so it says nothing of trained, edited or imported ones.
    """
    hidden = probe.network.hidden
    if probe.network.origin != "drawn":
        return (None,) * len(hidden)
    x = probe.inputs(seeded_sample(probe.data.rows, SAMPLE_ROWS))
    spreads = _spreads(hidden, np.square(x, dtype=np.float64).mean(axis=1))
    return tuple(islice(chain(spreads, repeat(None)), len(hidden)))


def _spreads(layers: tuple[Layer, ...], mean_square: Vector) -> Iterator[Spread]:
    """Each row is followed apart, because a long row saturates where a short one does not."""
    for layer in layers:
        if layer.norm and layer.norm.kind == "batch":  # it ties the rows together
            return
        biases = layer.biases.astype(np.float64)
        variance = len(layer.weights) * weight_variance(layer) * mean_square + biases.var()
        centre = biases.mean()
        if layer.norm:
            variance, centre = variance / (variance + layer.norm.epsilon), np.float64(0)
        if not variance.max() < float(np.finfo(np.float32).max) ** 2:
            return
        a = layer.activation.apply(centre + np.sqrt(variance)[:, None] * _NORMAL)
        mean_square = np.square(a) @ _DENSITY
        spread = np.square(a - (a @ _DENSITY).mean()) @ _DENSITY
        yield Spread(float(np.sqrt(variance.mean())), float(np.sqrt(spread.mean())))


def weight_variance(layer: Layer) -> float:
    """About 0, and from the first rows alone where there are very many."""
    some = layer.weights[: max(SAMPLE_WEIGHTS // layer.units, 1)]
    return float(np.square(some, dtype=np.float64).mean())


def weight_sizes(network: Network) -> Vector:
    """Each layer's weights as a multiple of the size that suits its activation."""
    # The output layer has no activation of its own, and follows the layer before it.
    guides = (*network.hidden, (network.hidden or network.layers)[-1])
    return np.sqrt(
        [
            weight_variance(layer) / _SUITED_VARIANCE[guide.activation.init](*layer.weights.shape)
            for layer, guide in zip(network.layers, guides, strict=True)
        ]
    )
