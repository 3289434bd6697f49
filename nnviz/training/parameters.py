"""A network's parameters laid end to end, so that an update is one pass over one array."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from nnviz.basics.arrays import Matrix, Vector
from nnviz.net.network import Layer, Network


def flatten(network: Network) -> Vector:
    arrays = [array.ravel() for layer in network.layers for array in _arrays(layer)]
    return np.concatenate(arrays, out=aligned_zeros(network.parameters))


def aligned_zeros(size: int) -> Vector:
    """Starting on a cache line, where wide vector instructions run at full speed."""
    room = np.zeros(size + 16, np.float32)
    return room[-room.ctypes.data % 64 // 4 :][:size]


def split(flat: Vector, network: Network) -> Iterator[list[Matrix]]:
    """For each layer, views of `flat`: its weights, its biases and any norm's gain and shift."""
    start = 0
    for layer in network.layers:
        views = []
        for array in _arrays(layer):
            views.append(flat[start : start + array.size].reshape(array.shape))
            start += array.size
        yield views


def network_on(flat: Vector, like: Network) -> Network:
    """A network that changes when `flat` does. Its batch norms measure each batch."""
    layers = []
    for layer, (weights, biases, *rest) in zip(like.layers, split(flat, like), strict=True):
        norm = layer.norm and replace(
            layer.norm, gain=rest[0], shift=rest[1], mean=None, variance=None
        )
        layers.append(Layer(weights, biases, layer.activation, norm))
    return Network(tuple(layers), like.head, "trained")


def has_batch_norm(network: Network) -> bool:
    return any(layer.norm and layer.norm.kind == "batch" for layer in network.layers)


def _arrays(layer: Layer) -> list[Matrix]:
    norm = [layer.norm.gain, layer.norm.shift] if layer.norm else []
    return [layer.weights, layer.biases, *norm]
