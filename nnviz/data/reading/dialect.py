"""Which characters divide and quote cells, judged from the first lines."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain

from nnviz.data.reading.spelling import is_number
from nnviz.errors import InputError

SPACES = " "  # as a separator, any run of spaces and tabs
COMMENT = re.compile(r"\s*(#|//|%|;;;\s+-?\*|@\w+)")
_UNSPLIT = re.compile(r"[,;\t|]|^[-\d.]+\s+[-\d.]+(\s|$)")  # a cell that holds several cells


@dataclass(frozen=True)
class Record:
    """A row of cells, which a quoted line break can spread over several lines."""

    line: int
    cells: list[str]
    text: str

    @property
    def filled(self) -> int:
        return len(self.cells) - self.cells.count("")


@dataclass(frozen=True)
class Dialect:
    separator: str
    quote: str = '"'

    def split(self, number: int, line: str, following: Iterator[str]) -> Record:
        """The record that starts with `line`, taking more lines while a quote is open."""
        lines = [line]
        if self.quote not in line:
            cells = line.split(None if self.separator == SPACES else self.separator)
        elif self.separator == SPACES:
            cells = self._split_spaced(line)
        else:
            cells = self._split_quoted(number, lines, following)
        return Record(number, [cell.strip() for cell in cells], "".join(lines))

    def records(self, lines: Iterable[str]) -> list[Record]:
        """The records in the first lines of a file, up to any quote that is left open."""
        records: list[Record] = []
        following, number = iter(lines), 1
        for line in following:
            try:
                records.append(self.split(number, line, following))
            except InputError:
                break
            number += records[-1].text.count("\n")
        return records

    def _split_spaced(self, line: str) -> list[str]:
        quote = self.quote
        found = re.findall(rf"{quote}((?:[^{quote}]|{quote}{quote})*){quote}|(\S+)", line)
        return [bare or quoted.replace(quote * 2, quote) for quoted, bare in found]

    def _split_quoted(self, number: int, lines: list[str], following: Iterator[str]) -> list[str]:
        def feed() -> Iterator[str]:
            yield lines[0]
            for line in following:
                lines.append(line)
                yield line
            lines.append("")  # the file ended inside the quote

        def read(source: Iterable[str], strict: bool) -> list[str]:
            rows = csv.reader(
                source,
                delimiter=self.separator,
                quotechar=self.quote,
                skipinitialspace=True,
                strict=strict,
            )
            return next(rows)

        try:
            try:
                return read(feed(), strict=True)
            except csv.Error:
                if len(lines) > 1:
                    raise
                return read(lines, strict=False)  # only a stray character after a closing quote
        except csv.Error:
            if len(lines) == 1:
                raise InputError(f"A cell on line {number:,} is too long. Shorten it.") from None
            raise InputError(
                f"A quote ({self.quote}) opens on line {number:,} and is not closed. "
                "Close it or remove it."
            ) from None


def guess_dialect(lines: list[str], separator: str | None) -> Dialect:
    """The separator that cuts the lines most evenly and cleanly; of equals, the first here."""
    text = "".join(lines)
    quote = max("\"'", key=lambda mark: len(_quoted(mark).findall(text)) if mark in text else 0)
    if separator:
        return Dialect(separator, quote)
    bare = _quoted(quote).sub("quoted", text) if quote in text else text
    marks = [mark for mark in ("\t", ";", "|", ",", SPACES) if mark in bare]
    if "\t" in bare and SPACES not in bare:
        marks.append(SPACES)
    fits = {mark: _fit(Dialect(mark, quote), io.StringIO(bare)) for mark in marks}
    if any(fits.values()):
        return Dialect(max(marks, key=fits.__getitem__), quote)
    # In a file of one column nothing fits, and any comma is part of a cell.
    return Dialect(";" if "," in bare else ",", quote)


def usual_width(records: list[Record]) -> int:
    """The most common number of cells; of equals, the one that comes last."""
    rows = [r for r in records if r.filled and not COMMENT.match(r.text)]
    widths = Counter(len(record.cells) for record in reversed(rows or records))
    several = [(width, count) for width, count in widths.most_common() if width > 1]
    if not several:
        return 1
    # Titles above the table, however many, are no vote for one column.
    width, count = several[0]
    start = next(i for i, row in enumerate(rows or records) if len(row.cells) == width)
    below = sum(len(row.cells) == 1 for row in rows[start:])
    return width if count > below or count > widths[1] else 1


def _quoted(quote: str) -> re.Pattern[str]:
    """A whole cell in quotes, whatever the separator is."""
    inside = f"(?:[^{quote}\\n]|{quote}{quote})*+"
    return re.compile(rf"(?<![^,;|\s]){quote}{inside}{quote}(?![^,;|\s])")


def _fit(dialect: Dialect, lines: Iterable[str]) -> float:
    records = dialect.records(lines)
    width = usual_width(records)
    if width == 1:
        return 0
    rows = [record.cells for record in records if len(record.cells) == width]
    cells = Counter(chain.from_iterable(rows))
    unsplit = sum(n for cell, n in cells.items() if _UNSPLIT.search(cell) and not is_number(cell))
    clean = 1 - unsplit / cells.total()
    if dialect.separator == SPACES and clean < 0.9:
        return 0
    return len(rows) / len(records) * (1 + clean)
