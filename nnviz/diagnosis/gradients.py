"""One backward pass on a sample of rows: how much of the loss's gradient reaches each layer."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from nnviz.basics.arrays import Indices, seeded_sample
from nnviz.basics.parallel import one_blas_thread
from nnviz.measure.stats import Stats
from nnviz.net.backprop import Gradient, backward
from nnviz.probe import Probe

SAMPLE_ROWS = 256


class LayerGradients(NamedTuple):
    weights: Stats
    at_weights: Stats  # d(mean loss)/dW
    at_z: Stats  # d(a row's loss)/dz, for each row
    size: float  # see `gradient_size`


@dataclass(frozen=True, eq=False)
class Gradients:
    layers: tuple[LayerGradients, ...]  # the last is the output layer
    rows: int
    labelled: bool  # if not, the rows were given each class in turn

    @property
    def nbytes(self) -> int:
        return sum(stats.nbytes for layer in self.layers for stats in layer[:3])


def gradient_sample(probe: Probe, most: int) -> tuple[Indices, Indices, bool]:
    """Some rows, the class to aim at for each, and whether those are their own."""
    labels = probe.labels
    if labels is not None and len(known := np.flatnonzero(labels >= 0)):
        rows: Indices = known[seeded_sample(len(known), most)]
        return rows, labels[rows], True
    rows = seeded_sample(probe.data.rows, most)
    return rows, np.arange(len(rows)) % len(probe.model.classes), False


@np.errstate(over="ignore", invalid="ignore")
def backpropagate(probe: Probe, rows: Indices, targets: Indices) -> tuple[Gradient, ...]:
    """The gradient of the mean loss at every layer."""
    with one_blas_thread():
        trace = probe.trace(rows)
        return backward(
            probe.network, trace, probe.network.head.loss_gradient(trace[-1].z, targets)
        )


def gradient_size(gradient: Gradient) -> float:
    """The length of one row's d(loss)/dz, as a root mean square over the rows.

    Suitable weights keep this steady from layer to layer, whatever the widths.
    """
    return float(np.sqrt(np.square(gradient.z, dtype=np.float64).sum() * len(gradient.z)))


@np.errstate(over="ignore", invalid="ignore")
def measure_gradients(probe: Probe) -> Gradients:
    rows, targets, labelled = gradient_sample(probe, SAMPLE_ROWS)
    gradients = backpropagate(probe, rows, targets)
    with one_blas_thread():
        layers = tuple(
            LayerGradients(
                Stats.of(layer.weights),
                Stats.of(gradient.weights()),
                Stats.of(gradient.z * len(rows)),
                gradient_size(gradient),
            )
            for layer, gradient in zip(probe.network.layers, gradients, strict=True)
        )
    return Gradients(layers, len(rows), labelled)
