import json
import re
import sys

import numpy as np
import pandas as pd
import psutil
import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

import nnviz
from nnviz.app.text import literal
from nnviz.data.samples import SAMPLES
from nnviz.measure.profile import Profile
from tests import serving


def menu(app, name):
    """An upload's controls have its digest at the end of their keys."""
    return next(box for box in app.selectbox if box.key.split(":")[1] == name)


def charts(app):
    """Each chart's text alternative, which holds its title and key figures, by title."""
    texts = [chart.proto.alt for chart in app.get("plotly_chart")]
    return {text.split(". ")[0]: text for text in texts}


def upload(app, content, name="mine.csv"):
    app.file_uploader(key="upload").upload(name, content).run()
    assert not app.exception
    return app


def table(classes, rows=400):
    values = np.random.default_rng(0).standard_normal((rows, 3)).round(3)
    frame = pd.DataFrame(values, columns=list("abc")).assign(label=np.arange(rows) % classes)
    return frame.to_csv(index=False).encode()


def test_a_first_visit_shows_the_figures_that_python_gives(open_app):
    app = open_app()
    layer = nnviz.run("wine").summary()["layers"][1]
    assert f"mean {layer['mean']:.3g} · std {layer['std']:.3g}" in charts(app)["Layer 2 · 32 relu"]
    assert "baseline 40%" in charts(app)["Predicted classes"]
    assert app.text[0].value.endswith("3,075 parameters · untrained")


@pytest.mark.parametrize("sample", SAMPLES)
@pytest.mark.parametrize("page", ["explore", "data"])
def test_every_sample_draws(open_app, sample, page):
    app = open_app(data=sample, page=page, split="class")
    assert len(charts(app)) >= 2
    assert not app.error


@pytest.mark.parametrize(
    ("query", "count"),
    [
        ({"hidden": "none"}, 4),
        ({"hidden": "16x50", "split": "class"}, 6),
        ({"init": "zeros", "axis": "log"}, 7),
        ({"stage": "z", "axis": "log", "output": "sigmoid"}, 7),
        ({"hidden": "64x100", "init": "normal"}, 3),
        ({"gain": "1e30", "hidden": "8x3"}, 3),
    ],
)
def test_unusual_networks_draw_only_finite_results(open_app, query, count):
    app = open_app(**query)
    assert len(app.get("plotly_chart")) == count
    for chart in app.get("plotly_chart"):
        assert not re.search(r"\b(nan|inf)\b", chart.proto.alt, re.I)


def test_a_hundred_classes_are_one_map(open_app):
    app = upload(open_app(), table(100, 2000))
    spec = json.loads(app.get("plotly_chart")[3].proto.spec)
    assert [trace["type"] for trace in spec["data"]] == ["heatmap", "scatter"]


def test_the_address_brings_the_same_picture_back(open_app):
    app = open_app()
    app.selectbox(key="control:data").set_value("iris").run()
    app.text_input(key="control:hidden").set_value("8 4 4 4").run()
    app.selectbox(key="control:activation").set_value("tanh").run()
    assert app.query_params["hidden"] in ("8,4x3", ["8,4x3"])
    assert charts(open_app(**app.query_params)) == charts(app) != charts(open_app())


def test_changing_the_view_takes_no_pass(open_app, monkeypatch):
    app = open_app(seed="4321")
    before = charts(app)
    monkeypatch.delattr(Profile, "of")
    app.segmented_control(key="control:stage").set_value("z").run()
    app.segmented_control(key="control:axis").set_value("log").run()
    assert not app.exception
    assert not app.error
    assert charts(app).keys() == before.keys()
    assert charts(app) != before


@pytest.mark.parametrize(("typed", "cause"), [("abc", "whole number"), ("9000,9000", "too large")])
def test_a_bad_setting_keeps_the_file(open_app, typed, cause):
    app = upload(open_app(), table(2))
    app.text_input(key="control:hidden").set_value(typed).run()
    assert cause in app.error[0].value
    assert app.text_input(key="control:hidden").value == typed
    app.text_input(key="control:hidden").set_value("5").run()
    assert not app.error
    assert app.text[0].value.startswith("mine.csv · 400 rows · 3 inputs → 5 → 2 classes")


def test_an_empty_file_gets_a_message(open_app):
    assert "empty" in upload(open_app(), b"").error[0].value


def test_the_label_can_be_changed_or_dropped(open_app):
    app = open_app(data="penguins")
    menu(app, "label").set_value("sex").run()
    assert "2 classes" in app.text[0].value
    menu(app, "label").set_value("").run()
    assert "baseline" not in charts(app)["Predicted classes"]


def test_a_continuous_label_is_offered_as_classes(open_app):
    rows = [f"{i % 7},{i * 37 % 101 + 0.5}" for i in range(100)]
    app = upload(open_app(), "\n".join(["rooms,price", *rows]).encode())
    assert menu(app, "label_bins").label == "price is continuous"
    menu(app, "label_bins").set_value(4).run()
    assert "1 input → 64 → 32 → 4 classes" in app.text[0].value
    menu(app, "label_bins").set_value(0).run()
    assert "2 inputs" in app.text[0].value
    menu(app, "label").set_value("price").run()
    assert "1 input → 64 → 32 → 3 classes" in app.text[0].value


def test_activations_by_layer_follow_a_change_of_depth(open_app):
    app = open_app(activation="tanh,elu")
    app.text_input(key="control:hidden").set_value("4,5,6").run()
    assert {"Layer 1 · 4 tanh", "Layer 3 · 6 elu"} < charts(app).keys()


def test_the_data_page_lists_changes_and_takes_corrections(open_app):
    app = upload(open_app(page="data", part="changes"), b"My survey\n" + table(2))
    assert app.dataframe[0].value[["line", "text"]].to_numpy().tolist() == [[1, "My survey"]]
    app.segmented_control(key="control:part").set_value("columns").run()
    menu(app, "header").set_value("no").run()
    assert "column_1" in menu(app, "label").options


@given(
    st.lists(st.sampled_from([*"![]()*_`<>#&\\~-+1.:/ \n", "a", "http://x.y", "img"])).map("".join)
)
def test_literal_text_never_becomes_markup(text):
    blocks = MarkdownIt().enable("strikethrough").parse(literal(text))
    assert {block.type for block in blocks} <= {"paragraph_open", "inline", "paragraph_close"}
    pieces = [piece for block in blocks for piece in block.children or []]
    assert {piece.type for piece in pieces} <= {"text", "code_inline"}
    shown = "".join(piece.content for piece in pieces)
    assert shown.replace("`", "").split() == text.replace("`", "").split()


def test_the_first_screen_fits_a_laptop(visit):
    page = visit()
    boxes = [chart.bounding_box() for chart in page.get_by_test_id("stPlotlyChart").all()]
    assert len(boxes) == 7
    assert max(box["y"] + box["height"] for box in boxes) <= 768
    assert not page.get_by_text("Deploy").count()


def test_a_phone_needs_no_sideways_scrolling(visit):
    page = visit(width=390)
    assert page.get_by_test_id("stMain").evaluate("main => main.scrollWidth <= main.clientWidth")
    assert page.get_by_test_id("stPlotlyChart").first.bounding_box()["width"] > 300


def test_the_whole_digits_file_in_a_browser(visit, shared_data):
    page = visit("preset=scratch-softmax")
    page.locator(".st-key-upload input").set_input_files(shared_data / "mnist42k.csv.gz")
    page.get_by_text("mean 0.547 · std 0.45").wait_for()
    page.get_by_text("Each row's probabilities").click()
    with page.expect_download() as download:
        page.get_by_role("button", name="All 42,000 rows (CSV)").click()
    counts = pd.read_csv(download.value.path())["predicted"].value_counts()
    assert counts[4] == pytest.approx(35_607, abs=1)


def test_a_chart_saves_as_an_image(visit):
    page = visit()
    page.get_by_test_id("stPlotlyChart").first.hover()
    with page.expect_download() as download:
        page.locator(".modebar-btn[data-title*=Download]").first.click()
    assert download.value.path().read_bytes().startswith(b"\x89PNG")


def test_the_command_opens_a_file_on_loopback_alone(visit, tmp_path):
    (tmp_path / "mine.csv").write_bytes(table(2))

    def command(port):
        return [sys.executable, "-m", "nnviz", "mine.csv", "--no-browser", f"--port={port}"]

    with serving.serving(command, cwd=tmp_path) as (url, process):
        assert visit(url=url).get_by_text("mine.csv · 400 rows").is_visible()
        sockets = psutil.Process(process.pid).net_connections()
        assert {s.laddr.ip for s in sockets if s.status == "LISTEN"} == {"127.0.0.1"}


def test_the_report_draws_offline(browser, tmp_path):
    nnviz.run("wine", scaling="none").report(tmp_path / "run.html")
    page = browser.new_page(offline=True)
    page.goto((tmp_path / "run.html").as_uri())
    page.get_by_text("Layer 2 · 32 relu").wait_for()
    assert page.locator(".js-plotly-plot").count() == 7
    assert page.get_by_text("scaling=standard").count()
    page.close()
