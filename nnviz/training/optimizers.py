"""The update rules, as PyTorch defines them. Each is one pass over the parameters, in place."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from nnviz.basics.arrays import Vector
from nnviz.basics.compiled import compiled

MOMENTUM = 0.9
BETA_1, BETA_2, EPSILON = 0.9, 0.999, 1e-8

# Whatever decays towards 0 ends up denormal, where a processor is up to 100 times slower.
# So values below these, which are far too small to matter, become 0.
TINY = np.float32(1e-30)
TINY_TO_SQUARE = np.float32(1e-17)
ZERO = np.float32(0)


@dataclass(frozen=True)
class Optimizer:
    memories: int  # how many numbers it remembers for each parameter
    update: Callable[..., None]  # (rate, decay, step from 1, parameters, gradient, *memories)


def _sgd(rate: float, decay: float, step: int, w: Vector, gradient: Vector) -> None:
    for i in range(w.size):
        moved = w[i] - np.float32(rate) * (gradient[i] + np.float32(decay) * w[i])
        w[i] = ZERO if abs(moved) < TINY else moved


def _momentum(
    rate: float, decay: float, step: int, w: Vector, gradient: Vector, velocity: Vector
) -> None:
    for i in range(w.size):
        v = np.float32(MOMENTUM) * velocity[i] + (gradient[i] + np.float32(decay) * w[i])
        velocity[i] = ZERO if abs(v) < TINY else v
        moved = w[i] - np.float32(rate) * v
        w[i] = ZERO if abs(moved) < TINY else moved


def _adam(
    rate: float, decay: float, step: int, w: Vector, gradient: Vector, mean: Vector, square: Vector
) -> None:
    # Both averages start at 0, so early on they are scaled up to make good the shortfall.
    stride = np.float32(rate / (1 - BETA_1**step))
    scale = np.float32(1 / math.sqrt(1 - BETA_2**step))
    for i in range(w.size):
        g = gradient[i] + np.float32(decay) * w[i]
        g = ZERO if abs(g) < TINY_TO_SQUARE else g
        m = np.float32(BETA_1) * mean[i] + np.float32(1 - BETA_1) * g
        v = np.float32(BETA_2) * square[i] + np.float32(1 - BETA_2) * g * g
        mean[i] = ZERO if abs(m) < TINY else m
        square[i] = ZERO if v < TINY else v
        w[i] -= stride * (m / (np.sqrt(v) * scale + np.float32(EPSILON)))


OPTIMIZERS = {
    "sgd": Optimizer(0, compiled(_sgd)),
    "momentum": Optimizer(1, compiled(_momentum)),
    "adam": Optimizer(2, compiled(_adam)),
}
