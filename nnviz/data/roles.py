"""Which columns are numbers, which are categories, and which would teach a network nothing."""

import numpy as np
from numpy.typing import NDArray

from nnviz.data import arrow
from nnviz.data.dataset import Role
from nnviz.data.names import is_identifier_name, is_index_name, is_personal_name, is_serial_name
from nnviz.data.table import Field

IDENTIFIER, ROW_INDEX, FREE_TEXT = "identifier", "row index", "free text"
DATE, EMPTY, BY_CHOICE = "date", "empty", "by choice"

MANY = 20  # different values; with fewer, it may be chance that none repeats
_MONTH = r"(?i:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_TIME = r"\d{1,2}:\d\d(:\d\d([.,]\d+)?)? ?(?i:[ap]m)? ?(Z|UTC|[-+]\d\d:?\d*)?"
_DAY = (
    r"\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.](\d\d|\d{4})|(19|20)\d\d-[01]\d"
    rf"|\d\d?[- ]{_MONTH}[- ,]+\d{{2,4}}|{_MONTH} \d\d?,? \d{{4}}"
)
_DATE = rf"({_DAY})([T ,]+{_TIME})?|{_TIME}"


def guess_role(field: Field, is_first: bool) -> tuple[Role, str | None]:
    """A role, and for a column that is left out, the reason."""
    if not field.number_count and not field.word_count:
        return "left-out", EMPTY
    if field.is_number:
        reason = _why_not_a_quantity(field, is_first)
        return ("left-out", reason) if reason else ("number", None)
    reason = _why_not_a_category(field)
    return ("left-out", reason) if reason else ("category", None)


def _is_named_identifier(field: Field) -> bool:
    """A store_id with five values is a feature; a customer_id is not."""
    if not is_identifier_name(field.name):
        return False
    filled = field.number_count + field.word_count
    return field.name.lower() == "id" or field.distinct > MANY or field.distinct == filled


def _why_not_a_quantity(field: Field, is_first: bool) -> str | None:
    if _is_named_identifier(field) and field.is_whole:
        return IDENTIFIER
    named_index, named_serial = is_index_name(field.name), is_serial_name(field.name)
    if not (is_first or named_index or named_serial) or not field.is_whole:
        return None
    values = field.present().astype(np.float64)
    if field.distinct == len(values) and (named_index or _counts_rows(values)):
        return ROW_INDEX
    if field.distinct > max(MANY, 0.9 * len(values)):
        is_long_code = not field.named and np.median(values) >= 100_000
        return IDENTIFIER if named_serial or named_index or is_long_code else None
    return None


def _counts_rows(values: NDArray[np.float64]) -> bool:
    """A skipped row leaves a hole in the count, so nearly every step will do."""
    if len(values) < MANY or values[0] not in (0, 1):
        return False
    return bool(np.mean(values[1:] == values[:-1] + 1) >= 0.95)


def _why_not_a_category(field: Field) -> str | None:
    assert field.text
    rows = len(field.numbers)
    examples = arrow.take(field.text.values, field.text.codes[field.has_word()][:100])
    if arrow.matches(examples, _DATE).mean() >= 0.9:
        return DATE
    if _is_named_identifier(field):
        return IDENTIFIER
    never_repeats = field.distinct == rows
    if is_personal_name(field.name) and (field.distinct > 5 * MANY or never_repeats):
        return IDENTIFIER
    if field.distinct > max(MANY, (rows - field.gap_count) / 2) or (
        never_repeats and rows >= MANY / 2
    ):
        is_prose = arrow.matches(examples, r"(?s)(\S+\s+){3}.*").mean() > 0.5
        is_unique = field.distinct >= 0.9 * rows
        return IDENTIFIER if is_unique and not is_prose else FREE_TEXT
    return None


def holds_row_names(first: Field) -> bool:
    """pandas and R write their row numbers or names first, under an empty name."""
    if first.named or (first.is_number and not first.is_whole):
        return False
    return first.distinct == len(first.numbers)
