"""What ONNX operators compute, in NumPy. These run on constants and test rows, never on data."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from nnviz.formats.guards import Array
from nnviz.formats.onnx.file import Node
from nnviz.net.activations import normal_cdf, sigmoid


def _erfc(x: Array) -> Array:
    return 2 * normal_cdf(np.array(x * -np.sqrt(2), np.float64, ndmin=1)).reshape(np.shape(x))


ELEMENTWISE: dict[str, Callable[..., Any]] = {
    "Add": np.add,
    "Sub": np.subtract,
    "Mul": np.multiply,
    "Div": lambda a, b: a // b if a.dtype.kind == "i" else a / b,
    "Pow": lambda a, b: np.power(a, b),
    "Max": lambda a, b: np.maximum(a, b),
    "Min": lambda a, b: np.minimum(a, b),
    "Greater": np.greater,
    "GreaterOrEqual": np.greater_equal,
    "Less": np.less,
    "Where": np.where,
    "Neg": np.negative,
    "Abs": np.abs,
    "Sqrt": np.sqrt,
    "Reciprocal": lambda x: 1 / x,
    "Exp": np.exp,
    "Erf": lambda x: 1 - _erfc(x),
    "Erfc": _erfc,  # not in the standard, but Keras writes it for GELU
    "Tanh": np.tanh,
    "Sigmoid": lambda x: sigmoid(np.atleast_1d(x)).reshape(np.shape(x)),
    "Relu": lambda x: np.maximum(x, 0),
}

REDUCTIONS: dict[str, Callable[..., Any]] = {
    "ReduceMean": np.mean,
    "ReduceSum": np.sum,
    "ReduceMax": np.max,
}


def axes_of(node: Node, inputs: Sequence[Any]) -> tuple[int, ...] | None:
    """Newer opsets moved the axes from an attribute to the second input."""
    axes = node.attributes.get("axes", inputs[1] if len(inputs) > 1 else None)
    return None if axes is None else tuple(np.ravel(axes).tolist())


def _reshape(node: Node, inputs: Sequence[Array]) -> Array:
    x, sizes = inputs
    return x.reshape([size or x.shape[axis] for axis, size in enumerate(sizes.tolist())])


def _flatten(node: Node, inputs: Sequence[Array]) -> Array:
    before = inputs[0].shape[: node.attributes.get("axis", 1)]
    return inputs[0].reshape(int(np.prod(before)), -1)


# These change a shape and leave the values in their order.
RESHAPES: dict[str, Callable[[Node, Sequence[Array]], Array]] = {
    "Identity": lambda node, inputs: inputs[0],
    "Reshape": _reshape,
    "Flatten": _flatten,
    "Squeeze": lambda node, inputs: np.squeeze(inputs[0], axes_of(node, inputs)),
    "Unsqueeze": lambda node, inputs: np.expand_dims(inputs[0], axes_of(node, inputs) or ()),
}


def _slice(node: Node, inputs: Sequence[Array]) -> Array:
    x, start, end, *rest = inputs
    step = rest[1].item() if len(rest) > 1 else 1
    (_,) = x.shape  # only a list of sizes is ever sliced
    return x[start.item() : end.item() : step]


def _cast(node: Node, inputs: Sequence[Array]) -> Array:
    from onnx.helper import tensor_dtype_to_np_dtype

    return inputs[0].astype(tensor_dtype_to_np_dtype(node.attributes["to"]))


ON_CONSTANTS: dict[str, Callable[[Node, Sequence[Array]], Any]] = {
    **RESHAPES,
    "Constant": lambda node, inputs: next(iter(node.attributes.values()), None),
    "Cast": _cast,
    "CastLike": lambda node, inputs: inputs[0].astype(inputs[1].dtype),
    "Concat": lambda node, inputs: np.concatenate(inputs, node.attributes["axis"]),
    "Gather": lambda node, inputs: np.take(inputs[0], inputs[1], node.attributes.get("axis", 0)),
    "Slice": _slice,
    "Transpose": lambda node, inputs: inputs[0].transpose(node.attributes.get("perm")),
}
