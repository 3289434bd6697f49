import json

import numpy as np
import pytest
import torch
from torch.nn import functional

import nnviz
from nnviz.net.activations import ACTIVATIONS

TORCH = {name: getattr(functional, name.replace("-", "_")) for name in ACTIVATIONS}
TORCH["linear"] = lambda z: z * 1
ROWS = np.random.default_rng(0).standard_normal((300, 200))


def weights(**settings):
    return [layer.weights for layer in nnviz.run(ROWS, **settings).network.layers]


@pytest.mark.parametrize("name", ACTIVATIONS)
def test_activation_and_slope_match_pytorch(name):
    points = np.r_[np.linspace(-12, 12, 400), -500, 500][None]
    z = torch.tensor(points, requires_grad=True)
    a = TORCH[name](z)
    a.sum().backward()
    activation = ACTIVATIONS[name]
    ours = activation.apply(points.astype(np.float32))
    assert ours.dtype == np.float32
    np.testing.assert_allclose(ours, a.detach(), rtol=1e-5, atol=1e-6)
    np.testing.assert_allclose(
        activation.slope(points, activation.apply(points)), z.grad, atol=1e-9
    )
    assert activation.bounds[0] - 1e-6 <= ours.min() <= ours.max() <= activation.bounds[1]


@pytest.mark.parametrize("norm", ["none", "layer", "batch"])
@pytest.mark.parametrize("output", ["softmax", "sigmoid"])
def test_the_pass_matches_pytorch(norm, output):
    names = ["gelu", "tanh", "selu"]
    run = nnviz.run("wine", hidden="9,7,5", activation=names, norm=norm, output=output, bias_std=1)
    x = torch.tensor(run.inputs()).double()
    for layer, name in zip(run.network.layers, [*names, "linear"], strict=True):
        x = x @ torch.tensor(layer.weights).double() + torch.tensor(layer.biases)
        if name != "linear" and norm == "layer":
            x = functional.layer_norm(x, x.shape[1:])
        if name != "linear" and norm == "batch":
            x = functional.batch_norm(x, None, None, training=True)
        x = TORCH[name](x)
    labels = torch.tensor(run.labels).long()
    if output == "softmax":
        expected, loss = x.softmax(1), functional.cross_entropy(x, labels)
    else:
        targets = functional.one_hot(labels).double()
        expected, loss = x.sigmoid(), functional.binary_cross_entropy_with_logits(x, targets) * 3
    np.testing.assert_allclose(run.probabilities(), expected, atol=1e-5)
    figures = run.summary()["output"]
    assert figures["loss"] == pytest.approx(loss.item(), rel=1e-5)
    assert figures["predicted_counts"] == x.argmax(1).bincount(minlength=3).tolist()
    assert figures["accuracy"] == pytest.approx((x.argmax(1) == labels).double().mean().item())
    assert figures["mean_confidence"] == pytest.approx(expected.max(1).values.mean().item())
    assert figures["majority_share"] == 71 / 178


def test_two_classes_share_one_sigmoid_unit():
    run = nnviz.run("xor", output="sigmoid", hidden="none")
    (layer,) = run.network.layers
    p = 1 / (1 + np.exp(-(run.inputs() @ layer.weights.astype(float))))
    np.testing.assert_allclose(run.probabilities(), np.hstack([1 - p, p]), atol=1e-6)
    true = np.where(run.labels == 1, p[:, 0], 1 - p[:, 0])
    assert run.summary()["output"]["loss"] == pytest.approx(-np.log(true).mean(), rel=1e-5)


@pytest.mark.parametrize(
    ("init", "variance"), [("he", 2 / 200), ("lecun", 1 / 200), ("glorot", 2 / 500), ("normal", 1)]
)
def test_initialiser_variance(init, variance):
    assert weights(hidden=300, init=init, gain=2)[0].var() == pytest.approx(4 * variance, rel=0.02)


def test_orthogonal_weights_either_way_round():
    wide, tall, _ = weights(hidden="300,50", init="orthogonal")
    np.testing.assert_allclose(wide @ wide.T, np.eye(200), atol=1e-5)
    np.testing.assert_allclose(tall.T @ tall, np.eye(50), atol=1e-5)


@pytest.mark.parametrize("activation", ["relu", "gelu", "elu"])
def test_lsuv_brings_every_layer_to_a_spread_of_one(activation):
    run = nnviz.run("wine", scaling="none", hidden="32x8", init="lsuv", activation=activation)
    assert [layer["std"] for layer in run.summary()["layers"]] == pytest.approx([1] * 8, abs=0.1)


def test_changing_one_thing_keeps_the_other_draws():
    first = weights(hidden="8,8,8", init="he")
    np.testing.assert_array_equal(weights(hidden="8,8,30,4", init="he")[1], first[1])
    np.testing.assert_array_equal(
        weights(hidden="8,8,8", init="he", activation="tanh")[2], first[2]
    )
    np.testing.assert_array_equal(weights(hidden="8,8,8", scaling="minmax")[0], first[0])
    np.testing.assert_allclose(weights(hidden="8,8,8", init="lecun")[0] * 2**0.5, first[0], 1e-6)
    assert not np.allclose(weights(hidden="8,8,8", seed=1)[0], first[0])


def test_the_recipes_draw_what_from_scratch_code_draws():
    stream = np.random.RandomState(7)
    expected = [stream.randn(3, 3), stream.randn(3), stream.randn(1, 3), stream.randn(1)]
    run = nnviz.run([[2, 3, -1]], preset="scratch-sigmoid", seed=7)
    found = [part for layer in run.network.layers for part in (layer.weights.T, layer.biases)]
    stream = np.random.RandomState(7)
    expected += [stream.randn(4, 5), stream.randn(5, 3), stream.rand(5), stream.rand(3)]
    layers = nnviz.run("iris", preset="scratch-softmax", hidden=5, seed=7).network.layers
    found += [*(layer.weights for layer in layers), *(layer.biases for layer in layers)]
    for ours, theirs in zip(found, expected, strict=True):
        np.testing.assert_array_equal(ours, theirs.astype(np.float32))


def test_the_recipes_give_the_reference_outputs(shared_data):
    digits = nnviz.load(shared_data / "mnist42k.csv.gz")
    for case in json.loads((shared_data / "recipes.json").read_text()):
        small = nnviz.run([[2, 3, -1]], preset="scratch-sigmoid", seed=case["seed"])
        assert small.probabilities().iloc[0, 1] == pytest.approx(case["scratch_sigmoid"]["output"])
        run, expected = (
            nnviz.run(digits, preset="scratch-softmax", seed=case["seed"]),
            case["scratch_softmax"],
        )
        summary = run.summary()
        assert [layer["mean"] for layer in summary["layers"]] == pytest.approx(
            expected["layer_mean"]
        )
        assert [layer["std"] for layer in summary["layers"]] == pytest.approx(expected["layer_std"])
        assert summary["output"]["predicted_counts"] == pytest.approx(
            expected["predicted_counts"], abs=1
        )
        np.testing.assert_allclose(run.probabilities().iloc[0], expected["first_row"], rtol=1e-4)


def test_an_overflow_keeps_the_layers_before_it():
    run = nnviz.run("wine", hidden="64x100", init="normal")
    summary = json.loads(json.dumps(run.summary(), allow_nan=False))
    (finding,) = (f for f in summary["findings"] if f["kind"] == "overflow")
    with np.errstate(over="ignore", invalid="ignore"):
        x, first = run.inputs(), 1
        while np.isfinite(z := x @ run.network.layers[first - 1].weights).all():
            x, first = np.maximum(z, 0), first + 1
    assert finding["layer"] == first
    assert [layer["std"] is not None for layer in summary["layers"]] == [
        i < first for i in range(1, 101)
    ]
    assert summary["output"]["mean_confidence"] is None
    assert summary["output"]["majority_share"] == 71 / 178
    assert run.probabilities().isna().all(axis=None)


def test_tanh_does_not_hide_an_infinite_sum():
    run = nnviz.run([[1e60], [1.0]], scaling="none", activation="tanh")
    assert run.probabilities().iloc[:, 0].isna().tolist() == [True, False]
    assert [f.layer for f in run.findings if f.kind == "overflow"] == [1]
