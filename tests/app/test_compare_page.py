import json

import pytest

import nnviz
from tests import serving

# As a link of version 1 holds it. It must go on meaning this.
PIN = (
    "scaling=none hidden=64,32 activation=tanh init=auto gain=1 bias_std=0 norm=none "
    "output=softmax classes=3 seed=0"
)


def text(app):
    return " ".join(each.value for each in app.main.markdown)


def button(app, label):
    return next(each for each in app.button if each.label == label)


def chart(app, title):
    specs = [json.loads(each.proto.spec) for each in app.get("plotly_chart")]
    return next(spec for spec in specs if spec["layout"]["meta"]["alt"].startswith(title))


def train_both(app):
    button(app, "Train both").click().run()
    for job in app.session_state["race"].jobs.values():
        job.wait()
    app.run()
    assert not app.exception


def test_opening_the_page_pins_the_run_and_a_change_is_listed(open_app):
    app = open_app(page="compare", scaling="none", activation="tanh")
    assert "This run is pinned" in text(app)
    app.selectbox(key="control:scaling").set_value("standard").run()
    assert ":gray[none] → :blue[standard]. Both start from the same random draws" in text(app)
    assert app.session_state["state"].params["pin"] == PIN
    button(app, "Pin this run").click().run()
    assert "This run is pinned" in text(app)


def test_a_link_brings_back_the_pinned_side(open_app):
    table = open_app(page="compare", pin=PIN, activation="tanh").dataframe[0].value
    assert table["problems"].tolist() == ["unscaled-input and 1 more", "none"]
    assert table["most saturated"].tolist() == ["99%", "4%"]


@pytest.mark.parametrize(
    ("pin", "complaint"),
    [
        ("gain=big", "gain cannot be"),
        ("hidden=9000x9", "too large"),
    ],
)
def test_a_pin_that_cannot_be_used_is_named_and_replaced(open_app, pin, complaint):
    app = open_app(page="compare", pin=pin)
    assert complaint in app.warning[0].value
    assert "This run is pinned" in text(app)


@pytest.mark.parametrize(
    ("setting", "rows"), [("scaling", 5), ("init", 7), ("activation", 10), ("seed", 20)]
)
@pytest.mark.parametrize("query", [{}, {"hidden": "none"}, {"data": "worked-2-2-2"}], ids=str)
def test_one_click_sets_out_every_value(open_app, setting, rows, query):
    assert len(open_app(page="compare", compare=setting, **query).dataframe[0].value) == rows


def test_training_both_gives_what_training_each_gives(open_app):
    app = open_app(page="compare", pin=PIN, activation="tanh", epochs="5", speed="full")
    train_both(app)
    for name, scaling in ("pinned", "none"), ("now", "auto"):
        alone = nnviz.train("wine", scaling=scaling, activation="tanh", epochs=5).history.latest
        assert (
            f"{name}: held-out {alone.holdout_loss:.3g}"
            in chart(app, "Loss")["layout"]["meta"]["alt"]
        )


def test_the_trained_sides_can_be_compared_and_are_kept(open_app):
    app = open_app(page="compare", pin=PIN, activation="tanh", epochs="2", speed="full")
    train_both(app)
    button(app, "Compare the trained networks").click().run()
    state = app.session_state["state"]
    assert [kept.run.model.preprocessor.scaling for kept in state.shelf] == ["none", "standard"]
    assert state.active is state.shelf[1]
    assert ":gray[none] → :blue[standard]" in text(app)
    assert len(chart(app, "Loss")["data"]) == 4


def test_a_link_to_trained_weights_brings_back_their_settings(open_app):
    app = open_app(page="compare", pin=f"{PIN} weights=0123abcd", activation="tanh")
    assert "did not travel" in app.info[0].value
    assert ":gray[none] → :blue[standard]" in text(app)


def test_training_needs_a_label(open_app):
    assert button(open_app(page="compare", data="noise", pin=PIN), "Train both").disabled


def test_a_lecturer_fixes_compares_trains_and_sends_the_link(visit):
    page = visit("preset=why-scale")
    for name in "Try: scaling standard", "Open in Compare", "Train both":
        page.get_by_role("button", name=name).click()
        serving.settle(page)
    page.get_by_role("button", name="Compare the trained networks").wait_for()
    page.get_by_text("now held-out").first.wait_for()
    student = visit(page.url.partition("?")[2])
    assert "none → standard" in student.locator(".st-key-differences").inner_text()
    assert student.get_by_text("pinned: std 0.998, 99% saturated").is_visible()
