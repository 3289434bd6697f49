"""Name each piece of a traced graph: a dense layer, a norm, an activation, a scaling.

The graph is cut wherever everything passes through one tensor. Most pieces are then one operator.
But exporters spell GELU, SiLU, softsign and layer norm out in arithmetic, each in its own way, so a
piece of several operators is known by what it computes: it is run in float64 on test rows of every
size, and taken only if it agrees throughout with a function that nnviz has.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np

from nnviz.formats.chain import Affine, Dense, Step
from nnviz.formats.guards import Array, listed
from nnviz.formats.onnx.file import unsupported
from nnviz.formats.onnx.operators import ELEMENTWISE, REDUCTIONS
from nnviz.formats.onnx.trace import Operation
from nnviz.net.activations import ACTIVATIONS, SELU_ALPHA, SELU_SCALE, elu, leaky_relu
from nnviz.net.heads import softmax
from nnviz.net.norms import Norm

Function = Callable[[Array], Array]

_PLAIN = {"Relu": "relu", "Sigmoid": "sigmoid", "Tanh": "tanh", "Softsign": "softsign"}
_LONGEST_PIECE = 24
_TOLERANCE = 1e-6  # constants such as the square root of 2 were rounded to float32
_TANH_GELU = "GELU's tanh approximation (Gelu with approximate='tanh') in place of exact GELU"


def steps_of(operations: Sequence[Operation]) -> Iterator[Step]:
    last_use = {source: op.position for op in operations for source in op.sources}
    start, reach = 0, 0
    for index, operation in enumerate(operations):
        if index and reach <= operation.position and not _goes_on(operation, operations[-1]):
            piece = operations[start : index + 1]
            yield from (_single(operation) if len(piece) == 2 else []) or _spelled_out(piece)
            start = index
        reach = max(reach, last_use.get(operation, 0))


def _goes_on(operation: Operation, last: Operation) -> bool:
    """All of a layer norm or a softmax passes through its centred values, part of the way in."""
    centres = operation.operator == "Sub" and operation.sources[-1].operator in REDUCTIONS
    return operation is not last and (centres or operation.operator == "Exp")


def _single(operation: Operation) -> list[Step]:
    """The steps for an operator that stands alone, or none if its name does not settle it."""
    name, given = operation.operator, operation.attributes
    parts: list[Any] = [*operation.operands, None]
    if len(operation.sources) > 1:
        return []
    match name:
        case "Gemm" | "MatMul":
            return [Dense(parts[1], parts[2])]
        case "Softmax" | "LogSoftmax":
            return ["softmax"]
        case "BatchNormalization":
            gain, shift, mean, variance = (np.array(part, float).ravel() for part in parts[1:5])
            return [Norm("batch", gain, shift, mean, variance, given.get("epsilon", 1e-5))]
        case "LayerNormalization":
            shift = np.zeros(operation.width) if parts[2] is None else parts[2]
            return [Norm("layer", parts[1], shift, epsilon=given.get("epsilon", 1e-5))]
        case "Scaler":
            ones = np.ones(operation.width)
            offset, scale = ones * given.get("offset", 0), ones * given.get("scale", 1)
            return [Affine(shift=-offset), Affine(scale=scale)]
        case _:
            return _arithmetic(operation, *parts[:2]) or _activation(name, given, parts[1])


def _arithmetic(operation: Operation, left: Any, right: Any) -> list[Step]:
    x_is_first = isinstance(left, Operation)
    constant = right if x_is_first else left
    if operation.sources[0].width != operation.width:
        return []
    match operation.operator:
        case "Add":
            return [Affine(shift=constant)]
        case "Sub":
            return [Affine(shift=-constant) if x_is_first else Affine(-1.0, constant)]
        case "Mul":
            return [Affine(scale=constant)]
        case "Neg":
            return [Affine(-1.0)]
        case "Div" if x_is_first:
            return [Affine(scale=1 / constant)]
        case _:
            return []


def _activation(name: str, given: dict[str, Any], slopes: Any) -> list[Step]:
    match name:
        case "LeakyRelu":
            return [leaky_relu(_as_typed(given.get("alpha", 0.01)))]
        case "PRelu" if isinstance(slopes, np.ndarray) and np.ptp(slopes) == 0:
            return [leaky_relu(_as_typed(slopes[0]))]
        case "Elu":
            return [elu(_as_typed(given.get("alpha", 1)))]
        case "Selu":
            alpha, gamma = given.get("alpha", SELU_ALPHA), given.get("gamma", SELU_SCALE)
            if np.allclose([alpha, gamma], [SELU_ALPHA, SELU_SCALE], _TOLERANCE, 0):
                return [ACTIVATIONS["selu"]]
            return [elu(alpha), Affine(gamma)]
        case "Gelu" if given.get("approximate", b"none") != b"none":
            raise unsupported(_TANH_GELU)
        case "Gelu":
            return [ACTIVATIONS["gelu"]]
        case "Swish" if given.get("alpha", 1) == 1:
            return [ACTIVATIONS["silu"]]
        case _:
            return [ACTIVATIONS[_PLAIN[name]]] if name in _PLAIN else []


def _as_typed(value: float) -> float:
    """0.01 rather than float32's 0.009999999776."""
    return float(str(np.float32(value)))


def _spelled_out(piece: Sequence[Operation]) -> list[Step]:
    names = dict.fromkeys(operation.operator for operation in piece[1:])
    if len(piece) <= _LONGEST_PIECE and names.keys() <= {*ELEMENTWISE, *REDUCTIONS, "Concat"}:
        rows = _test_rows(piece[0].width)
        found = _identify(lambda x: _compute(piece, x), rows, bool(names.keys() & REDUCTIONS))
        if found:
            return found
    if "Gemm" in names or "MatMul" in names:
        join = piece[-1].operator
        raise unsupported(f"a skip connection or branches that meet again (at {join!r})")
    raise unsupported(f"a function built from {listed(names)}")


def _test_rows(width: int) -> Array:
    """Each unit meets both signs at every size, most closely around 1, where activations bend."""
    random = np.random.default_rng(0)
    sizes = np.append(np.logspace(-6, 9, 16), np.linspace(0.1, 6, max(16, 2048 // width)))
    rows = sizes[:, None] * random.normal(0.3, 1, (len(sizes), width))
    return np.vstack([rows, -rows])


def _compute(piece: Sequence[Operation], x: Array) -> Array:
    values = {piece[0]: x}
    for operation in piece[1:]:
        given: list[Any] = [
            values[o] if isinstance(o, Operation) else o for o in operation.operands
        ]
        if operation.operator in REDUCTIONS:
            values[operation] = REDUCTIONS[operation.operator](given[0], axis=1, keepdims=True)
        elif operation.operator == "Concat":
            values[operation] = np.hstack(given)
        else:
            values[operation] = ELEMENTWISE[operation.operator](*given)
    return values[piece[-1]]


def _identify(function: Function, x: Array, reduces: bool) -> list[Step]:
    y = function(x)
    if x.shape[1] == 1 and _agree(y, np.hstack([1 - x, x])):
        return ["both classes"]
    if y.shape != x.shape:
        return []
    if reduces:
        return ["softmax"] if _agree(y, softmax(x)) else _as_layer_norm(function, x, y)
    # The last factor of 0.5 z (1 + erf(...)) may come after the cut.
    above, below = function(np.ones((2, x.shape[1])) * [[1], [-1]])[:, 0].tolist()
    alphas = _as_typed(-below), _as_typed(below / math.expm1(-1))
    for activation in (*ACTIVATIONS.values(), leaky_relu(alphas[0]), elu(alphas[1])):
        for factor in (1, 2):
            if _agree(y, factor * activation.apply(x)):
                return [activation] if factor == 1 else [activation, Affine(2.0)]
    tanh_gelu = x * (1 + np.tanh(math.sqrt(2 / math.pi) * (x + 0.044715 * x**3)))
    if _agree(y, tanh_gelu * (1 if above > 1 else 0.5)):
        raise unsupported(_TANH_GELU)
    return []


def _as_layer_norm(function: Function, x: Array, y: Array) -> list[Step]:
    """A row of zeros shows the shift, a huge row the gain, and a small row then shows epsilon."""
    pattern = np.resize([1.0, -1.0], x.shape[1])
    pattern = (pattern - pattern.mean()) / pattern.std()
    small = 2.0**-10
    shift, huge, damped = function(np.outer([0, 2.0**40, small], pattern))
    gain = (huge - shift) / pattern
    ratio = np.linalg.norm(huge - shift) / np.linalg.norm(damped - shift)
    norm = Norm("layer", gain, shift, epsilon=_as_typed(max(small**2 * (ratio**2 - 1), 0)))
    return [norm] if _agree(y, norm.standardise(x).values * gain + shift) else []


def _agree(found: Array, expected: Array) -> bool:
    return found.shape == expected.shape and np.allclose(found, expected, _TOLERANCE, _TOLERANCE)
