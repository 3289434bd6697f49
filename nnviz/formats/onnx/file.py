"""An ONNX file as plain nodes and arrays. The onnx library is never allowed to open a file."""

import math
from collections.abc import Callable, Collection
from dataclasses import dataclass
from typing import Any

import numpy as np
import onnx
from onnx import TensorProto, numpy_helper

from nnviz.errors import InputError
from nnviz.formats.guards import (
    SMALLER,
    Array,
    check_finite,
    check_parameters,
    check_width,
    damaged,
    description_room,
    listed,
)
from nnviz.formats.onnx.wire import check_fields
from nnviz.limits import Limits

Outside = Callable[[str], bytes]  # the content of an outside-data file, by its name

MOST_NODES = 5_000
OLDEST_OPSET = 7  # before it, broadcasting meant something else
FLOATS = (TensorProto.FLOAT, TensorProto.DOUBLE)
_HALVES = (TensorProto.FLOAT16, TensorProto.BFLOAT16)
_ML_OPERATORS = ("Scaler", "ZipMap", "ArrayFeatureExtractor")


@dataclass(frozen=True)
class Node:
    operator: str
    inputs: tuple[str, ...]  # "" for an optional one that is absent
    output: str
    attributes: dict[str, Any]


@dataclass(frozen=True, eq=False)
class Graph:
    nodes: tuple[Node, ...]
    constants: dict[str, Array]
    input: str
    input_shape: tuple[int | None, ...]
    outputs: tuple[str, ...]
    opset: int
    metadata: dict[str, str]


def read_graph(content: bytes, outside: Outside, known: Collection[str], limits: Limits) -> Graph:
    check_parameters((len(content) - description_room(limits)) // 8, limits)
    check_fields(content)
    model = onnx.ModelProto.FromString(content)
    graph = model.graph
    opsets = [entry.version for entry in model.opset_import if entry.domain in ("", "ai.onnx")]
    _check_operators(model, known)
    if not graph.node or not graph.output or not opsets:
        raise damaged("ONNX")
    if opsets[0] < OLDEST_OPSET:
        raise InputError(f"The model uses ONNX opset {opsets[0]}. Export it with a newer one.")
    inline = [a.t for node in graph.node for a in node.attribute if a.type == a.TENSOR]
    check_parameters(sum(abs(math.prod(t.dims)) for t in (*graph.initializer, *inline)), limits)
    constants = {tensor.name: _array(tensor, outside) for tensor in graph.initializer}
    name, shape = _only_input([given for given in graph.input if given.name not in constants])
    check_width(math.prod(size or 1 for size in shape[1:] or shape), limits)
    return Graph(
        tuple(_node(node, outside) for node in graph.node),
        constants,
        name,
        shape,
        tuple(output.name for output in graph.output),
        opsets[0],
        {entry.key: entry.value for entry in model.metadata_props},
    )


def unsupported(what: str) -> InputError:
    return InputError(
        f"The model uses {what}, which nnviz does not support. It takes one chain of dense "
        "layers, with activations, batch or layer norm, dropout and a leading scaler."
    )


def _check_operators(model: onnx.ModelProto, known: Collection[str]) -> None:
    if len(model.graph.node) > MOST_NODES:
        raise InputError(f"The model is too large: it has over {MOST_NODES:,} nodes. {SMALLER}.")
    redefined = {function.name for function in model.functions}
    unknown = {}
    for node in model.graph.node:
        name = node.op_type
        domains = ("ai.onnx.ml",) if name in _ML_OPERATORS else ("", "ai.onnx")
        if name not in known or name in redefined:
            unknown[str(name)] = True
        elif node.domain not in domains:
            unknown[f"{node.domain}.{name}"] = True
    if unknown:
        raise unsupported(f"the operator{'s' * (len(unknown) > 1)} {listed(unknown)}")


def _only_input(inputs: list[onnx.ValueInfoProto]) -> tuple[str, tuple[int | None, ...]]:
    if len(inputs) > 1 and any("normalization" in given.name for given in inputs[1:]):
        raise InputError(
            "Keras left the Normalization layer's mean out of this file, as an extra input. Export "
            "the model without that layer, and give scaler_offset and scaler_spread."
        )
    if len(inputs) != 1:
        raise InputError(
            f"The model has {len(inputs):,} inputs ({listed(given.name for given in inputs)}). "
            "Export it with one input: a matrix of encoded features."
        )
    kind = inputs[0].type.tensor_type
    sizes = tuple(dim.dim_value if dim.dim_value > 0 else None for dim in kind.shape.dim)
    if kind.elem_type not in (*FLOATS, *_HALVES):
        type_name = TensorProto.DataType.Name(kind.elem_type).lower()
        raise InputError(f"The model's input is of type {type_name}. Export it to take floats.")
    return inputs[0].name, sizes or (None, None)


def _node(node: onnx.NodeProto, outside: Outside) -> Node:
    attributes = {
        a.name: _array(a.t, outside) if a.type == a.TENSOR else onnx.helper.get_attribute_value(a)
        for a in node.attribute
    }
    if node.op_type == "BatchNormalization" and any(node.output[1:]):
        attributes["training_mode"] = 1  # how older opsets say it
    return Node(node.op_type, tuple(node.input), node.output[0], attributes)


def _array(tensor: TensorProto, outside: Outside) -> Array:
    if tensor.data_location == TensorProto.EXTERNAL:
        where = {entry.key: entry.value for entry in tensor.external_data}
        content, start = outside(where["location"]), int(where.get("offset", 0))
        end = start + int(where["length"]) if "length" in where else len(content)
        if not 0 <= start <= end <= len(content):
            raise damaged(f"outside-data ({where['location'][:80]})")
        tensor.raw_data, tensor.data_location = content[start:end], TensorProto.DEFAULT
        del tensor.external_data[:]
    values = numpy_helper.to_array(tensor)
    if tensor.data_type in _HALVES:
        values = values.astype(np.float32)
    if values.dtype.kind == "f":
        check_finite(values, tensor.name or "a constant")
    return values
