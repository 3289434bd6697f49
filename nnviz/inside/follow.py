"""One row's way through the network, with the working of any neuron and of the output."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from nnviz.basics.arrays import Indices, Matrix, Vector
from nnviz.net.heads import predicted_classes
from nnviz.net.network import Layer, Network, Step, Trace, through

BY_HAND = 1_000  # weights in a layer that somebody might check with a calculator
SAFE_POWER = 12  # beyond this, exp(logit) is too large or too small to read


class Neuron(NamedTuple):
    layer: int
    unit: int


@dataclass(frozen=True, eq=False)
class Journey:
    network: Network
    x: Vector
    steps: Trace  # stops short of the first layer that overflows

    @property
    def complete(self) -> bool:
        return len(self.steps) == len(self.network.layers)

    @property
    def logits(self) -> Vector:
        return np.asarray(self.steps[-1].z[0], np.float64)

    @property
    def probabilities(self) -> Vector:
        return np.asarray(self.network.head.probabilities(self.logits[None])[0])

    @property
    def winner(self) -> int:
        return int(predicted_classes(self.logits[None])[0])

    def weighted_sums(self, layer: int) -> Vector:
        """x W, before the bias and any norm."""
        step, own = self.steps[layer], self.network.layers[layer]
        if own.norm is None and own.weights.size <= BY_HAND:
            return _cancelled(own, step.x, step.x.astype(np.float64) @ own.weights).ravel()
        return np.asarray(step.x[0] @ own.weights, np.float64)


def follow(network: Network, x: Matrix) -> Journey:
    """Pass a block of one row through the network."""
    steps: list[Step] = []
    arriving = x
    for layer in network.layers:
        step = through(layer, arriving)
        if not (np.isfinite(step.z).all() and np.isfinite(step.a).all()):
            break
        if layer.norm is None and layer.weights.size <= BY_HAND:
            z = _cancelled(layer, arriving, step.z)
            step = step._replace(z=z, a=layer.activation.apply(z))
        steps.append(step)
        arriving = step.a
    return Journey(network, x[0], tuple(steps))


def _cancelled(layer: Layer, x: Matrix, sums: Matrix) -> Matrix:
    """6 × 0.5 − 5 × 0.6 is 0 on a calculator, and would be −1e-7 in float32."""
    rounding = np.finfo(np.float32).eps * (np.abs(x, dtype=np.float64) @ np.abs(layer.weights))
    return np.where(np.abs(sums) <= rounding, 0, sums)


class Terms(NamedTuple):
    """A neuron's largest products of input and weight, and what the others add up to."""

    sources: Indices
    inputs: Vector
    weights: Vector
    products: Vector
    others: int
    others_sum: float


def terms(journey: Journey, neuron: Neuron, most: int) -> Terms:
    inputs = journey.steps[neuron.layer].x[0].astype(np.float64)
    weights = journey.network.layers[neuron.layer].weights[:, neuron.unit].astype(np.float64)
    products = inputs * weights
    shown = largest(products, most)
    rest = np.delete(products, shown)
    return Terms(shown, inputs[shown], weights[shown], products[shown], len(rest), rest.sum())


def largest(values: Vector, most: int) -> Indices:
    """Every position in order if they fit; otherwise those largest in size, largest first."""
    if len(values) <= most:
        return np.arange(len(values))
    return np.argsort(-np.abs(values), kind="stable")[:most]


class Normalised(NamedTuple):
    """z = gain * (total - mean) / spread + shift, for one neuron."""

    mean: float
    spread: float
    gain: float
    shift: float


def normalised(journey: Journey, neuron: Neuron) -> Normalised | None:
    layer, measured = journey.network.layers[neuron.layer], journey.steps[neuron.layer].standardised
    if layer.norm is None or measured is None:
        return None
    mean, variance = (
        float(np.broadcast_to(values.ravel(), layer.units)[neuron.unit])
        for values in (measured.mean, measured.variance)
    )
    gain, shift = layer.norm.gain[neuron.unit], layer.norm.shift[neuron.unit]
    return Normalised(mean, (variance + layer.norm.epsilon) ** 0.5, float(gain), float(shift))


def softmax_powers(logits: Vector) -> tuple[float, Vector]:
    """What is taken from every logit first, if anything, and exp of each result."""
    shift = float(logits.max()) if abs(logits.max()) > SAFE_POWER else 0.0
    return shift, np.exp(logits - shift)
