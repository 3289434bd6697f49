"""Models in memory. Whoever has one has imported its library, so nnviz never needs to."""

import sys
from collections.abc import Iterator
from typing import Any

import numpy as np

from nnviz.data.table import spell
from nnviz.errors import InputError
from nnviz.formats.chain import Affine, Dense, Foreign, Step
from nnviz.formats.guards import Array
from nnviz.net.activations import ACTIVATIONS, Activation, elu, leaky_relu
from nnviz.net.norms import Norm

# Dropout does nothing once training is over.
_PASSED_OVER = ("Identity", "Flatten", "Dropout", "AlphaDropout")
_SCIKIT_NAMES = {"logistic": "sigmoid", "identity": "linear"}


def read_object(model: Any) -> Foreign:
    torch = sys.modules.get("torch")
    if torch and isinstance(model, torch.nn.Module):
        return Foreign(tuple(_torch_steps(model, torch.nn)))
    *scalers, last = _stages(model) or [model]
    if _kind(last, "sklearn") == "MLPClassifier":
        return _classifier(scalers, last)
    raise InputError(
        f"nnviz cannot take a {type(last).__name__} as a model. Give an ONNX, safetensors or .npz "
        "file, a torch.nn.Sequential or a fitted MLPClassifier."
    )


def as_array(tensor: Any) -> Array:
    if not hasattr(tensor, "detach"):
        return np.asarray(tensor)
    if tensor.is_meta or type(tensor).__name__.startswith("Uninitialized"):
        raise InputError("The model has no weights yet. Train it, or load its state_dict.")
    return np.asarray(tensor.detach().cpu().float().numpy())


def _kind(thing: Any, library: str) -> str | None:
    """The name of a library's own class. A subclass may compute anything, so it has none."""
    return type(thing).__name__ if type(thing).__module__.startswith(f"{library}.") else None


def _torch_steps(module: Any, nn: Any) -> Iterator[Step]:
    if module._forward_hooks or module._forward_pre_hooks:
        raise _unsupported(module, " with hooks")
    if type(module).forward is nn.Sequential.forward:
        for child in module:
            yield from _torch_steps(child, nn)
    elif _kind(module, "torch.nn.modules") not in _PASSED_OVER:
        yield _torch_step(module)


def _torch_step(module: Any) -> Step:
    def part(name: str) -> Any:
        return None if (value := getattr(module, name)) is None else as_array(value)

    def gain_and_shift(units: int) -> tuple[Array, Array]:
        gain, shift = part("weight"), part("bias")
        return np.ones(units) if gain is None else gain, np.zeros(units) if shift is None else shift

    match kind := _kind(module, "torch.nn.modules"):
        case "Linear":
            return Dense(part("weight").T, part("bias"))
        case "BatchNorm1d" if module.track_running_stats:
            running = part("running_mean"), part("running_var")
            return Norm("batch", *gain_and_shift(module.num_features), *running, module.eps)
        case "LayerNorm" if len(module.normalized_shape) == 1:
            return Norm("layer", *gain_and_shift(*module.normalized_shape), epsilon=module.eps)
        case "Softmax" | "LogSoftmax" if module.dim in (1, -1, None):
            return "softmax"
        case _:
            return _torch_activation(module, kind or "")


def _torch_activation(module: Any, kind: str) -> Activation:
    match kind:
        case "LeakyReLU":
            return leaky_relu(module.negative_slope)
        case "PReLU" if module.num_parameters == 1:
            return leaky_relu(module.weight.item())
        case "ELU":
            return elu(module.alpha)
        case _ if kind.lower() in ACTIVATIONS and getattr(module, "approximate", "") != "tanh":
            return ACTIVATIONS[kind.lower()]
        case _:
            raise _unsupported(module, f"({module.extra_repr()[:80]})")


def _unsupported(module: Any, detail: str) -> InputError:
    own = not _kind(module, "torch")
    way_out = (
        "Give a torch.nn.Sequential, or export it: torch.onnx.export(model.eval(), (x[:1],), "
        "'model.onnx')."
        if own
        else "It takes Linear layers with activations, BatchNorm1d, LayerNorm and Dropout."
    )
    return InputError(f"nnviz does not support {type(module).__name__}{detail}. {way_out}")


def _stages(model: Any) -> list[Any]:
    if _kind(model, "sklearn") != "Pipeline":
        return []
    return [stage for _, stage in model.steps if stage not in (None, "passthrough")]


def _classifier(scalers: list[Any], mlp: Any) -> Foreign:
    if not hasattr(mlp, "coefs_") or not all(hasattr(s, "n_features_in_") for s in scalers):
        raise InputError("The MLPClassifier is not fitted. Call fit first.")
    steps: list[Step] = [_scaler(scaler) for scaler in scalers]
    names = [mlp.activation] * (len(mlp.coefs_) - 1) + [mlp.out_activation_]
    for weights, biases, name in zip(mlp.coefs_, mlp.intercepts_, names, strict=True):
        after = "softmax" if name == "softmax" else ACTIVATIONS[_SCIKIT_NAMES.get(name, name)]
        steps += [Dense(weights, biases), after]  # type: ignore[list-item]
    classes = (spell(c) if type(c) is float else str(c) for c in mlp.classes_.tolist())
    columns = getattr([*scalers, mlp][0], "feature_names_in_", ())
    return Foreign(tuple(steps), tuple(classes), tuple(map(str, columns)))


def _scaler(scaler: Any) -> Affine:
    offset: Any = 0.0
    match _kind(scaler, "sklearn") if not getattr(scaler, "clip", False) else None:
        case "MinMaxScaler":
            return Affine(scaler.scale_.astype(np.float64), scaler.min_.astype(np.float64))
        case "StandardScaler":
            offset = scaler.mean_ if scaler.with_mean else 0.0
        case "RobustScaler":
            offset = scaler.center_ if scaler.with_centering else 0.0
        case "MaxAbsScaler":
            pass
        case _:
            raise InputError(
                f"nnviz does not support {str(scaler)[:60].split()[0]} in a Pipeline. Give it the "
                "transformed table, the MLPClassifier alone, and scaling='none'."
            )
    spread = np.asarray(1 if scaler.scale_ is None else scaler.scale_, np.float64)
    return Affine(1 / spread, -offset / spread)
