"""The one loop that looks at every value: it counts buckets and sums each unit."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from nnviz.basics.arrays import Matrix
from nnviz.basics.compiled import compiled
from nnviz.measure.buckets import FIRST_POSITIVE, KEYS, Buckets

# Zeros are spread over several counters. ReLU makes so many that one would be a bottleneck.
_ZERO_SLOTS = 32
_NON_FINITE = KEYS + _ZERO_SLOTS
_INFINITY_BITS = 0x7F800000


class Tally(NamedTuple):
    buckets: Buckets
    sums: NDArray[np.float64]  # (4, units): values, squares, how many above 0, how many outside
    extremes: NDArray[np.float32]  # (2, units): lowest, highest


def tally(values: Matrix, inside: tuple[float, float]) -> Tally:
    """Tally a block of shape (rows, units), counting also the values beyond `inside`."""
    values = np.require(values, np.float32, ["C", "W"])  # one layout, so one compilation
    units = values.shape[1]
    counts = np.zeros(_NON_FINITE + 1, np.uint32)
    sums = np.zeros((2, units))
    marks = np.zeros((2, units), np.int32)
    extremes = np.repeat(np.array([[np.inf], [-np.inf]], np.float32), units, axis=1)
    low, high = np.array(inside, np.float32)
    slots = np.empty(units, np.uint32)
    _tally(values, values.view(np.int32), low, high, slots, counts, sums, marks, extremes)
    keys = (counts[:KEYS] != 0).nonzero()[0]
    zeros, non_finite = int(counts[KEYS:_NON_FINITE].sum()), int(counts[_NON_FINITE])
    buckets = Buckets(keys.astype(np.uint16), counts[keys].astype(np.int64), zeros, non_finite)
    return Tally(buckets, np.concatenate([sums, marks]), extremes)


@compiled
def _tally(
    values: Matrix,
    bits: NDArray[np.int32],
    low: np.float32,
    high: np.float32,
    slots: NDArray[np.uint32],
    counts: NDArray[np.uint32],
    sums: NDArray[np.float64],
    marks: NDArray[np.int32],
    extremes: NDArray[np.float32],
) -> None:
    # The inner loops are kept apart so that all but the last compile to vector instructions.
    rows, units = values.shape
    for i in range(rows):
        for j in range(units):
            wide = np.float64(values[i, j])
            sums[0, j] += wide
            sums[1, j] += wide * wide
        for j in range(units):
            value = values[i, j]
            marks[0, j] += value > 0
            marks[1, j] += (value < low) | (value > high)
            extremes[0, j] = value if value < extremes[0, j] else extremes[0, j]
            extremes[1, j] = value if value > extremes[1, j] else extremes[1, j]
        for j in range(units):
            size = np.int32(bits[i, j] & 0x7FFFFFFF)
            rank = np.int32(-size) if bits[i, j] < 0 else size
            slot = np.int32((rank >> 16) + FIRST_POSITIVE)
            slot = np.int32(KEYS + (j & (_ZERO_SLOTS - 1))) if size == 0 else slot
            slots[j] = np.int32(_NON_FINITE) if size >= _INFINITY_BITS else slot
        for j in range(units):
            counts[slots[j]] += 1
