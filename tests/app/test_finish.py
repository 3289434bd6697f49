"""What every page owes its reader: no overlaps, no empty charts, the keyboard, and the counts."""

import json
from urllib.parse import parse_qs, urlsplit

import numpy as np
import pandas as pd
import pytest

import nnviz
from nnviz.app.main import PAGES
from nnviz.charts.evaluation import confusion_chart
from nnviz.charts.gradients import gradient_histograms
from nnviz.charts.style import size_axis
from nnviz.charts.timeline import is_too_narrow, timeline_counts
from nnviz.diagnosis.gradients import measure_gradients
from nnviz.evaluation import evaluate
from tests.serving import settle

OVERFLOWING = {"hidden": "8x6", "gain": "1e10"}


def test_the_weights_counts_are_numpys():
    run = nnviz.run("wine")
    histograms = gradient_histograms(measure_gradients(run))
    shown, weights = histograms["layer 2 weight"], run.network.layers[1].weights
    assert shown.counts.tolist() == np.histogram(weights, shown.edges)[0].tolist()
    assert [each.total for each in histograms.values()] == [13 * 64, 64 * 32, 32 * 3] * 2


def test_the_timelines_counts_hold_every_value():
    history = nnviz.train("iris", hidden="8", activation="sigmoid", epochs=2).history
    counts = timeline_counts(history.frames).query("histogram == 'layer 1 a'")
    totals = counts.groupby("update")["count"].sum()
    assert totals.tolist() == [8 * history.frame_rows] * len(history.frames)


@pytest.mark.parametrize(("gain", "narrow"), [(1, False), (1e-3, True)])
def test_a_narrow_peak_is_not_left_to_ridges(gain, narrow):
    run = nnviz.train("iris", activation="sigmoid", gain=gain, epochs=1, learning_rate=1e-5)
    assert is_too_narrow(run.history.frames, 0, "activations") == narrow


def test_the_confusion_matrix_keeps_the_class_that_takes_most_rows():
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(1000, 4)), columns=list("abcd"))
    run = nnviz.run(table.assign(label=[f"c{i % 100}" for i in range(1000)]), label="label")
    judged = evaluate(run, "all")
    takers = np.argsort(-np.bincount(judged.predicted))[:5]
    shown = confusion_chart(judged)["layout"]["xaxis"]["ticktext"]
    assert {judged.classes[code] for code in takers} <= set(shown)


def test_log_axes_write_numbers_as_the_text_does():
    axis = size_axis([1e5, 1e9])
    assert axis["ticktext"][-2:] == ["1e8", "1e9"]
    assert axis["tickvals"][-2:] == [1e8, 1e9]


def test_the_report_of_a_trained_run_has_its_curves():
    trained, untrained = nnviz.train("iris", epochs=2), nnviz.run("iris")
    for label in 'aria-label="Loss. held-out', 'aria-label="Accuracy. held-out':
        assert label in trained.report_html()
        assert label not in untrained.report_html()


def test_an_overflow_leaves_no_empty_chart(open_app):
    shown = open_app(page="compare", **OVERFLOWING).get("plotly_chart")
    titles = {
        json.loads(chart.proto.spec)["layout"]["meta"]["alt"].split(".")[0] for chart in shown
    }
    assert "Layer 1" in titles
    assert not titles & {"Confidence", "Predicted classes"}
    app = open_app(page="train", **OVERFLOWING)
    assert "could not start" in app.warning[0].value
    assert not app.get("plotly_chart")


def test_a_bar_can_be_chosen_by_keyboard(visit):
    page = visit("page=inside&look=histogram&activation=tanh")
    page.get_by_label("Bar", exact=True).focus()
    page.keyboard.type("from 0.5 to")
    page.get_by_role("option").first.wait_for()
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Enter")
    page.get_by_text("rows with values from").wait_for()
    settle(page)
    assert "bar=" in page.url


def test_on_a_phone_every_page_is_in_reach_and_comes_to_rest(visit):
    page = visit("preset=scratch-sigmoid", width=390, height=844)
    uncovered = """button => {
        const {left, right, top, height} = button.getBoundingClientRect();
        return [left + 8, right - 8].every(
            x => button.contains(document.elementFromPoint(x, top + height / 2)));
    }"""
    legend_gaps = """() => [...document.querySelectorAll('.js-plotly-plot:has(.legend)')].map(
        chart => chart.querySelector('.legend').getBoundingClientRect().top
            - chart.querySelector('.xtick').getBoundingClientRect().bottom)"""
    for name in PAGES.values():
        button = page.locator(".st-key-top").get_by_role("radio", name=name)
        assert button.evaluate(uncovered)
        button.click()
        settle(page)
        assert all(gap >= 0 for gap in page.evaluate(legend_gaps))


def test_a_second_file_takes_nothing_from_the_first(visit, tmp_path):
    page = visit()
    for label in "species", "outcome", "target", "class":
        rows = "".join(f"{i % 7}.5,{i % 11}.25,{'ab'[i % 2]}\n" for i in range(60))
        (file := tmp_path / f"{label}.csv").write_text(f"x,y,{label}\n{rows}")
        page.locator(".st-key-upload input").set_input_files(file)
        page.get_by_text(f"{label}.csv · 60 rows").wait_for(timeout=20_000)
        settle(page)
        assert parse_qs(urlsplit(page.url).query).keys() == {"v", "file"}
