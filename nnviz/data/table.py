"""The cells of a file, parsed but with no roles yet."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from nnviz.basics.once import once
from nnviz.basics.options import suggest
from nnviz.data import arrow
from nnviz.data.changes import Change
from nnviz.data.dataset import Categories, Layout
from nnviz.errors import InputError

# Words that mean "no value" among numbers, though "None" or "unknown" can be a class.
STAND_INS = (
    r"(?i:none|null|nil|na|n\.a\.?|n/?d|missing|unknown|[-–—.*?_]+|#.*[!?]|[-+]?inf(inity)?)"
)
FEW_NUMBERS = 10  # so few different numbers may be the names of categories


@dataclass(frozen=True, eq=False)
class Text:
    """Row i holds `values[codes[i]]`, or no text where the code is -1."""

    codes: NDArray[np.int32]
    values: pa.Array

    def at(self, rows: NDArray[Any]) -> list[str]:
        """The text in rows that have some."""
        texts: list[str] = arrow.take(self.values, self.codes[rows]).to_pylist()
        return texts

    def equals(self, text: str) -> NDArray[np.bool_]:
        return self.matches("".join(f"\\x{{{ord(character):x}}}" for character in text))

    def matches(self, pattern: str) -> NDArray[np.bool_]:
        return np.append(arrow.matches(self.values, pattern), False)[self.codes]


@dataclass(frozen=True, eq=False)
class Field:
    """One column. A cell is a number, a word (text that is no number) or a gap.

    A code such as 007 is held as both number and text, so that it can be shown as written.
    """

    name: str
    numbers: NDArray[Any]  # NaN where the cell is no number
    text: Text | None = None
    named: bool = True  # False where nnviz made the name up
    slot: int | None = None  # the column of the Table's matrix of which `numbers` is a view

    @once
    def number_count(self) -> int:
        if self.numbers.dtype == np.uint8:
            return len(self.numbers)
        return int(np.count_nonzero(self.has_number()))

    @once
    def word_count(self) -> int:
        return int(np.count_nonzero(self.has_word())) if self.text else 0

    @once
    def distinct(self) -> int:
        """How many different values there are."""
        numbers = len(np.unique(self.present())) if self.number_count else 0
        return numbers + self._distinct_words(self.has_word())

    @once
    def is_number(self) -> bool:
        """Whether this is a column of numbers, perhaps with a few slips."""
        if not self.text or not self.word_count or not self.number_count:
            return self.number_count > 0
        slips = self.has_word() & ~self.text.matches(STAND_INS)
        count, filled = int(slips.sum()), self.number_count + self.word_count
        if count >= self.number_count:
            return False
        if count <= max(1, 0.02 * filled):
            return True
        # Among few numbers, a word that recurs is one more category: 0, 1, 2, 3+.
        many_numbers = len(np.unique(self.present())) > FEW_NUMBERS
        return many_numbers and (count <= 0.1 * filled or self._distinct_words(slips) <= 3)

    @once
    def is_whole(self) -> bool:
        return self.is_number and np.array_equal(np.trunc(self.present()), self.present())

    @property
    def gap_count(self) -> int:
        return len(self.numbers) - self.number_count - self.word_count

    def has_number(self) -> NDArray[np.bool_]:
        gaps: NDArray[np.bool_] = np.isnan(self.numbers)
        return ~gaps

    def has_word(self) -> NDArray[np.bool_]:
        if not self.text:
            return np.zeros(len(self.numbers), bool)
        if not self.number_count:
            return self.text.codes >= 0
        return (self.text.codes >= 0) & ~self.has_number()

    def present(self) -> NDArray[Any]:
        """The numbers without the gaps."""
        whole = self.number_count == len(self.numbers)
        return self.numbers if whole else self.numbers[self.has_number()]

    def mean(self) -> float | None:
        values = self.present()
        if len(values) == 0:
            return None
        with np.errstate(over="ignore", invalid="ignore"):
            mean = float(values.sum(dtype=np.float64)) / len(values)
        return mean if np.isfinite(mean) else float((values / len(values)).sum())

    def take(self, rows: NDArray[Any]) -> "Field":
        text = self.text and Text(self.text.codes[rows], self.text.values)
        return Field(self.name, self.numbers[rows], text, self.named)

    def written(self, rows: NDArray[Any]) -> list[str]:
        """Some cells as text; a gap is ""."""
        numbers = self.numbers[rows]
        cells = np.full(len(rows), "", object)
        present = ~np.isnan(numbers)
        cells[present] = [spell(number) for number in numbers[present].tolist()]
        if self.text:
            texts = self.text.codes[rows] >= 0
            cells[texts] = self.text.at(rows[texts])
        return list(cells)

    def shown(self, rows: NDArray[Any]) -> Any:
        """Some cells as a pandas array of one type."""
        import pandas as pd

        if self.text:
            return pd.array([cell or None for cell in self.written(rows)], dtype="str")
        numbers = self.numbers[rows].astype(np.float64)
        if self.is_whole and np.abs(self.present()).max() < 2**53:
            return pd.array(numbers, dtype="Int64") if self.gap_count else numbers.astype(np.int64)
        return numbers

    def categories(self) -> Categories:
        """Each different value as a category: numbers in order, then words in order."""
        has_text = self.text.codes >= 0 if self.text else np.zeros(len(self.numbers), bool)
        plain = self.has_number() & ~has_text
        numbers, number_codes = np.unique(self.numbers[plain], return_inverse=True)
        keys = [(number, spell(number)) for number in numbers.tolist()]
        codes = np.full(len(self.numbers), -1, np.int32)
        codes[plain] = number_codes
        if self.text:
            example = np.full(len(self.text.values), -1)  # a row that holds each text
            example[self.text.codes[has_text]] = np.flatnonzero(has_text)
            used = example >= 0
            codes[has_text] = (len(keys) + np.cumsum(used) - 1)[self.text.codes[has_text]]
            values = np.nan_to_num(self.numbers[example[used]], nan=np.inf).tolist()
            keys += zip(values, self.text.at(example[used]), strict=True)
        order = sorted(range(len(keys)), key=keys.__getitem__)
        ranks = np.append(np.argsort(order), -1).astype(np.int32)
        return Categories(ranks[codes], tuple(keys[position][1] for position in order))

    def _distinct_words(self, rows: NDArray[np.bool_]) -> int:
        return int(np.count_nonzero(np.bincount(self.text.codes[rows]))) if self.text else 0


@dataclass(frozen=True, eq=False)
class Table:
    fields: tuple[Field, ...]
    lines: NDArray[np.int64]  # where each row starts in the file, from 1
    layout: Layout
    skipped: tuple[Change, ...] = ()
    notes: tuple[str, ...] = ()
    guessed_encoding: str | None = None  # a legacy encoding that the user should know of
    as_it_stands: bool = False  # an array: every column is a feature, and no role is guessed
    index: tuple[str, ...] = ()  # the fields that were a DataFrame's index
    digest: str = ""
    matrix: NDArray[Any] | None = None  # the numbers of the fields that have a slot

    @property
    def rows(self) -> int:
        return len(self.lines)

    @property
    def nbytes(self) -> int:
        texts = [field.text for field in self.fields if field.text]
        numbers = [field.numbers for field in self.fields if field.number_count]
        parts = [self.lines, *numbers, *(t.codes for t in texts), *(t.values for t in texts)]
        return sum(part.nbytes for part in parts)

    @once
    def _by_name(self) -> dict[str, Field]:
        return {field.name: field for field in self.fields}

    def field(self, name: str) -> Field:
        if found := self._by_name.get(name) or self._by_name.get(name.strip()):
            return found
        raise InputError(f"There is no column called {name!r}. {suggest(name, self._by_name)}")

    def take(self, rows: NDArray[Any]) -> "Table":
        fields = tuple(field.take(rows) for field in self.fields)
        return replace(self, fields=fields, lines=self.lines[rows], matrix=None)

    def in_file_order(self) -> "Table":
        """Undo gaps=drop, which moves the incomplete rows to the end."""
        return self.take(np.argsort(self.lines)) if np.any(np.diff(self.lines) < 0) else self

    def change(self, reason: str, rows: NDArray[Any]) -> Change:
        """A record of skipping some rows, which quotes their first cells."""
        cells = zip(*(field.written(rows) for field in self.fields[:12]), strict=True)
        return Change.of(reason, self.lines[rows], [", ".join(row).rstrip(", ") for row in cells])


def spell(number: float) -> str:
    """The one text for a number, so that 1 and 1.0 are the same class."""
    return str(int(number)) if number % 1 == 0 and abs(number) < 1e16 else repr(number)
