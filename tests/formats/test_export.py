"""What nnviz saves: opened again in nnviz, run in onnxruntime, and run as a script."""

import io
import json
import runpy
import subprocess
import sys
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
import pandas as pd
import pytest
from torch import nn

import nnviz
from nnviz import InputError
from nnviz.formats.export import export_model
from nnviz.formats.saved import from_bytes, to_bytes
from nnviz.formats.split import Split
from nnviz.net.activations import ACTIVATIONS

FIXTURES = Path(__file__).parent / "fixtures"
AWKWARD = '"""\'); raise SystemExit(3) # {{ 1 }} é \\'
NETWORKS = [
    *({"activation": name, "hidden": (6, 5)} for name in ACTIVATIONS),
    {"norm": "layer", "output": "sigmoid", "scaling": "robust"},
    {"norm": "batch", "scaling": "minmax"},
    {"hidden": "none", "output": "sigmoid", "label": "plan"},
]


def in_onnxruntime(run, encoded):
    content = export_model(run, "model.onnx")
    onnx.checker.check_model(onnx.load_from_string(content), full_check=True)
    session = onnxruntime.InferenceSession(content)
    return session.run(None, {"features": np.asarray(encoded, np.float32)})[0]


def in_script(run, table, path):
    run.save(path)
    return runpy.run_path(str(path))["predict"](table)


@pytest.mark.parametrize("settings", NETWORKS, ids=str)
def test_every_format_gives_the_same_probabilities(settings, customers, tmp_path):
    run = nnviz.run(customers, bias_std=0.5, **settings)
    expected = run.probabilities()
    shuffled = customers.iloc[:, ::-1]
    again = nnviz.run(shuffled, model=export_model(run, "m.safetensors"))
    pd.testing.assert_frame_equal(again.probabilities(), expected, check_exact=True)
    encoded = pd.get_dummies(customers.drop(columns=["customer_id", run.data.label]))
    np.testing.assert_allclose(in_onnxruntime(run, encoded), expected, atol=2e-5)
    for found in (
        nnviz.run(shuffled, model=export_model(run, "m.onnx")).probabilities(),
        in_script(run, shuffled, tmp_path / "model.py"),
        in_script(run, shuffled, tmp_path / "model_torch.py"),
    ):
        pd.testing.assert_frame_equal(found, expected, atol=2e-5, rtol=0, check_dtype=False)


def test_an_imported_model_is_saved_with_what_was_stated(customers, shaken, tmp_path):
    network = shaken(nn.Linear(3, 5), nn.LeakyReLU(0.3), nn.LayerNorm(5), nn.Linear(5, 1))
    run = nnviz.run(customers, model=network, scaling="standard", inputs="plan=gold,spend,age")
    encoded = np.transpose([customers.plan == "gold", customers.spend, customers.age])
    for found in (
        *(
            nnviz.run(customers, model=export_model(run, name)).probabilities()
            for name in ("m.onnx", "m.safetensors")
        ),
        nnviz.run(encoded, model=run).probabilities(),
        in_onnxruntime(run, encoded),
        in_script(run, customers, tmp_path / "model.py"),
    ):
        np.testing.assert_allclose(found, run.probabilities(), atol=2e-5)


def test_safetensors_round_trips_to_the_byte(customers):
    run = nnviz.train(customers, epochs=1, norm="batch", hidden=4)
    content = to_bytes(run.model, run.settings)
    model, settings = from_bytes(content)
    assert (to_bytes(model, settings), model.network.origin) == (content, "trained")


def test_format_version_1_still_opens():
    expected = json.loads((FIXTURES / "version_1.json").read_text())
    for name in ("version_1.safetensors", "version_1.onnx"):
        run = nnviz.run(pd.DataFrame(expected["table"]), model=FIXTURES / name)
        assert list(run.model.classes) == expected["classes"]
        np.testing.assert_allclose(run.probabilities(), expected["probabilities"], atol=1e-6)


def test_a_newer_or_inconsistent_file_is_refused():
    content = (FIXTURES / "version_1.safetensors").read_bytes()
    with pytest.raises(InputError, match="format version 2"):
        from_bytes(content.replace(b'format_version\\":1', b'format_version\\":2'))
    with pytest.raises(InputError, match="damaged"):
        from_bytes(content.replace(b"layers.0.gain", b"layers.9.gain"))


@pytest.mark.parametrize("name", ["m.safetensors", "m.onnx"])
def test_a_saved_model_is_never_refitted(name, customers):
    customers.loc[0, "spend"] = np.nan
    run = nnviz.run(customers)
    model, expected = export_model(run, name), run.probabilities().to_numpy()
    one_row = customers[:1].drop(columns="churn").assign(extra=5, outcome="a")
    for table in (customers[:7], one_row, one_row.to_csv(index=False).encode()):
        again = nnviz.run(table, model=model)
        np.testing.assert_allclose(again.probabilities(), expected[: again.data.rows], atol=1e-6)
        assert again.summary()["network"]["classes"] == ["leave", "stay"]
    with pytest.raises(InputError, match=r"missing 2 columns.*'age', 'plan'"):
        nnviz.run(customers.drop(columns=["age", "plan"]), model=model)
    with pytest.raises(InputError, match="own scaling is standard"):
        nnviz.run(customers, model=model, scaling="minmax")
    with pytest.raises(InputError, match="numbers in 'age'"):
        nnviz.run(customers.assign(age=customers.plan), model=model)
    customers.loc[:2, "plan"] = "platinum"
    notes = nnviz.run(customers, model=model).summary()["data"]["notes"]
    assert any("plan: 3 rows with an unseen category" in note for note in notes)


def test_a_label_of_one_class_keeps_the_models_numbering(customers):
    run = nnviz.run(customers)
    stayed = (customers.churn == "stay").to_numpy()
    accuracy = nnviz.run(customers[stayed], model=run).summary()["output"]["accuracy"]
    assert accuracy == pytest.approx((run.probabilities().stay[stayed] > 0.5).mean())


def test_a_label_cut_into_classes_is_used_only_where_the_cuts_are_the_same(customers):
    run = nnviz.run(customers, label="spend", label_bins=3)
    assert (
        nnviz.run(customers.iloc[:, ::-1], model=run).summary()["output"] == run.summary()["output"]
    )
    fewer = nnviz.run(customers[:50], model=run).summary()
    assert fewer["output"]["accuracy"] is None
    assert "spend is not used as the label here, so there is no accuracy." in fewer["data"]["notes"]


def test_onnx_keeps_the_spread_of_a_column_near_1_7e9():
    seconds = 1_700_000_000.0 + 128 * np.array([[0, 1, 1, 2, 5, 3, 0]]).T  # exact in float32
    run = nnviz.run(seconds)
    np.testing.assert_allclose(in_onnxruntime(run, seconds), run.probabilities(), atol=2e-5)
    again = nnviz.run(seconds + 7, model=export_model(run, "m.onnx"))
    np.testing.assert_allclose(again.inputs(), (seconds + 7 - seconds.mean()) / seconds.std(), 1e-6)


def test_the_script_reads_the_file_and_keeps_names_as_text(tmp_path):
    table = pd.DataFrame(
        {
            AWKWARD: ["1.250,5", "3,25", "", "-7"] * 70,
            "town": [f"t{i % 70}" if i % 9 else "NA" for i in range(280)],
            "code": ["1", "2,0", AWKWARD, "x"] * 70,
            "label": [AWKWARD, "b"] * 140,
        }
    )
    table.to_csv(tmp_path / "table.csv", sep=";", index=False)
    run = nnviz.run(tmp_path / "table.csv")
    assert run.model.preprocessor.one_hots[0].pooled
    run.save(tmp_path / "model.py")
    command = [sys.executable, "model.py", "table.csv"]
    printed = subprocess.run(command, cwd=tmp_path, capture_output=True, check=True).stdout
    pd.testing.assert_frame_equal(pd.read_csv(io.BytesIO(printed)), run.probabilities(), atol=2e-5)


def test_the_script_reads_categories_in_single_quotes(tmp_path):
    path = tmp_path / "table.csv"
    path.write_text("'size','side'\n" + "'10-14','left'\n'15-19','right'\n'10-14','right'\n" * 5)
    run = nnviz.run(path, label=False)
    cells = pd.read_csv(path).rename(columns=lambda name: name.strip("'"))
    found = in_script(run, cells, tmp_path / "model.py")
    np.testing.assert_allclose(found, run.probabilities(), atol=2e-5)


def test_an_unknown_ending_lists_the_known_ones(customers):
    with pytest.raises(InputError, match=r"\.safetensors, \.onnx"):
        export_model(nnviz.run(customers), "model.pt")


def test_a_stored_split_still_finds_its_rows():
    split = Split.model_validate_json((FIXTURES / "split_version_1.json").read_text())
    table = b"x,y\n" + b"1.5,a\n2.5,b\n" * 5
    assert np.flatnonzero(split.rows_in(nnviz.load(table))).tolist() == [6, 9]
    assert split.rows_in(nnviz.load(table + b"1.5,a\n")) is None
