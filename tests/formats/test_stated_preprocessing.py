"""A foreign model must get the inputs that pandas and scikit-learn gave it."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.neural_network import MLPClassifier
from sklearn.preprocessing import MinMaxScaler, RobustScaler, StandardScaler
from torch import nn

import nnviz
from nnviz import InputError
from nnviz.formats.options import ImportOptions

FEATURES = ["plan", "age", "paperless", "spend"]


def dummies(table, **options):
    return pd.get_dummies(table[FEATURES], dtype=float, **options)


def inputs_of(table, expected, **keywords):
    run = nnviz.run(table, model=nn.Linear(expected.shape[1], 2), **keywords)
    np.testing.assert_allclose(run.inputs(), expected, rtol=1e-6, atol=1e-6)
    return run


def test_one_hot_layouts(customers):
    inputs_of(customers, dummies(customers), scaling="none")
    inputs_of(customers, dummies(customers, drop_first=True), scaling="none", one_hot="drop-first")
    one_a_pair = dummies(customers).drop(columns="paperless_No")
    inputs_of(customers, one_a_pair, scaling="none", one_hot="drop-binary")
    mapped = dummies(customers.assign(paperless=customers.paperless == "Yes"))
    inputs_of(customers, mapped.astype(float), scaling="none", one_hot="binary-as-number")


def test_columns_of_true_and_false_are_numbers(customers):
    encoded = pd.get_dummies(customers[FEATURES]).iloc[:, ::-1]
    inputs_of(encoded, StandardScaler().fit_transform(encoded), scaling="standard", label=False)


def test_no_rare_value_is_pooled():
    table = pd.DataFrame({"town": [f"t{i % 70}" for i in range(700)], "x": np.sin(range(700))})
    inputs_of(table, pd.get_dummies(table, dtype=float), scaling="none", label=False)


def test_inputs_may_be_pasted_from_pandas_in_any_order(customers):
    expected = dummies(customers, drop_first=True).iloc[:, ::-1]
    for inputs in (expected.columns, str(list(expected.columns))):
        inputs_of(customers, expected, scaling="none", inputs=inputs)
    gold = customers.plan == "gold"
    run = inputs_of(customers[gold], expected[gold], scaling="none", inputs=expected.columns)
    assert any("No row has 'plan=basic'" in note for note in run.model.notes)
    with pytest.raises(InputError, match=r"missing 2 columns.*'height', 'age_band'"):
        inputs_of(customers, expected, scaling="none", inputs="height,age,age_band")


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
def test_a_classifier_that_knows_its_columns_finds_them(customers):
    x = dummies(customers)
    model = MLPClassifier((4,), max_iter=5, random_state=0).fit(x / x.max(), customers.churn)
    run = nnviz.run(customers.iloc[:, ::-1], model=model, scaling="none", label="churn")
    np.testing.assert_allclose(run.probabilities(), model.predict_proba(x), atol=2e-5)


@pytest.mark.parametrize(
    ("scaling", "scaler"),
    [("standard", StandardScaler()), ("minmax", MinMaxScaler()), ("robust", RobustScaler())],
)
def test_a_scaler_is_fitted_on_the_training_rows_alone(scaling, scaler, customers):
    x, test = dummies(customers), np.arange(120) >= 90
    expected = scaler.fit(x[~test]).transform(x)
    stated = {"scaling": scaling, "scale_one_hot": True}
    marked = customers.assign(split=np.where(test, "Test", "train"), fold=test + 4)
    for table, how in [
        (marked.drop(columns="fold"), {"held_out": "split"}),
        (marked.drop(columns="split"), {"held_out": "fold=5"}),
        (customers, {"held_out_file": customers[test].to_csv(index=False).encode()}),
        (customers, {"held_out_file": customers.loc[test, ["customer_id"]]}),
        (customers[~test], {"held_out_file": customers[test].iloc[:, ::-1]}),
    ]:
        run = inputs_of(table, expected, **stated, **how)
        assert run.held_out.tolist() == test.tolist()
        assert run.data.label == "churn"


def test_an_unclear_marker_is_asked_about(customers):
    for name, cells in ("fold", [1, 2, 3] * 40), ("is_train", [0, 1] * 60):
        with pytest.raises(InputError, match=f"held_out={name}="):
            inputs_of(customers.assign(**{name: cells}), dummies(customers), held_out=name)


def test_a_scalers_own_figures_serve_for_any_rows(customers):
    x = dummies(customers)
    scaler = StandardScaler().fit(x[["age", "spend"]])
    x[["age", "spend"]] = scaler.transform(x[["age", "spend"]])
    figures = {"scaler_offset": scaler.mean_, "scaler_spread": str(scaler.scale_)}
    inputs_of(customers[:30], x[:30], label="churn", **figures)


def test_a_wrong_width_gives_both_numbers_and_the_likely_cause(customers):
    with pytest.raises(InputError, match=r"takes 5 inputs, but the table gives 7.*drop-first"):
        nnviz.run(customers, model=nn.Linear(5, 2), scaling="none")
    table = pd.DataFrame({"id": range(50), "x": np.sin(range(50)), "kind": [0, 1] * 25})
    with pytest.raises(
        InputError, match=r"3 inputs.*gives 1.*'id' \(identifier.*'kind' \(the label"
    ):
        nnviz.run(table, model=nn.Linear(3, 2), scaling="none")
    assert inputs_of(table, table, scaling="none", inputs="id,x,kind").data.label is None


def test_outputs_take_the_labels_classes_or_those_named(customers):
    def classes(units, **keywords):
        run = nnviz.run(customers, model=nn.Linear(7, units), scaling="none", **keywords)
        return run.model.classes, run.model.label

    assert classes(1) == (("leave", "stay"), "churn")
    assert classes(2, class_names="stay,leave") == (("stay", "leave"), "churn")
    assert classes(3) == (("0", "1", "2"), None)
    with pytest.raises(InputError, match="3 classes apart, but 'churn' has 2"):
        classes(3, label="churn")


def test_own_predictions_confirm_an_import_or_say_what_would(customers, shaken, oracle):
    network = shaken(nn.Linear(7, 6), nn.ReLU(), nn.Linear(6, 2))
    customers.loc[3, "spend"] = np.nan
    theirs = oracle(network, StandardScaler().fit_transform(dummies(customers).fillna(0)))
    right = {"scaling": "standard", "scale_one_hot": True, "gaps": "zero"}
    winners = theirs.argmax(1)
    for column in theirs[:, 1], theirs[:, 1].round(3), winners, np.take(["leave", "stay"], winners):
        run = nnviz.run(customers.assign(mine=column), model=network, confirm="mine", **right)
        assert run.summary()["data"]["notes"].count(run.model.notes[0]) == 1
        assert "reproduces 'mine'" in run.model.notes[0]
    table = customers.assign(mine=theirs[:, 1])
    with pytest.raises(InputError, match="With scaling=standard, scale_one_hot=true, gaps=zero it"):
        nnviz.run(table, model=network, confirm="mine", scaling="minmax")
    with pytest.raises(InputError, match="120 of 120 rows differ"):
        nnviz.run(table.assign(mine=theirs[:, 0]), model=network, confirm="mine", **right)


@given(st.lists(st.text("ab,\"' =é", min_size=1).map(str.strip).filter(bool), max_size=4))
def test_options_survive_being_written_as_text(names):
    options = ImportOptions().patch({"inputs": names, "scaler_offset": [0.1, -2], "alpha": 0.2})
    assert ImportOptions().patch(options.as_text()) == options
