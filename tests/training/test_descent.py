"""Gradients and whole optimiser steps, against PyTorch."""

import numpy as np
import pytest
import torch
from torch.nn import functional

from nnviz.model import draw_network
from nnviz.net.activations import ACTIVATIONS
from nnviz.net.backprop import backward
from nnviz.net.network import forward
from nnviz.settings import Settings
from nnviz.training import descent as descent_module
from nnviz.training.descent import Descent, dropout_masks
from nnviz.training.optimizers import OPTIMIZERS
from nnviz.training.parameters import split

STREAM = np.random.default_rng
X = STREAM(0).standard_normal((24, 7)).astype(np.float32)


def start(classes=3, **given):
    settings = Settings.create({"hidden": "6,5", "bias_std": 0.3, **given})
    units = 1 if (classes, settings.output) == (2, "sigmoid") else classes
    descent = Descent(draw_network((7, *settings.hidden, units), settings, lambda: X), settings)
    descent.parameters += STREAM(1).uniform(0.1, 0.2, descent.parameters.size)  # the norms' too
    twin = [
        [torch.tensor(array, dtype=torch.float64, requires_grad=True) for array in layer]
        for layer in split(descent.parameters, descent.network)
    ]
    return descent, twin, np.arange(len(X)) % classes


def torch_loss(twin, settings, labels, masks=()):
    x = torch.tensor(X, dtype=torch.float64)
    for index, (weights, biases, *norm) in enumerate(twin[:-1]):
        x = x @ weights + biases
        if settings.norm == "layer":
            x = functional.layer_norm(x, x.shape[1:], *norm)
        elif settings.norm == "batch":
            x = functional.batch_norm(x, None, None, *norm, training=True)
        if (name := settings.activation[0]) != "linear":
            x = getattr(functional, name.replace("-", "_"))(x)
        x = x * torch.tensor(masks[index]) if masks else x
    logits, labels = x @ twin[-1][0] + twin[-1][1], torch.tensor(labels)
    if settings.output == "softmax":
        return functional.cross_entropy(logits, labels)
    targets = functional.one_hot(labels)[:, -logits.shape[1] :].double()
    return functional.binary_cross_entropy_with_logits(logits, targets, reduction="sum") / len(X)


def assert_steps_agree(descent, twin, labels, steps=6):
    settings, tensors = descent.settings, [tensor for layer in twin for tensor in layer]
    common = {"lr": settings.learning_rate, "weight_decay": settings.weight_decay}
    optimizer = {
        "sgd": torch.optim.SGD(tensors, **common),
        "momentum": torch.optim.SGD(tensors, momentum=0.9, **common),
        "adam": torch.optim.Adam(tensors, **common),
    }[settings.optimizer]
    for step in range(steps):
        descent.step(X, labels, STREAM(step))
        masks = dropout_masks(descent.network, len(X), settings.dropout, STREAM(step))
        optimizer.zero_grad()
        torch_loss(twin, settings, labels, masks).backward()
        optimizer.step()
    expected = torch.cat([tensor.detach().ravel() for tensor in tensors])
    np.testing.assert_allclose(descent.parameters, expected, atol=2e-5)


@pytest.mark.parametrize("norm", ["none", "layer", "batch"])
@pytest.mark.parametrize("activation", ACTIVATIONS)
def test_gradients(activation, norm):
    descent, twin, labels = start(activation=activation, norm=norm)
    network = descent.network
    trace = forward(network, X)
    gradients = backward(network, trace, network.head.loss_gradient(trace[-1].z, labels))
    torch_loss(twin, descent.settings, labels).backward()
    parts = "weights", "biases", "norm_gain", "norm_shift"
    for gradient, tensors in zip(gradients, twin, strict=True):
        for part, tensor in zip(parts, tensors, strict=False):
            np.testing.assert_allclose(getattr(gradient, part)(), tensor.grad, atol=5e-6)


@pytest.mark.parametrize("optimizer", OPTIMIZERS)
@pytest.mark.parametrize("norm", ["none", "layer", "batch"])
@pytest.mark.parametrize("activation", ACTIVATIONS)
def test_steps(activation, norm, optimizer):
    rates = {"learning_rate": 0.01, "weight_decay": 0.1}
    assert_steps_agree(*start(activation=activation, norm=norm, optimizer=optimizer, **rates))


@pytest.mark.parametrize("classes", [2, 4])
@pytest.mark.parametrize("output", ["softmax", "sigmoid"])
@pytest.mark.parametrize("hidden", ["none", "6,5"])
def test_both_heads_with_dropout(hidden, output, classes):
    assert_steps_agree(*start(classes, hidden=hidden, output=output, dropout=0.3), steps=20)


@pytest.mark.parametrize("given", [{"hidden": "none"}, {"norm": "batch", "dropout": 0.2}])
def test_a_first_layer_shared_between_cores(monkeypatch, given):
    monkeypatch.setattr(descent_module, "SHARED_WORK", 1)
    assert_steps_agree(*start(weight_decay=0.1, **given))


def test_dropout_drops_its_share_and_keeps_the_mean():
    mask = dropout_masks(start()[0].network, 20_000, 0.25, STREAM(0))[0]
    assert (mask == 0).mean() == pytest.approx(0.25, abs=0.005)
    assert mask.mean() == pytest.approx(1, abs=0.01)


@pytest.mark.parametrize("name", ["momentum", "adam"])
def test_memories_decay_to_zero_without_turning_denormal(name):
    weights, gradient = np.ones(4, np.float32), np.zeros(4, np.float32)
    memories = [np.full(4, 1e-29, np.float32) for _ in range(OPTIMIZERS[name].memories)]
    for step in range(1, 3_000):
        OPTIMIZERS[name].update(0.001, 0.0, step, weights, gradient, *memories)
    assert not np.any(memories)
