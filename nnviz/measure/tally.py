"""The two loops that look at every value: one counts buckets, and one sums each unit."""

import math

import numpy as np
from numpy.typing import NDArray

from nnviz.basics.arrays import Matrix
from nnviz.basics.compiled import compiled
from nnviz.measure.buckets import FIRST_POSITIVE, KEYS, Buckets

# Zeros are spread over several counters, since one that is hit again and again is a bottleneck.
_ZERO_SLOTS = 32
_NON_FINITE = KEYS + _ZERO_SLOTS
_INFINITY_BITS = 0x7F800000
_STRETCH = 1024  # values whose slots are worked out together, with vector instructions
_WIDE_ENOUGH = 256  # units; a narrower row is too short for vector instructions to pay


def count_buckets(values: Matrix) -> Buckets:
    counts = np.zeros(_NON_FINITE + 1, np.uint32)
    _count(_plain(values).view(np.int32).ravel(), np.empty(_STRETCH, np.uint32), counts)
    keys = (counts[:KEYS] != 0).nonzero()[0]
    zeros, non_finite = int(counts[KEYS:_NON_FINITE].sum()), int(counts[_NON_FINITE])
    return Buckets(keys.astype(np.uint16), counts[keys].astype(np.int64), zeros, non_finite)


@np.errstate(invalid="ignore")
def sum_units(
    values: Matrix, inside: tuple[float, float]
) -> tuple[NDArray[np.float64], NDArray[np.float32]]:
    """Two arrays with a column for each unit.

    The first sums the values and their squares, and counts those above 0 and those not `inside`.
    The second holds the lowest and the highest.
    """
    rows, units = values.shape
    abreast = math.gcd(rows, 2 ** max(int(math.log2(_WIDE_ENOUGH / units)), 0))
    width = abreast * units  # several rows are laid side by side, and folded back afterwards
    sums, marks = np.zeros((2, width)), np.zeros((2, width), np.int32)
    lows, highs = np.full(width, np.inf, np.float32), np.full(width, -np.inf, np.float32)
    floor, ceiling = np.array(inside, np.float32)
    laid = _plain(values).reshape(-1, width)
    _sum(laid, floor, ceiling, sums[0], sums[1], marks[0], marks[1], lows, highs)
    extremes = lows.reshape(-1, units).min(axis=0), highs.reshape(-1, units).max(axis=0)
    return np.concatenate([sums, marks]).reshape(4, -1, units).sum(axis=1), np.array(extremes)


def _plain(values: Matrix) -> Matrix:
    """One type and layout, so one compilation."""
    return np.require(values, np.float32, ["C", "W"])


@compiled
def _count(bits: NDArray[np.int32], slots: NDArray[np.uint32], counts: NDArray[np.uint32]) -> None:
    for start in range(0, bits.size, _STRETCH):
        stretch = bits[start : start + _STRETCH]
        for j in range(stretch.size):
            size = np.int32(stretch[j] & 0x7FFFFFFF)
            rank = np.int32(-size) if stretch[j] < 0 else size
            slot = np.int32((rank >> 16) + FIRST_POSITIVE)
            slot = np.int32(KEYS + (j & (_ZERO_SLOTS - 1))) if size == 0 else slot
            slots[j] = np.int32(_NON_FINITE) if size >= _INFINITY_BITS else slot
        for j in range(stretch.size):
            counts[slots[j]] += 1


@compiled
def _sum(
    values: Matrix,
    floor: np.float32,
    ceiling: np.float32,
    sums: NDArray[np.float64],
    squares: NDArray[np.float64],
    positive: NDArray[np.int32],
    outside: NDArray[np.int32],
    lows: NDArray[np.float32],
    highs: NDArray[np.float32],
) -> None:
    for i in range(values.shape[0]):
        for j in range(values.shape[1]):
            wide = np.float64(values[i, j])
            sums[j] += wide
            squares[j] += wide * wide
        for j in range(values.shape[1]):  # apart, since twice as many float32 fit in a vector
            value = values[i, j]
            positive[j] += value > 0
            outside[j] += (value < floor) | (value > ceiling)
            lows[j] = value if value < lows[j] else lows[j]
            highs[j] = value if value > highs[j] else highs[j]
