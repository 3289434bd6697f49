"""state_dicts, from-scratch arrays and PyTorch objects."""

import io
import pickle
import zipfile
from collections import OrderedDict

import numpy as np
import pytest
import torch
from safetensors.torch import save
from torch import nn

import nnviz
from nnviz import InputError
from nnviz.limits import Limits


def gives(rows, model, **keywords):
    return nnviz.run(rows, model=model, scaling="none", **keywords).probabilities().to_numpy()


def close(expected):
    return pytest.approx(expected, abs=2e-5)


def npz(**arrays):
    file = io.BytesIO()
    np.savez(file, **arrays)
    return file.getvalue()


@pytest.mark.parametrize("dtype", [torch.float32, torch.float64, torch.float16, torch.bfloat16])
def test_layer_10_comes_after_layer_2(dtype, shaken, oracle, rows):
    square = (m for i in range(6) for m in (nn.Linear(4, 4, bias=i != 1), nn.Tanh()))
    network = shaken(*square, nn.Linear(4, 3)).to(dtype)
    content = save(network.state_dict())
    assert gives(rows, content, activation="tanh") == close(oracle(network.float(), rows))


def test_nothing_is_guessed(shaken, rows):
    content = save(shaken(nn.Linear(4, 5), nn.ReLU(), nn.Linear(5, 2)).state_dict())
    for given, asked in [
        ({}, "scaling.*activation"),
        ({"scaling": "auto", "activation": "relu"}, "Give scaling"),
        ({"scaling": "none"}, "Give activation"),
        ({"scaling": "none", "activation": "relu,tanh"}, "1 hidden layer"),
    ]:
        with pytest.raises(InputError, match=asked):
            nnviz.run(rows, model=content, **given)


def test_the_numbering_places_a_norm_or_the_user_does(shaken, oracle, rows):
    network = shaken(
        *(nn.Linear(4, 5), nn.BatchNorm1d(5), nn.LeakyReLU(0.2), nn.Dropout()),
        *(nn.Linear(5, 6), nn.Tanh(), nn.LayerNorm(6), nn.Linear(6, 1)),
    )
    found = gives(rows, save(network.state_dict()), activation="leaky-relu,tanh", alpha=0.2)
    assert found == close(oracle(network, rows))

    network = shaken(nn.Linear(4, 5), nn.ReLU(), nn.BatchNorm1d(5), nn.Dropout(), nn.Linear(5, 2))
    with pytest.raises(InputError, match="norm_position"):
        gives(rows, network.state_dict(), activation="relu")
    found = gives(rows, network.state_dict(), activation="relu", norm_position="after")
    assert found == close(oracle(network, rows))


def test_named_layers_are_ordered_by_shape_or_by_the_user(shaken, oracle, rows):
    def named(**layers):
        return shaken(OrderedDict(layers))

    network = named(
        stem=nn.Linear(4, 5), a=nn.ReLU(), hidden=nn.Linear(5, 5), b=nn.ReLU(), out=nn.Linear(5, 2)
    )
    assert gives(rows, save(network.state_dict()), activation="relu") == close(
        oracle(network, rows)
    )
    network = named(stem=nn.Linear(4, 4), a=nn.ReLU(), head=nn.Linear(4, 4))
    with pytest.raises(InputError, match="layer_order"):
        gives(rows, save(network.state_dict()), activation="relu")
    found = gives(rows, save(network.state_dict()), activation="relu", layer_order="stem,head")
    assert found == close(oracle(network, rows))


@pytest.mark.parametrize("columns", [False, True])
def test_npz_in_either_layout(columns, shaken, oracle, rows):
    network = shaken(nn.Linear(4, 4), nn.Sigmoid(), nn.Linear(4, 3))
    w1, b1, w2, b2 = (values.numpy() for values in network.state_dict().values())
    if columns:
        content = npz(W1=w1, b1=b1[:, None], W2=w2, b2=b2[:, None])
    else:
        content = npz(W1=w1.T, b1=b1[None], W2=w2.T, b2=b2)
    assert gives(rows, content, activation="sigmoid") == close(oracle(network, rows))


def test_square_weights_need_their_layout_stated(shaken, oracle, rows):
    network = shaken(nn.Linear(4, 4))
    content = npz(W1=network[0].weight.detach().numpy(), b1=network[0].bias.detach().numpy())
    with pytest.raises(InputError, match="weight_layout"):
        gives(rows, content)
    assert gives(rows, content, weight_layout="out-in") == close(oracle(network, rows))


def test_a_sequential_is_copied_as_it_would_predict(shaken, oracle, rows):
    block = nn.Sequential(nn.Linear(4, 5), nn.BatchNorm1d(5), nn.ELU(0.3), nn.Dropout())
    network = shaken(
        *(nn.Flatten(), nn.BatchNorm1d(4), block, nn.LayerNorm(5, elementwise_affine=False)),
        *(nn.PReLU(), nn.GELU(), nn.Linear(5, 3), nn.BatchNorm1d(3)),
    )
    network[1].weight.data[0] = 0
    expected = oracle(network, rows)
    run = nnviz.run(rows, model=network.train(), scaling="none")
    block[0].weight.data.zero_()
    assert run.probabilities().to_numpy() == close(expected)
    assert network.training


class Residual(nn.Sequential):
    def forward(self, x):
        return x + super().forward(x)


@pytest.mark.parametrize(
    ("model", "message"),
    [
        (nn.Sequential(nn.Linear(4, 4), nn.Mish(), nn.Linear(4, 2)), "Mish"),
        (nn.Sequential(nn.Linear(4, 4), nn.GELU("tanh"), nn.Linear(4, 2)), "GELU.*tanh"),
        (Residual(nn.Linear(4, 4)), "Residual.*torch.onnx.export"),
        (
            nn.Sequential(nn.Linear(4, 5), nn.Linear(6, 2)),
            "takes 6 values follows one that gives 5",
        ),
        (nn.Sequential(), "no dense layer"),
        (nn.Linear(7, 2), "takes 7 inputs, but the table gives 4"),
        (save(nn.Conv1d(1, 1, 3).state_dict()), r"weight \(1, 1, 3\)"),
        (save(nn.Linear(4, 2).state_dict())[:-3], "cut short"),
        (npz(W1=np.ones((4, 2)))[:-30], "cut short"),
        (npz(W1=np.full((4, 2), np.inf)), "non-finite"),
        (npz(W1=np.full((4, 2), 1e300), b1=np.ones(2)), "non-finite"),
        (npz(W1=np.ones((4, 2)), mean=np.ones(4)), "'mean'"),
        (npz(W1=np.ones((4, 2)), W3=np.ones((2, 2))), "W2 is missing"),
        (npz(W1=np.array([{}])), "pickled"),
        (b"", "not a model"),
        ("absent.onnx", "no model file"),
        (3, "int"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_refusals(model, message, rows):
    with pytest.raises(InputError, match=message):
        gives(rows, model)


def test_a_pickle_is_never_opened(tmp_path, rows):
    class Marker:
        def __reduce__(self):
            return (tmp_path / "opened").touch, ()

    (tmp_path / "m.pkl").write_bytes(pickle.dumps(Marker()))
    torch.save(nn.Linear(4, 2).state_dict(), tmp_path / "m.pt")
    with pytest.raises(InputError, match="to_onnx"):
        gives(rows, tmp_path / "m.pkl")
    with pytest.raises(InputError, match=r"save_file\(model.state_dict"):
        gives(rows, (tmp_path / "m.pt").read_bytes())
    assert not (tmp_path / "opened").exists()


def test_a_declared_size_is_refused_unread(rows):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive, archive.open("W1.npy", "w") as member:
        header = {"descr": "<f8", "fortran_order": False, "shape": (10**6, 10**6)}
        np.lib.format.write_array_header_1_0(member, header)
    with pytest.raises(InputError, match="1,000,000,000,000 parameters"):
        gives(rows, file.getvalue())
    with pytest.raises(InputError, match="too large"):
        gives(rows, save(nn.Linear(4, 30).state_dict()), limits=Limits(max_parameters=100))


@pytest.mark.parametrize(
    "setting",
    [{"hidden": 6}, {"activation": "tanh"}, {"norm": "layer"}, {"classes": 4}, {"gain": 2}],
)
def test_a_setting_may_not_contradict_the_model(setting, shaken, rows):
    network = shaken(nn.Linear(4, 5), nn.ReLU(), nn.Linear(5, 3))
    with pytest.raises(InputError, match=f"Leave {next(iter(setting))} out"):
        gives(rows, network, **setting)


def test_resolved_settings_repeat_the_run(shaken, rows):
    network = shaken(nn.Linear(4, 5), nn.ReLU(), nn.LayerNorm(5), nn.Linear(5, 3))
    first = nnviz.run(rows, model=network, scaling="standard", output="sigmoid")
    again = nnviz.run(rows, model=network, **first.summary()["settings"])
    assert again.summary() == first.summary()
    assert first.probabilities().to_numpy() == close(1 / (1 + np.exp(-first.logits())))
