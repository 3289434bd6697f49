"""Change one weight or bias by hand. The network it came from is left as it was."""

from dataclasses import replace

import numpy as np

from nnviz.errors import InputError
from nnviz.inside.follow import Neuron
from nnviz.net.network import Network

LARGEST = float(np.finfo(np.float32).max)


def edited(network: Network, neuron: Neuron, source: int | None, value: float) -> Network:
    """Set the weight from input `source` to the neuron, or its bias if `source` is None."""
    if not abs(value) <= LARGEST:
        raise InputError(f"A weight cannot be {value:g}. Give a number between -3e38 and 3e38.")
    layer = network.layers[neuron.layer]
    weights, biases = layer.weights.copy(), layer.biases.copy()
    if source is None:
        biases[neuron.unit] = value
    else:
        weights[source, neuron.unit] = value
    layers = list(network.layers)
    layers[neuron.layer] = replace(layer, weights=weights, biases=biases)
    return replace(network, layers=tuple(layers), origin="edited")
