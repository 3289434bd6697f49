"""Read a sheet of a workbook, by the same rules as text."""

import csv
import io
import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from nnviz.basics.options import suggest
from nnviz.data.dataset import Layout
from nnviz.data.options import ReadOptions
from nnviz.data.reading.bounds import check_columns, check_unpacked
from nnviz.data.reading.delimited import read_delimited
from nnviz.data.table import Table, spell
from nnviz.errors import InputError
from nnviz.limits import Limits

_CELL_BYTES = 32  # what the workbook library sets aside for a cell, empty or not


def read_workbook(data: bytes, options: ReadOptions, limits: Limits) -> Table:
    """Unless a sheet is named, read the visible one with the most cells."""
    from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        names = book.sheet_names
        visible = [s.name for s in book.sheets_metadata if s.visible == SheetVisibleEnum.Visible]
        wanted = [choose_sheet(names, options.sheet)] if options.sheet else visible or names
        sheets = (book.get_sheet_by_name(name, load_merged_cells=False) for name in wanted)
        sheet = max(sheets, key=lambda s: s.height * s.width)
    except InputError:
        raise
    except (CalamineError, OSError, ValueError):
        raise InputError(
            "The file is no workbook, or is damaged or locked. Save it again as .xlsx or CSV."
        ) from None
    check_columns(sheet.width, limits)
    first_row = sheet.start[0] if sheet.start else 0
    text = io.StringIO()
    text.write("\n" * first_row)  # so that line numbers are the sheet's row numbers
    writer = csv.writer(text)
    for row in sheet.to_python():
        writer.writerow(map(_cell, row))
        check_unpacked(text.tell(), limits)
    table = read_delimited(text.getvalue().encode(), options.patch({"separator": ","}), limits)
    note = f"The workbook has {len(names):,} sheets; {sheet.name} was read."
    return replace(
        table,
        layout=Layout(table.layout.header, sheet=sheet.name, sheets=tuple(names)),
        notes=(note, *table.notes) if len(names) > 1 else table.notes,
    )


def check_sheet_areas(xml: bytes, limits: Limits) -> None:
    """A sheet is held as a full rectangle, so one far-off cell can ask for gigabytes."""
    letters = max(
        set(re.findall(rb' r=["\']([A-Z]{1,4})\d', xml)), key=lambda x: (len(x), x), default=b""
    )
    width = sum((letter - 64) * 26**place for place, letter in enumerate(reversed(letters)))
    height = max(map(int, set(re.findall(rb' r=["\'][A-Z]+(\d{1,10})', xml))), default=0)
    check_unpacked(_CELL_BYTES * width * height, limits)


def choose_sheet(names: Sequence[str], wanted: str | None) -> str:
    if wanted is not None and wanted not in names:
        raise InputError(f"There is no sheet called {wanted!r}. {suggest(wanted, names)}")
    return wanted or names[0]


def _cell(value: Any) -> str:
    return spell(value) if isinstance(value, float) else " ".join(str(value).splitlines())
