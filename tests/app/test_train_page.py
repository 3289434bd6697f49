"""The Train and Evaluate pages, without a browser."""

import time

import numpy as np
import plotly.io
import pytest

import nnviz
from nnviz.app.cache import Cache
from nnviz.app.host import Host
from nnviz.app.jobs import Jobs
from nnviz.app.training import Job
from nnviz.app.views.evaluate import _mistake_table
from nnviz.charts.curves import accuracy_chart, loss_chart
from nnviz.evaluation import evaluate
from nnviz.limits import Limits
from nnviz.settings import Settings
from nnviz.training.parameters import flatten
from nnviz.training.plan import drawn_start
from nnviz.training.trainer import Trainer


def press(app, label):
    next(button for button in app.button if button.label == label).click().run()
    assert not app.exception


def finish(app, label="Start"):
    press(app, label)
    app.session_state["practice"].job.wait()
    app.run()
    assert not app.exception


def change(app, **changes):
    app.session_state["state"].change(changes)
    app.run()
    assert not app.exception


def words(app):
    kinds = "markdown", "caption", "text", "info", "warning", "error"
    return " ".join(element.value for kind in kinds for element in getattr(app, kind))


def titles(app):
    figures = [plotly.io.from_json(chart.proto.spec) for chart in app.get("plotly_chart")]
    return [figure.layout.meta["alt"].split(". ")[0] for figure in figures]


def on_show(app):
    return app.session_state["state"].active.run


@pytest.fixture
def train_page(open_app):
    return lambda **query: open_app(**{"page": "train", "speed": "full", "epochs": "3", **query})


def test_step_start_and_continue_give_what_the_library_does(train_page):
    app = train_page(dropout="0.1")
    assert "untrained" in words(app)
    for label in "Step", "Continue", "Continue":
        finish(app, label)
    expected = nnviz.train("wine", epochs=6, dropout=0.1)
    np.testing.assert_array_equal(flatten(on_show(app).network), flatten(expected.network))
    assert "Trained for 6 epochs" in words(app)
    assert len(app.session_state["state"].shelf) == 1


def test_other_pages_show_the_trained_network(train_page):
    app = train_page()
    finish(app)
    change(app, page="explore")
    assert "· trained" in words(app)
    change(app, page="evaluate")
    assert "on 36 held-out rows" in words(app)
    change(app, rows="training")
    assert "on 142 training rows" in words(app)


def test_reset_and_new_settings_set_the_weights_aside(train_page):
    app = train_page()
    finish(app)
    trained = on_show(app)
    for leave in lambda: press(app, "Reset"), lambda: change(app, hidden="5"):
        leave()
        assert "Ready to train" in words(app)
        press(app, "Back to it")
        assert on_show(app) is trained
    finish(app, "Continue")
    assert len(on_show(app).history.epochs) == 6


def test_a_new_setting_during_training_stops_it_and_keeps_its_weights(train_page):
    app = train_page(epochs="100000")
    press(app, "Start")
    job, state = app.session_state["practice"].job, app.session_state["state"]
    while not job.history.steps:
        time.sleep(0.01)
    change(app, hidden="5")
    assert not job.running
    assert (state.settings.hidden, state.active) == ((5,), None)
    assert state.shelf[-1].run.history.steps == job.history.steps


def test_a_new_rate_or_holdout_goes_on_with_the_same_rows(train_page):
    app = train_page(holdout="0")
    finish(app)
    change(app, learning_rate=0.01, holdout=0.5)
    finish(app, "Continue")
    run = on_show(app)
    assert (run.held_out, run.settings.learning_rate, len(run.history.epochs)) == (None, 0.01, 6)


def test_divergence_offers_a_rate_that_works(train_page):
    app = train_page(learning_rate="1e6")
    finish(app)
    assert "diverged" in words(app)
    assert app.session_state["state"].active is None
    press(app, "Use 0.001")
    finish(app)
    assert "diverged" not in words(app)
    assert "Trained for 3 epochs" in words(app)


@pytest.mark.parametrize(
    ("query", "title"),
    [
        ({"data": "xor", "hidden": "4"}, "What each unit of layer 1 sees"),
        ({"hidden": "none", "watch": "gradients"}, "Output gradients"),
        ({"hidden": "8x30", "activation": "tanh", "form": "bands"}, "Saturated values"),
        ({"init": "zeros", "across": "nothing"}, "Dead units"),
    ],
)
def test_the_charts_suit_the_network(train_page, query, title):
    app = train_page(**query)
    finish(app)
    assert title in titles(app)
    app.select_slider[0].set_value(0).run()
    assert "Predicted class, start" in titles(app)


@pytest.mark.parametrize(
    ("query", "message"),
    [
        ({"data": "noise"}, "needs a label"),
        ({"data": "noise", "page": "evaluate"}, "no labelled rows"),
        ({"norm": "batch", "batch_size": "1"}, "batch of one row"),
        ({"gain": "1e30"}, "overflows"),
        ({"gain": "1e30", "page": "evaluate"}, "overflows"),
    ],
)
def test_bad_input_gets_a_plain_message(train_page, query, message):
    assert message in words(train_page(**query))


def test_an_untrained_accuracy_is_no_headline(open_app):
    app = open_app(page="evaluate")
    assert "untrained" in app.info[0].value
    assert "right" not in words(app)
    assert "Confusion matrix" in titles(app)


def test_the_threshold_decides_which_rows_are_wrong(train_page):
    app = train_page(data="circles")
    finish(app)
    change(app, page="evaluate", threshold=100)
    assert "60 wrong rows" in words(app)
    assert set(app.dataframe[0].value["predicted"]) == {"inner"}
    assert "ROC curve" in titles(app)


def test_the_wrong_rows_are_the_files_own():
    run = nnviz.train("iris", epochs=2)
    judged, column = evaluate(run), run.data.names("number")[0]
    table = _mistake_table(run, judged, judged.mistakes(), column)
    assert list(table[column]) == list(run.data.cells([column])[column][table["row"] - 1])
    assert (table["predicted"] != table[run.data.label]).all()


def test_curves_of_several_runs_lie_over_each_other():
    histories = {name: nnviz.train("iris", epochs=n).history for name, n in [("A", 2), ("<b>", 4)]}
    for chart in loss_chart(histories), accuracy_chart(histories):
        assert [len(trace["x"]) for trace in chart["data"]] == [3, 3, 5, 5]
        assert chart["data"][2]["name"] == "&lt;b&gt; held-out"


def test_endless_training_shares_the_only_slot(monkeypatch):
    monkeypatch.setattr("nnviz.app.training._this_tabs_jobs", set)  # there is no tab
    host = Host(Limits(), Cache(0), Jobs(1))
    start = drawn_start(nnviz.load("iris"), Settings(), host.limits)
    endless, brief = Job(host, Trainer(start)), Job(host, Trainer(start))
    try:
        endless.go(1e9)
        brief.go(2)
        brief.wait(60)
        assert (brief.trainer.epoch, endless.running) == (2, True)
    finally:
        endless.pause()
