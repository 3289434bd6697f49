import json

import pytest

from nnviz.presets import PRESETS

LESSONS = [name for name, preset in PRESETS.items() if preset.title.startswith("Lesson")]


def text(app):
    return " ".join(each.value for each in app.main.markdown)


def click(app, label):
    next(each for each in app.button if each.label.startswith(label)).click().run()
    assert not app.exception


def titles(app):
    specs = [json.loads(chart.proto.spec) for chart in app.get("plotly_chart")]
    return [spec["layout"]["meta"]["alt"].split(". ")[0] for spec in specs]


def test_a_healthy_network_is_offered_no_fix(open_app):
    app = open_app()
    assert "No problem found" in text(app)
    assert not [each for each in app.button if each.label.startswith("Try")]


def test_one_click_fixes_and_one_click_undoes(open_app):
    app = open_app(scaling="none", activation="sigmoid", seed="4")
    link = dict(app.query_params)
    assert "'proline' supplies" in text(app)
    click(app, "Try: scaling standard")
    assert "No problem found" in text(app)
    assert "Cleared: unscaled input, saturated" in text(app)
    assert "Layer 1" in titles(app)
    click(app, "Undo")
    assert dict(app.query_params) == link
    assert "Layer 1" not in titles(app)


def test_another_change_ends_the_chance_to_undo(open_app):
    app = open_app(init="zeros")
    click(app, "Try")
    click(app, "Redraw")
    assert "Undo" not in [each.label for each in app.button]


@pytest.mark.parametrize("name", [name for name in LESSONS if name != "one-class"])
def test_a_lessons_button_leaves_no_problem(open_app, name):
    app = open_app(preset=name)
    click(app, "Try")
    assert "No problem found" in text(app)


def test_the_head_start_is_on_the_first_screen(open_app):
    assert "head start" in open_app(preset="one-class").main.markdown[0].value


def test_gradients_are_a_click_away(open_app):
    app = open_app(data="noise")
    assert "Gradient size by depth" not in titles(app)
    app.session_state["fold:gradients"] = True
    app.run()
    assert "Gradient size by depth" in titles(app)
    assert any("a sample of 256 rows. With no label" in each.value for each in app.caption)


def test_markup_in_a_column_name_stays_text(open_app):
    rows = "".join(f"{1000 + 37 * i},{i % 7 / 7},{'ab'[i % 2]}\n" for i in range(40))
    app = open_app(scaling="none")
    app.file_uploader[0].upload("own.csv", f"![x](y.png),small,class\n{rows}".encode()).run()
    assert "` '![x](y.png)' `" in text(app)
