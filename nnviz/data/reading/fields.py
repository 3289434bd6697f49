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


def make_fields(
    titles: Sequence[str], columns: Sequence[Any], marks: str = ".,"
) -> tuple[Field, ...]:
    """`marks` are the decimal marks that a column of text may use, the likelier first."""
    if columns and len(columns[0]) >= _THREADS_PAY_FROM:
        with ThreadPoolExecutor(pa.cpu_count()) as pool:
            cells = list(pool.map(lambda column: _cells(column, marks), columns))
    else:
        cells = [_cells(column, marks) for column in columns]
    return tuple(
        Field(name, numbers, text, named=bool(title.strip()))
        for name, title, (numbers, text) in zip(distinct_names(titles), titles, cells, strict=True)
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
    texts, codes = encoded.dictionary, arrow.to_numpy(encoded.indices, np.int32, null=-1)
    numbers = spelling.parse_numbers(texts, marks[0])
    is_word = np.isnan(numbers) & ~arrow.matches(texts, spelling.GAP)
    if marks[1:] and is_word.any():
        other = spelling.parse_numbers(texts, marks[1])
        if np.isnan(other).sum() < np.isnan(numbers).sum():
            numbers, is_word = other, np.isnan(other) & ~arrow.matches(texts, spelling.GAP)
    if np.isnan(numbers).all():
        kept, by_row = is_word, np.broadcast_to(np.nan, len(codes))  # takes no memory
    else:
        kept = is_word | arrow.matches(texts, spelling.CODE)
        by_row = np.append(numbers, np.nan)[codes]
    if not kept.any():
        return by_row, None
    new_codes = np.append(np.where(kept, np.cumsum(kept) - 1, -1), -1).astype(np.int32)
    return by_row, Text(new_codes[codes], arrow.take(texts, np.flatnonzero(kept)))
