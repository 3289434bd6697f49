"""Links keep their meaning. If a test here fails, old links would open something else."""

import re
from urllib.parse import parse_qsl

import pytest
from hypothesis import given
from hypothesis import strategies as st

import nnviz
from nnviz.data.options import ReadOptions
from nnviz.presets import PRESETS
from nnviz.sharing.params import (
    NAMES,
    READING,
    SETTINGS,
    only,
    read_link,
    settings_of,
    spelt_out,
    write_link,
)
from tests.serving import ROOT, settle

# An address bar leaves these out. To change one, raise VERSION and fill them in for version 1.
VERSION_1 = (
    "v=1&data=wine&page=explore&scaling=auto&hidden=64,32&activation=relu&init=auto&gain=1"
    "&bias_std=0&norm=none&output=softmax&classes=3&seed=0&optimizer=adam&learning_rate=0.001"
    "&weight_decay=0&dropout=0&holdout=0.2"
)
# Each link, with the rows sent to each class and the spread of the last hidden layer.
PINNED = [
    ("v=1&data=wine", [45, 11, 122], 0.83139),
    ("v=1&data=digits&preset=scratch-sigmoid", [0, 0, 0, 0, 118, 20, 0, 1857, 5, 0], 0.48341),
    (
        "v=1&data=penguins&label=island&gaps=drop&scaling=robust&hidden=16x3&activation=tanh&seed=7",
        [155, 177, 1],
        0.35274,
    ),
    (
        "v=1&data=noise&classes=4&hidden=32,8&activation=gelu,elu&init=orthogonal&bias_std=0.1",
        [388, 164, 283, 165],
        0.51795,
    ),
    ("v=1&preset=why-scale", [21, 0, 157], 0.61463),
    ("v=1&data=spiral&init=lsuv&norm=layer&output=sigmoid&gain=2", [158, 0, 442], 0.55046),
]


def query(link):
    return dict(parse_qsl(link, keep_blank_values=True))


def warnings(app):
    return " ".join(each.value for each in app.warning)


def test_the_defaults_of_version_1():
    assert write_link(spelt_out({})) == query(VERSION_1)
    assert ReadOptions().as_text() == {"gaps": "mean"}


@pytest.mark.parametrize(("link", "counts", "spread"), PINNED)
def test_a_link_of_version_1_gives_the_same_result(link, counts, spread):
    params, complaints = read_link(query(link))
    assert not complaints
    summary = nnviz.run(params["data"], **only(params, (*SETTINGS, *READING))).summary()
    assert summary["output"]["predicted_counts"] == counts
    assert summary["layers"][-1]["std"] == pytest.approx(spread, rel=1e-3)


@pytest.mark.parametrize("preset", PRESETS)
def test_a_spelt_out_link_does_not_lean_on_its_preset(preset):
    params, _ = read_link({"preset": preset, "hidden": "3,4", "activation": "tanh,relu"})
    again, complaints = read_link(write_link(spelt_out(params)))
    assert not complaints
    del again["preset"]
    assert settings_of(again) == settings_of(params).patch({"preset": None})


@given(st.dictionaries(st.sampled_from([*SETTINGS, *READING, "share", "delete"]), st.text()))
def test_any_text_is_taken_or_named(parameters):
    params, complaints = read_link(parameters)
    for name in filter(parameters.get, parameters):
        assert name in params or any(f"link's {name} was" in each for each in complaints)
    assert only(read_link(write_link(params))[0], SETTINGS) == only(params, SETTINGS)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("activation", "banana"),
        ("hidden", "64x99999"),
        ("gain", "nan"),
        ("page", "__init__"),
        ("stage", "q"),
        ("share", "../../notes"),
        ("delete", "*"),
        ("encoding", "utf-16"),
        ("sheet", "../sheet"),
        ("controls", "volume"),
        ("activaton", "tanh"),
    ],
)
def test_a_bad_parameter_is_named_and_the_rest_apply(open_app, name, text):
    app = open_app(data="iris", norm="layer", **{name: text})
    assert f"{name} was ignored" in warnings(app)
    assert app.text[0].value.startswith("iris")
    assert app.session_state["state"].settings.norm == "layer"


def test_a_link_can_hold_every_option_that_a_page_reads():
    source = "".join(path.read_text("utf-8") for path in (ROOT / "nnviz/app").rglob("*.py"))
    read = re.findall(r'(?:\bstate\.(?:get|number)\(|switch\(\s*[\w.]+,\s*)"(\w+)"', source)
    assert {"row", "stage"} <= set(read) <= set(NAMES), "add it to VIEWS in nnviz/sharing/params.py"


def test_data_is_never_a_path(open_app, tmp_path):
    (tmp_path / "private.csv").write_text("a,b\n1,2\n3,4\n")
    app = open_app(data=str(tmp_path / "private.csv"))
    assert "data was ignored" in warnings(app)
    assert app.text[0].value.startswith("wine")


@pytest.mark.parametrize(
    "link",
    [
        "hidden=999999999999",
        "hidden=20000x200",
        "data=noise&classes=999999999",
        "page=compare&pin=hidden%3D20000x200",
    ],
)
def test_a_link_past_the_limits_is_refused(open_app, link):
    app = open_app(**query(link))
    assert "run nnviz locally" in warnings(app) + "".join(each.value for each in app.error)


@pytest.mark.parametrize("page", ["train", "compare"])
def test_a_link_starts_no_training(open_app, monkeypatch, page):
    monkeypatch.setattr("nnviz.training.trainer.Trainer.train", lambda *_: pytest.fail("trained"))
    monkeypatch.setattr("nnviz.app.training.Job.go", lambda *_: pytest.fail("started"))
    app = open_app(page=page, epochs="100000", batch_size="1", pin="seed=1")
    assert not app.session_state["state"].shelf


def test_the_address_bar_holds_only_what_was_given(open_app):
    assert open_app(seed="4", utm_source="mail").query_params == {
        "v": "1",
        "data": "wine",
        "seed": "4",
    }


def test_a_click_sent_with_an_old_address_undoes_nothing(open_app):
    app = open_app()
    old = dict(app.query_params)
    app.text_input(key="control:seed").set_value("4").run()
    app.query_params = old  # the browser has not yet heard of the new seed
    app.selectbox(key="control:activation").set_value("tanh").run()
    assert app.query_params == {**old, "seed": "4", "activation": "tanh"}


def test_the_browsers_back_button_goes_back(visit):
    page = visit("v=1&data=iris")
    page.get_by_role("button", name="Redraw").click()
    page.wait_for_url("**seed=1")
    page.go_back()
    settle(page)
    assert page.get_by_role("textbox", name="Seed").input_value() == "0"
