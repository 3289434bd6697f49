from dataclasses import replace

import numpy as np
import pytest

import nnviz
from nnviz.diagnosis.theory import wide_limit
from nnviz.net.activations import ACTIVATIONS

# Stanford CS231n's six layers of 4,096 units. At a quarter of the width, weights of twice the
# size give the same sums.
CS231N = [
    ("tanh", "normal", 0.02, [0.492, 0.289, 0.179, 0.113, 0.072, 0.046], "vanishing"),
    ("tanh", "normal", 0.1, [0.872, 0.853, 0.850, 0.849, 0.849, 0.849], "saturated"),
    ("tanh", "lecun", 1, [0.628, 0.486, 0.408, 0.358, 0.322, 0.294], None),
    ("relu", "lecun", 1, [0.584, 0.413, 0.292, 0.206, 0.146, 0.103], "vanishing"),
    ("relu", "he", 1, [0.826] * 6, None),
]


@pytest.fixture(scope="module")
def normal_rows():
    return nnviz.load(np.random.default_rng(1).standard_normal((16, 1024)))


@pytest.mark.parametrize(("activation", "init", "gain", "published", "fault"), CS231N)
def test_the_cs231n_table(normal_rows, activation, init, gain, published, fault):
    run = nnviz.run(
        normal_rows, scaling="none", hidden="1024x6", activation=activation, init=init, gain=gain
    )
    assert [spread.a for spread in wide_limit(run)] == pytest.approx(published, rel=0.02)
    assert [layer.a.std for layer in run.profile.hidden] == pytest.approx(published, rel=0.12)
    problems = [finding.kind for finding in run.diagnosis if finding.severity == "problem"]
    assert problems[:1] == ([fault] if fault else [])


def test_selu_keeps_mean_zero_and_variance_one():
    run = nnviz.run("noise", hidden="256x20", activation="selu")
    assert wide_limit(run)[-1] == pytest.approx((1, 1), abs=0.03)
    assert run.profile.hidden[-1].a.mean == pytest.approx(0, abs=0.05)
    assert run.profile.hidden[-1].a.std == pytest.approx(1, abs=0.05)


def test_tanh_with_biases_settles_at_its_fixed_point():
    settings = {"activation": "tanh", "gain": 1.76095**0.5, "bias_std": 0.05**0.5}
    spreads = wide_limit(nnviz.run("noise", hidden="256x30", **settings))
    assert np.mean([each.z**2 for each in spreads[10:]]) == pytest.approx(0.57005, rel=0.02)


@pytest.mark.parametrize("norm", ["none", "layer"])
@pytest.mark.parametrize("activation", ACTIVATIONS)
def test_a_wide_network_follows_the_theory_on_real_rows(activation, norm):
    run = nnviz.run("wine", hidden="768,768", activation=activation, norm=norm, gain=1.5)
    for spread, measured in zip(wide_limit(run), run.profile.hidden, strict=True):
        assert spread == pytest.approx((measured.z.std, measured.a.std), rel=0.08)


def test_the_theory_is_silent_where_it_does_not_apply():
    run = nnviz.run("wine")
    trained = replace(run, model=replace(run.model, network=replace(run.network, origin="trained")))
    assert wide_limit(trained) == (None, None)
    assert wide_limit(nnviz.run("wine", norm="batch")) == (None, None)
    assert wide_limit(nnviz.run("wine", hidden="none")) == ()
    assert [each is None for each in wide_limit(nnviz.run("wine", gain=1e30))] == [False, True]
