"""Rows that have the table's width but are no data: empty rows, headings, units and totals."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from nnviz.data.table import STAND_INS, Field, Table, Text

EMPTY_ROW, TITLE = "empty", "title or comment"
_TOTAL = (
    r"(?i:(grand |sub-?)?totals?|totale|sum|average|avg|mean"
    r"|total g[eé]n[eé]ral|summe|gesamt|suma|somme|итого|合计|合計)"
    r"( \(.*\))?:?"
)
_FOOTER_ROWS = 5

Mask = NDArray[np.bool_]
Rows = NDArray[np.int64]


def skip_stray_rows(table: Table, titles: Sequence[str], trust_first: bool) -> Table:
    """`trust_first` keeps a first row of words, which the user said is no header."""
    if table.rows == 0:
        return table
    filled = _count_filled(table)
    empty, repeated = filled == 0, _repeated_headers(table, titles)
    units = _words_for_numbers(table, int(np.argmin(empty)))
    units[0] &= not trust_first
    found = {
        EMPTY_ROW: empty,
        "repeated header": repeated,
        TITLE: _headings(table, filled, empty | repeated) | _comments(table.fields[0]),
        "units or headings in place of numbers": units,
    }
    stray = np.logical_or.reduce(list(found.values()))
    found["totals"] = _totals(table, np.flatnonzero(~stray))
    keep, skipped = np.ones(table.rows, bool), list(table.skipped)
    for reason, rows in found.items():
        if np.any(rows & keep):
            skipped.append(table.change(reason, np.flatnonzero(rows & keep)))
            keep &= ~rows
    return table if keep.all() else replace(table.take(keep), skipped=tuple(skipped))


def _mostly_numbers(field: Field) -> bool:
    return field.number_count > field.word_count


def _count_filled(table: Table) -> NDArray[np.int32]:
    gappy = [field for field in table.fields if field.gap_count]
    filled = np.full(table.rows, len(table.fields) - len(gappy), np.int32)
    for field in gappy:
        filled += field.has_number() | field.has_word()
    return filled


def _repeated_headers(table: Table, titles: Sequence[str]) -> Mask:
    found = np.zeros(table.rows, bool)
    named = [(f, t) for f, t in zip(table.fields, titles, strict=True) if t[:1].isalpha()]
    rows = np.arange(table.rows if named else 0)
    # Columns with few words come first, since they leave few rows to look at.
    for field, title in sorted(named, key=lambda pair: pair[0].word_count):
        if not field.text or len(rows) == 0:
            return found
        rows = rows[field.text.equals(title)[rows]]
    found[rows] = True
    return found


def _headings(table: Table, filled: NDArray[np.int32], breaks: Mask) -> Mask:
    """Rows that hold only a first cell, with a word that no full row has there."""
    first = table.fields[0]
    alone: Mask = (filled == 1) & first.has_word()
    if not first.text or not alone.any() or filled.max() < 2:
        return np.zeros(table.rows, bool)
    alone &= ~np.isin(first.text.codes, first.text.codes[filled > 1])
    if _mostly_numbers(first) or first.distinct < table.rows / 2:
        return alone
    # Among names, it may be a row with every value missing, unless it stands apart.
    is_footer = np.logical_and.accumulate((filled <= 1)[::-1])[::-1]
    alone &= is_footer | np.append(breaks[1:], False) | np.append(False, breaks[:-1])
    return alone


def _comments(first: Field) -> Mask:
    if not first.text:
        return np.zeros(len(first.numbers), bool)
    found = first.text.matches(r"#(\s.*|[-\d.]+)" if _mostly_numbers(first) else r"#\s.*")
    return found if found.mean() < 0.5 else np.zeros_like(found)


def _words_for_numbers(table: Table, first_row: int) -> Mask:
    """Rows with no number, and with words where the numbers should be."""
    numeric = [field for field in table.fields if _mostly_numbers(field)]
    wordy = [(field, field.text) for field in numeric if field.text and field.word_count]
    words = np.zeros(table.rows, np.int32)
    for field, text in wordy:
        words += field.has_word() & ~text.matches(STAND_INS)
    # Words in only a column or two are more likely slips, or values such as "3+".
    found = words >= max(3, len(numeric) / 2)
    if any(field.has_word()[first_row] for field, _ in wordy):  # units, or "-" for no unit
        texts = (field.text for field in table.fields if field.text)
        found[first_row] |= not any(_recurs(text, first_row) for text in texts)
    if found.any():
        for field in numeric:
            found &= ~field.has_number()
    return found


def _recurs(text: Text, row: int) -> bool:
    if text.codes[row] < 0 or text.matches("-+")[row]:
        return False
    return bool(np.count_nonzero(text.codes == text.codes[row]) > 1)


def _totals(table: Table, rows: Rows) -> Mask:
    """Rows that are called a total, or a last row that is the sum of those above it."""
    found = np.zeros(table.rows, bool)
    if len(rows) < 3 or not any(field.number_count for field in table.fields):
        return found
    for field in table.fields:
        if field.text and _mostly_numbers(field):
            found |= field.text.matches(_TOTAL)
        elif field.text:
            found |= _called_total(field.text, rows)
    found[rows[-1]] |= len(rows) > 5 and _is_sum(table, rows)
    return found


def _called_total(text: Text, rows: Rows) -> Mask:
    """Among words, "Average" may be a rating. Totals are rare, and one ends the table."""
    found = np.zeros(len(text.codes), bool)
    for row in rows[::-1][:_FOOTER_ROWS].tolist():
        word = text.at(np.array([row]))[0] if text.codes[row] >= 0 else ""
        same = text.codes == text.codes[row]
        most = max(1, len(rows) / 10) if "total" in word.lower() else 1
        if not re.fullmatch(_TOTAL, word) or np.count_nonzero(same) > most:
            break
        found |= same
    return found


def _is_sum(table: Table, rows: Rows) -> bool:
    sums = 0
    for field in table.fields:
        last = float(field.numbers[rows[-1]])
        if np.isnan(last):
            continue
        above = field.numbers[rows[:-1]].astype(np.float64)
        with np.errstate(over="ignore", invalid="ignore"):
            if not abs(np.nansum(above) - last) <= 1e-4 * abs(last):
                return False
        sums += int(np.count_nonzero(np.nan_to_num(above)) > 2)
    return sums >= 2
