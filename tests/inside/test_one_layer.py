import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from sklearn.decomposition import PCA

import nnviz
from nnviz.inside.bars import Bar, rows_behind, unit_edges, zoom_edges
from nnviz.inside.follow import Neuron
from nnviz.inside.projection import project
from nnviz.inside.units import highest, unit_values, units_of
from nnviz.measure.histogram import Histogram
from nnviz.results.binning import layer_histogram
from nnviz.results.groups import groups_of


def first_sums(run):
    layer = run.network.layers[0]
    return run.inputs().astype(np.float64) @ layer.weights + layer.biases


def test_dead_units_and_active_shares_agree_with_float64():
    run = nnviz.run("wine", bias_std=8)
    z, units = first_sums(run), units_of(run, 0, "a")
    assert units.dead.any()
    assert (units.dead == (z <= 0).all(axis=0)).all()
    assert units.active == pytest.approx((z > 0).mean(axis=0))
    assert units.dead[units.ordered("active")[: units.dead.sum()]].all()


def test_saturated_units_agree_with_float64():
    run = nnviz.run("wine", activation="tanh", bias_std=3)
    expected = (np.abs(np.tanh(first_sums(run))) > 0.97).mean(axis=0) >= 0.9
    assert 0 < expected.sum() < 64
    assert (units_of(run, 0, "a").saturated == expected).all()


def test_the_rows_that_excite_a_unit_most():
    run = nnviz.run("digits")
    rows = highest(unit_values(run, Neuron(0, 11), "z"), 10)
    assert rows.tolist() == np.argsort(-first_sums(run)[:, 11])[:10].tolist()


@pytest.mark.parametrize("activation", ["relu", "sigmoid"])
def test_the_rows_behind_each_bar_make_up_its_height(activation):
    run = nnviz.run("wine", activation=activation, gain=8)
    histogram = layer_histogram(run, 0)
    drawn = histogram.with_zeros(-histogram.zeros)
    bars = [Bar.at(drawn.edges, index, zeros=False) for index in range(len(drawn.counts))]
    assert [rows_behind(run, 0, "a", bar).counts.sum() for bar in bars] == drawn.counts.tolist()


@given(
    arrays(
        np.float32,
        st.integers(1, 40),
        elements=st.floats(width=32, allow_nan=False, allow_infinity=False),
    )
)
def test_a_units_bars_hold_what_they_count(values):
    edges, _ = unit_edges(values, None)
    held = [Bar.at(edges, i, zeros=True).holds(values).sum() for i in range(len(edges) - 1)]
    assert held == Histogram.of(values, edges).counts.tolist()


def test_a_narrow_peak_gets_a_shape():
    values = np.random.default_rng(0).normal(0.97, 1e-4, 5000).astype(np.float32)
    edges, zoomed = unit_edges(values, (0, 1))
    assert zoomed
    assert np.count_nonzero(Histogram.of(values, edges).counts) > 20


@pytest.mark.parametrize("text", ["", "1", "2,1", "nan,1", "0,inf", "0,1e300", "1,1.000000000001"])
def test_an_unusable_zoom_is_ignored(text):
    assert zoom_edges(text) is None


def test_groups_cover_every_row_once_with_a_hundred_classes():
    table = pd.DataFrame(
        {"x": np.sin(np.arange(500)), "class": [f"c{i % 100}" for i in range(500)]}
    )
    groups = groups_of(nnviz.run(table, label="class"))
    assert len({group.colour for group in groups}) == len(groups) == 10
    assert sorted(np.concatenate([group.rows for group in groups])) == list(range(500))


@pytest.mark.parametrize("size", [1e-30, 1, 1e30])
def test_the_projection_is_scikit_learns(size):
    values = nnviz.run("digits").inputs()[:400]
    found, pca = project(values * np.float32(size)), PCA(2, svd_solver="full")
    expected = pca.fit_transform(values.astype(np.float64))
    assert found.kept == pytest.approx(pca.explained_variance_ratio_.sum(), abs=1e-4)
    assert np.abs(found.points) == pytest.approx(np.abs(expected) / abs(expected).max(), abs=2e-3)


def test_equal_rows_project_to_one_point():
    found = project(np.full((7, 3), 0.1, np.float32))
    assert (found.kept, found.points.any()) == (0, False)
