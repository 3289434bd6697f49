"""Samples drawn from a fixed seed, by RandomState, whose streams NumPy never changes."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.random import RandomState
from numpy.typing import NDArray

ROWS = 600


def spiral() -> bytes:
    random, arm = RandomState(0), np.arange(ROWS) % 3
    radius = random.uniform(0.05, 1, ROWS)
    angle = 2 * np.pi * arm / 3 + 5 * radius + random.normal(0, 0.18, ROWS)
    return _csv(_polar(radius, angle), [f"arm {'ABC'[each]}" for each in arm])


def circles() -> bytes:
    random, ring = RandomState(0), np.arange(ROWS) % 2
    radius = 0.4 + 0.6 * ring + random.normal(0, 0.08, ROWS)
    points = _polar(radius, random.uniform(0, 2 * np.pi, ROWS))
    return _csv(points, [("inner", "outer")[each] for each in ring])


def xor() -> bytes:
    random = RandomState(0)
    points = random.uniform(0.05, 1, (ROWS, 2)) * random.choice([-1, 1], (ROWS, 2))
    return _csv(points, ["same sign" if x * y > 0 else "opposite signs" for x, y in points])


def blobs() -> bytes:
    blob = np.arange(ROWS) % 4
    centres = np.array([[-2, -1.5], [-1.5, 2], [2, 1.5], [1.5, -2]])
    points = RandomState(0).normal(centres[blob], 0.7)
    return _csv(points, [f"blob {'ABCD'[each]}" for each in blob])


def noise() -> bytes:
    return _csv(RandomState(0).standard_normal((1000, 100)))


def _polar(radius: NDArray[Any], angle: NDArray[Any]) -> NDArray[Any]:
    return np.column_stack([radius * np.cos(angle), radius * np.sin(angle)])


def _csv(points: NDArray[Any], classes: Sequence[str] = ()) -> bytes:
    count = points.shape[1]
    pattern = ",".join(["%.4f"] * count)
    lines = [",".join(f"x{i + 1}" for i in range(count))]
    lines += [pattern % tuple(row) for row in points.tolist()]
    if classes:
        lines = [f"{line},{name}" for line, name in zip(lines, ["class", *classes], strict=True)]
    return "\n".join([*lines, ""]).encode()
