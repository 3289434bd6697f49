"""A model as ONNX: encoded, unscaled features in; probabilities and logits out."""

import math
from typing import Any

import numpy as np
from onnx import NodeProto, TensorProto, helper, numpy_helper

from nnviz.formats.guards import Array
from nnviz.formats.saved import KEY, describe
from nnviz.formats.split import Split
from nnviz.model import Model
from nnviz.net.activations import Activation
from nnviz.net.network import Layer
from nnviz.settings import Settings

OPSET, IR_VERSION = 17, 8  # the oldest with LayerNormalization, so that most runtimes open it
_OPERATORS = {
    "sigmoid": "Sigmoid",
    "tanh": "Tanh",
    "relu": "Relu",
    "selu": "Selu",
    "softsign": "Softsign",
    "linear": "Identity",
}
_WITH_ALPHA = {"leaky-relu": "LeakyRelu", "elu": "Elu"}


class _Builder:
    def __init__(self) -> None:
        self.nodes: list[NodeProto] = []
        self.constants: list[TensorProto] = []

    def constant(self, values: Array | float, dtype: Any = np.float32) -> str:
        name = f"constant_{len(self.constants)}"
        self.constants.append(numpy_helper.from_array(np.asarray(values, dtype), name))
        return name

    def __call__(self, operator: str, *inputs: str, output: str = "", **attributes: Any) -> str:
        output = output or f"{operator.lower()}_{len(self.nodes)}"
        self.nodes.append(helper.make_node(operator, inputs, [output], **attributes))
        return output


def to_onnx(model: Model, settings: Settings, split: Split | None) -> bytes:
    network, add = model.network, _Builder()
    x = _scaled(add, model)
    for layer in network.layers:
        x = _activated(add, _sums(add, x, layer), layer.activation)
    logits, units = add("Identity", x, output="logits"), network.sizes[-1]
    if network.head.name == "softmax":
        scores = add("Softmax", logits, axis=1)
    else:
        scores = add("Sigmoid", logits)
    if units == 1:
        scores = add("Concat", add("Sub", add.constant(1), scores), scores, axis=1)
    add("Identity", scores, output="probabilities")

    widths = {"features": network.sizes[0], "probabilities": len(model.classes), "logits": units}
    given, *results = (
        helper.make_tensor_value_info(name, TensorProto.FLOAT, ["rows", width])
        for name, width in widths.items()
    )
    file = helper.make_model(
        helper.make_graph(add.nodes, "network", [given], results, add.constants),
        opset_imports=[helper.make_opsetid("", OPSET)],
        ir_version=IR_VERSION,
        producer_name="nnviz",
    )
    helper.set_model_props(file, {KEY: describe(model, settings, split)})
    return bytes(file.SerializeToString())


def _scaled(add: _Builder, model: Model) -> str:
    """In float64, since float32 would round an offset near 1.7e9 by up to 64."""
    offset, spread = model.preprocessor.offset, model.preprocessor.spread
    if (order := model.preprocessor.order) is not None:
        offset, spread = offset.take(order), spread.take(order)
    x = add("Cast", "features", to=TensorProto.DOUBLE)
    x = add("Div", add("Sub", x, add.constant(offset, float)), add.constant(spread, float))
    return add("Cast", x, to=TensorProto.FLOAT)


def _sums(add: _Builder, x: str, layer: Layer) -> str:
    z = add("Gemm", x, add.constant(layer.weights), add.constant(layer.biases))
    if not (norm := layer.norm):
        return z
    parts = (norm.gain, norm.shift, norm.mean, norm.variance)
    names = [add.constant(part.ravel()) for part in parts if part is not None]
    return add(f"{norm.kind.title()}Normalization", z, *names, epsilon=float(norm.epsilon))


def _activated(add: _Builder, z: str, activation: Activation) -> str:
    name = activation.name
    if name == "silu":
        return add("Mul", z, add("Sigmoid", z))
    if name == "gelu":
        erf = add("Erf", add("Div", z, add.constant(math.sqrt(2))))
        return add("Mul", z, add("Mul", add("Add", erf, add.constant(1)), add.constant(0.5)))
    if name in _WITH_ALPHA:
        return add(_WITH_ALPHA[name], z, alpha=float(activation.alpha or 0))
    return add(_OPERATORS[name], z)
