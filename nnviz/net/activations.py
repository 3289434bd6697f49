"""Each activation beside its derivative. A new one needs only an entry in ACTIVATIONS."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from nnviz.basics.arrays import Matrix
from nnviz.basics.compiled import compiled

UNBOUNDED = (-math.inf, math.inf)
SELU_ALPHA, SELU_SCALE = 1.6732632423543772, 1.0507009873554805


@dataclass(frozen=True)
class Activation:
    name: str
    formula: str
    apply: Callable[[Matrix], Matrix]
    slope: Callable[[Matrix, Matrix], Matrix]  # da/dz, given z and a
    init: str  # the initialiser that suits it
    bounds: tuple[float, float] = UNBOUNDED
    # An output beyond these is saturated: the slope is under about 6% of its peak.
    responsive: tuple[float, float] = UNBOUNDED
    rectifies: bool = False  # it is max(z, 0), so its histogram follows from that of z
    alpha: float | None = None  # imported networks bring their own

    @property
    def bounded(self) -> bool:
        return all(map(math.isfinite, self.bounds))

    @property
    def saturates(self) -> bool:
        return self.responsive != UNBOUNDED


def sigmoid(z: Matrix) -> Matrix:
    """1 / (1 + exp(-z)), in one buffer. Where exp overflows, 1 / inf is the right answer."""
    a = np.negative(z)
    with np.errstate(over="ignore"):
        np.exp(a, out=a)
    a += 1
    return np.reciprocal(a, out=a)


@compiled
def _fill_normal_cdf(z: Matrix, out: Matrix) -> None:
    for i in range(z.size):
        out[i] = 0.5 * math.erfc(-z[i] / math.sqrt(2))


def normal_cdf(z: Matrix) -> Matrix:
    """Φ(z). NumPy has no error function."""
    out = np.empty(z.shape, z.dtype)
    _fill_normal_cdf(z.ravel(), out.ravel())
    return out


def _step(z: Matrix) -> Matrix:
    return (z > 0).astype(z.dtype)


def leaky_relu(alpha: float = 0.01) -> Activation:
    return Activation(
        "leaky-relu",
        f"z if z > 0, else {alpha:g} z",
        apply=lambda z: np.maximum(z, 0) + alpha * np.minimum(z, 0),
        slope=lambda z, a: alpha + (1 - alpha) * _step(z),
        init="he",
        alpha=alpha,
    )


def elu(alpha: float = 1.0) -> Activation:
    return _exponential("elu", f"z if z > 0, else {alpha:g} (exp(z) − 1)", alpha, scale=1.0)


def _exponential(name: str, formula: str, alpha: float, scale: float) -> Activation:
    floor = -scale * alpha
    return Activation(
        name,
        formula,
        apply=lambda z: scale * (np.maximum(z, 0) + alpha * np.expm1(np.minimum(z, 0))),
        slope=lambda z, a: np.where(z > 0, scale, a - floor),
        init="lecun",
        bounds=(floor, math.inf),
        responsive=(0.94 * floor, math.inf),
        alpha=alpha,
    )


ACTIVATIONS = {
    activation.name: activation
    for activation in (
        Activation(
            "sigmoid",
            "1 / (1 + exp(−z))",
            apply=sigmoid,
            slope=lambda z, a: a * (1 - a),
            init="glorot",
            bounds=(0, 1),
            responsive=(0.015, 0.985),
        ),
        Activation(
            "tanh",
            "tanh(z)",
            apply=np.tanh,
            slope=lambda z, a: 1 - a * a,
            init="lecun",
            bounds=(-1, 1),
            responsive=(-0.97, 0.97),
        ),
        Activation(
            "relu",
            "max(z, 0)",
            # Against a row of zeros NumPy takes its vector path; against a scalar it does not.
            apply=lambda z: np.maximum(z, np.zeros(z.shape[-1:], z.dtype)),
            slope=lambda z, a: _step(z),
            init="he",
            bounds=(0, math.inf),
            rectifies=True,
        ),
        leaky_relu(),
        elu(),
        _exponential("selu", "1.0507 z if z > 0, else 1.7581 (exp(z) − 1)", SELU_ALPHA, SELU_SCALE),
        Activation(
            "gelu",
            "z Φ(z)",
            apply=lambda z: z * normal_cdf(z),
            slope=lambda z, a: normal_cdf(z) + z * np.exp(-z * z / 2) / math.sqrt(2 * math.pi),
            init="he",
            bounds=(-0.17, math.inf),
        ),
        Activation(
            "silu",
            "z / (1 + exp(−z))",
            apply=lambda z: z * sigmoid(z),
            slope=lambda z, a: a + sigmoid(z) * (1 - a),
            init="he",
            bounds=(-0.279, math.inf),
        ),
        Activation(
            "softsign",
            "z / (1 + |z|)",
            apply=lambda z: z / (1 + np.abs(z)),
            slope=lambda z, a: np.square(1 - np.abs(a)),
            init="lecun",
            bounds=(-1, 1),
            responsive=(-0.76, 0.76),
        ),
        Activation("linear", "z", lambda z: z, lambda z, a: np.ones_like(z), init="lecun"),
    )
}
