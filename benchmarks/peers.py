"""The same work done with other tools. Each is given its input already scaled."""

import io
import warnings
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise

import numpy as np
import onnxruntime
import torch
from sklearn.neural_network import MLPClassifier
from threadpoolctl import threadpool_limits

from nnviz.basics.parallel import THREADS

BATCH = 2048
ACTIVATIONS = {"sigmoid": torch.nn.Sigmoid, "relu": torch.nn.ReLU}


def _sequential(sizes, activation):
    layers = [(torch.nn.Linear(a, b), ACTIVATIONS[activation]()) for a, b in pairwise(sizes)]
    return torch.nn.Sequential(*[module for pair in layers for module in pair][:-1])


class _EveryLayer(torch.nn.Module):
    def __init__(self, sizes, activation):
        super().__init__()
        self.layers = _sequential(sizes, activation)

    def forward(self, x):
        values = [x := layer(x) for layer in self.layers]
        return (*values[:-1], x.softmax(1))


def _statistics(batches):
    """Histograms of z and a, and each unit's mean, spread and active count."""
    totals = {}
    for *values, probabilities in batches:
        found = [probabilities.argmax(1).bincount(minlength=probabilities.shape[1])]
        for z, a in zip(values[::2], values[1::2], strict=True):
            found += [
                z.histc(60, -6, 6),
                a.histc(60, -6, 6),
                a.sum(0),
                (a * a).sum(0),
                (a > 0).sum(0),
            ]
        for index, part in enumerate(found):
            totals[index] = totals.get(index, 0) + part
    return totals


def pytorch_pass(x, sizes, activation):
    batches = torch.from_numpy(x).split(BATCH)

    @torch.inference_mode()
    def work():
        return _statistics(map(_EveryLayer(sizes, activation), batches))

    return work


def onnxruntime_pass(x, sizes, activation):
    """The session is built beforehand, and PyTorch takes the statistics."""
    graph = io.BytesIO()
    with warnings.catch_warnings(action="ignore"):
        torch.onnx.export(
            _EveryLayer(sizes, activation),
            (torch.zeros(1, sizes[0]),),
            graph,
            input_names=["x"],
            dynamic_axes={"x": [0]},
            dynamo=False,
        )
    options = onnxruntime.SessionOptions()
    # Spinning threads would take the cores from the statistics, and flatter nnviz.
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    session = onnxruntime.InferenceSession(graph.getvalue(), options)
    return lambda: _statistics(
        map(torch.from_numpy, session.run(None, {"x": x[start : start + BATCH]}))
        for start in range(0, len(x), BATCH)
    )


def bare_products(x, sizes):
    random = np.random.default_rng(0)
    weights = [random.standard_normal((a, b), np.float32) / a**0.5 for a, b in pairwise(sizes)]

    def block(start):
        values = x[start : start + BATCH]
        for matrix in weights:
            values = values @ matrix

    def work():
        with threadpool_limits(1, "blas"), ThreadPoolExecutor(THREADS) as pool:
            list(pool.map(block, range(0, len(x), BATCH)))

    return work


def scikit_learn_training(x, y, sizes, epochs, batch):
    with warnings.catch_warnings(action="ignore"):
        return MLPClassifier(sizes[1:-1], batch_size=batch, max_iter=epochs, random_state=0).fit(
            x, y
        )


def pytorch_training(x, y, sizes, epochs, batch):
    x, y = torch.from_numpy(x), torch.from_numpy(y).long()
    network = _sequential(sizes, "relu")
    optimizer = torch.optim.Adam(network.parameters(), fused=True)
    for _ in range(epochs):
        for rows in torch.randperm(len(x)).split(batch):
            optimizer.zero_grad()
            torch.nn.functional.cross_entropy(network(x[rows]), y[rows]).backward()
            optimizer.step()
    return network
