"""Read tables whose columns have types already: DataFrames, arrays and Parquet files."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np
import pyarrow as pa

from nnviz.data.dataset import Layout
from nnviz.data.reading.bounds import check_cells, check_columns, check_unpacked
from nnviz.data.reading.fields import distinct_names, make_fields, matrix_fields
from nnviz.data.table import Field, Table
from nnviz.errors import InputError
from nnviz.limits import Limits

if TYPE_CHECKING:
    import pandas as pd

_TEXT_TYPES = (pa.string(), pa.large_string())


def read_frame(frame: "pd.DataFrame", limits: Limits) -> Table:
    """An index that names the rows comes along as the first columns."""
    check_columns(frame.shape[1], limits)
    index = frame.index
    titles = [" ".join(map(str, n)) if isinstance(n, tuple) else str(n) for n in frame.columns]
    columns = [_column(series) for _, series in frame.items()]
    if any(index.names) or index.dtype.kind not in "iu":
        titles = [str(name or "") for name in index.names] + titles
        columns = [_column(index.get_level_values(i)) for i in range(index.nlevels)] + columns
    table = _table(titles, columns, len(frame), range(len(titles) - frame.shape[1]))
    return replace(table, digest=_digest("", table.fields))


def read_array(source: Any, limits: Limits) -> Table:
    try:
        array = np.asarray(source)
        if array.dtype.kind in "cmM":
            raise TypeError
        if np.ma.is_masked(source):
            array = np.where(source.mask, np.nan, array)
        array = array if array.dtype in (np.uint8, np.float32) else np.asarray(array, np.float64)
    except (TypeError, ValueError, OverflowError, RuntimeError):  # the last is PyTorch's
        raise InputError(
            "Give a path, bytes, a sample's name, a DataFrame, or rows of numbers of equal length."
        ) from None
    if array.ndim != 2:
        raise InputError(
            f"The array's shape is {array.shape}, not (rows, features). "
            "Reshape it: x.reshape(len(x), -1), or x.reshape(1, -1) for one row."
        )
    check_columns(array.shape[1], limits)
    titles, matrix = [""] * array.shape[1], np.array(array, order="C")  # a copy, as in _column
    if matrix.dtype != np.uint8 and np.isinf(matrix).any():
        fields = make_fields(titles, [pa.array(column) for column in matrix.T])
    else:
        fields = matrix_fields(titles, matrix)
    digest = hashlib.sha256(repr((matrix.shape, matrix.dtype.str)).encode())
    digest.update(matrix.reshape(-1).data)
    lines, layout = np.arange(1, len(matrix) + 1), Layout(header=False)
    return Table(fields, lines, layout, as_it_stands=True, digest=digest.hexdigest(), matrix=matrix)


def with_labels(table: Table, labels: Any) -> Table:
    """Add a last column that holds each row's class."""
    values = np.asarray(labels, dtype=None if hasattr(labels, "dtype") else object)
    if values.shape not in ((table.rows,), (table.rows, 1)):
        raise InputError(
            f"The label has shape {values.shape}, and there are {table.rows:,} rows. "
            "Give a column's name, or one class for each row."
        )
    name = distinct_names([*(field.name for field in table.fields), "label"])[-1]
    added = make_fields([name], [_column(values.ravel())])
    return replace(table, fields=table.fields + added, digest=_digest(table.digest, added))


def read_parquet(data: bytes, limits: Limits) -> Table:
    import pyarrow.parquet

    try:
        file = pyarrow.parquet.ParquetFile(pa.BufferReader(data))
        about = file.metadata
        check_columns(about.num_columns, limits)
        check_cells(about.num_rows * about.num_columns, limits)
        groups = map(about.row_group, range(about.num_row_groups))
        check_unpacked(sum(group.total_byte_size for group in groups), limits)
        # As dictionaries, a long text that many rows repeat is held once.
        texts = [field.name for field in file.schema_arrow if field.type in _TEXT_TYPES]
        parsed = pyarrow.parquet.ParquetFile(pa.BufferReader(data), read_dictionary=texts).read()
        index = (parsed.schema.pandas_metadata or {}).get("index_columns", ())
    except (pa.ArrowException, OSError, UnicodeError, json.JSONDecodeError):
        raise InputError("The Parquet file is damaged or cut short. Save it again.") from None
    titles = ["" if name.startswith("__index_level_") else name for name in parsed.column_names]
    positions = [i for i, name in enumerate(parsed.column_names) if name in index]
    return _table(titles, parsed.columns, parsed.num_rows, positions)


def _column(values: Any) -> pa.Array:
    """A copy, so that later edits to the caller's data do not reach the Dataset."""
    try:
        column = pa.array(values.copy(), from_pandas=True)
        if "extension<" in str(column.type):  # periods and intervals read best as pandas shows them
            return pa.array(values.astype("str"), from_pandas=True)
        return column
    except (pa.ArrowException, TypeError, OverflowError):  # cells of mixed types
        return pa.array([None if cell is None else str(cell) for cell in values], pa.string())
    except UnicodeEncodeError:
        raise InputError(
            "A cell holds text that was decoded wrongly. Read the file again with its own "
            "encoding, or give nnviz the file."
        ) from None


def _table(titles: Sequence[str], columns: list[Any], rows: int, index: Sequence[int]) -> Table:
    fields = make_fields(titles, columns)
    names = tuple(fields[position].name for position in index)
    return Table(fields, np.arange(1, rows + 1), Layout(), index=names)


def _digest(before: str, fields: Sequence[Field]) -> str:
    digest = hashlib.sha256(before.encode())
    for field in fields:
        digest.update(repr((field.name, field.numbers.dtype.str, field.numbers.shape)).encode())
        digest.update(np.ascontiguousarray(field.numbers).data)
        if field.text:
            digest.update(field.text.codes.data)
            digest.update(repr(field.text.values.to_pylist()).encode())
    return digest.hexdigest()
