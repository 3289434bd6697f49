"""The chain rule, from the logits back to the first layer."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from nnviz.basics.arrays import Matrix, Vector
from nnviz.net.network import Network, Step, Trace


class Gradient(NamedTuple):
    """The gradient at one layer. Those of its parameters are worked out when asked for."""

    step: Step
    z: Matrix  # (n, out)
    sums: Matrix  # at x W + b, which is z itself unless there is a norm

    def weights(self, out: Matrix | None = None) -> Matrix:
        gradient: Matrix = np.matmul(self.step.x.T, self.sums, out=out)
        return gradient

    def biases(self) -> Vector:
        return np.asarray(self.sums.sum(axis=0))

    def norm_gain(self) -> Vector:
        assert self.step.standardised is not None
        return np.asarray((self.z * self.step.standardised.values).sum(axis=0))

    def norm_shift(self) -> Vector:
        return np.asarray(self.z.sum(axis=0))


@np.errstate(over="ignore", invalid="ignore")
def backward(
    network: Network, trace: Trace, at_logits: Matrix, dropout: Sequence[Matrix] = ()
) -> tuple[Gradient, ...]:
    """Carry a gradient at the logits back through `trace`. The first layer's comes first."""
    gradients = []
    at_output = at_logits
    for index in reversed(range(len(trace))):
        layer, step = network.layers[index], trace[index]
        if index < len(dropout):
            at_output = at_output * dropout[index]
        at_z: Matrix = at_output * layer.activation.slope(step.z, step.a)
        at_sums = at_z
        if layer.norm and step.standardised:
            at_sums = layer.norm.backward(step.standardised, at_z)
        gradients.append(Gradient(step, at_z, at_sums))
        if index > 0:
            at_output = at_sums @ layer.weights.T
    return tuple(reversed(gradients))
