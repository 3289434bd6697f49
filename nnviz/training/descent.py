"""One step of gradient descent: forward, backward, update."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple, cast

import numpy as np

from nnviz.basics.arrays import Indices, Matrix
from nnviz.net.backprop import Gradient, backward
from nnviz.net.network import Network, forward
from nnviz.settings import Settings
from nnviz.training.optimizers import OPTIMIZERS
from nnviz.training.parameters import aligned_zeros, flatten, network_on, split

# A second core pays once the first layer's product takes this many multiply-adds. The rule
# looks at sizes alone, so the sums round alike however many cores there are.
SHARED_WORK = 10_000_000

# Past a blow-up the numbers mean nothing, and the trainer is watching for that.
_quietly = np.errstate(over="ignore", invalid="ignore")


class Descent:
    """A working copy of a network, which each step changes in place.

    A wide first layer is most of the work. There a helper thread takes the weights of the first
    `cut` inputs, forward and back, and so they stay in its core's cache.
    """

    def __init__(self, network: Network, settings: Settings) -> None:
        self.settings = settings
        self.steps = 0
        self.parameters = flatten(network)
        self.network = network_on(self.parameters, network)
        self._optimizer = OPTIMIZERS[settings.optimizer]
        size = self.parameters.size
        self._gradient = aligned_zeros(size)
        self._memories = [aligned_zeros(size) for _ in range(self._optimizer.memories)]
        self._slots = list(split(self._gradient, network))
        self._helper = ThreadPoolExecutor(1)  # its thread starts on first use, and ends with it

    @_quietly
    def step(self, x: Matrix, labels: Indices, stream: np.random.Generator) -> Matrix:
        """Learn from one batch. Returns the logits that it had beforehand."""
        network = self.network
        cut = x.shape[1] // 2 if x.size * network.layers[0].units >= SHARED_WORK else 0
        inputs = cast("Matrix", _SharedInputs(x, cut, self._helper)) if cut else x
        masks = dropout_masks(network, len(x), self.settings.dropout, stream)
        trace = forward(network, inputs, masks)
        logits = trace[-1].z
        gradients = backward(network, trace, network.head.loss_gradient(logits, labels), masks)
        self.steps += 1
        helped = self._helper.submit(self._move_first, x[:, :cut], gradients[0]) if cut else None
        self._move_rest(x, cut, gradients)
        if helped:
            helped.result()
        return logits

    def snapshot(self) -> Network:
        """The network as it is now, which later steps leave alone."""
        return network_on(self.parameters.copy(), self.network)

    @_quietly
    def _move_first(self, x: Matrix, gradient: Gradient) -> None:
        """Update the first layer's weights for the leading inputs, which are those in `x`."""
        slot = self._slots[0][0][: x.shape[1]]
        np.matmul(x.T, gradient.sums, out=slot)
        self._update(slice(slot.size))

    def _move_rest(self, x: Matrix, cut: int, gradients: Sequence[Gradient]) -> None:
        first = self._slots[0][0]
        np.matmul(x[:, cut:].T, gradients[0].sums, out=first[cut:])
        for gradient, (weights, biases, *norm) in zip(gradients, self._slots, strict=True):
            if weights is not first:
                gradient.weights(out=weights)
            biases[:] = gradient.biases()
            if norm:
                norm[0][:], norm[1][:] = gradient.norm_gain(), gradient.norm_shift()
        self._update(slice(first[:cut].size, None))

    def _update(self, part: slice) -> None:
        arrays = (array[part] for array in (self.parameters, self._gradient, *self._memories))
        rate, decay = self.settings.learning_rate, self.settings.weight_decay
        self._optimizer.update(rate, decay, self.steps, *arrays)


class _SharedInputs(NamedTuple):
    """Stands in for x in the forward pass, so that two cores each work out part of x W."""

    x: Matrix
    cut: int
    helper: ThreadPoolExecutor

    def __matmul__(self, weights: Matrix) -> Matrix:
        x, cut, helper = self
        helped = helper.submit(_product, x[:, :cut], weights[:cut])
        sums = x[:, cut:] @ weights[cut:]
        sums += helped.result()
        return sums


_product = _quietly(np.matmul)


def dropout_masks(
    network: Network, rows: int, share: float, stream: np.random.Generator
) -> list[Matrix]:
    """Kept values are scaled up, so that nothing need change once dropout is switched off."""
    if not share:
        return []
    draws = (stream.random((rows, layer.units), np.float32) for layer in network.hidden)
    return [(draw >= share) * np.float32(1 / (1 - share)) for draw in draws]
