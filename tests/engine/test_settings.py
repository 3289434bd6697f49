import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import nnviz
from nnviz.basics.wording import number, percent
from nnviz.settings import Settings


@pytest.mark.parametrize(
    ("typed", "widths"),
    [
        *((text, (256, 64)) for text in ("256,64", "256 64", "256-64", "256 - 64", "[256, 64]")),
        (np.array([256, 64]), (256, 64)),
        ("8, 4X3", (8, 4, 4, 4)),
        (5, (5,)),
        *((empty, ()) for empty in ("none", "None", "", [], None)),
    ],
)
def test_ways_to_write_hidden(typed, widths):
    assert Settings.create({"hidden": typed}).hidden == widths


@given(st.lists(st.sampled_from([1, 2, 64]), max_size=12), st.floats(0, 1e20))
def test_settings_survive_being_text(hidden, gain):
    settings = Settings.create({"hidden": hidden, "gain": gain})
    assert Settings.create(settings.as_text()) == settings


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        *(
            ({"hidden": bad}, "whole number above 0")
            for bad in ("abc", -3, "8,-3", "8 -3", 0, [2.5])
        ),
        ({"hidden": "64x999999999"}, "the limit is 200"),
        ({"hidden": "90000,90000"}, "too large for memory"),
        ({"activation": "rellu"}, "Did you mean 'relu'"),
        ({"activation": "relu,tanh,elu"}, "3 functions, but hidden has 2"),
        ({"gain": float("nan")}, "gain cannot be"),
        ({"seed": -1}, "seed cannot be"),
        ({"hiden": 3}, "Did you mean 'hidden'"),
        ({"classes": 10**9, "label": None}, "1,000,000,000 classes"),
    ],
)
def test_bad_settings_are_named(settings, message):
    with pytest.raises(nnviz.InputError, match=message):
        nnviz.run("wine", **settings)


def test_given_settings_override_a_preset():
    settings = Settings.create({"hidden": 5, "preset": "scratch-softmax"})
    assert (settings.hidden, settings.activation) == ((5,), ("sigmoid",))


@pytest.mark.parametrize(
    "settings", [{}, {"activation": "tanh,relu"}, {"hidden": "none", "label": None}]
)
def test_resolved_settings_repeat_the_run(settings):
    summary = nnviz.run("penguins", **settings).summary()
    assert nnviz.run("penguins", **summary["settings"]).summary() == summary


def test_a_label_with_one_class_claims_no_accuracy():
    summary = nnviz.run([[1, 2], [3, 5]], label=["a", "a"]).summary()
    assert summary["output"]["accuracy"] is None
    assert any("one class" in note for note in summary["data"]["notes"])


def test_numbers_are_written_briefly_and_never_rounded_to_all_or_none():
    assert [number(v) for v in (0.12345, -0.0, 1234.5, 2e-7, 3e12)] == [
        "0.123",
        "0",
        "1,234",
        "2e-7",
        "3e12",
    ]
    assert [percent(v) for v in (0, 0.001, 0.5, 0.999, 1)] == ["0%", "<1%", "50%", ">99%", "100%"]
