import json
import re
from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import nnviz
from nnviz.data.samples import SAMPLES
from nnviz.diagnosis import diagnose, fixes
from nnviz.limits import Limits
from nnviz.net.activations import ACTIVATIONS
from nnviz.net.initializers import INITIALIZERS

sample = cache(nnviz.load)


def problems(run):
    return [finding.kind for finding in run.diagnosis if finding.severity == "problem"]


def finding(run, kind):
    return next(each for each in run.findings if each.kind == kind)


def assert_every_fix_works(data, chosen):
    run = nnviz.run(data, **chosen)
    for found in run.findings:
        assert 1 <= len(re.findall(r"\.(?: |$)", found.message)) <= 2
        assert "–" not in found.message  # how a number that is not finite would be written
        if found.severity == "problem":
            fixed = nnviz.run(data, **{**chosen, **json.loads(json.dumps(found.fix))})
            assert set(problems(fixed)) <= set(problems(run)) - {found.kind}


def with_first_layer(run, origin, **changes):
    first, *rest = run.network.layers
    network = replace(run.network, layers=(replace(first, **changes), *rest), origin=origin)
    return replace(run, model=replace(run.model, network=network))


@pytest.mark.parametrize("name", SAMPLES)
def test_healthy_networks_have_no_problem(name):
    for seed, hidden in enumerate(["none", "4", "64,32", "16x4", "32x10"]):
        for activation in ACTIVATIONS.keys() - ({"sigmoid"} if hidden == "32x10" else set()):
            chosen = {"hidden": hidden, "activation": activation, "seed": seed}
            assert problems(nnviz.run(sample(name), **chosen)) == [], chosen


@pytest.mark.parametrize(
    "chosen",
    [
        {"hidden": "64x30"},
        {"hidden": "64x30", "activation": "tanh", "init": "orthogonal"},
        {"hidden": "64x10", "init": "lsuv"},
        {"hidden": "64x10", "norm": "batch"},
        {"hidden": "64x10", "norm": "layer", "gain": 0.1},
        {"hidden": "32,32,32", "activation": "sigmoid,relu,tanh", "output": "sigmoid"},
        {"scaling": "minmax"},
        {"scaling": "robust"},
    ],
    ids=str,
)
def test_textbook_variations_have_no_problem(chosen):
    for seed in range(5):
        assert problems(nnviz.run(sample("penguins"), seed=seed, **chosen)) == []


def test_the_defaults_have_no_problem_on_real_files(shared_data):
    for path in sorted((shared_data / "real").iterdir()):
        if path.suffix != ".json":
            assert problems(nnviz.run(path)) == [], path.name


FAULTS = [
    ("unscaled-input", "wine", {"scaling": "none"}, {"scaling": "standard"}),
    ("unscaled-input", "digits", {"scaling": "none"}, {"scaling": "minmax-global"}),
    ("squashed-input", "wine", {"scaling": "minmax-global"}, {"scaling": "standard"}),
    ("saturated", "wine", {"scaling": "none", "activation": "sigmoid"}, {"scaling": "standard"}),
    ("saturated", "digits", {"preset": "scratch-softmax"}, {"init": "glorot"}),
    ("saturated", "iris", {"activation": "tanh", "bias_std": 10}, {"bias_std": 0}),
    ("symmetric", "wine", {"init": "zeros"}, {"init": "he"}),
    ("symmetric", "wine", {"init": "zeros", "gain": 0}, {"init": "he", "gain": 1}),
    ("dead-units", "wine", {"bias_std": 10}, {"bias_std": 0}),
    ("dead-units", "xor", {"hidden": "2x12"}, {"activation": "leaky-relu", "init": "auto"}),
    ("vanishing", "noise", {"hidden": "64x10", "gain": 0.1}, {"gain": 1}),
    ("exploding", "wine", {"hidden": "64x10", "gain": 3}, {"gain": 1}),
    ("overflow", "wine", {"hidden": "64x60", "init": "normal"}, {"init": "he"}),
    ("overconfident", "wine", {"hidden": "none", "gain": 20}, {"gain": 1}),
    (
        "exploding-gradient",
        "wine",
        {"hidden": "64x20", "activation": "tanh", "gain": 4},
        {"gain": 1},
    ),
    (
        "vanishing-gradient",
        "wine",
        {"hidden": "64x10", "activation": "sigmoid"},
        {"activation": "relu", "init": "auto"},
    ),
]


@pytest.mark.parametrize(("kind", "name", "chosen", "fix"), FAULTS, ids=str)
def test_a_planted_fault_is_found_and_undone(kind, name, chosen, fix):
    found = finding(nnviz.run(sample(name), **chosen), kind)
    assert (found.severity, found.fix) == ("problem", fix)
    assert_every_fix_works(sample(name), chosen)


@settings(max_examples=80)
@given(
    st.sampled_from(["wine", "penguins", "xor", "worked-3-3-1"]),
    st.fixed_dictionaries(
        {},
        optional={
            "hidden": st.sampled_from(["none", "1", "2x6", "16x10", "16x40"]),
            "activation": st.sampled_from(list(ACTIVATIONS)),
            "init": st.sampled_from(list(INITIALIZERS)),
            "gain": st.sampled_from([0, 1e-20, 0.3, 3, 1e30]),
            "bias_std": st.sampled_from([1, 10, 1e30]),
            "scaling": st.sampled_from(["none", "minmax", "minmax-global", "robust"]),
            "norm": st.sampled_from(["layer", "batch"]),
            "output": st.just("sigmoid"),
        },
    ),
)
def test_any_problem_has_a_fix_that_works(name, chosen):
    assert_every_fix_works(sample(name), chosen)


def test_the_root_cause_comes_first_and_names_the_column():
    run = nnviz.run("wine", scaling="none", activation="sigmoid")
    assert problems(run) == ["unscaled-input", "saturated"]
    variances = run.inputs().var(axis=0, dtype=np.float64)
    share = f"{variances.max() / variances.sum():.1%}"
    assert f"'proline' supplies {share}" in finding(run, "saturated").message
    assert "11 of 13 columns" in nnviz.run("wine", scaling="minmax-global").diagnosis[0].message


def test_one_class_is_a_note_that_measures_the_head_start():
    run = nnviz.run(sample("digits"), preset="one-class")
    note, means = finding(run, "one-class"), np.sort(run.logits().mean(axis=0))
    assert (note.severity, note.fix) == ("note", None)
    assert f"leads the others by {means[-1] - means[:-1].mean():.3g}" in note.message


def test_layers_before_an_overflow_keep_their_findings():
    run = nnviz.run("wine", scaling="none", hidden="64x60", init="normal")
    assert problems(run)[:3] == ["unscaled-input", "dead-units", "overflow"]
    assert finding(run, "exploding").layer < finding(run, "overflow").layer


def test_a_fault_in_one_row_of_many_gets_a_fix_that_works_on_that_row():
    values = np.random.default_rng(0).standard_normal((30_000, 2))
    values[1, 0] = 1e60
    assert problems(nnviz.run(values, scaling="none", gain=2)) == ["overflow"]
    assert_every_fix_works(nnviz.load(values), {"scaling": "none", "gain": 2})


def test_tables_with_nothing_to_compare_have_no_problem():
    constant = pd.DataFrame({"a": [3.0] * 50, "b": [1.0] * 50, "class": ["x"] * 50})
    assert problems(nnviz.run(constant.to_numpy()[:, :2].astype(float), scaling="none")) == []
    assert problems(nnviz.run(constant.assign(a=np.arange(50) ** 0.5), label="class")) == []
    (note,) = nnviz.run("worked-2-2-2").diagnosis
    assert "set scaling to none" in note.message


@pytest.mark.parametrize("activation", ["relu", "tanh", "sigmoid"])
def test_what_training_does_is_no_problem(activation):
    run = nnviz.train("wine", activation=activation, learning_rate=0.03)
    assert run.profile.outputs.mean_confidence > 0.97
    assert [each for each in diagnose(run) if each.severity == "problem"] == []


@pytest.mark.parametrize("origin", ["edited", "trained", "imported"])
def test_weights_that_were_not_drawn_are_never_offered_a_fix(origin):
    biases = np.where(np.arange(64) < 20, -50, 0).astype(np.float32)
    run = with_first_layer(nnviz.run("wine"), origin, biases=biases)
    dead = finding(run, "dead-units")
    assert (dead.severity, dead.layer) == ("problem", 1)
    assert dead.message.startswith("20 of 64 units")
    assert [each.fix for each in run.findings if each.fix] == []


def test_an_imported_network_without_its_scaler_is_caught():
    trained, raw = nnviz.train("wine"), nnviz.run("wine", scaling="none")
    network = replace(trained.network, origin="imported")
    run = replace(raw, model=replace(raw.model, network=network))
    assert {"unscaled-input", "overconfident"} <= set(problems(run))


def test_identical_units_are_found_whatever_their_value():
    run = with_first_layer(nnviz.run("wine"), "edited", weights=np.full((13, 64), 0.1, np.float32))
    assert problems(run)[0] == "symmetric"


def test_a_tight_limit_leaves_one_trial_and_spends_it_well(monkeypatch):
    run = nnviz.run("wine", init="zeros", gain=0, limits=Limits(max_work=3_000_000))
    draws, draw = [], fixes.draw_model
    monkeypatch.setattr(fixes, "draw_model", lambda *given: draws.append(1) or draw(*given))
    assert finding(run, "symmetric").fix == {"gain": 1, "init": "he"}
    assert len(draws) == 1


def test_a_signal_that_rounds_to_zero_has_vanished_and_killed_no_unit():
    found = problems(nnviz.run(sample("wine"), gain=0.01, hidden="32x40"))
    assert found[0] == "vanishing"
    assert "dead-units" not in found
