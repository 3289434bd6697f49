"""A feed-forward network, and the one forward pass that everything else uses."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from nnviz.basics.arrays import Matrix, Vector
from nnviz.net.activations import Activation
from nnviz.net.heads import Head
from nnviz.net.norms import Norm, Standardised

Origin = Literal["drawn", "edited", "trained", "imported"]


@dataclass(frozen=True, eq=False)
class Layer:
    weights: Matrix  # (in, out)
    biases: Vector  # (out,)
    activation: Activation
    norm: Norm | None = None

    def __post_init__(self) -> None:
        # Runs share layers, so an edit must make a new one.
        self.weights.flags.writeable = self.biases.flags.writeable = False

    @property
    def units(self) -> int:
        return len(self.biases)


@dataclass(frozen=True, eq=False)
class Network:
    layers: tuple[Layer, ...]  # the last is linear and gives the logits
    head: Head
    origin: Origin = "drawn"

    @property
    def hidden(self) -> tuple[Layer, ...]:
        return self.layers[:-1]

    @property
    def sizes(self) -> tuple[int, ...]:
        """The inputs, then each layer's units."""
        return (len(self.layers[0].weights), *(layer.units for layer in self.layers))

    @property
    def parameters(self) -> int:
        return sum(
            layer.weights.size + layer.units * (3 if layer.norm else 1) for layer in self.layers
        )


class Step(NamedTuple):
    """What one layer did to a block of rows."""

    x: Matrix  # what came in
    z: Matrix  # what the activation was given
    a: Matrix  # what it gave
    standardised: Standardised | None = None


Trace = tuple[Step, ...]


@np.errstate(over="ignore", invalid="ignore")  # overflow is a result to measure
def through(layer: Layer, x: Matrix) -> Step:
    """z = x W + b, then a = f(z), for rows of shape (n, in)."""
    z = x @ layer.weights
    z += layer.biases
    standardised = None
    if layer.norm:
        standardised = layer.norm.standardise(z)
        z = standardised.values * layer.norm.gain + layer.norm.shift
    return Step(x, z, layer.activation.apply(z), standardised)


def steps(network: Network, x: Matrix, dropout: Sequence[Matrix] = ()) -> Iterator[Step]:
    """One layer at a time, so that a caller can measure each and let it go.

    `dropout` holds a mask for each hidden layer: 0 for a dropped value, 1 / (1 - p) otherwise.
    """
    for index, layer in enumerate(network.layers):
        step = through(layer, x)
        yield step
        x = step.a * dropout[index] if index < len(dropout) else step.a


def forward(network: Network, x: Matrix, dropout: Sequence[Matrix] = ()) -> Trace:
    """Pass rows of shape (n, inputs) through every layer, keeping z and a."""
    return tuple(steps(network, x, dropout))
