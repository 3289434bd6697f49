"""Tables as CSV files in which users' text stays text."""

import re
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import pandas as pd

# A spreadsheet runs a cell that starts like this, unless the whole of it is a number.
_FORMULA = re.compile(r"(?![+-][\d.]+(?:[eE][+-]?\d+)?\Z)(?:\s*[=+\-@]|[\t\r])")


def to_csv(table: "pd.DataFrame") -> bytes:
    import pandas as pd
    import pyarrow as pa
    from pyarrow import csv

    columns = [
        pa.array(cells if pd.api.types.is_numeric_dtype(cells) else _text_cells(cells))
        for _, cells in table.items()
    ]
    sink = pa.BufferOutputStream()
    csv.write_csv(pa.table(columns, names=[_as_text(name) for name in table.columns]), sink)
    return bytes(sink.getvalue())


def _text_cells(cells: "pd.Series[Any]") -> "pd.Series[Any]":
    codes, values = cells.factorize()
    texts = [*map(_as_text, values), None]
    return type(cells)(texts, dtype="str").take(codes)


def _as_text(value: object) -> str:
    text = str(value)
    return f"'{text}" if _FORMULA.match(text) else text
