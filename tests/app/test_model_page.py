"""Bringing a model to the page, and taking one away."""

import io
import warnings

import numpy as np
import pandas as pd
import pytest
import torch
from safetensors.torch import save
from sklearn.preprocessing import StandardScaler
from torch import nn

import nnviz
from nnviz.formats.export import export_model
from tests.serving import settle


@pytest.fixture(scope="module")
def network():
    torch.manual_seed(0)
    return nn.Sequential(nn.Linear(4, 6), nn.Tanh(), nn.Linear(6, 1)).eval()


@pytest.fixture(scope="module")
def scored(network):
    """A table with its owner's predictions, made with a scaler fitted on the training rows."""
    random = np.random.default_rng(0)
    table = pd.DataFrame(
        {
            "plan": random.choice(["basic", "gold", "![x](y)"], 80),
            "age": random.integers(18, 80, 80),
            "spend": random.gamma(2, 300, 80).round(2),
        }
    )
    x = pd.get_dummies(table, drop_first=True)
    x = torch.tensor(StandardScaler().fit(x[:60]).transform(x), dtype=torch.float32)
    return table.assign(
        churn=random.choice(["no", "yes"], 80),
        mine=network(x).sigmoid().detach().numpy(),
        split=["train"] * 60 + ["test"] * 20,
    )


def bring(app, name, content):
    app.file_uploader(key="model files").upload(name, content).run()
    assert not app.exception


def answer(app, **answers):
    for name, value in answers.items():
        app.selectbox(key=f"control:model:{name}").set_value(value).run()
        assert not app.exception


def on_show(app):
    kept = app.session_state["state"].active
    return kept and kept.run


def test_nothing_runs_until_it_is_stated_and_agrees(open_app, network, scored):
    app = open_app(page="model")
    app.file_uploader(key="upload").upload("t.csv", scored.to_csv(index=False).encode()).run()
    bring(app, "m.safetensors", save(network.state_dict()))
    assert "Choose the scaling and the activation" in app.info[0].value
    answer(app, scaling="standard", activation="tanh", confirm="mine", held_out="split")
    assert "takes 4 inputs, but the table gives 5" in app.error[0].value
    answer(app, one_hot="drop-first")
    assert "It does with the one-hot inputs scaled" in app.error[0].value
    assert not on_show(app)
    assert list(app.dataframe[0].value["column"]) == ["age", "spend", "plan=basic", "plan=gold"]

    next(button for button in app.button if button.label == "Use those").click().run()
    assert "reproduces" in app.success[0].value
    np.testing.assert_allclose(on_show(app).probabilities()["yes"], scored.mine, atol=2e-5)
    assert on_show(app).held_out.sum() == 20

    answer(app, scaling="minmax")
    assert not on_show(app)
    assert not app.session_state["state"].shelf


def test_a_saved_model_waits_for_its_table_and_asks_nothing(open_app):
    trained = nnviz.train("iris", hidden=5, epochs=2)
    app = open_app(page="model")
    bring(app, "m.onnx", export_model(trained, "m.onnx"))
    assert "missing 4 columns" in app.error[0].value
    app.selectbox(key="control:data").set_value("iris").run()
    np.testing.assert_allclose(on_show(app).probabilities(), trained.probabilities(), atol=1e-6)


def test_a_stated_scaling_is_not_refitted_to_another_table_unasked(open_app, network):
    def table(scale):
        x = np.random.default_rng(0).normal(0, scale, (30, 4))
        return pd.DataFrame(x, columns=["x1", "x2", "x3", "x4"]).to_csv(index=False).encode()

    app = open_app(page="model")
    app.file_uploader(key="upload").upload("a.csv", table(1)).run()
    bring(app, "m.safetensors", save(network.state_dict()))
    answer(app, scaling="standard", activation="tanh")
    spread = on_show(app).model.preprocessor.spread
    app.file_uploader(key="upload").set_value(("b.csv", table(50), "text/csv")).run()
    assert not on_show(app)
    next(button for button in app.button if button.label == "Use it on this data").click().run()
    np.testing.assert_array_equal(on_show(app).model.preprocessor.spread, spread)


def test_a_file_that_needs_more_brings_up_the_question(open_app):
    file = io.BytesIO()
    np.savez(file, W1=np.eye(4), b1=np.zeros(4))
    app = open_app(page="model", data="iris")
    bring(app, "m.npz", file.getvalue())
    assert "either layout" in app.error[0].value
    answer(app, weight_layout="in-out", scaling="none")
    assert on_show(app).network.sizes == (4, 4)


def test_a_pickle_gets_the_code_that_converts_it(open_app):
    app = open_app(page="model")
    bring(app, "m.pt", b"\x80\x02")
    assert app.code[0].value.splitlines()[0] == "from safetensors.torch import save_file"


def test_the_practitioners_job_in_a_browser(visit, network, scored, tmp_path):
    def choose(label, option):
        page.get_by_role("combobox", name=label).click()
        page.get_by_role("option", name=option).first.click()
        settle(page)

    scored.to_csv(tmp_path / "scored.csv", index=False)
    with warnings.catch_warnings(action="ignore"):
        torch.onnx.export(network, (torch.zeros(1, 4),), tmp_path / "m.onnx", dynamo=False)
    page = visit("page=model")
    page.locator(".st-key-upload input").set_input_files(tmp_path / "scored.csv")
    page.get_by_text("scored.csv · 80 rows").wait_for()
    page.locator("[data-testid=stMain] input[type=file]").set_input_files(tmp_path / "m.onnx")
    page.get_by_text("Nothing runs until you do").wait_for()
    choose("Scaling in training", "standard")
    choose("One-hot layout", "drop-first")
    choose("Column of your predictions", "mine")
    choose("Column of held-out rows", "split")
    page.get_by_role("button", name="Use those").click()
    page.get_by_text("Every page now shows this model").wait_for()
    settle(page)
    assert page.locator("[data-testid=stMain] img").count() == 0

    with page.expect_download() as download:
        page.get_by_role("button", name="safetensors").click()
    again = nnviz.run(scored[:5], model=download.value.path())
    np.testing.assert_allclose(again.probabilities()["yes"], scored.mine[:5], atol=2e-5)
    page.locator(".st-key-top").get_by_text("Evaluate").click()
    page.get_by_text("on 20 held-out rows").wait_for()
