"""Files that the exporters really write, against what their own frameworks compute."""

import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import onnx
import pandas as pd
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from onnx import helper, numpy_helper
from skl2onnx import to_onnx
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler, RobustScaler, StandardScaler
from torch import nn

import nnviz
from nnviz import InputError
from nnviz.formats.read import ModelFile
from nnviz.limits import Limits

KERAS = Path(__file__).parent / "fixtures" / "keras"
EXPORTERS = [{"opset_version": 11}, {"opset_version": 20}, {"dynamo": True, "opset_version": 18}]
pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")


def assert_gives(run, expected):
    np.testing.assert_allclose(run.probabilities(), expected, atol=2e-5, rtol=0)


@pytest.mark.parametrize("exporter", EXPORTERS)
def test_every_activation_and_norm_from_pytorch(exporter, shaken, exported, oracle, rows):
    bends = nn.Sigmoid(), nn.Tanh(), nn.ReLU(), nn.LeakyReLU(0.2), nn.ELU(0.5), nn.SELU()
    bends += nn.GELU(), nn.SiLU(), nn.Softsign()
    network = shaken(
        nn.Linear(4, 5, bias=False),
        nn.BatchNorm1d(5),
        *(module for bend in bends for module in (bend, nn.Linear(5, 5))),
        *(nn.LayerNorm(5, eps=1e-3), nn.ReLU(), nn.BatchNorm1d(5), nn.Dropout(), nn.Linear(5, 6)),
        *(nn.GELU(), nn.LayerNorm(6), nn.Linear(6, 3)),
    )
    run = nnviz.run(rows, model=exported(network, **exporter), scaling="none")
    assert_gives(run, oracle(network, rows))
    names = "sigmoid,tanh,relu,leaky-relu,elu,selu,gelu,silu,softsign,relu,gelu,linear"
    assert run.settings.text_of("activation") == names
    # The deep chain damps the first layers' effect, so compare one in the middle too.
    middle = network[:15](torch.tensor(rows)).detach()
    np.testing.assert_allclose(run.values(slice(None), 6), middle, atol=2e-5)


class Wrapped(nn.Module):
    def __init__(self, inner, forward):
        super().__init__()
        self.inner, self.function = inner, forward
        self.eval()

    def forward(self, x):
        return self.function(self.inner, x)


def both_classes(inner, x):
    p = inner(x).squeeze(-1).sigmoid()
    return torch.stack([1 - p, p], 1)


@pytest.mark.parametrize(
    ("units", "shape", "forward"),
    [
        (3, (1, 4), lambda f, x: f(x).softmax(1)),
        (3, (8, 4), lambda f, x: f(x.view(x.size(0), -1)).log_softmax(-1)),
        (3, (4,), lambda f, x: f(x)),
        (3, (1, 1, 2, 2), lambda f, x: f(x.flatten(1))),
        (3, (1, 4), lambda f, x: (f(x).argmax(1), f(x))[1]),
        (3, (1, 4), lambda f, x: (z := f(x), z.softmax(1), z.argmax(1))),
        (1, (1, 4), lambda f, x: f(x).squeeze()),
        (1, (1, 4), lambda f, x: f(x).sigmoid()),
        (1, (2, 4), both_classes),
    ],
)
def test_beginnings_and_endings(units, shape, forward, shaken, exported, oracle, rows):
    network = shaken(nn.Linear(4, 5), nn.Tanh(), nn.Linear(5, units))
    run = nnviz.run(rows, model=exported(Wrapped(network, forward), shape), scaling="none")
    assert_gives(run, oracle(network, rows))


def test_a_scaler_in_the_graph_needs_no_statement(shaken, exported, oracle, rows):
    network, mean = shaken(nn.Linear(4, 3)), torch.tensor([1.0, -2, 3, 0])
    scaled = Wrapped(network, lambda f, x: f((x.view(x.size(0), -1) - mean) / 3))
    path = exported(scaled, input_names=["x"], dynamic_axes={"x": {0: "rows"}})
    run = nnviz.run(rows, model=path)
    assert_gives(run, oracle(network, (rows - mean.numpy()) / 3))
    np.testing.assert_allclose(run.inputs(), (rows - mean.numpy()) / 3, atol=1e-6)
    assert run.summary()["settings"]["scaling"] == "none"


@pytest.mark.parametrize(
    ("names", "scaler", "activation", "options"),
    [
        (["no", "yes"], StandardScaler(), "relu", None),
        (["a", "b", "c"], MinMaxScaler(), "logistic", {"zipmap": False}),
        ([3, 5, 7], RobustScaler(), "tanh", None),
        ([0, 1], None, "identity", None),
    ],
)
def test_scikit_learn_as_a_file_and_in_memory(names, scaler, activation, options, rows):
    mlp = MLPClassifier((6, 5), activation, max_iter=20, random_state=0)
    model = (make_pipeline(scaler, mlp) if scaler else mlp).fit(rows, np.resize(names, 40))
    for form in model, to_onnx(model, rows[:1], options=options).SerializeToString():
        run = nnviz.run(rows, model=form, **({} if scaler else {"scaling": "none"}))
        assert_gives(run, model.predict_proba(rows))
        assert run.model.classes == tuple(map(str, names))
        assert run.settings.hidden == (6, 5)


@pytest.mark.parametrize(
    "name", ["plain", "activations", "scaled_binary", "batch_norm", "layer_norm"]
)
def test_keras(name):
    path = KERAS / f"{name}.onnx"
    expected = json.loads((KERAS / "expected.json").read_text())
    theirs = torch.tensor(expected[path.stem])
    if path.stem == "activations":
        theirs = theirs.softmax(1)
    if path.stem == "scaled_binary":
        theirs = torch.hstack([1 - theirs, theirs])
    assert_gives(nnviz.run(np.array(expected["rows"]), model=path, scaling="none"), theirs)


def test_a_scaler_that_keras_lost_is_asked_for(rows):
    with pytest.raises(InputError, match="scaler_offset"):
        nnviz.run(rows, model=KERAS / "lost_scaler.onnx")


@pytest.mark.parametrize(
    ("forward", "named"),
    [
        (lambda f, x: f(x.sin()), "'Sin'"),
        (lambda f, x: f(nn.functional.relu6(x)), "'Clip'"),
        (lambda f, x: f(nn.functional.gelu(x, approximate="tanh")), "tanh approximation"),
        (lambda f, x: f(f(x).relu() + x), "skip connection"),
        (lambda f, x: f(x * (1.702 * x).sigmoid()), "'Mul', 'Sigmoid'"),
        (lambda f, x: f(x - x.mean(0)), "ReduceMean along an axis"),
        (lambda f, x: f(x).softmax(0), "Softmax along an axis"),
        (lambda f, x: f(f(x).softmax(1)), "Softmax"),
        (lambda f, x: f(x).relu(), "ends in relu"),
        (lambda f, x: (f(x), f(x.tanh())), "several outputs"),
        (lambda f, x: f(x.int().float()), "'Cast'"),
        (lambda f, x: f(x.T), "'Transpose'|'Gemm'"),
        (lambda f, x: f(x.reshape(2, 8).softmax(1).reshape(4, 4)), "mix the rows"),
        (lambda f, x: f(nn.functional.dropout(x, training=True)), "training mode"),
    ],
)
@pytest.mark.parametrize("opset", [13, 20])
def test_what_is_not_understood_is_named(forward, named, opset, shaken, exported, rows):
    path = exported(Wrapped(shaken(nn.Linear(4, 4)), forward), (4, 4), opset_version=opset)
    with pytest.raises(InputError, match=named):
        nnviz.run(rows, model=path, scaling="none")


def test_outside_data_comes_only_from_beside_the_model(shaken, exported, oracle, rows, tmp_path):
    network = shaken(nn.Linear(4, 3))
    path = exported(network)
    outside = {"save_as_external_data": True, "location": "w.data", "size_threshold": 0}
    onnx.save(onnx.load(path), path, **outside)
    weights = (tmp_path / "w.data").read_bytes()

    def run(model):
        return nnviz.run(rows, model=model, scaling="none")

    assert_gives(run(path), oracle(network, rows))
    assert_gives(run(ModelFile(path.read_bytes(), "m", {"w.data": weights})), oracle(network, rows))
    with pytest.raises(InputError, match="cut short"):
        run(ModelFile(path.read_bytes(), "m", {"w.data": weights[:-4]}))
    with pytest.MonkeyPatch.context() as patch, pytest.raises(InputError, match=r"'w\.data'"):
        patch.chdir(tmp_path)
        run(path.read_bytes())

    inner = tmp_path / "inner"
    inner.mkdir()
    (inner / "w.data").symlink_to(tmp_path / "w.data")
    for location in ("w.data", "../w.data", str(tmp_path / "w.data")):
        model = onnx.load(path, load_external_data=False)
        for tensor in model.graph.initializer:
            tensor.external_data[0].value = location
        (inner / "model.onnx").write_bytes(model.SerializeToString())
        with pytest.raises(InputError, match="outside"):
            run(inner / "model.onnx")


def graph_of(nodes, **constants):
    ends = [[helper.make_tensor_value_info(name, 1, ["rows", 4])] for name in "xy"]
    tensors = [numpy_helper.from_array(np.float32(v), name) for name, v in constants.items()]
    return helper.make_model(helper.make_graph(nodes, "g", *ends, tensors)).SerializeToString()


def test_gemm_keeps_its_alpha_and_beta(rows):
    w, b = rows[:4], rows[5]
    gemm = helper.make_node("Gemm", ["x", "w", "b"], ["y"], alpha=0.25, beta=2.0, transB=1)
    run = nnviz.run(rows, model=graph_of([gemm], w=w, b=b), scaling="none")
    np.testing.assert_allclose(run.logits(), 0.25 * rows @ w.T + 2 * b, atol=1e-5)


def test_sizes_are_refused_before_they_are_computed(rows):
    nodes = [helper.make_node("Mul", ["a", "b"], ["w"]), helper.make_node("MatMul", "xw", "y")]
    model = graph_of(nodes, a=np.ones((3000, 1)), b=np.ones((1, 3000)))
    with pytest.raises(InputError, match="too large"):
        nnviz.run(rows, model=model, scaling="none", limits=Limits(max_parameters=10_000))


def test_a_file_of_empty_nodes_is_refused_before_it_is_parsed(rows):
    nodes = b"\x0a\x00" * 2**19
    with pytest.raises(InputError, match="too many parts"):
        nnviz.run(rows, model=b"\x08\x08\x3a\x80\x80\x40" + nodes, scaling="none")


def test_a_batch_norm_with_a_part_missing_is_refused(rows):
    norm = helper.make_node("BatchNormalization", ["z", "v", "", "v", "v"], "y")
    model = graph_of([helper.make_node("MatMul", "xw", "z"), norm], w=np.eye(4), v=np.ones(4))
    with pytest.raises(InputError, match="do not form one chain"):
        nnviz.run(rows, model=model, scaling="none")


def test_non_finite_weights_are_refused(rows):
    model = graph_of([helper.make_node("MatMul", "xw", "y")], w=np.full((4, 4), np.nan))
    with pytest.raises(InputError, match="non-finite weights: 16"):
        nnviz.run(rows, model=model, scaling="none")


@given(st.integers(0, 7000))
def test_a_truncated_file_is_refused(length):
    with pytest.raises(InputError, match="damaged"):
        nnviz.run(np.ones((2, 4)), model=(KERAS / "layer_norm.onnx").read_bytes()[:length])


def test_onnx_and_the_frameworks_are_imported_only_when_used():
    code = (
        "import sys, nnviz; from nnviz.formats.export import export_model; "
        "nnviz.run('iris', model=export_model(nnviz.run('iris'), 'm.safetensors')); "
        "sys.exit(len({'onnx', 'torch', 'sklearn'} & set(sys.modules)))"
    )
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


class EndingIn(nn.Module):
    def __init__(self, network, ending):
        super().__init__()
        self.network, self.ending = network, ending

    def forward(self, x):
        return self.ending(self.network(x))


@pytest.mark.parametrize("ending", [lambda z: 1 - z.sigmoid(), lambda z: 100 * z.sigmoid()])
def test_a_reworked_probability_is_not_taken_for_a_logit(ending, shaken, exported, rows):
    path = exported(EndingIn(shaken(nn.Linear(4, 1)), ending).eval())
    with pytest.raises(InputError, match="arithmetic on its last sigmoid"):
        nnviz.run(rows, model=path, scaling="none")


@pytest.mark.parametrize("batch", [1, 3])
@pytest.mark.parametrize(("ending", "sign"), [(lambda z: z[:, 0], 1), (lambda z: -z, -1)])
def test_a_logit_picked_out_or_negated(batch, ending, sign, shaken, exported, oracle, rows):
    network = shaken(nn.Linear(4, 5), nn.ReLU(), nn.Linear(5, 1))
    path = exported(EndingIn(network, ending).eval(), (batch, 4))
    assert_gives(nnviz.run(rows, model=path, scaling="none"), oracle(network, rows)[:, ::sign])


def test_picking_one_row_of_a_batch_is_refused(shaken, exported, rows):
    path = exported(EndingIn(shaken(nn.Linear(4, 1)), lambda z: z[0]).eval(), (3, 4))
    with pytest.raises(InputError, match="mix the rows"):
        nnviz.run(rows, model=path, scaling="none")


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_a_graph_in_bfloat16(shaken, oracle, rows, tmp_path):
    network = shaken(nn.Linear(4, 5), nn.ReLU(), nn.Linear(5, 3)).bfloat16()
    torch.onnx.export(network, (torch.zeros(1, 4).bfloat16(),), tmp_path / "m.onnx", dynamo=False)
    run = nnviz.run(rows, model=tmp_path / "m.onnx", scaling="none")
    assert_gives(run, oracle(network.float(), rows))


def test_an_input_taken_for_the_label_is_named(shaken, exported, oracle, rows):
    network = shaken(nn.Linear(4, 3))
    rows[:, 3] = rows[:, 3] > 0
    table, path = pd.DataFrame(rows, columns=list("abcd")), exported(network)
    with pytest.raises(InputError, match=r"takes 4 inputs.* gives 3.*'d'.*--no-label"):
        nnviz.run(table, model=path, scaling="none")
    assert_gives(nnviz.run(table, model=path, scaling="none", label=False), oracle(network, rows))
