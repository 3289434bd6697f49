import json
import re

import numpy as np
import pytest

import nnviz
from tests.serving import settle


def charts(app):
    return [json.loads(chart.proto.spec) for chart in app.get("plotly_chart")]


def click_middle(page, element):
    box = element.bounding_box()
    page.mouse.click(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2, delay=50)
    settle(page)


@pytest.mark.parametrize(
    "query",
    [
        {"data": "digits", "hidden": "1000", "bar": "3"},
        {"data": "penguins", "hidden": "64x50", "layer": "40", "stage": "z", "zoom": "0,0.01"},
        {"data": "worked-2-2-2", "hidden": "none", "bar": "1"},
        {"data": "noise", "classes": "100", "layer": "3", "order": "spread"},
        {"data": "xor", "output": "sigmoid", "layer": "3", "zoom": "1e30,2e30", "bar": "2"},
        {"init": "zeros", "layer": "99", "unit": "0", "zoom": "nan,1", "bar": "999", "order": "?"},
        {"hidden": "8x6", "gain": "1e10", "layer": "7"},
    ],
)
def test_every_view_is_light_and_finite(open_app, query):
    for look in "units", "histogram", "map":
        app = open_app(page="inside", look=look, **query)
        shown = [chart.proto.spec for chart in app.get("plotly_chart")]
        assert not app.error
        assert 0 < sum(map(len, shown)) < 200_000
        assert not re.search(r"\b(null|nan|inf|NaN|Infinity)\b", " ".join(shown))


def test_dead_units_are_named(open_app):
    run = nnviz.run("wine", bias_std=8)
    dead = np.flatnonzero((run.trace(slice(None))[0].a == 0).all(axis=0)) + 1
    words = " ".join(m.value for m in open_app(page="inside", bias_std="8").markdown)
    assert f"**{len(dead)} units** are dead" in words
    assert ", ".join(map(str, dead[:10])) in words


def test_a_bar_lists_as_many_rows_as_it_is_high(open_app):
    app = open_app(page="inside", data="iris", bar="1")  # ReLU's zeros are left out of this bar
    height = sum(trace["y"][0] for trace in charts(app)[1]["data"][:-1])
    assert len(app.dataframe[0].value) == round(150 * height) > 0


def test_zooming_narrows_the_axis_and_another_unit_resets_it(open_app):
    app = open_app(page="inside", activation="tanh")

    def width():
        return np.ptp(charts(app)[1]["layout"]["xaxis"]["range"])

    next(b for b in app.button if b.label == "Zoom into the peak").click().run()
    assert width() < 0.3
    app.number_input(key="control:unit").set_value(2).run()
    assert width() == 2


def test_the_map_says_that_it_is_a_sample(open_app):
    app = open_app(page="inside", data="digits", look="map")
    assert any("sample of 1,000 of the 2,000 rows" in m.value for m in app.markdown)
    assert sum(len(trace["x"]) for trace in charts(app)[0]["data"]) == 1000


def test_in_a_browser_a_click_above_a_short_bar_finds_it(visit):
    page = visit("page=inside&look=histogram&stage=z")
    box = page.locator(".st-key-histogram .barlayer .point").nth(3).bounding_box()
    page.mouse.move(box["x"] + box["width"] / 2, box["y"] - 150)
    page.wait_for_timeout(300)  # Plotly drops a click that comes the instant after a move
    page.mouse.click(box["x"] + box["width"] / 2, box["y"] - 150, delay=100)
    page.get_by_text(re.compile("with values from")).wait_for()
    settle(page)
    assert "bar=4" in page.url


def test_in_a_browser_go_from_a_unit_to_a_bar_to_a_row(visit):
    page = visit("page=inside&data=digits&hidden=8&stage=z")
    click_middle(page, page.locator(".st-key-units .barlayer .point").nth(4))
    page.wait_for_url(re.compile("unit=5"))
    bars = page.locator(".st-key-histogram .barlayer .trace").first.locator(".point").all()
    click_middle(page, max(bars, key=lambda bar: bar.bounding_box()["height"]))
    page.get_by_text(re.compile(r"\d+ rows from")).wait_for()
    click_middle(page, page.locator(".st-key-gallery .scatterlayer .point").first)
    page.get_by_text(re.compile(r"Row [\d,]+ goes to class")).wait_for()
    assert re.search(r"row=\d+", page.url)
