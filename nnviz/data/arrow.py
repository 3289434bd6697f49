"""Between Arrow and NumPy by way of buffers. Arrow's own converters import pandas, slowly."""

from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import DTypeLike, NDArray


def to_numpy(array: pa.Array, dtype: DTypeLike, null: float = np.nan) -> NDArray[Any]:
    """A view of an array whose type matches `dtype`, or a copy with `null` in its gaps."""
    if len(array) == 0:
        return np.empty(0, dtype)
    values = np.frombuffer(array.buffers()[1], dtype, array.offset + len(array))[array.offset :]
    if not array.null_count:
        return values
    filled = values.astype(np.float32 if values.dtype == np.uint8 else dtype)
    filled[to_mask(array.is_null())] = null
    return filled


def to_mask(flags: pa.Array) -> NDArray[np.bool_]:
    return to_numpy(flags.cast(pa.uint8()), np.bool_)


def take(array: pa.Array, positions: NDArray[Any]) -> pa.Array:
    buffer = pa.py_buffer(np.ascontiguousarray(positions, np.int64))
    return array.take(pa.Array.from_buffers(pa.int64(), len(positions), [None, buffer]))


def matches(texts: pa.Array, pattern: str) -> NDArray[np.bool_]:
    """Which texts match the pattern from end to end."""
    return to_mask(pc.match_substring_regex(texts, f"^(?:{pattern})$"))
