import json
from dataclasses import replace
from itertools import count
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import accuracy_score, log_loss
from threadpoolctl import threadpool_info, threadpool_limits

import nnviz
from nnviz.data.load import load
from nnviz.errors import InputError
from nnviz.limits import Limits
from nnviz.pipeline.train import train, trained_run
from nnviz.settings import Settings
from nnviz.training import trainer as trainer_module
from nnviz.training.history import History
from nnviz.training.parameters import flatten
from nnviz.training.plan import drawn_start, given_start
from nnviz.training.trainer import Trainer

NOISE = np.random.default_rng(0).standard_normal((120, 10))
FIXTURE = Path(__file__).with_name("history_v1.json")


def trainer_for(source, **given):
    return Trainer(drawn_start(load(source), Settings.create(given), Limits()))


def finding(run, kind):
    return next((each for each in run.findings if each.kind == kind), None)


@pytest.mark.parametrize(
    ("sample", "least"), [("wine", 0.94), ("iris", 0.93), ("spiral", 0.97), ("digits", 0.9)]
)
def test_the_defaults_train_well(sample, least):
    run = train(sample)
    training = run.summary()["training"]
    assert training["holdout_accuracy"] >= least
    assert len(training["epochs"]) == run.settings.epochs
    assert run.network.origin == "trained"
    assert not [each for each in run.history.findings if each.severity == "problem"]


def test_five_epochs_on_all_the_digits(shared_data):
    run = train(shared_data / "mnist42k.csv.gz", hidden="256,64", epochs=5, batch_size=128)
    assert run.history.latest.holdout_accuracy >= 0.965


@pytest.mark.parametrize("given", [{}, {"norm": "batch", "dropout": 0.2}])
def test_scores_are_those_of_the_returned_network(given):
    run = train("wine", epochs=4, **given)
    probabilities, score = run.probabilities().to_numpy(), run.history.latest
    for rows, loss, accuracy in [
        (run.held_out, score.holdout_loss, score.holdout_accuracy),
        (~run.held_out, score.loss, score.accuracy),
    ]:
        assert loss == pytest.approx(log_loss(run.labels[rows], probabilities[rows]), rel=1e-5)
        assert accuracy == accuracy_score(run.labels[rows], probabilities[rows].argmax(axis=1))


def test_held_out_rows_leave_no_mark_on_the_model():
    frame = pd.DataFrame(NOISE).add_prefix("x").assign(kind=["a", "b", "c"] * 40, y=["n", "y"] * 60)
    frame.loc[::7, "x0"] = np.nan
    first = train(frame, label="y", epochs=3, norm="batch", init="lsuv")
    frame.loc[first.held_out, "x0"] = 1e6
    frame.loc[first.held_out, "kind"] = "unseen"
    second = train(frame, label="y", epochs=3, norm="batch", init="lsuv")
    np.testing.assert_array_equal(*(run.logits()[~first.held_out] for run in (first, second)))


def test_rows_with_no_label_are_neither_trained_on_nor_scored():
    frame = pd.DataFrame(NOISE).add_prefix("x").assign(y=["a", "b", None] * 40)
    first = train(frame, label="y", epochs=2)
    frame.loc[2::3, "x1"] = 1e6
    assert train(frame, label="y", epochs=2).history.scores == first.history.scores
    assert (first.history.training_rows, first.history.held_out_rows) == (64, 16)


@pytest.mark.parametrize(("sample", "hidden"), [("wine", "8"), ("digits", "256")])
def test_pauses_and_blas_threads_change_nothing(sample, hidden):
    given = {"hidden": hidden, "epochs": 3, "batch_size": 64, "dropout": 0.1, "norm": "batch"}
    with threadpool_limits(1):
        straight = train(sample, **given)
    trainer, asked = trainer_for(sample, **given), count()
    with threadpool_limits(2):
        before = threadpool_info()
        while trainer.epoch < 3:
            trainer.train(3, lambda: next(asked) % 3 == 0)
            paused = trained_run(trainer)
        assert threadpool_info() == before
    np.testing.assert_array_equal(flatten(paused.network), flatten(straight.network))
    assert replace(paused.history, seconds=0) == replace(straight.history, seconds=0)


def test_going_on_keeps_the_preprocessing_the_split_and_the_curves():
    first = train("wine", epochs=3)
    trainer = Trainer(given_start(first), first.history)
    trainer.train(8)
    later = trained_run(trainer)
    assert later.model.preprocessor is first.model.preprocessor
    assert (later.held_out == first.held_out).all()
    assert later.history.scores[:4] == first.history.scores
    assert [score.epoch for score in later.history.epochs] == list(range(1, 9))
    assert later.history.latest.loss < first.history.latest.loss


def test_progress_runs_from_none_to_all():
    seen = []
    train("wine", epochs=2, batch_size=50, progress=lambda *pair: seen.append(pair))
    assert seen == [(done, 6) for done in range(7)]


@pytest.mark.parametrize("optimizer", ["sgd", "momentum", "adam"])
@pytest.mark.parametrize("activation", ["relu", "sigmoid"])
@pytest.mark.parametrize("rate", [1e6, 1e300])
def test_divergence_stops_at_once_with_sound_weights_and_a_cure(optimizer, activation, rate):
    given = {"optimizer": optimizer, "activation": activation}
    run = train("wine", learning_rate=rate, **given)
    json.dumps(run.summary(), allow_nan=False)
    assert (run.history.steps, run.network.origin) == (0, "drawn")
    assert run.history.latest.holdout_loss < 5
    assert not finding(train("wine", **given, **finding(run, "diverged").fix), "diverged")


def test_late_divergence_keeps_what_was_learnt():
    trainer = trainer_for("wine")
    trainer.train(10)
    good = trained_run(trainer)
    trainer = Trainer(
        given_start(replace(good, settings=good.settings.patch({"learning_rate": 1e4}))),
        good.history,
    )
    trainer.train(20)
    run = trained_run(trainer)
    assert run.history.diverged
    assert run.network.origin == "trained"
    np.testing.assert_array_equal(flatten(run.network), flatten(good.network))


def test_one_wild_row_is_not_divergence():
    x = np.random.default_rng(1).standard_normal((3_000, 4))
    x[::500] *= 1e6
    run = train(load(x, label=np.arange(3_000) % 2), scaling="none", epochs=2)
    assert not run.history.diverged


def test_a_network_that_overflows_from_the_start_returns():
    run = train("wine", gain=1e30)
    assert "before any update" in finding(run, "diverged").message
    assert run.summary()["training"]["holdout_loss"] is None


def test_overfitting_is_found_and_its_fix_works():
    data = load(NOISE, label=np.arange(120) % 2)
    found = finding(train(data, epochs=150), "overfit")
    assert found.severity == "problem"
    assert not finding(train(data, **found.fix), "overfit")


def test_the_time_limit_ends_training_and_says_so(monkeypatch):
    clock = count()
    monkeypatch.setattr(trainer_module.time, "perf_counter", lambda: next(clock))
    run = train("wine", epochs=1_000, limits=Limits(max_training_seconds=12))
    assert len(run.history.epochs) == 2
    assert "12 seconds" in finding(run, "time-limit").message


@pytest.mark.parametrize(
    ("labels", "given", "words"),
    [
        (None, {}, "needs a label"),
        (["a"] * 120, {}, "one class"),
        (["a", "b"] * 60, {"norm": "batch", "batch_size": 1}, "batch of one row"),
        (["a", "b"] * 60, {"hidden": "9000", "limits": Limits(max_cache_mb=1)}, "batch_size"),
    ],
)
def test_bad_input_gets_a_plain_message(labels, given, words):
    with pytest.raises(InputError, match=words):
        train(load(NOISE) if labels is None else load(NOISE, label=labels), **given)


@pytest.mark.parametrize(
    ("labels", "given", "held_out"),
    [
        ("aaaaabbbbbc", {}, 2),  # a class of one row, and fewer rows than a batch
        ("ab", {}, 0),
        ("aaaaabbbbb", {"holdout": 0}, 0),
        ("aaaaabbbbbb", {"norm": "batch", "batch_size": 4}, 2),  # one row is left over
    ],
)
def test_tiny_tables_train(labels, given, held_out):
    run = train(load(NOISE[: len(labels)], label=list(labels)), epochs=40, **given)
    assert run.history.latest.loss < run.history.scores[0].loss
    assert run.history.held_out_rows == held_out
    assert (run.summary()["training"]["holdout_accuracy"] is None) == (held_out == 0)


def test_the_timeline_is_bounded_and_spans_the_run():
    history = train("iris", hidden="8x60", epochs=120, batch_size=120).history
    steps = [frame.step for frame in history.frames]
    assert steps == sorted(set(steps))
    assert (steps[0], steps[-1]) == (0, 120)
    assert len(steps) <= 28


def test_a_frame_describes_its_network():
    given = {"batch_size": 500, "holdout": 0, "activation": "tanh"}
    before, run = (train("wine", epochs=epochs, **given) for epochs in (4, 5))
    values, layer = run.values(slice(None), 0), run.history.frames[-1].layers[0]
    spread = layer.activations
    assert spread.counts == tuple(np.histogram(values, spread.edges)[0])
    assert spread.bands[4] == pytest.approx(np.median(values), abs=1e-3)
    assert layer.saturated_share == pytest.approx((np.abs(values) > 0.97).mean())
    old, new = before.network.layers[0].weights, run.network.layers[0].weights
    assert layer.update_size == pytest.approx(np.linalg.norm(new - old) / np.linalg.norm(old))
    errors = run.probabilities().to_numpy() - np.eye(3)[run.labels]
    gradients = run.history.frames[-1].layers[-1].gradients
    sizes = np.histogram(np.log10(np.abs(errors)), gradients.edges)[0]
    np.testing.assert_allclose(np.cumsum(gradients.counts), sizes.cumsum(), atol=6)
    assert gradients.rms == pytest.approx(np.sqrt(np.square(errors).mean()), rel=1e-4)


@pytest.mark.parametrize("given", [{"epochs": 3}, {"learning_rate": 1e6}, {"gain": 1e30}])
def test_a_history_survives_json(given):
    history = train("iris", **given).history
    assert History.from_json(history.to_json()) == history


def test_a_stored_history_still_opens():
    history = History.from_json(FIXTURE.read_bytes())
    assert (history.training_rows, len(history.epochs), history.steps) == (120, 1, 1)
    with pytest.raises(InputError, match="newer"):
        History.from_json(FIXTURE.read_text().replace('"version":1', '"version":2'))


@pytest.mark.parametrize("saved", [False, True])
def test_going_on_from_a_model_never_holds_out_rows_that_it_has_learnt(tmp_path, saved):
    first = train("wine", epochs=3, seed=4)
    if saved:
        first.save(tmp_path / "wine.safetensors")
    later = train("wine", model=tmp_path / "wine.safetensors" if saved else first, seed=5, epochs=2)
    np.testing.assert_array_equal(later.held_out, first.held_out)
    np.testing.assert_array_equal(later.inputs(), first.inputs())
    assert later.history.scores[0].loss == first.history.latest.loss > later.history.latest.loss


@pytest.mark.parametrize("name", ["wine.safetensors", "wine.onnx"])
def test_held_out_rows_outlast_saving_and_new_seeds(tmp_path, name):
    first = later = train("wine", epochs=1, seed=4)
    for seed in 5, 6:
        later.save(tmp_path / name)
        later = train("wine", model=tmp_path / name, seed=seed, epochs=1)
        np.testing.assert_array_equal(later.held_out, first.held_out)
    np.testing.assert_array_equal(nnviz.run("wine", model=tmp_path / name).held_out, first.held_out)
    assert nnviz.run(load("wine").cells()[::-1], model=tmp_path / name).held_out is None


def test_a_trained_model_takes_no_new_split_but_may_learn_every_row():
    first = train("wine", epochs=1)
    with pytest.raises(InputError, match=r"holdout=0\.2"):
        train("wine", model=first, holdout=0.5)
    assert train("wine", model=first, holdout=0.2, epochs=1).history.training_rows == 142
    assert train("wine", model=first, holdout=0, epochs=1).history.training_rows == 178


def test_mild_overfitting_is_found_when_many_rows_show_it(shared_data):
    churn = load(shared_data / "real" / "telco_churn.csv")
    assert not finding(train(churn), "overfit")
    assert finding(train(churn, epochs=60), "overfit")
