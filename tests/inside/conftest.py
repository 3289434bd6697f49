import numpy as np
import pytest
import torch

FUNCTIONS = {
    "sigmoid": torch.sigmoid,
    "tanh": torch.tanh,
    "relu": torch.relu,
    "gelu": torch.nn.functional.gelu,
    "linear": lambda z: z,
}


@pytest.fixture
def torch_logits():
    """The same network in PyTorch, in float64."""

    def tensor(values):
        return None if values is None else torch.tensor(np.array(values, np.float64).squeeze())

    def logits(network, x):
        for layer in network.layers:
            x = x @ torch.tensor(layer.weights.astype(np.float64)) + tensor(layer.biases)
            if norm := layer.norm:
                gain, shift = tensor(norm.gain), tensor(norm.shift)
                if norm.kind == "layer":
                    x = torch.nn.functional.layer_norm(x, (layer.units,), gain, shift)
                else:
                    moments = tensor(norm.mean), tensor(norm.variance)
                    x = torch.nn.functional.batch_norm(x, *moments, gain, shift)
            x = FUNCTIONS[layer.activation.name](x)
        return x

    return logits
