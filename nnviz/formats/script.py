"""A model as one Python file that needs no nnviz. Users' text enters it only through `repr`."""

import base64
import io
from importlib.resources import files
from typing import Any

import numpy as np
from jinja2 import Environment, StrictUndefined

from nnviz.data.dataset import Layout
from nnviz.data.reading.spelling import GAPS
from nnviz.formats.saved import tensors_of
from nnviz.model import Model
from nnviz.net.activations import SELU_ALPHA, SELU_SCALE, Activation

# Each activation in NumPy and in PyTorch.
CODE = {
    "sigmoid": ("sigmoid(z)", "nn.Sigmoid()"),
    "tanh": ("np.tanh(z)", "nn.Tanh()"),
    "relu": ("np.maximum(z, 0)", "nn.ReLU()"),
    "leaky-relu": ("np.where(z > 0, z, {alpha} * z)", "nn.LeakyReLU({alpha})"),
    "elu": ("np.where(z > 0, z, {alpha} * np.expm1(np.minimum(z, 0)))", "nn.ELU({alpha})"),
    "selu": (
        f"{SELU_SCALE:.8} * np.where(z > 0, z, {SELU_ALPHA:.8} * np.expm1(np.minimum(z, 0)))",
        "nn.SELU()",
    ),
    "gelu": ("z * np.vectorize(math.erfc)(-z / math.sqrt(2)) / 2", "nn.GELU()"),
    "silu": ("z * sigmoid(z)", "nn.SiLU()"),
    "softsign": ("z / (1 + np.abs(z))", "nn.Softsign()"),
    "linear": ("z", "nn.Identity()"),
}


def to_script(model: Model, layout: Layout, torch: bool) -> str:
    def code(activation: Activation) -> str:
        return CODE[activation.name][torch].format(alpha=float(activation.alpha or 0))

    environment = Environment(
        trim_blocks=True, lstrip_blocks=True, keep_trailing_newline=True, undefined=StrictUndefined
    )
    environment.filters.update(literal=ascii, items=_items, code=code)
    template = files(__package__).joinpath("script.py.jinja").read_text("utf-8")
    network = model.network
    return environment.from_string(template).render(
        model=model,
        network=network,
        prepare=model.preprocessor,
        uses={layer.activation.name for layer in network.layers} | {network.head.name},
        torch=torch,
        gaps=GAPS,
        layout=layout,
        separator=r"\s+" if layout.separator == " " else layout.separator or ",",
        weights=_packed(model),
    )


def _items(values: Any, indent: int = 0) -> str:
    """A list that is wrapped between its items, and never inside one."""
    items = [ascii(value) for value in values]
    if len(line := ", ".join(items)) <= 60:
        return f"[{line}]"
    lines = [""]
    for item in items:
        if lines[-1] and len(lines[-1]) + len(item) > 90 - indent:
            lines.append("")
        lines[-1] += f"{item}, "
    margin = "\n" + " " * indent
    return "[" + "".join(f"{margin}    {line.rstrip()}" for line in lines) + f"{margin}]"


def _packed(model: Model) -> str:
    arrays: dict[str, Any] = {
        name.removeprefix("layers.").removeprefix("scaler."): values
        for name, values in tensors_of(model)
    }
    file = io.BytesIO()
    np.savez_compressed(file, fill=model.preprocessor.fill, **arrays)
    return base64.encodebytes(file.getvalue()).decode()
