"""One step of gradient descent: forward, backward, update."""

import numpy as np

from nnviz.arrays import Indices, Matrix
from nnviz.net.backprop import Gradient, backward
from nnviz.net.network import Network, forward
from nnviz.settings import Settings
from nnviz.training.optimizers import OPTIMIZERS
from nnviz.training.parameters import flatten, network_on, split


class Descent:
    """A working copy of a network, which each step changes in place."""

    def __init__(self, network: Network, settings: Settings) -> None:
        self.settings = settings
        self.steps = 0
        self.parameters = flatten(network)
        self.network = network_on(self.parameters, network)
        self._optimizer = OPTIMIZERS[settings.optimizer]
        self._gradient = np.zeros_like(self.parameters)
        self._slots = list(split(self._gradient, network))
        self._memories = [np.zeros_like(self.parameters) for _ in range(self._optimizer.memories)]

    @np.errstate(over="ignore", invalid="ignore")  # the caller watches for divergence
    def step(self, x: Matrix, labels: Indices, stream: np.random.Generator) -> Matrix:
        """Learn from one batch. Returns the logits that it had beforehand."""
        network, settings = self.network, self.settings
        masks = dropout_masks(network, len(x), settings.dropout, stream)
        trace = forward(network, x, masks)
        logits = trace[-1].z
        gradients = backward(network, trace, network.head.loss_gradient(logits, labels), masks)
        for gradient, slots in zip(gradients, self._slots, strict=True):
            _write(gradient, *slots)
        self.steps += 1
        self._optimizer.update(
            settings.learning_rate,
            settings.weight_decay,
            self.steps,
            self.parameters,
            self._gradient,
            *self._memories,
        )
        return logits

    def snapshot(self) -> Network:
        """The network as it is now, which later steps leave alone."""
        return network_on(self.parameters.copy(), self.network)


def dropout_masks(
    network: Network, rows: int, share: float, stream: np.random.Generator
) -> list[Matrix]:
    """Kept values are scaled up, so that nothing need change once dropout is switched off."""
    if not share:
        return []
    draws = (stream.random((rows, layer.units), np.float32) for layer in network.hidden)
    return [(draw >= share) * np.float32(1 / (1 - share)) for draw in draws]


def _write(gradient: Gradient, weights: Matrix, biases: Matrix, *norm: Matrix) -> None:
    gradient.weights(out=weights)
    biases[:] = gradient.biases()
    if norm:
        norm[0][:], norm[1][:] = gradient.norm_gain(), gradient.norm_shift()
