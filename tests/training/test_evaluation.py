"""Metrics, against scikit-learn."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics
from sklearn.calibration import calibration_curve

from nnviz.data.load import load
from nnviz.errors import InputError
from nnviz.evaluation import Evaluation, evaluate
from nnviz.pipeline.run import run
from nnviz.pipeline.train import train
from nnviz.training.boundary import Plane, telling_columns

STREAM = np.random.default_rng(0)
X = STREAM.standard_normal((500, 3)) * [1, 50, 1] + [0, 1_000, 0]
SIGNAL = X[:, 2] + STREAM.standard_normal(500) / 2


@pytest.fixture(scope="module", params=["softmax", "sigmoid"])
def two(request):
    return train(load(X, label=(SIGNAL > 0.5).astype(int)), epochs=5, output=request.param)


def test_many_classes_on_the_held_out_rows():
    trained = train(load(X, label=np.digitize(SIGNAL, [-1, 0, 1, 2.2])), epochs=2)
    judged, held_out = evaluate(trained), trained.held_out
    truth, probabilities = trained.labels[held_out], trained.probabilities().to_numpy()[held_out]
    predicted = probabilities.argmax(axis=1)
    np.testing.assert_array_equal(judged.confusion, metrics.confusion_matrix(truth, predicted))
    np.testing.assert_allclose(
        [judged.precision, judged.recall, judged.f1, judged.support],
        metrics.precision_recall_fscore_support(truth, predicted, zero_division=np.nan),
    )
    assert judged.loss == pytest.approx(metrics.log_loss(truth, probabilities))
    assert judged.accuracy == pytest.approx(trained.history.latest.holdout_accuracy)
    observed, stated = calibration_curve(truth == predicted, probabilities.max(axis=1), n_bins=10)
    np.testing.assert_allclose(judged.reliability()[2:], [stated, observed], atol=1e-6)
    assert [len(evaluate(trained, rows).rows) for rows in ("training", "all")] == [400, 500]


@pytest.mark.parametrize("positive", [0, 1])
def test_two_classes(two, positive):
    judged = evaluate(two)
    truth, p = judged.labels == positive, two.probabilities().to_numpy()[judged.rows, positive]
    reliability = judged.reliability(positive)
    observed, stated = calibration_curve(truth, p, n_bins=10)
    np.testing.assert_allclose(reliability[2:], [stated, observed], atol=1e-6)
    counts = np.histogram(p, np.linspace(0, 1, 11))[0]
    assert reliability.error == pytest.approx(
        counts[counts > 0] @ abs(stated - observed) / 100, abs=1e-6
    )
    for threshold in 0, 0.3, 0.5, 1:
        cut = judged.at_threshold(threshold, positive)
        np.testing.assert_array_equal(cut.predicted == positive, p > threshold)
        np.testing.assert_allclose(cut.confidence, np.where(p > threshold, p, 1 - p), atol=1e-6)


@given(st.lists(st.tuples(st.integers(0, 1), st.integers(-60, 60)), max_size=40))
def test_curves_with_ties_and_huge_logits(pairs):
    labels, odds = np.array([(0, 0), (1, 0), *pairs]).T
    rows = np.arange(len(labels))
    sweep = Evaluation(("a", "b"), rows, labels, labels, rows, odds * 1.0, 0.0, 0).sweep(1)
    assert sweep.auc == pytest.approx(metrics.roc_auc_score(labels, odds))
    assert sweep.average_precision == pytest.approx(metrics.average_precision_score(labels, odds))


def test_mistakes_come_most_confident_first(two):
    judged = evaluate(two)
    mistakes = judged.mistakes()
    assert set(mistakes) == set(np.flatnonzero(judged.labels != judged.predicted))
    assert list(judged.confidence[mistakes]) == sorted(judged.confidence[mistakes], reverse=True)


@pytest.mark.parametrize(
    ("cells", "names"),
    [
        (["b", "a", None, "a"] * 25, ("a", "b", "(missing)")),
        ([1.0, 2.0] * 50, ("1", "2")),
        ([0] * 76 + list(range(1, 25)), ("0", "1 to 12", "13 to 24")),
        (
            ["z"] * 70 + [f"{i:02}" for i in range(30)],
            ("z", *(f"{i:02}" for i in range(18)), "(other)"),
        ),
    ],
)
def test_errors_by_a_column(two, cells, names):
    judged, cells = evaluate(two), pd.Series(cells)
    groups = judged.errors_by(cells)
    assert groups.names == names
    assert (groups.counts.sum(), groups.errors.sum()) == (100, judged.wrong.sum())
    assert groups.errors[0] == judged.wrong[cells.astype(str).str.match(names[0])].sum()


def test_with_nothing_held_out_all_rows_are_used():
    assert len(evaluate(run("wine")).rows) == 178


@pytest.mark.parametrize(
    ("source", "gain", "words"), [(X, 1, "label"), ("wine", 1e30, "overflows")]
)
def test_nothing_to_judge(source, gain, words):
    with pytest.raises(InputError, match=words):
        evaluate(run(source, gain=gain))


def test_the_map_gives_the_answers_that_such_rows_would_get(two):
    names = two.data.names("number")
    assert telling_columns(two)[0] == names[2]
    plane = Plane.through(two, (names[2], names[1]))
    np.testing.assert_allclose(plane.points, X[:, [2, 1]], rtol=1e-5, atol=1e-5)
    across, up = (grid.ravel() for grid in np.meshgrid(*plane.axes))
    grid = load(np.column_stack([np.full_like(up, X[:, 0].mean()), up, across]))
    expected = replace(two, data=grid, held_out=None).probabilities().to_numpy()
    answers = plane.answers(two.network)
    assert plane.is_slice
    np.testing.assert_allclose(answers.confidence.ravel(), expected.max(axis=1), atol=1e-4)
    np.testing.assert_array_equal(answers.predicted.ravel(), expected.argmax(axis=1))
