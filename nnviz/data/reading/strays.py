"""Rows that have the table's width but are no data: empty rows, headings, units and totals."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from nnviz.data.table import STAND_INS, Field, Table

EMPTY_ROW = "empty"
_TOTAL = (
    r"(?i:(grand |sub-?)?totals?|totale|sum|summe|gesamt|suma|somme|average|avg|mean|итого|合计|合計)"
    r"( \(.*\))?:?"
)


Mask = NDArray[np.bool_]


def skip_stray_rows(table: Table, titles: Sequence[str], trust_first: bool) -> Table:
    """`trust_first` keeps a first row of words, which the user said is no header."""
    if table.rows == 0:
        return table
    filled = _count_filled(table)
    words_for_numbers = _words_for_numbers(table)
    words_for_numbers[0] &= not trust_first
    found = {
        EMPTY_ROW: filled == 0,
        "repeated header": _repeated_headers(table, titles),
        "title or comment": _headings(table, filled),
        "units or headings in place of numbers": words_for_numbers,
    }
    stray = np.logical_or.reduce(list(found.values()))
    found["totals"] = _totals(table, np.flatnonzero(~stray))
    keep, skipped = np.ones(table.rows, bool), list(table.skipped)
    for reason, rows in found.items():
        if np.any(rows & keep):
            skipped.append(table.change(reason, np.flatnonzero(rows & keep)))
            keep &= ~rows
    return table if keep.all() else replace(table.take(keep), skipped=tuple(skipped))


def _count_filled(table: Table) -> NDArray[np.int32]:
    gappy = [field for field in table.fields if field.gap_count]
    filled = np.full(table.rows, len(table.fields) - len(gappy), np.int32)
    for field in gappy:
        filled += field.has_number() | field.has_word()
    return filled


def _repeated_headers(table: Table, titles: Sequence[str]) -> Mask:
    named = [(field, title) for field, title in zip(table.fields, titles, strict=True) if title]
    rows = np.arange(table.rows if named else 0)
    # Columns with few words come first, since they leave few rows to look at.
    for field, title in sorted(named, key=lambda pair: pair[0].word_count):
        if len(rows) == 0:
            break
        if title[0].isalpha():
            rows = rows[field.has_word()[rows]]
        rows = rows[np.array([cell == title for cell in field.written(rows)], bool)]
    found = np.zeros(table.rows, bool)
    found[rows] = any(title[0].isalpha() for _, title in named)
    return found


def _headings(table: Table, filled: NDArray[np.int32]) -> Mask:
    """Rows that hold only a first cell, with a word that no full row has there."""
    first = table.fields[0]
    alone = (filled == 1) & first.has_word()
    if not first.text or len(table.fields) < 3 or not alone.any() or filled.max() < 3:
        return np.zeros(table.rows, bool)
    return alone & ~np.isin(first.text.codes, first.text.codes[filled > 1])


def _words_for_numbers(table: Table) -> Mask:
    """Rows with no number, and with words in at least half of the number columns."""
    numeric = [field for field in table.fields if field.number_count > field.word_count]
    words = np.zeros(table.rows, np.int32)
    for field in numeric:
        if field.text and field.word_count:
            words += field.has_word() & ~field.text.matches(STAND_INS)
    found = (words > 0) & (2 * words >= len(numeric))
    # Further down, words in a few columns are more likely slips or values such as "3+".
    found[1:] &= words[1:] >= 3
    if found[0] and words[0] == 1:
        found[0] = any(field.word_count == 1 and field.has_word()[0] for field in numeric)
    if found.any():
        for field in numeric:
            found &= ~field.has_number()
    return found


def _totals(table: Table, rows: NDArray[np.int64]) -> Mask:
    """Last rows that are called a total, or a last row that is the sum of those above it."""
    found = np.zeros(table.rows, bool)
    if len(rows) < 3:
        return found
    for field in table.fields:
        found[rows] |= _called_total(field, rows) if field.word_count else False
    if len(rows) > 5 and _is_sum(table, rows):
        found[rows[-1]] = True
    return found if any(field.number_count for field in table.fields) else np.zeros_like(found)


def _called_total(field: Field, rows: NDArray[np.int64]) -> Mask:
    assert field.text
    called = field.text.matches(_TOTAL)[rows]
    if not called.any() or field.number_count > field.word_count:
        return called
    # Among words, "Average" may be a rating. A total comes once, with no data after it.
    footer = np.logical_and.accumulate(called[::-1])[::-1]
    codes = field.text.codes[rows]
    is_once = np.bincount(codes[called], minlength=len(field.text.values) + 1)[codes] == 1
    is_rating = field.text.matches("(?i:average|mean)")[rows] & (len(rows) < 20)
    return footer & is_once & ~is_rating


def _is_sum(table: Table, rows: NDArray[np.int64]) -> bool:
    sums = 0
    for field in table.fields:
        last = float(field.numbers[rows[-1]])
        if not field.number_count or np.isnan(last):
            continue
        above = field.numbers[rows[:-1]].astype(np.float64)
        with np.errstate(over="ignore", invalid="ignore"):
            if not abs(np.nansum(above) - last) <= 1e-4 * abs(last):
                return False
        sums += np.count_nonzero(np.nan_to_num(above)) > 2
    return sums >= 2
