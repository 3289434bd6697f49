"""Where the table starts, and whether its first row names the columns."""

import re
from dataclasses import dataclass
from itertools import islice, pairwise

from nnviz.data.reading.dialect import COMMENT, SPACES, Record, usual_width
from nnviz.data.reading.spelling import is_number, is_word
from nnviz.errors import InputError

_HASH = re.compile(r"^#\s+")  # NumPy writes its header as a comment
_MOST_COLUMNS = 200  # of a wide table, so many are enough to tell names from values
_YEARS = range(1800, 2100)


@dataclass(frozen=True)
class Start:
    titles: list[str]  # one for each column, "" where the file gives none
    header: Record | None
    body: int  # the position, among the records, of the first after the header
    fewest_cells: int  # a row this short lacks only cells that the file's rows usually lack
    note: str | None = None


def find_start(records: list[Record], separator: str, header: bool | None) -> Start:
    """`header` is the user's word on whether there is one."""
    width = usual_width(records)
    rows = [r for r in records if len(r.cells) == width and _could_be_row(r)] or records
    first = _first_data_row(rows)
    above = [r for r in records if r.line < first.line and not _is_title(r, first, separator)]
    # Titles and group headings have fewer names than the header has; units come after it.
    fitting = [record for record in above if _could_be_header(record, width)]
    names = max(fitting, key=lambda record: _header_rank(record, width), default=None)
    if names is None:
        below = [row for row in rows if row.line > first.line]
        if header or (header is None and _names_the_columns(first, below)):
            names = first
        elif header is None and above:
            _check_not_a_header(above[-1], first)
    if names is None or header is False:
        return Start([""] * width, None, records.index(names or first), width)
    return _fit_header(names, records.index(names) + 1, [r for r in rows if r is not names], width)


def _is_title(record: Record, first: Record, separator: str) -> bool:
    """A remark, or a sentence whose commas or spaces make it look like cells."""
    is_remark = bool(COMMENT.match(record.text))
    if is_remark and record.text.startswith("@"):  # an ARFF declaration
        return True
    if len(_titles(record)) == len(first.cells):
        return False
    if separator == SPACES:
        return is_remark or abs(len(record.cells) - len(first.cells)) > 1
    return is_remark or (separator + " " in record.text and separator + " " not in first.text)


def _check_not_a_header(record: Record, first: Record) -> None:
    """Too few names for the rows: most likely, unquoted decimal commas have cut cells in two."""
    is_names = record.filled == len(record.cells) > 1 and all(map(is_word, record.cells))
    if is_names and record.line + 1 == first.line:
        raise InputError(
            f"Line {record.line:,} has {record.filled:,} names, but the rows have "
            f"{len(first.cells):,} cells. Check for unquoted separators inside cells, "
            "or set header to false."
        )


def _could_be_row(record: Record) -> bool:
    """A spreadsheet pads its title with separators, so that it is as wide as a row."""
    if record.filled == 1 and len(record.cells) > 1 and is_word(record.cells[0]):
        return False
    return record.filled > 0 and not (COMMENT.match(record.text) and _is_prose(record))


def _is_prose(record: Record) -> bool:
    return not any(is_number(cell) for cell in record.cells[1:]) and " " in record.cells[0]


def _could_be_header(record: Record, width: int) -> bool:
    lone_title = record.filled == 1 and width > 1 and bool(record.cells[0])
    return len(_titles(record)) >= width - 1 and 2 * record.filled >= width and not lone_title


def _header_rank(record: Record, width: int) -> tuple[bool, bool, int]:
    titles = _titles(record)
    nearly_full = len(titles) == width and record.filled >= width - 1
    return not COMMENT.match(record.text), nearly_full, record.filled + (not titles[0])


def _titles(record: Record) -> list[str]:
    if record.cells[:1] == ["#"] and record.text.startswith("# "):
        return record.cells[1:]
    return [_HASH.sub("", cell) for cell in record.cells[:1]] + record.cells[1:]


def _first_data_row(rows: list[Record]) -> Record:
    """The first row with numbers where the table has numbers; else the first with a usual word."""
    later = [row.cells for row in rows[len(rows) // 2 :][:20]]
    columns = islice(enumerate(zip(*later, strict=False)), _MOST_COLUMNS)
    numeric = [position for position, cells in columns if _are_numbers(cells)]
    if not numeric and len(rows) >= 20:
        values = [set(cells) - {""} for cells in zip(*(r.cells for r in rows[5:]), strict=False)]
        familiar = (row for row in rows[:5] if any(map(set.__contains__, values, row.cells)))
        return next(familiar, rows[0])
    for row in rows:
        cells = [row.cells[i] for i in numeric if i < len(row.cells)]
        words = sum(map(is_word, cells))
        if not words or words < sum(map(is_number, cells)) or _recurs(row, rows, numeric):
            return row
    return rows[0]


def _are_numbers(cells: tuple[str, ...]) -> bool:
    different = set(cells)
    return sum(map(is_number, different)) > sum(map(is_word, different))


def _recurs(row: Record, rows: list[Record], numeric: list[int]) -> bool:
    """Whether its words are values such as "3+", found again in rows unlike it."""
    others = [other.cells for other in rows if other.cells != row.cells]
    words = (i for i in numeric if i < len(row.cells) and is_word(row.cells[i]))
    return all(any(cells[i : i + 1] == [row.cells[i]] for cells in others) for i in words)


def _names_the_columns(first: Record, below: list[Record]) -> bool:
    """For a first row that is not simply words above numbers."""
    others = [row.cells for row in below if row.cells != first.cells]
    columns = list(zip(*others, strict=False)) or [()] * len(first.cells)
    pairs = list(zip(first.cells, columns, strict=False))
    worded = [(cell, column) for cell, column in pairs if is_word(cell)]
    # A word above a column of identifiers would be new, whether it is a name or not.
    telling = [(cell, column) for cell, column in worded if _repeats_or_counts(column)]
    words = [cell in column for cell, column in telling or worded]
    numbers = [cell for cell in first.cells if is_number(cell)]
    if 2 * sum(words) >= len(words) > 0:  # its words are found again below
        return False
    if not numbers:
        return bool(words)
    # A new word above a column of recurring values is a name, not one more value.
    names = sum(
        is_word(cell) and cell not in column and _repeats_or_counts(column)
        for cell, column in pairs
    )
    has_fractions = any(
        is_number(cell)
        and not all(each.lstrip("-").isdigit() for each in column if is_number(each))
        for cell, column in pairs
    )
    has_name = names > 0 or first.cells[0] == ""
    return names > len(numbers) + 1 or _are_numbered_names(numbers, has_name, has_fractions)


def _repeats_or_counts(column: tuple[str, ...]) -> bool:
    return len(column) >= 4 * len(set(column)) > 0 or _are_numbers(column)


def _are_numbered_names(cells: list[str], has_name: bool, has_fractions: bool) -> bool:
    """Numbers as names: pandas' 0, 1, 2, years, or rising wavelengths beside a name."""
    if all(cell.isdecimal() and len(cell) < 9 for cell in cells):
        start = int(cells[0])
        if [int(cell) for cell in cells] == list(range(start, start + len(cells))):
            if start in _YEARS and len(cells) > 1:
                return True
            if start == 0:
                return len(cells) > 2 or has_name or (len(cells) == 2 and has_fractions)
            if start == 1:
                return len(cells) > 7 or (has_name and len(cells) > 1)
    try:
        values = [float(cell) for cell in cells]
    except ValueError:
        return False
    return has_name and len(values) > 4 and all(a < b for a, b in pairwise(values))


def _fit_header(header: Record, body: int, rows: list[Record], width: int) -> Start:
    titles, note = _titles(header), None
    if len(titles) < width and rows and not any(row.cells[-1] for row in rows):
        return Start([*titles, ""], header, body, len(titles))  # rows end in a separator
    if len(titles) < width:
        titles = [""] * (width - len(titles)) + titles
        note = "The header is one name short, so the first column was taken to have none."
    elif any(titles[width:]):
        note = "The header has more names than most rows have cells; the last cells are gaps."
    named = max((position for position, title in enumerate(titles, 1) if title), default=width)
    ends_empty = not any(any(row.cells[named:]) for row in rows)
    return Start(titles, header, body, min(width, named) if ends_empty else width, note)
