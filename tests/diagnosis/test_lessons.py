"""Each lesson is held to what its text says, and to the thing that it tells you to try."""

import numpy as np
import pytest

import nnviz
from nnviz.diagnosis.gradients import measure_gradients
from nnviz.presets import PRESETS


def lesson(name, **changes):
    return nnviz.run(PRESETS[name].sample, preset=name, **changes)


def problems(run):
    return [finding.kind for finding in run.diagnosis if finding.severity == "problem"]


def layers(run):
    return [layer.a for layer in run.profile.hidden]


@pytest.mark.parametrize(
    ("name", "first_problem", "attempt"),
    [
        ("why-scale", "unscaled-input", {"scaling": "standard"}),
        ("whole-table-minmax", "squashed-input", {"scaling": "minmax"}),
        ("saturated-sigmoids", "saturated", {"init": "glorot"}),
        ("vanishing-signal", "vanishing", {"init": "he"}),
        ("exploding-signal", "exploding", {"norm": "layer"}),
        ("dead-relus", "dead-units", {"bias_std": 0}),
        ("zero-weights", "symmetric", {"init": "glorot"}),
        ("deep-sigmoid", "vanishing", {"activation": "relu"}),
    ],
)
def test_the_fault_shows_and_the_thing_to_try_cures_it(name, first_problem, attempt):
    assert problems(lesson(name))[0] == first_problem
    assert problems(lesson(name, **attempt)) == []
    assert str(*attempt.values()) in PRESETS[name].text.split("**Try:**")[1]


def test_unscaled_proline_pins_layer_one():
    run = lesson("why-scale")
    means = {column.name: column.mean for column in run.data.columns}
    assert 100 < means["proline"] < 1000
    assert means["hue"] == pytest.approx(1, abs=0.1)
    assert layers(run)[0].saturated_share > 0.9


def test_whole_table_minmax_looks_calm_and_squashes_eleven_columns():
    run = lesson("whole-table-minmax")
    assert (np.ptp(run.inputs(), axis=0) < 0.02).sum() == 11
    assert layers(run)[0].saturated_share == 0


def test_unit_weights_give_sums_near_ten():
    first = lesson("saturated-sigmoids").profile.hidden[0]
    assert first.z.rms == pytest.approx(10, rel=0.15)
    assert first.a.saturated_share > 0.5


def test_relu_with_lecun_fades_about_twentyfold_and_he_holds():
    fading, held = layers(lesson("vanishing-signal")), layers(lesson("vanishing-signal", init="he"))
    assert fading[0].std / fading[-1].std == pytest.approx(20, rel=0.35)
    assert held[0].std / held[-1].std == pytest.approx(1, rel=0.35)


def test_twice_the_weights_give_a_thousand_times_the_signal():
    run = lesson("exploding-signal")
    assert layers(run)[-1].rms / layers(lesson("exploding-signal", gain=1))[-1].rms == 1024
    assert run.profile.outputs.mean_confidence > 0.99


def test_biases_kill_a_third_of_the_units_though_half_zeros_is_healthy():
    sick, well = layers(lesson("dead-relus")), layers(lesson("dead-relus", bias_std=0))
    assert sum(layer.dead_units for layer in sick) / 96 == pytest.approx(1 / 3, abs=0.07)
    assert sum(layer.dead_units for layer in well) <= 3
    assert [layer.zero_share for layer in well] == pytest.approx([0.5, 0.5], abs=0.05)


def test_zero_weights_stay_equal_through_training():
    assert all(layer.low == layer.high == 0.5 for layer in layers(lesson("zero-weights")))
    stuck = nnviz.train("wine", preset="zero-weights")
    weights = stuck.network.layers[0].weights
    assert np.abs(weights - weights[:, :1]).max() < 1e-3 * np.abs(weights).max()
    free = nnviz.train("wine", preset="zero-weights", init="glorot")
    assert free.history.latest.holdout_loss < stuck.history.latest.holdout_loss


def test_one_class_wins_by_its_head_start_until_training():
    runs = [lesson("one-class", seed=seed) for seed in range(3)]
    counts = [run.profile.outputs.predicted_counts for run in runs]
    assert counts[0].max() > 0.95 * runs[0].data.rows
    assert len({each.argmax() for each in counts}) > 1
    assert [finding.kind for finding in runs[0].diagnosis] == ["one-class"]
    logits = runs[0].profile.logits
    assert logits.unit_mean.std() > 10 * logits.row_std
    trained = nnviz.train("digits", preset="one-class", epochs=3)
    assert "one-class" not in [finding.kind for finding in trained.diagnosis]


def test_deep_sigmoid_starves_layer_one():
    sizes = [layer.size for layer in measure_gradients(lesson("deep-sigmoid")).layers]
    assert sizes[0] < sizes[7] / 1000
