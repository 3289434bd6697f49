"""A table as nnviz understood it: the columns, their roles and what was changed on the way."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
from numpy.typing import NDArray

from nnviz.data.changes import Changes
from nnviz.data.options import ReadOptions

if TYPE_CHECKING:
    import pandas as pd

    from nnviz.data.table import Table

Role = Literal["number", "category", "label", "left-out"]


@dataclass(frozen=True)
class Column:
    name: str
    role: Role
    reason: str | None
    missing: int
    mean: float | None  # of the file's values, before filling and scaling


@dataclass(frozen=True, eq=False)
class Categories:
    """Row i holds `values[codes[i]]`, or a gap where the code is -1. Values are sorted."""

    codes: NDArray[np.int32]
    values: tuple[str, ...]
    merged: tuple[tuple[str, str], ...] = ()  # other spellings, and the value each was read as


@dataclass(frozen=True)
class Layout:
    """How the file was read. What does not apply to its kind is None."""

    header: bool = True
    separator: str | None = None  # " " stands for any run of spaces and tabs
    decimal: str | None = None
    encoding: str | None = None
    sheet: str | None = None
    sheets: tuple[str, ...] = ()  # a workbook's sheets, or the files in a zip


@dataclass(frozen=True, eq=False, repr=False)
class Dataset:
    name: str
    columns: tuple[Column, ...]  # in file order
    numbers: NDArray[Any]  # (rows, number columns), C order, read-only; NaN marks a gap
    categories: dict[str, Categories]  # the category columns, in file order
    labels: Categories | None
    identifiers: tuple[str, ...]  # the columns that tell a person which row is which
    continuous_label: str | None  # a likely label that is a quantity, cut into classes or not
    image_shape: tuple[int, ...] | None  # for a table of pixels
    headline: str
    notes: tuple[str, ...]
    changes: Changes
    options: ReadOptions
    digest: str  # of the content and the options
    table: "Table"  # every cell, so that roles can change without the file; shares `numbers`

    def __repr__(self) -> str:
        return f"<Dataset {self.name}: {self.headline}>"

    @property
    def rows(self) -> int:
        return len(self.numbers)

    @property
    def classes(self) -> tuple[str, ...]:
        return self.labels.values if self.labels else ()

    @property
    def label(self) -> str | None:
        return next(iter(self.names("label")), None)

    @property
    def layout(self) -> Layout:
        return self.table.layout

    @property
    def header(self) -> bool:
        return self.layout.header

    @property
    def file_digest(self) -> str:
        """The SHA-256 of the file's bytes (of the cells, for a DataFrame or an array)."""
        return self.table.digest

    @property
    def lines(self) -> NDArray[np.int64]:
        """The line of the file on which each row starts, from 1."""
        return self.table.lines[: self.rows]

    @property
    def nbytes(self) -> int:
        coded = [*self.categories.values(), *([self.labels] if self.labels else [])]
        return self.table.nbytes + sum(each.codes.nbytes for each in coded)

    def names(self, role: Role) -> list[str]:
        return [column.name for column in self.columns if column.role == role]

    def cells(
        self, names: Iterable[str] | None = None, rows: slice | NDArray[Any] = slice(None)
    ) -> "pd.DataFrame":
        """The file's own values in any columns, indexed by row from 0."""
        import pandas as pd

        chosen = np.arange(self.rows)[rows]
        fields = self.table.fields if names is None else map(self.table.field, names)
        return pd.DataFrame({field.name: field.shown(chosen) for field in fields}, index=chosen)
