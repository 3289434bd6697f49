"""Work out a graph's constants and shapes, leaving only what it does to each row's values."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from nnviz.data.table import spell
from nnviz.errors import InputError
from nnviz.formats.guards import Array, check_parameters, check_width
from nnviz.formats.onnx.file import FLOATS, Graph, Node, unsupported
from nnviz.formats.onnx.operators import ELEMENTWISE, ON_CONSTANTS, REDUCTIONS, RESHAPES, axes_of
from nnviz.limits import Limits

_UNIT_BY_UNIT = (*ELEMENTWISE, "LeakyRelu", "PRelu", "Elu", "Selu", "Gelu", "Softsign", "Swish")
_ACROSS_A_ROW = (*REDUCTIONS, "Softmax", "LogSoftmax", "LayerNormalization", "ArgMax")
_ON_THE_WINNER = (*RESHAPES, "Cast", "ArrayFeatureExtractor")
_OTHERS = ("Gemm", "MatMul", "BatchNormalization", "Scaler", "Dropout", "ZipMap", "Shape")
OPERATORS = frozenset((*_UNIT_BY_UNIT, *_ACROSS_A_ROW, *_ON_THE_WINNER, *ON_CONSTANTS, *_OTHERS))


@dataclass(frozen=True, eq=False)
class Operation:
    """Gives `width` values a row. Its operands are earlier operations, or constants."""

    operator: str
    width: int
    position: int = 0
    operands: tuple["Operation | Array | None", ...] = field(default=(), repr=False)
    attributes: dict[str, Any] = field(default_factory=dict)

    @property
    def sources(self) -> list["Operation"]:
        return [operand for operand in self.operands if isinstance(operand, Operation)]


@dataclass(frozen=True)
class _Live:
    """A tensor that depends on the input."""

    operation: Operation
    shape: tuple[int, ...]
    is_winner: bool = False  # the predicted class, rather than the scores behind it


def trace(graph: Graph, limits: Limits) -> tuple[list[Operation], tuple[str, ...]]:
    """The operations from the input to the scores, in order, and any class names."""
    tracer = _Tracer(graph, limits)
    for node in graph.nodes:
        tracer.values[node.output] = tracer.result(node)
    outputs = [tracer.values[name] for name in graph.outputs]
    ends = [output.operation for output in outputs if isinstance(output, _Live)]
    needed = {max(ends, key=lambda end: end.position)}
    for operation in reversed(tracer.operations):
        if operation in needed:
            needed.update(operation.sources)
    if not needed.issuperset(ends):
        raise unsupported("several outputs on different branches")
    return [operation for operation in tracer.operations if operation in needed], tracer.classes


class _Tracer:
    def __init__(self, graph: Graph, limits: Limits) -> None:
        self.opset, self.limits = graph.opset, limits
        shape = _input_shape(graph)
        self.rows = shape[0] if len(shape) > 1 else 1
        self.operations = [Operation("input", math.prod(shape) // self.rows)]
        self.values: dict[str, Any] = {"": None, **graph.constants}
        self.values[graph.input] = _Live(self.operations[0], shape)
        self.classes: tuple[str, ...] = ()
        self.computed = 0  # values in the constants that we worked out

    def result(self, node: Node) -> Any:
        name, inputs = node.operator, [self.values[name] for name in node.inputs]
        live = [value for value in inputs if isinstance(value, _Live)]
        if name == "Shape":
            part = slice(node.attributes.get("start"), node.attributes.get("end"))
            return np.array(inputs[0].shape[part], np.int64)
        if name == "CastLike" and isinstance(inputs[1], _Live):
            return inputs[0]
        if not live:
            return self._constant(node, inputs)
        if any(value.is_winner for value in live):
            return self._winner(node, inputs)
        if name in _UNIT_BY_UNIT:
            shapes = (value.shape for value in inputs)
            return self._record(node, inputs, np.broadcast_shapes(*shapes))
        if name == "Concat" and len(live) == len(inputs) == 2 and live[0].operation.width == 1:
            doubled = list(live[0].shape)
            doubled[node.attributes["axis"]] *= 2
            return self._record(node, inputs, tuple(doubled))
        if len(live) > 1 or live[0] is not inputs[0]:
            raise _misused(node)
        return self._on_rows(node, live[0], inputs)

    def _on_rows(self, node: Node, x: _Live, inputs: list[Any]) -> _Live:
        name, attributes = node.operator, node.attributes
        if name in RESHAPES:
            shape = RESHAPES[name](node, [_hollow(x), *inputs[1:]]).shape
            return self._checked(node, replace(x, shape=shape))
        if name == "Gather" and x.operation.width == inputs[1].size == 1:  # z[:, 0] of one logit
            axis = range(len(x.shape))[attributes.get("axis", 0)]
            shape = (*x.shape[:axis], *inputs[1].shape, *x.shape[axis + 1 :])
            return self._checked(node, replace(x, shape=shape))
        if name in _ACROSS_A_ROW:
            return self._across(node, x, inputs)
        if name in ("Gemm", "MatMul"):
            return self._dense(node, x, inputs)
        training = inputs[2:] if name == "Dropout" else [attributes.get("training_mode")]
        if any(training):
            raise InputError(
                f"The model's {name} is in training mode. Call model.eval() and export it again."
            )
        if name == "ZipMap":
            self._name_classes(next(iter(attributes.values()), ()))
        if name in ("Dropout", "ZipMap") or (name == "Cast" and attributes["to"] in FLOATS):
            return x
        if name in ("Scaler", "BatchNormalization") and x.shape[1:2] == (x.operation.width,):
            return self._add(node, (x.operation, *inputs[1:]), x.shape)
        raise _misused(node)

    def _constant(self, node: Node, inputs: list[Any]) -> Array:
        name = node.operator
        if name not in ELEMENTWISE and name not in ON_CONSTANTS:
            raise _misused(node)
        if name in ELEMENTWISE:
            self._spend(math.prod(np.broadcast_shapes(*map(np.shape, inputs))))
            return np.asarray(ELEMENTWISE[name](*inputs))
        self._spend(_most_copied(name, inputs))
        return np.asarray(ON_CONSTANTS[name](node, inputs))

    def _spend(self, values: int) -> None:
        self.computed += values
        check_parameters(self.computed // 2, self.limits)

    def _winner(self, node: Node, inputs: list[Any]) -> Any:
        """scikit-learn looks the winner's name up in a list of the classes."""
        if node.operator not in _ON_THE_WINNER:
            raise _misused(node)
        if node.operator == "ArrayFeatureExtractor":
            self._name_classes(inputs[0].ravel().tolist())
            return inputs[1]
        return inputs[0]

    def _name_classes(self, names: Sequence[Any]) -> None:
        texts = (name.decode() if isinstance(name, bytes) else name for name in names)
        self.classes = tuple(text if isinstance(text, str) else spell(text) for text in texts)

    def _dense(self, node: Node, x: _Live, inputs: list[Any]) -> _Live:
        weights, biases = inputs[1], inputs[2] if len(inputs) > 2 else None
        if node.attributes.get("transA") or weights.ndim != 2 or x.shape[-1] != x.operation.width:
            raise _misused(node)
        weights = weights.T if node.attributes.get("transB") else weights
        if (alpha := node.attributes.get("alpha", 1)) != 1:
            self._spend(weights.size)
            weights = weights * alpha
        if len(weights) != x.shape[-1]:
            raise ValueError("The weights do not fit their input.")
        shape = (*x.shape[:-1], weights.shape[1])
        if biases is not None:
            biases = self._one_a_unit(node, biases * node.attributes.get("beta", 1), shape)
        return self._add(node, (x.operation, weights, biases), shape)

    def _across(self, node: Node, x: _Live, inputs: list[Any]) -> _Live:
        """The operator must take in the whole of one row, and nothing of another."""
        name, rank = node.operator, len(x.shape)
        if name in REDUCTIONS:
            axes = axes_of(node, inputs) or ()
        elif name == "ArgMax":
            axes = (node.attributes.get("axis", 0),)
        elif name == "LayerNormalization":
            axes = tuple(range(rank)[node.attributes.get("axis", -1) :])
        elif self.opset < 13:
            axes = tuple(range(rank)[node.attributes.get("axis", 1) :])
        else:
            axes = (node.attributes.get("axis", -1),)
        axes = tuple(range(rank)[axis] for axis in axes)
        mixes_rows = 0 in axes and self.rows > 1
        if mixes_rows or math.prod(x.shape[axis] for axis in set(axes)) != x.operation.width:
            raise unsupported(f"{name} along an axis other than a row's units")
        if name == "ArgMax":
            return replace(x, is_winner=True)
        if name not in REDUCTIONS:
            return self._record(node, inputs, x.shape)
        kept = bool(node.attributes.get("keepdims", 1))
        shape = tuple(1 if i in axes else n for i, n in enumerate(x.shape) if kept or i not in axes)
        return self._add(node, (x.operation,), shape)

    def _record(self, node: Node, inputs: list[Any], shape: tuple[int, ...]) -> _Live:
        operands: list[Any] = []
        for value in inputs:
            if isinstance(value, _Live):
                lined_up = len(value.shape) == len(shape) or self.rows == 1
                if not lined_up or value.operation.width not in (1, math.prod(shape) // self.rows):
                    raise _misused(node)
                operands.append(value.operation)
            else:
                operands.append(None if value is None else self._one_a_unit(node, value, shape))
        return self._add(node, tuple(operands), shape)

    def _one_a_unit(self, node: Node, constant: Array, shape: tuple[int, ...]) -> Any:
        check_width(math.prod(shape) // self.rows, self.limits)
        if self.rows > 1 and constant.ndim == len(shape) and len(constant) > 1:
            raise _misused(node)  # it differs from row to row
        row = shape if self.rows == 1 else (1, *shape[1:])
        self._spend(math.prod(row))
        return np.broadcast_to(constant, row).astype(np.float64).ravel()

    def _add(self, node: Node, operands: tuple[Any, ...], shape: tuple[int, ...]) -> _Live:
        width, position = math.prod(shape) // self.rows, len(self.operations)
        check_width(width, self.limits)
        self.operations.append(Operation(node.operator, width, position, operands, node.attributes))
        return self._checked(node, _Live(self.operations[-1], shape))

    def _checked(self, node: Node, result: _Live) -> _Live:
        if self.rows > 1 and result.shape[:1] != (self.rows,):
            raise unsupported(f"{node.operator} to mix the rows of a batch")
        return result


def _input_shape(graph: Graph) -> tuple[int, ...]:
    """An open batch size is taken as 2, which is enough to show whether rows get mixed."""
    first, *rest = graph.input_shape
    if rest == [None]:  # scikit-learn may leave the width open too
        dense = [node for node in graph.nodes if node.operator in ("Gemm", "MatMul")][:1][0]
        if (weights := graph.constants.get(dense.inputs[1])) is not None:
            rest = [weights.shape[dense.attributes.get("transB", 0)]]
    if None in rest or not (first or rest):
        raise InputError("The model's input has no fixed width. Export it with one.")
    return (first or 2, *filter(None, rest))


def _most_copied(operator: str, inputs: Sequence[Array]) -> int:
    if operator == "Gather":
        return inputs[0].size * inputs[1].size
    return 0 if operator == "Identity" else sum(map(np.size, inputs))


def _hollow(value: _Live) -> Array:
    """An array of the same shape that takes no memory."""
    return np.empty(value.shape, np.dtype([]))


def _misused(node: Node) -> InputError:
    return unsupported(f"the operator {node.operator!r} in a way that no dense layer does")
