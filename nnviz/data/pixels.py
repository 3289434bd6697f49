"""Recognise a table in which each row is a square picture."""

from collections.abc import Sequence
from math import isqrt
from typing import Any

import numpy as np
from numpy.typing import NDArray

from nnviz.data.names import common_stem

_USUAL_SIDES = (8, 16, 20, 28, 32, 48, 64, 96, 128)
_PIXEL_STEMS = ("pixel", "pix", "px")


def image_shape(names: Sequence[str], numbers: NDArray[Any]) -> tuple[int, ...] | None:
    """(side, side) for grey pictures; (side, side, 3) or (3, side, side) for colour."""
    count = len(names)
    channels = 1 if isqrt(count) ** 2 == count else 3
    side = isqrt(count // channels)
    if side < 4 or channels * side**2 != count:
        return None
    stem = common_stem(names)
    if stem is None:
        return None
    sample = np.nan_to_num(numbers[:: max(1, len(numbers) // 200)].astype(np.float64))
    if sample.min() < -1 or sample.max() > 255:
        return None
    fills_a_byte = numbers.dtype == np.uint8 and sample.min() == 0 and sample.max() == 255
    looks_right = side in _USUAL_SIDES and (fills_a_byte or _is_smooth(sample, channels))
    if stem not in _PIXEL_STEMS and not looks_right:
        return None
    if channels == 1:
        return side, side
    is_planar = _difference(sample, side**2) < _difference(sample, 3 * side)
    return (3, side, side) if is_planar else (side, side, 3)


def _is_smooth(sample: NDArray[np.float64], channels: int) -> bool:
    """In a picture, neighbours are more alike than pixels taken at random."""
    shuffled = sample[:, np.random.default_rng(0).permutation(sample.shape[1])]
    has_one_scale = np.mean(sample.max(axis=0) > 0.5 * sample.max()) > 0.25
    return bool(has_one_scale) and _difference(sample, channels) < 0.9 * _difference(shuffled, 1)


def _difference(sample: NDArray[np.float64], apart: int) -> float:
    return float(np.abs(sample[:, apart:] - sample[:, :-apart]).mean())
