import threading
import tracemalloc

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from threadpoolctl import threadpool_info, threadpool_limits

import nnviz
from nnviz.basics import parallel
from nnviz.measure.histogram import (
    fits_buckets,
    linear_histogram,
    magnitude_edges,
    magnitude_histogram,
    shared_edges,
)
from nnviz.measure.stats import Stats
from nnviz.net.activations import ACTIVATIONS
from nnviz.results.panels import class_groups, group_histogram, hidden_panels

TABLES = arrays(
    np.float32,
    st.tuples(st.integers(2, 30), st.integers(1, 40)),
    elements=st.floats(-(2.0**100), 2.0**100, width=32, allow_subnormal=False) | st.integers(-4, 4),
)
RANDOM = np.random.default_rng(0)


@given(TABLES)
def test_merged_blocks_agree_with_float64(values):
    stats = Stats.merge([Stats.of(values[:1]), Stats.of(values[1:])])
    wide = values.astype(np.float64)
    slack = np.abs(wide).max() * 1e-7
    np.testing.assert_allclose(stats.unit_mean, wide.mean(axis=0), atol=slack)
    np.testing.assert_allclose(stats.unit_std, wide.std(axis=0), atol=slack)
    assert stats.std == pytest.approx(wide.std(), abs=slack)
    assert (stats.low, stats.high, stats.zero_share) == (wide.min(), wide.max(), (wide == 0).mean())
    np.testing.assert_array_equal(stats.unit_positive_share, (wide > 0).mean(axis=0))


@given(TABLES)
def test_buckets_regroup_exactly(values):
    stats = Stats.of(values)
    edges = shared_edges([stats])
    histogram = linear_histogram(stats, edges)
    assert fits_buckets(edges)
    np.testing.assert_array_equal(histogram.counts, np.histogram(values.astype(float), edges)[0])
    assert histogram.total == values.size


@pytest.mark.parametrize("power", [-30, -3, 0, 25])
def test_magnitudes_and_quantiles(power):
    values = (RANDOM.standard_t(3, (500, 20)) * 10.0**power).astype(np.float32)
    stats = Stats.of(values)
    edges = magnitude_edges([stats])
    expected = np.histogram(np.abs(values).astype(float), edges)[0]
    np.testing.assert_array_equal(magnitude_histogram(stats, edges).counts, expected)
    shares = [0, 0.1, 0.3, 0.9, 1]
    exact = np.quantile(values, shares, method="inverted_cdf")
    np.testing.assert_allclose(stats.buckets.quantiles(shares), exact, rtol=0.01)


def test_non_finite_values_are_counted_apart():
    buckets = Stats.of(np.array([[np.nan, np.inf, -np.inf, -0.0, 1, -3.4e38]], np.float32)).buckets
    assert (buckets.non_finite, buckets.zeros, buckets.counts.sum()) == (3, 1, 2)


@pytest.mark.parametrize("name", ACTIVATIONS)
def test_the_summary_covers_every_row(name):
    run = nnviz.run(RANDOM.standard_normal((5000, 6)), hidden="300,7", activation=name, gain=3)
    for layer, step in zip(run.summary()["layers"], run.trace(slice(None)), strict=False):
        a, histogram = step.a.astype(float), layer["histogram"]
        expected = np.histogram(a, histogram["edges"])[0]
        np.testing.assert_allclose(histogram["counts"], expected, atol=2)
        assert sum(histogram["counts"]) + histogram["below"] + histogram["above"] == a.size
        assert (layer["mean"], layer["std"]) == pytest.approx((a.mean(), a.std()), abs=1e-6)
        if name == "tanh":
            assert layer["saturated_share"] == pytest.approx((np.abs(a) > 0.97).mean(), abs=1e-4)


def test_dead_units_are_those_that_no_row_wakes():
    run = nnviz.run("wine", bias_std=4, hidden=200)
    never = (run.trace(slice(None))[0].a <= 0).all(axis=0).sum()
    assert run.summary()["layers"][0]["dead_units"] == never > 10


def test_an_outlier_does_not_flatten_the_histogram():
    rows = np.vstack([RANDOM.standard_normal((5000, 4)), [[1e9] * 4]])
    run = nnviz.run(rows, scaling="none", activation="linear")
    histogram = run.summary()["layers"][0]["histogram"]
    assert np.count_nonzero(histogram["counts"]) > 20
    assert histogram["below"] + histogram["above"] >= 64


@pytest.mark.parametrize(("activation", "gain"), [("sigmoid", 1e-4), ("linear", 1)])
def test_a_narrow_peak_is_drawn_with_its_shape(activation, gain):
    rows = 0.97 + 1e-4 * RANDOM.standard_normal((4000, 1))
    run = nnviz.run(rows, scaling="none", hidden=1, activation=activation, gain=gain * 500)
    histogram = run.summary()["layers"][0]["histogram"]
    expected = np.histogram(run.trace(slice(None))[0].a.astype(float), histogram["edges"])[0]
    assert histogram["counts"] == expected.tolist()
    assert max(expected) < 0.3 * 4000


def test_layers_share_an_axis_that_suits_them():
    def panels(**settings):
        return hidden_panels(nnviz.run("wine", hidden="64x5", **settings), "a", "auto")

    assert {tuple(p.histogram.edges[[0, -1]]) for p in panels(activation="tanh")} == {(-1, 1)}
    for gain, magnitude in (1, False), (10, True), (0.1, True):
        found = panels(gain=gain)
        assert {panel.magnitude for panel in found} == {magnitude}
        assert len({panel.histogram.edges.tobytes() for panel in found}) == 1


def test_the_classes_add_up_to_the_whole():
    run = nnviz.run(RANDOM.standard_normal((900, 5)), label=np.arange(900) % 30)
    groups = class_groups(run)
    panel = hidden_panels(run, "z", "auto")[1]
    parts = sum(group_histogram(run, panel, group).counts for group in groups)
    np.testing.assert_allclose(parts, panel.histogram.counts, atol=1)
    assert len(groups) == 10


def test_results_do_not_depend_on_the_threads(monkeypatch):
    data = nnviz.load(RANDOM.standard_normal((30_000, 8)))
    summaries = []
    for threads in 1, 5:
        monkeypatch.setattr(parallel, "THREADS", threads)
        summaries.append(nnviz.run(data, hidden="256,16").summary())
    assert summaries[0] == summaries[1]


def test_overlapping_runs_leave_the_blas_setting_alone():
    data = nnviz.load(RANDOM.standard_normal((20_000, 8)))
    with threadpool_limits(2, "blas"):
        workers = [threading.Thread(target=nnviz.run(data).summary) for _ in range(4)]
        for worker in workers:
            worker.start()
        for worker in workers:
            worker.join()
        assert {i["num_threads"] for i in threadpool_info() if i["user_api"] == "blas"} == {2}


def test_working_memory_does_not_grow_with_the_rows(monkeypatch):
    monkeypatch.setattr(parallel, "THREADS", 1)

    def peak(rows):
        data = nnviz.load(RANDOM.standard_normal((rows, 20)))
        tracemalloc.start()
        nnviz.run(data, hidden="128,128").summary()
        most = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return most

    peak(100)  # compiles
    assert peak(600_000) < 1.2 * peak(60_000)


def test_gelu_s_faint_tail_does_not_stretch_the_log_axis():
    run = nnviz.run("wine", hidden="64x10", gain=2, activation="gelu")
    assert hidden_panels(run, "a", "auto")[0].histogram.edges[0] > 1e-5
