"""Straighten out the lines that a fast parser would refuse or misread."""

import csv
import io
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from nnviz.data.changes import EXCERPT, Change
from nnviz.data.reading.bounds import check_unpacked
from nnviz.data.reading.dialect import COMMENT, SPACES, Dialect, Record
from nnviz.data.reading.header import Start
from nnviz.data.reading.spelling import is_word
from nnviz.data.reading.strays import EMPTY_ROW, TITLE
from nnviz.errors import InputError
from nnviz.limits import Limits

_MOST_SKIPPED = 200_000  # lines, beyond two for each row that is kept

Skip = tuple[str, int, str]  # reason, line and text


@dataclass(frozen=True, eq=False)
class Straightened:
    data: bytes  # rows that all have the table's width
    lines: NDArray[np.int64]  # where each of them started
    skipped: tuple[Change, ...]


def straighten(
    source: Iterable[bytes], number: int, dialect: Dialect, start: Start, limits: Limits
) -> Straightened:
    """`source` gives the lines below the header, of which the first is line `number`."""
    clean, lines = io.BytesIO(), []
    skipped: list[Skip] = []
    following = map(bytes.decode, source)
    out = io.TextIOWrapper(clean, "utf-8", newline="")
    writer = csv.writer(out, delimiter=dialect.separator, quotechar=dialect.quote)
    width = len(start.titles)
    for line in following:
        regular = " ".join(line.split()) + "\n" if dialect.separator == SPACES else line
        if _is_regular(regular, dialect, width):
            out.write(regular)
            lines.append(number)
            number += 1
            continue
        record = dialect.split(number, line, following)
        if cells := _fit_row(record, dialect, start):
            writer.writerow(cells)
            lines.append(number)
            check_unpacked(clean.tell(), limits)  # short rows grow as they are padded
        else:
            skipped.append((_why_skipped(record, width), number, record.text[:EXCERPT]))
            _check_skipped(len(skipped), len(lines))
        number += record.text.count("\n")
    out.flush()
    return Straightened(clean.getvalue(), np.array(lines, np.int64), as_changes(skipped))


def as_changes(skipped: Iterable[Skip]) -> tuple[Change, ...]:
    lines, texts = defaultdict(list), defaultdict(list)
    for reason, line, text in skipped:
        lines[reason].append(line)
        texts[reason].append(text.rstrip())
    return tuple(Change.of(reason, lines[reason], texts[reason]) for reason in lines)


def _is_regular(line: str, dialect: Dialect, width: int) -> bool:
    has_width = line.count(dialect.separator) == width - 1
    return has_width and dialect.quote not in line and not line.isspace()


def _fit_row(record: Record, dialect: Dialect, start: Start) -> list[str] | None:
    """The row at the table's width, where no cell's column is in doubt."""
    cells, width = record.cells, len(start.titles)
    if len(cells) < start.fewest_cells or not record.filled:
        return None
    if not any(cells[width:]):
        return cells[:width] + [""] * (width - len(cells))
    if dialect.separator == "\t" and record.filled == width:  # tabs doubled to line things up
        return [cell for cell in cells if cell]
    return None


def _why_skipped(record: Record, width: int) -> str:
    if not record.filled:
        return EMPTY_ROW
    if COMMENT.match(record.text) or (record.filled == 1 and is_word(record.cells[0])):
        return TITLE
    return f"{'fewer' if len(record.cells) < width else 'more'} cells than the {width:,} columns"


def _check_skipped(skipped: int, kept: int) -> None:
    if skipped > _MOST_SKIPPED + 2 * kept:
        raise InputError(
            "Most lines are empty or have another number of cells than the first rows. "
            "Check the separator, or keep one table in the file."
        )
