"""Read text whose cells are divided by a separator.

The layout is decided from the first lines, and Arrow's parser is told it.
"""

import io
import re
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
import pyarrow.csv

from nnviz.data.dataset import Layout
from nnviz.data.names import is_identifier_name
from nnviz.data.options import ReadOptions
from nnviz.data.reading import spelling
from nnviz.data.reading.bounds import check_columns
from nnviz.data.reading.dialect import COMMENT, SPACES, Dialect, Record, guess_dialect
from nnviz.data.reading.fields import make_fields, matrix_fields
from nnviz.data.reading.header import Start, find_start
from nnviz.data.reading.ragged import as_changes, straighten
from nnviz.data.reading.small_numbers import count_line_feeds, parse_small_numbers
from nnviz.data.reading.strays import EMPTY_ROW, TITLE, skip_stray_rows
from nnviz.data.table import Table
from nnviz.errors import InputError
from nnviz.limits import MB, Limits

HEAD_LINES, HEAD_BYTES, FEWEST_HEAD_LINES = 200, 40_000, 12
_CONVERSION_ERROR = re.compile(r"In CSV column #(\d+):.*conversion error")
_MOST_RETRIES = 2  # a slip or two should not send every column down the slow road of text
_BYTE = frozenset(map(str, range(256)))


@dataclass(frozen=True)
class Parser:
    dialect: Dialect
    decimal: str
    attempts: list[list[pa.DataType]]  # types for the columns; the last is all text

    def parse(self, body: pa.Buffer, rows: int, line_breaks: bool) -> list[pa.ChunkedArray] | None:
        """The columns, unless the parser finds ragged rows or another number of them."""
        names = [str(position) for position in range(len(self.attempts[0]))]
        if rows == 0:
            return [pa.nulls(0, pa.string()) for _ in names]
        # Arrow has a cost for each column of each block, so wide tables get large blocks.
        block = min(max(2 * MB, 5_000 * len(names)), 32 * MB)
        read = pyarrow.csv.ReadOptions(column_names=names, block_size=block)
        parse = pyarrow.csv.ParseOptions(
            delimiter=self.dialect.separator,
            quote_char=self.dialect.quote,
            newlines_in_values=line_breaks,
        )
        worded: set[int] = set()  # columns that turned out to hold more than plain numbers
        attempts = list(self.attempts)
        while attempts:
            types = [pa.string() if i in worded else each for i, each in enumerate(attempts[0])]
            convert = pyarrow.csv.ConvertOptions(
                column_types=dict(zip(names, types, strict=True)),
                null_values=spelling.GAPS,
                decimal_point=self.decimal,
                check_utf8=False,
            )
            try:
                parsed = pyarrow.csv.read_csv(pa.BufferReader(body), read, parse, convert)
            except pa.ArrowInvalid as error:
                if not (culprit := _CONVERSION_ERROR.match(str(error))):
                    return None
                worded.add(int(culprit[1]))
                if len(worded) > _MOST_RETRIES:
                    del attempts[0]
            else:
                return parsed.columns if parsed.num_rows == rows else None
        return None


def read_delimited(data: bytes, options: ReadOptions, limits: Limits) -> Table:
    """`data` is UTF-8 whose lines end in a line feed, with or without a carriage return."""
    head = _head(data, limits)
    dialect = guess_dialect(head, options.separator)
    records = dialect.records(head)
    if not any(record.filled for record in records):
        if len(records) < len(head):  # they stopped at an open quote, which this reports
            dialect.split(len(records) + 1, head[len(records)], iter(()))
        raise InputError("The file is empty. Choose one that holds a table.")
    start = find_start(records, dialect.separator, options.header)
    check_columns(len(start.titles), limits)
    above, sample = records[: start.body], records[start.body :]
    cells = {cell for record in sample for cell in record.cells}
    decimal, doubt = (
        (options.decimal, None)
        if options.decimal
        else spelling.guess_decimal(cells, dialect.separator)
    )
    parser = Parser(dialect, decimal, _likely_types(start.titles, sample, decimal))
    marks = options.decimal or decimal + spelling.OTHER_MARK[decimal]
    body = _read_body(data, above, start, parser, marks, limits)
    titles = as_changes(
        (TITLE if record.filled else EMPTY_ROW, record.line, record.text)
        for record in above
        if record is not start.header
    )
    table = replace(
        body,
        layout=Layout(start.header is not None, dialect.separator, decimal),
        skipped=titles + body.skipped,
        notes=tuple(note for note in (start.note, doubt) if note),
    )
    return skip_stray_rows(table, start.titles, trust_first=options.header is False)


def _read_body(
    data: bytes, above: list[Record], start: Start, parser: Parser, marks: str, limits: Limits
) -> Table:
    """Everything below the header, by the quickest way that reads it rightly."""
    text_above = "".join(record.text for record in above)
    offset, first_line = len(text_above.encode()), 1 + text_above.count("\n")
    titles, dialect = start.titles, parser.dialect
    if parser.attempts[0].count(pa.uint8()) == len(titles):
        matrix = parse_small_numbers(data, offset, dialect.separator, len(titles))
        if matrix is not None:
            lines = np.arange(first_line, first_line + len(matrix))
            return Table(matrix_fields(titles, matrix), lines, Layout(), matrix=matrix)
    if columns := _parse_regular(data, offset, parser):
        lines = np.arange(first_line, first_line + len(columns[0]))
        return Table(make_fields(titles, columns, marks), lines, Layout())
    source = io.BytesIO(data)
    source.seek(offset)
    clean = straighten(source, first_line, dialect, start, limits)
    columns = parser.parse(pa.py_buffer(clean.data), len(clean.lines), line_breaks=True)
    if columns is None:
        raise InputError("A row is too long to be read. Check the separator and the quotes.")
    return Table(make_fields(titles, columns, marks), clean.lines, Layout(), clean.skipped)


def _head(data: bytes, limits: Limits) -> list[str]:
    lines: list[str] = []
    size = filled = 0
    for line in io.BytesIO(data):
        if len(line) > 20 * limits.max_columns:  # refuse before the line is cut into cells
            check_columns(1 + (max(map(line.count, b",;\t|")) or line.count(b" ")), limits)
        lines.append(line.decode())
        size += len(line)
        filled += bool(line.strip(b" ,;\t\r\n")) and not COMMENT.match(lines[-1])
        is_enough = filled >= HEAD_LINES or (size > HEAD_BYTES and filled >= FEWEST_HEAD_LINES)
        if is_enough or len(lines) > 100 * HEAD_LINES:
            break
    return lines


def _likely_types(titles: list[str], sample: list[Record], decimal: str) -> list[list[pa.DataType]]:
    """Types for the columns, from the quickest to parse down to text, which always works."""
    byte, number, text = pa.uint8(), pa.float64(), pa.string()
    rows = [record.cells for record in sample if len(record.cells) == len(titles)]
    plain = f"(?!(?:{spelling.CODE})\n)(?:{spelling.PLAIN[decimal]}|{spelling.GAP})\n"
    all_plain = re.compile(f"(?:{plain})*+")
    types = [text] * len(titles)
    for position, column in enumerate(zip(*rows, strict=True)):
        if is_identifier_name(titles[position]):
            continue  # as text, so that a 007 further down is kept
        if _BYTE.issuperset(column):
            types[position] = byte
        elif all_plain.fullmatch("\n".join(column) + "\n"):
            types[position] = number
    wide = [number if each is byte else each for each in types]
    # Bytes are a gamble on the rest of the file, which pays only in a table of pixels.
    attempts = [types] if sum(each is byte for each in types) > 0.9 * len(types) else []
    return [*attempts, wide, [text] * len(titles)]


def _parse_regular(data: bytes, offset: int, parser: Parser) -> list[pa.ChunkedArray] | None:
    """The columns, if each row is one line with the right number of cells, as in most files."""
    end = len(data)
    while end > max(offset, len(data) - 100) and data[end - 1] in b"\r\n":
        end -= 1
    if end <= offset or parser.dialect.separator == SPACES:
        return None
    if _has_awkward_quotes(data, offset, end, parser.dialect):
        return None
    body = pa.py_buffer(data).slice(offset, end - offset)
    breaks = count_line_feeds(np.frombuffer(body, np.uint8))
    return parser.parse(body, breaks + 1, line_breaks=False)


def _has_awkward_quotes(data: bytes, offset: int, end: int, dialect: Dialect) -> bool:
    """Arrow sees no quote that follows a space, and lets the last line leave one open."""
    quote = dialect.quote.encode()
    if data.find(quote, offset) < 0:
        return False
    last_line = data[max(offset, data.rfind(b"\n", offset, end)) : end]
    spaced = (each + b" " + quote for each in (dialect.separator.encode(), b" ", b"\n"))
    is_spaced = b" " + quote in data and any(each in data for each in spaced)
    return is_spaced or last_line.count(quote) % 2 == 1
