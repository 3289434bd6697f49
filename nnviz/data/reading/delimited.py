"""Read text whose cells are divided by a separator.

The layout is decided from the first lines, and Arrow's parser is told it. Lines that the parser
would refuse or misread are straightened out first.
"""

import csv
import io
import re
from collections import defaultdict
from itertools import chain, islice

import numpy as np
import pyarrow as pa
import pyarrow.csv
from numpy.typing import NDArray

from nnviz.data.changes import Change
from nnviz.data.dataset import Layout
from nnviz.data.names import is_identifier_name
from nnviz.data.options import ReadOptions
from nnviz.data.reading import spelling
from nnviz.data.reading.dialect import COMMENT, SPACES, Dialect, Record, guess_dialect
from nnviz.data.reading.fields import make_fields
from nnviz.data.reading.header import Start, find_start
from nnviz.data.reading.strays import EMPTY_ROW, skip_stray_rows
from nnviz.data.table import Table
from nnviz.errors import InputError
from nnviz.limits import MB, Limits

HEAD_LINES, HEAD_BYTES, FEWEST_HEAD_LINES = 200, 40_000, 12
_BYTE = frozenset(map(str, range(256)))
_CODE = re.compile(spelling.CODE)

Skipped = defaultdict[str, list[tuple[int, str]]]  # reason: line numbers and texts


def read_delimited(data: bytes, options: ReadOptions, limits: Limits) -> Table:
    """`data` is UTF-8 whose lines end in a line feed, with or without a carriage return."""
    head = _head(data, limits)
    dialect = guess_dialect(head, options.separator)
    records = dialect.records(head)
    if not any(record.filled for record in records):
        _straighten(data, 0, 1, dialect, Start([], None, 0, 0), defaultdict(list))  # open quote?
        raise InputError("The file is empty. Choose one that holds a table.")
    start = find_start(records, options.header)
    check_columns(len(start.titles), limits)
    above, sample = records[: start.body], records[start.body :]
    cells = chain.from_iterable(record.cells for record in sample)
    decimal = options.decimal or spelling.guess_decimal(cells, dialect.separator)

    skipped: Skipped = defaultdict(list)
    for record in above:
        if record is not start.header:
            reason = "title or comment" if record.filled else EMPTY_ROW
            skipped[reason].append((record.line, record.text.rstrip()))
    text_above = "".join(record.text for record in above)
    offset, first_line = len(text_above.encode()), 1 + text_above.count("\n")
    attempts = _likely_types(start.titles, sample, decimal)
    parsed = _parse_regular(data, offset, dialect, decimal, attempts)
    if parsed is not None:
        lines = np.arange(first_line, first_line + parsed.num_rows)
    else:
        clean, lines = _straighten(data, offset, first_line, dialect, start, skipped)
        parsed = _parse_straightened(clean, lines, dialect, decimal, attempts)

    marks = options.decimal or decimal + spelling.OTHER_MARK[decimal]
    table = Table(
        make_fields(start.titles, parsed.columns, marks),
        lines,
        Layout(start.header is not None, dialect.separator, decimal),
        tuple(Change.of(reason, *zip(*found, strict=True)) for reason, found in skipped.items()),
        notes=(start.note,) if start.note else (),
    )
    return skip_stray_rows(table, start.titles, trust_first=options.header is False)


def check_columns(count: int, limits: Limits) -> None:
    limits.check("max_columns", count, f"The table has {count:,} columns", "Keep fewer columns")


def _head(data: bytes, limits: Limits) -> list[str]:
    lines: list[str] = []
    size = filled = 0
    for line in io.BytesIO(data):
        if len(line) > limits.max_columns:  # refuse before the line is cut into cells
            check_columns(max(map(line.count, b",;\t|")), limits)
        lines.append(line.decode())
        size += len(line)
        filled += bool(line.strip(b" ,;\t\r\n"))
        if filled >= HEAD_LINES or (size > HEAD_BYTES and filled >= FEWEST_HEAD_LINES):
            break
        if len(lines) > 100 * HEAD_LINES:
            break
    return lines


def _likely_types(titles: list[str], sample: list[Record], decimal: str) -> list[list[pa.DataType]]:
    """Types for the columns, from the quickest to parse down to text, which always works."""
    rows = [record.cells for record in sample if len(record.cells) == len(titles)]
    plain = re.compile(f"{spelling.PLAIN[decimal]}|{spelling.GAP}")
    types = [pa.string()] * len(titles)
    for position, column in enumerate(zip(*rows, strict=True)):
        cells = set(column)
        if is_identifier_name(titles[position]):
            continue  # as text, so that a 007 further down is kept
        if cells <= _BYTE:
            types[position] = pa.uint8()
        elif all(plain.fullmatch(cell) and not _CODE.fullmatch(cell) for cell in cells):
            types[position] = pa.float64()
    wide = [pa.float64() if each == pa.uint8() else each for each in types]
    # Bytes are a gamble on the rest of the file, which pays only in a table of pixels.
    attempts = [types] if types.count(pa.uint8()) > 0.9 * len(types) else []
    return [*attempts, wide, [pa.string()] * len(titles)]


def _parse_regular(
    data: bytes, offset: int, dialect: Dialect, decimal: str, attempts: list[list[pa.DataType]]
) -> pa.Table | None:
    """The rows, if each is one line with the right number of cells, as in most files."""
    end = len(data)
    while end > offset and data[end - 1] in b"\r\n":
        end -= 1
    quote = dialect.quote.encode()
    has_quotes = data.find(quote, offset) >= 0
    if end <= offset or dialect.separator == SPACES:
        return None
    if has_quotes and _has_awkward_quotes(data, offset, end, dialect):
        return None
    body = pa.py_buffer(data).slice(offset, end - offset)
    parsed = _parse(body, dialect, decimal, attempts, line_breaks=False)
    if parsed is None or (has_quotes and parsed.num_rows != data.count(b"\n", offset, end) + 1):
        return None
    return parsed


def _has_awkward_quotes(data: bytes, offset: int, end: int, dialect: Dialect) -> bool:
    """Arrow sees no quote that follows a space, and lets the last line leave one open."""
    quote = dialect.quote.encode()
    last_line = data[max(offset, data.rfind(b"\n", offset, end)) : end]
    spaced = (dialect.separator.encode() + b" " + quote, b"  " + quote, b"\n " + quote)
    is_spaced = b" " + quote in data and any(each in data for each in spaced)
    return is_spaced or last_line.count(quote) % 2 == 1


def _parse_straightened(
    clean: bytes,
    lines: NDArray[np.int64],
    dialect: Dialect,
    decimal: str,
    attempts: list[list[pa.DataType]],
) -> pa.Table:
    if not clean:
        return pa.table({str(i): pa.nulls(0, pa.string()) for i in range(len(attempts[0]))})
    parsed = _parse(pa.py_buffer(clean), dialect, decimal, attempts, line_breaks=True)
    if parsed is None or parsed.num_rows != len(lines):
        raise InputError("The rows cannot be told apart. Save the file again as CSV.")
    return parsed


def _parse(
    body: pa.Buffer,
    dialect: Dialect,
    decimal: str,
    attempts: list[list[pa.DataType]],
    line_breaks: bool,
) -> pa.Table | None:
    names = [str(position) for position in range(len(attempts[0]))]
    # Arrow has a cost for each column of each block, so wide tables get large blocks.
    block = min(max(2 * MB, 10_000 * len(names)), max(32 * MB, body.size // 64))
    read = pyarrow.csv.ReadOptions(column_names=names, block_size=block)
    parse = pyarrow.csv.ParseOptions(
        delimiter=dialect.separator,
        quote_char=dialect.quote,
        newlines_in_values=line_breaks,
        ignore_empty_lines=False,
    )
    for types in attempts:
        convert = pyarrow.csv.ConvertOptions(
            column_types=dict(zip(names, types, strict=True)),
            null_values=spelling.GAPS,
            decimal_point=decimal,
            check_utf8=False,
        )
        try:
            return pyarrow.csv.read_csv(pa.BufferReader(body), read, parse, convert)
        except pa.ArrowInvalid as error:
            if "conversion error" not in str(error):
                break
    return None


def _straighten(
    data: bytes, offset: int, number: int, dialect: Dialect, start: Start, skipped: Skipped
) -> tuple[bytes, NDArray[np.int64]]:
    """Write the rows again, all of one width, and give the line on which each started."""
    source, clean, lines = io.BytesIO(data), io.BytesIO(), []
    source.seek(offset)
    following = map(bytes.decode, source)
    out = io.TextIOWrapper(clean, "utf-8", newline="")
    writer = csv.writer(out, delimiter=dialect.separator, quotechar=dialect.quote)
    width, is_exact = len(start.titles), dialect.separator != SPACES
    for line in following:
        if is_exact and dialect.quote not in line and line.count(dialect.separator) == width - 1:
            out.write(line)
            lines.append(number)
            number += 1
            continue
        record = dialect.split(number, line, following)
        if cells := _fit_row(record, dialect, start):
            writer.writerow(cells)
            lines.append(number)
        else:
            skipped[_why_skipped(record, width)].append((number, record.text.rstrip()))
        number += record.text.count("\n")
    out.flush()
    return clean.getvalue(), np.array(lines, np.int64)


def _fit_row(record: Record, dialect: Dialect, start: Start) -> list[str] | None:
    """The row at the table's width, where no cell's column is in doubt."""
    cells, width = record.cells, len(start.titles)
    if len(cells) < start.fewest_cells or not record.filled:
        return None
    if not any(cells[width:]):
        return list(islice(chain(cells, [""] * width), width))
    if dialect.separator == "\t" and record.filled == width:  # tabs doubled to line things up
        return [cell for cell in cells if cell]
    return None


def _why_skipped(record: Record, width: int) -> str:
    if not record.filled:
        return EMPTY_ROW
    if COMMENT.match(record.text) or (record.filled == 1 and spelling.is_word(record.cells[0])):
        return "title or comment"
    return f"{'fewer' if len(record.cells) < width else 'more'} cells than the {width:,} columns"
