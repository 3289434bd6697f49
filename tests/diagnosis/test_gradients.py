import numpy as np
import pytest
import torch
from torch.nn import functional

import nnviz
from nnviz.diagnosis.gradients import SAMPLE_ROWS, measure_gradients


def torch_gradients(run, activation):
    """Each layer's gradient at its weights and at z, in float64."""
    x = torch.tensor(run.inputs(), dtype=torch.float64)
    weights, sums = [], []
    for layer in run.network.layers:
        weights.append(torch.tensor(layer.weights, dtype=torch.float64, requires_grad=True))
        z = x @ weights[-1] + torch.tensor(layer.biases)
        sums.append(functional.layer_norm(z, z.shape[1:]) if layer.norm else z)
        sums[-1].retain_grad()
        x = getattr(functional, activation)(sums[-1])
    labels = torch.tensor(run.labels, dtype=torch.int64)
    if run.network.head.name == "softmax":
        loss = functional.cross_entropy(sums[-1], labels, reduction="sum")
    else:
        targets = functional.one_hot(labels).double()
        loss = functional.binary_cross_entropy_with_logits(sums[-1], targets, reduction="sum")
    loss.backward()
    return [(w.grad.numpy() / len(x), z.grad.numpy()) for w, z in zip(weights, sums, strict=True)]


@pytest.mark.parametrize("extra", [{}, {"output": "sigmoid"}, {"norm": "layer"}])
@pytest.mark.parametrize("activation", ["relu", "tanh", "sigmoid", "gelu"])
def test_gradients_agree_with_pytorch(activation, extra):
    run = nnviz.run("wine", hidden="16,8,8", activation=activation, bias_std=0.3, **extra)
    expected = torch_gradients(run, activation)
    for layer, (at_weights, at_z) in zip(measure_gradients(run).layers, expected, strict=True):
        assert layer.at_weights.unit_high == pytest.approx(at_weights.max(0), rel=1e-3, abs=1e-6)
        assert layer.at_weights.rms == pytest.approx(np.sqrt(np.mean(at_weights**2)), rel=1e-4)
        assert layer.at_z.unit_mean == pytest.approx(at_z.mean(0), rel=1e-3, abs=1e-6)
        assert layer.size == pytest.approx(np.sqrt((at_z**2).sum(1).mean()), rel=1e-4)


def test_a_large_table_without_a_label_is_sampled_and_says_so():
    gradients = measure_gradients(nnviz.run("noise"))
    assert (gradients.rows, gradients.labelled) == (SAMPLE_ROWS, False)
    assert all(layer.size > 0.1 for layer in gradients.layers)
