import html
import json
import math
import re
from dataclasses import replace

import numpy as np
import pytest
import torch

import nnviz
from nnviz.app.views.row.working import filled_in
from nnviz.net.activations import ACTIVATIONS
from nnviz.probe import Probe
from tests.serving import settle

VIEWS = ["network", "steps", "matrices", "why"]


def sheets(app):
    """Each table of working by its title, as lines of cells."""
    found = {}
    for body in (element.proto.body for element in app.get("html")):
        if title := re.search("<h6>(.*?)</h6>", body):
            lines = (re.findall("<td.*?>(.*?)</td>", line) for line in body.split("<tr ")[1:])
            found[html.unescape(title[1])] = [list(map(html.unescape, line)) for line in lines]
    return found


def calculate(text):
    """What a calculator makes of the last expression in `text`."""
    python = text.split("= ")[-1].replace("−", "-").replace("×", "*").replace("Φ", "phi")
    keys = {"exp": math.exp, "tanh": math.tanh, "phi": lambda z: math.erfc(-z / 2**0.5) / 2}
    return eval(re.sub(r"\|(.*)\|", r"abs(\1)", python), keys)


def words(app):
    return " ".join(element.value for element in app.markdown)


@pytest.mark.parametrize("preset", ["worked-2-2-2", "scratch-sigmoid"])
def test_a_worked_sum_can_be_checked_from_the_digits_shown(open_app, preset):
    *products, bias, z, a = sheets(open_app(preset=preset, unit="2"))["The sum of h2 in layer 1"]
    for _, first, second, product in products:
        assert calculate(first) * calculate(second) == pytest.approx(calculate(product), rel=1e-4)
    total = sum(calculate(line[-1]) for line in [*products, bias])
    assert total == pytest.approx(calculate(z[-1]), rel=1e-4)
    assert calculate(a[0]) == pytest.approx(calculate(a[1]), rel=1e-4)


def test_the_recipe_gives_its_own_answer_in_its_own_notation(open_app):
    app = open_app(preset="scratch-sigmoid", view="matrices")
    assert "probability 0.8358" in words(app)
    assert r"W\ (1 \times 3)" in app.latex[3].value
    app.segmented_control(key="control:notation").set_value("rows").run()
    assert r"W\ (3 \times 1)" in app.latex[3].value


@pytest.mark.parametrize("name", ACTIVATIONS)
@pytest.mark.parametrize("z", [-1.5, 0.75])
def test_every_activation_is_written_as_a_calculator_takes_it(name, z):
    activation = ACTIVATIONS[name]
    expected = activation.apply(np.array([[z]], np.float32))[0, 0]
    assert calculate(filled_in(activation.formula, z)) == pytest.approx(expected, rel=1e-4)


@pytest.mark.parametrize(
    "query",
    [
        {"data": "digits", "hidden": "64x50", "layer": "51"},
        {"data": "penguins", "row": "4", "hidden": "none", "edit": "values"},
        {"data": "xor", "output": "sigmoid", "norm": "batch", "edit": "weights"},
        {"data": "noise", "classes": "100", "output": "sigmoid", "norm": "layer"},
        {"data": "noise", "classes": "100", "gain": "50", "layer": "3", "unit": "100"},
        {"init": "zeros", "row": "999999", "layer": "-1", "unit": "x", "edit": "?"},
        {"hidden": "8x6", "gain": "1e10", "layer": "7", "edit": "weights"},
    ],
)
def test_every_view_is_light_and_finite(open_app, query):
    for view in VIEWS:
        app = open_app(page="row", view=view, **query)
        assert not app.error
        shown = [chart.proto.spec for chart in app.get("plotly_chart")]
        shown += [json.dumps(sheets(app), ensure_ascii=False), *(f.value for f in app.latex)]
        assert sum(map(len, shown)) < 200_000
        assert not re.search(r'\b(nan|inf|NaN|Infinity)\b|"–"', " ".join(shown))


def test_an_overflowed_row_has_no_class(open_app):
    app = open_app(page="row", hidden="8x6", gain="1e10")
    assert "overflows float32 in layer 4" in app.warning[0].value
    assert "goes to class" not in words(app)
    assert "Softmax" not in sheets(app)


def test_changing_the_row_takes_no_pass(open_app, monkeypatch):
    app = open_app(page="row", data="iris", view="why")
    monkeypatch.delattr(Probe, "each_block")
    app.number_input(key="control:row").set_value(150).run()
    assert not app.exception
    assert "Row 150 goes to" in words(app)


def test_typed_values_change_the_result_and_stay_out_of_the_link(open_app):
    app = open_app(page="row", data="penguins", edit="values", view="steps", scaling="none")
    app.number_input(key="control:cell:body_mass_g").set_value(4321.5).run()
    app.selectbox(key="control:cell:island").set_value("Dream").run()
    inputs = {line[0]: line[-1] for line in sheets(app)["Inputs, with scaling none"]}
    assert [inputs[n] for n in ("body_mass_g", "island=Dream", "island=Torgersen")] == [
        *("4321.5", "1", "0")
    ]
    assert not re.search("4321|Dream", str(app.query_params))
    next(b for b in app.button if "file’s values" in b.label).click().run()
    assert app.number_input(key="control:cell:body_mass_g").value == 3750


def test_editing_trained_weights_keeps_the_original_even_on_a_full_shelf(open_app):
    app = open_app(page="row", data="iris", hidden="3", edit="weights")
    state, trained = app.session_state["state"], nnviz.train("iris", hidden="3", epochs=1)
    original = state.keep(trained, "trained")
    state.shelf += [replace(original, id=str(n)) for n in range(5)]
    app.run()
    for value in 2.0, 3.0:
        app.number_input(key="control:weight:0:0:1").set_value(value).run()
    network = state.active.run.network
    assert (network.origin, network.layers[0].weights[1, 0]) == ("edited", 3)
    assert [kept.run.network.origin for kept in state.shelf].count("edited") == 1
    assert original in state.shelf
    next(b for b in app.button if "original weights" in b.label).click().run()
    assert state.active.run is trained


def test_the_head_start_is_named_when_one_class_takes_nearly_every_row(open_app):
    assert "mostly by a head start" in words(open_app(preset="one-class", page="row", view="why"))
    centred = words(open_app(page="row", view="why"))  # standardised inputs, and no biases
    assert "average row, is 0, and" in centred
    assert "mostly by a head start" not in centred


def test_a_table_of_one_row_is_compared_with_zeros(open_app):
    app = open_app(preset="worked-2-2-2", view="why")
    assert "an input of all zeros" in words(app)
    assert len(json.loads(app.get("plotly_chart")[0].proto.spec)["data"][0]["x"]) == 2


def test_an_imported_network_shows_its_own_answer_on_every_view(open_app):
    torch.manual_seed(0)
    nn = torch.nn
    module = nn.Sequential(nn.Linear(4, 5), nn.BatchNorm1d(5), nn.ELU(0.5), nn.Linear(5, 3)).eval()
    run = nnviz.run("iris", model=module, scaling="none")
    expected = module(torch.tensor([[5.1, 3.5, 1.4, 0.2]])).softmax(1)[0].tolist()
    app = open_app(page="row", data="iris")
    app.session_state["state"].keep(run, "imported")
    shown = [calculate(line[3]) for line in sheets(app.run())["Softmax"][:3]]
    assert shown == pytest.approx(expected, rel=1e-4)
    for view in VIEWS:
        assert not app.segmented_control(key="control:view").set_value(view).run().exception


def test_names_from_a_file_stay_text(open_app):
    app = open_app(page="row")
    table = b"<b>x</b>,class\n1,<i>a</i>\n2,<i>b</i>\n3,<i>a</i>\n4,<i>b</i>\n"
    app.file_uploader[0].upload("marked.csv", table).run()
    assert sheets(app)["The sum of h1 in layer 1"][0][0] == "<b>x</b>"
    shown = [element.proto.body for element in app.get("html")]
    shown.append(str(json.loads(app.get("plotly_chart")[0].proto.spec)))
    assert not re.search("<b>x|<i>", " ".join(shown))


def test_in_a_browser_choose_a_neuron_and_edit_a_weight(visit):
    page = visit("preset=worked-2-2-2")
    node = page.locator(".st-key-diagram .textpoint", has_text="0.03917").bounding_box()
    page.mouse.click(node["x"] + node["width"] / 2, node["y"] + node["height"] / 2, delay=50)
    page.get_by_text("The sum of h2 in layer 1").wait_for()
    page.get_by_text("Edit weights").click()
    field = page.get_by_label("w2: x1 → h2")
    field.fill("0.5")
    field.press("Enter")
    page.get_by_role("cell", name="0.73106").wait_for()  # sigmoid(6 × 0.5 − 5 × 0.4)
    settle(page)
    assert "edited by hand" in page.locator(".st-key-status").inner_text()
    page.get_by_text("Back to the original weights").click()
    page.get_by_role("cell", name="0.039166").wait_for()
