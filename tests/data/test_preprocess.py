import numpy as np
import pandas as pd
import pytest
from sklearn.impute import SimpleImputer
from sklearn.preprocessing import MinMaxScaler, RobustScaler, StandardScaler

import nnviz
from nnviz.data.spread import column_spreads
from nnviz.limits import Limits

RANDOM = np.random.default_rng(0)
SCALERS = {"standard": StandardScaler, "minmax": MinMaxScaler, "robust": RobustScaler}


@pytest.mark.parametrize("gaps", ["mean", "median", "zero"])
@pytest.mark.parametrize("scaling", SCALERS)
def test_filling_and_scaling_match_scikit_learn(scaling, gaps):
    table = RANDOM.lognormal(size=(40_000, 4)) * [1, 1e-6, 1e6, -3]
    table[RANDOM.random(table.shape) < 0.1] = np.nan
    filled = SimpleImputer(strategy=gaps.replace("zero", "constant")).fit_transform(table)
    expected = SCALERS[scaling]().fit_transform(filled)
    run = nnviz.run(table, scaling=scaling, gaps=gaps)
    np.testing.assert_allclose(run.inputs(), expected, rtol=1e-6, atol=1e-7)
    after = column_spreads(run.data, run.model.preprocessor, slice(1, 3)).after
    boxes = np.quantile(expected, [0, 0.25, 0.5, 0.75, 1], axis=0)
    figures = np.vstack([boxes, expected.mean(axis=0), expected.std(axis=0)])
    np.testing.assert_allclose(after, figures[:, 1:3], atol=1e-9)


def test_whole_table_min_max():
    inputs = nnviz.run([[2, 4], [6, 10]], scaling="minmax-global").inputs()
    assert inputs.tolist() == [[0, 0.25], [0.5, 1]]


def test_auto_names_its_choice():
    chosen = [nnviz.run(name).summary()["settings"]["scaling"] for name in ("wine", "digits")]
    assert chosen == ["standard", "minmax-global"]


@pytest.mark.parametrize("scaling", SCALERS)
def test_awkward_columns_keep_their_shape(scaling):
    noise = RANDOM.standard_normal(999)
    table = np.column_stack([noise, 1.7e9 + 100 * noise, 1e300 * noise, np.full(999, 0.1)])
    inputs = nnviz.run(table, scaling=scaling).inputs()
    np.testing.assert_allclose(inputs[:, 1:3], inputs[:, [0, 0]], atol=1e-5)
    assert not inputs[:, 3].any()


def test_categories_are_laid_out_as_pandas_does():
    frame = pd.DataFrame({"plan": ["b", "a", None, "b"] * 5, "age": [1.0, 2, 3, 5] * 5})
    run = nnviz.run(frame, scaling="none", label=None)
    np.testing.assert_array_equal(run.inputs(), pd.get_dummies(frame).astype(float))
    assert run.model.preprocessor.names == ("age", "plan=a", "plan=b")


def test_rare_values_are_pooled_and_it_says_so():
    towns = [f"town {i}" for i in range(100) for _ in range(40 if i < 63 else 8)]
    run = nnviz.run(pd.DataFrame({"town": towns}), label=None, roles={"town": "category"})
    assert run.inputs().sum(axis=0).tolist() == [40] * 63 + [8 * 37]
    assert any("37 rare values pooled" in note for note in run.summary()["data"]["notes"])


def test_too_many_inputs_are_refused():
    with pytest.raises(nnviz.InputError, match="encodes to 10 inputs; the limit is 9"):
        nnviz.run("penguins", limits=Limits(max_features=9), hidden=4)


def test_the_notes_say_whose_values_fill_the_gaps():
    drawn, trained = nnviz.run("penguins"), nnviz.train("penguins", epochs=1)
    notes = (" ".join(run.summary()["data"]["notes"]) for run in (drawn, trained))
    assert ["the model's own" in text for text in notes] == [False, True]


def test_a_mostly_empty_column_of_codes_is_no_category():
    cabins = [f"C{i % 70}" if i < 100 else None for i in range(400)]
    data = nnviz.load(pd.DataFrame({"cabin": cabins, "fare": RANDOM.random(400)}))
    assert data.names("left-out") == ["cabin"]
