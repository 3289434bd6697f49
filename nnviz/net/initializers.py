"""Ways to draw the first weights. A new one needs only an entry in INITIALIZERS."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from nnviz.basics.arrays import Matrix, Vector

Shape = tuple[int, int]  # (in, out)
Drawer = Callable[[int], tuple[Matrix, Vector]]  # a layer's index -> its weights and biases


@dataclass(frozen=True)
class Initializer:
    description: str
    start: Callable[[Sequence[Shape], int], Drawer]  # given every layer's shape, and the seed
    calibrated: bool = False  # each layer is then rescaled to a spread of 1 on the data


def layer_stream(seed: int, index: int, purpose: int = 0) -> np.random.Generator:
    """Each layer has its own stream, so editing one layer leaves the others' draws alone."""
    return np.random.default_rng([seed, index, purpose])


def _from_normals(
    description: str, shape_them: Callable[[Matrix], Matrix], calibrated: bool = False
) -> Initializer:
    """These all start from the same normal draws, so a comparison shows the method alone."""

    def start(shapes: Sequence[Shape], seed: int) -> Drawer:
        def draw(index: int) -> tuple[Matrix, Vector]:
            fan_in, fan_out = shapes[index]
            # A unit at a time, so that widening a layer keeps the units it had.
            normals = layer_stream(seed, index).standard_normal((fan_out, fan_in), np.float32)
            return shape_them(normals.T), np.zeros(fan_out)

        return draw

    return Initializer(description, start, calibrated)


def _orthogonal(normals: Matrix) -> Matrix:
    if normals.shape[0] < normals.shape[1]:
        return _orthogonal(normals.T).T
    q, r = np.linalg.qr(normals)
    signed: Matrix = q * np.copysign(1, np.diag(r))  # QR's own signs would bias the draw
    return signed


def _tenths(normals: Matrix) -> Matrix:
    tenths: Matrix = np.copysign(np.clip(np.round(np.abs(normals) / 2, 1), 0.1, 0.9), normals)
    return tenths


def _scratch_sigmoid(shapes: Sequence[Shape], seed: int) -> Drawer:
    stream = np.random.RandomState(seed)
    layers = [(stream.randn(out, fan_in).T, stream.randn(out)) for fan_in, out in shapes]
    return layers.__getitem__


def _scratch_softmax(shapes: Sequence[Shape], seed: int) -> Drawer:
    stream = np.random.RandomState(seed)
    weights = [stream.randn(*shape) for shape in shapes]
    biases = [stream.rand(out) for _, out in shapes]
    return lambda index: (weights[index], biases[index])


INITIALIZERS = {
    "he": _from_normals("variance 2 / in", lambda w: w * (2 / len(w)) ** 0.5),
    "lecun": _from_normals("variance 1 / in", lambda w: w * (1 / len(w)) ** 0.5),
    "glorot": _from_normals("variance 2 / (in + out)", lambda w: w * (2 / sum(w.shape)) ** 0.5),
    "normal": _from_normals("variance 1", lambda w: w),
    "orthogonal": _from_normals("keeps lengths", _orthogonal),
    "lsuv": _from_normals("tuned to the data", _orthogonal, calibrated=True),
    "zeros": _from_normals("all zero", np.zeros_like),
    "tenths": _from_normals("easy by hand", _tenths),
    "scratch-sigmoid": Initializer("NumPy recipe", _scratch_sigmoid),
    "scratch-softmax": Initializer("NumPy recipe", _scratch_softmax),
}
