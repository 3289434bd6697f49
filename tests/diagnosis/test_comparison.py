import numpy as np
import plotly.graph_objects as go
import pytest

import nnviz
from nnviz.charts.compare import class_shares, overlay_charts, spread_lines, sweep_charts
from nnviz.charts.gradients import gradient_charts
from nnviz.comparison import (
    SWEEPS,
    Side,
    differences,
    key_figures,
    pin_text,
    read_pin,
    sweep,
    sweep_rows,
)
from nnviz.diagnosis.gradients import measure_gradients
from nnviz.limits import Limits
from nnviz.model import pass_work
from nnviz.settings import Settings


def test_a_pin_reads_back_and_needs_no_preset():
    settings = Settings.create(
        {"preset": "scratch-softmax", "activation": "tanh,elu", "gain": 1e-7}
    )
    assert read_pin(pin_text(settings)) == settings.patch({"preset": None})


@pytest.mark.parametrize("text", ["gain=big", "colour=red", "hidden=64 64"])
def test_a_bad_pin_is_refused(text):
    with pytest.raises(nnviz.InputError):
        read_pin(text)


def test_only_real_differences_are_listed():
    default = nnviz.run("wine")
    assert differences(default, nnviz.run("wine", scaling="standard", init="he")) == []
    assert differences(default, nnviz.run("wine", activation="tanh")) == [
        ("Activation", "relu", "tanh"),
        ("Initialisation", "he", "lecun"),
    ]


@pytest.mark.parametrize("setting", SWEEPS)
def test_each_side_of_a_sweep_is_the_run_with_that_value(setting):
    data = nnviz.load("wine")
    sides = sweep(nnviz.run(data, hidden="8,8", gain=1.5), setting)
    assert [side.name for side in sides] == list(SWEEPS[setting])
    for side in sides:
        alone = nnviz.run(data, hidden="8,8", gain=1.5, **{setting: side.name})
        assert side.profile.hidden[1].a.std == alone.profile.hidden[1].a.std


def test_a_sweep_stays_within_the_work_limit():
    run = nnviz.run("noise", limits=Limits(max_work=200_000_000))
    rows = sweep_rows(run, "seed")
    assert 20 * pass_work(run.network.sizes, rows) <= 200_000_000
    assert {side.inputs.rows for side in sweep(run, "seed")} == {rows}
    with pytest.raises(nnviz.InputError, match="Comparing 20 networks"):
        sweep(nnviz.run("noise", limits=Limits(max_work=30_000_000)), "seed")


def test_overlaid_histograms_are_numpys_on_the_same_bins():
    runs = [nnviz.run("wine", activation="tanh", scaling=each) for each in ("minmax", "standard")]
    chart = overlay_charts([Side.of("side", run) for run in runs])[1]
    edges = np.linspace(-1, 1, 65)
    for run, trace in zip(runs, chart["data"], strict=True):
        values = run.trace(slice(None))[0].a
        assert trace["x"][::2] == pytest.approx(edges)
        assert trace["y"][1:-1:2] == pytest.approx(np.histogram(values, edges)[0] / values.size)


@pytest.mark.parametrize(
    "other",
    [
        {"hidden": "none"},
        {"hidden": "8x30"},
        {"init": "zeros"},
        {"gain": 1e30},
        {"gain": 1e-20},
        {"classes": 40},
    ],
    ids=str,
)
def test_any_two_networks_can_be_drawn_together(other):
    odd = nnviz.run("noise", **other)
    for first in nnviz.run("noise"), odd:
        pair = Side.of("a", first), Side.of("b", odd)
        charts = [*overlay_charts(pair), *sweep_charts(pair, "z", with_input=True)]
        charts += [*spread_lines(pair, "a"), class_shares(pair, odd.model.classes)]
        assert all(go.Figure(chart).layout.title.text for chart in charts)
        assert "nan" not in str([key_figures(side) for side in pair])
    if odd.profile.overflow is None:
        size, *_ = map(go.Figure, gradient_charts(measure_gradients(odd)))
        assert len(size.data[0].y) == len(odd.network.layers)


def test_gelus_far_tail_does_not_take_over_a_log_axis():
    run = nnviz.run("wine", hidden="64x10", gain=2, activation="gelu")
    low, high = sweep_charts([Side.of("gelu", run)], "a", False)[0]["layout"]["xaxis"]["range"]
    assert -4 < low < 0 < 3 < high < 5
