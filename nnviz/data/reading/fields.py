"""From Arrow columns of any type to Fields."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from nnviz.data import arrow
from nnviz.data.reading import spelling
from nnviz.data.table import Field, Text

_NUMPY_TYPES = {pa.uint8(): np.uint8, pa.float32(): np.float32, pa.float64(): np.float64}
_THREADS_PAY_FROM = 100_000  # rows

Cells = tuple[NDArray[Any], Text | None]


def make_fields(titles: Sequence[str], columns: list[Any], marks: str = ".,") -> tuple[Field, ...]:
    """`marks` are the decimal marks that a column of text may use, the likelier first.

    The list of columns is emptied on the way, so that the table is never in memory twice.
    """

    def convert(position: int) -> Cells:
        column, columns[position] = columns[position], None
        return _cells(column, marks)

    positions = range(len(columns))
    if columns and len(columns[0]) >= _THREADS_PAY_FROM:
        with ThreadPoolExecutor(pa.cpu_count()) as pool:
            cells = list(pool.map(convert, positions))
    else:
        cells = list(map(convert, positions))
    return tuple(
        Field(name, numbers, text, named=bool(title.strip()))
        for name, title, (numbers, text) in zip(distinct_names(titles), titles, cells, strict=True)
    )


def matrix_fields(titles: Sequence[str], matrix: NDArray[Any]) -> tuple[Field, ...]:
    """Views of the columns of a matrix that holds no infinity."""
    return tuple(
        Field(name, matrix[:, slot], named=bool(titles[slot].strip()), slot=slot)
        for slot, name in enumerate(distinct_names(titles))
    )


def distinct_names(titles: Sequence[str]) -> list[str]:
    """An empty title becomes column_3; the second "age" becomes age_2."""
    cleaned = [" ".join(title.split()) for title in titles]
    reserved = set(cleaned)
    copies: dict[str, int] = {}
    names = []
    for position, title in enumerate(cleaned, 1):
        name = stem = title or f"column_{position}"
        while name in copies or (name != title and name in reserved):
            copies[stem] = copies.get(stem, 1) + 1
            name = f"{stem}_{copies[stem]}"
        copies[name] = 1
        names.append(name)
    return names


def _cells(column: Any, marks: str) -> Cells:
    if isinstance(column, pa.ChunkedArray):
        column = pa.concat_arrays(column.chunks) if column.num_chunks else column.combine_chunks()
    if column.type in _NUMPY_TYPES:
        return _from_numbers(column)
    if pa.types.is_dictionary(column.type):
        return _spread(_cells(column.dictionary, marks), column.indices)
    if pa.types.is_integer(column.type) or pa.types.is_floating(column.type):
        numbers, text = _from_numbers(column.cast(pa.float64(), safe=False))
        if pa.types.is_floating(column.type) or not np.any(np.abs(numbers) >= 2**53):
            return numbers, text
    return _from_text(_as_text(column), marks)


def _from_numbers(column: pa.Array) -> Cells:
    numbers = arrow.to_numpy(column, _NUMPY_TYPES[column.type])
    if numbers.dtype == np.uint8 or not np.isinf(numbers).any():
        return numbers, None
    codes = np.select([numbers == np.inf, numbers == -np.inf], [0, 1], -1).astype(np.int32)
    return np.where(codes < 0, numbers, np.nan), Text(codes, pa.array(["inf", "-inf"]))


def _as_text(column: pa.Array) -> pa.Array:
    if pa.types.is_boolean(column.type):
        return pc.utf8_capitalize(column.cast(pa.string()))
    try:
        return column if column.type == pa.string() else column.cast(pa.large_string())
    except pa.ArrowException:  # lists, bytes and other things that are no table cell
        return pa.array([None if cell is None else str(cell) for cell in column.to_pylist()])


def _from_text(column: pa.Array, marks: str) -> Cells:
    """Each different text is looked at once, however many rows hold it."""
    encoded = pc.utf8_trim_whitespace(column).dictionary_encode()
    texts = encoded.dictionary
    is_gap = spelling.find_gaps(texts)
    if unit := spelling.shared_unit(arrow.take(texts, np.flatnonzero(~is_gap)[:1000])):
        texts = pc.replace_substring_regex(texts, f"([0-9.,]){unit}$", r"\1")
    numbers = spelling.parse_numbers(texts, marks[0])
    unread = np.flatnonzero(np.isnan(numbers) & ~is_gap)
    if marks[1:] and len(unread) and arrow.matches(arrow.take(texts, unread), ".*[.,].*").any():
        other = spelling.parse_numbers(texts, marks[1])
        numbers = min(numbers, other, key=lambda each: int(np.isnan(each).sum()))
    kept = np.isnan(numbers) & ~is_gap
    if len(unread) < len(texts):
        kept |= arrow.matches(texts, spelling.CODE)
    codes = np.where(kept, np.cumsum(kept) - 1, -1).astype(np.int32)
    values = texts if kept.all() else arrow.take(texts, np.flatnonzero(kept))
    return _spread((numbers, Text(codes, values) if kept.any() else None), encoded.indices)


def _spread(cells: Cells, indices: pa.Array) -> Cells:
    """From a column's different values to its rows."""
    numbers, text = cells
    positions = arrow.to_numpy(indices.cast(pa.int32()), np.int32, null=-1)
    if text:
        text = Text(np.append(text.codes, np.int32(-1))[positions], text.values)
    if np.isnan(numbers).all():
        return np.broadcast_to(np.nan, len(positions)), text  # takes no memory
    numbers = np.append(numbers, np.nan)
    with np.errstate(over="ignore"):
        halved = numbers.astype(np.float32)
    return (halved if np.array_equal(halved, numbers, equal_nan=True) else numbers)[positions], text
