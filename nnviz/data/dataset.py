"""A table as nnviz understood it: the columns, their roles and what was changed on the way."""

from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from nnviz.data.options import ReadOptions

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


@dataclass(frozen=True, eq=False)
class Dataset:
    name: str
    header: bool
    columns: tuple[Column, ...]  # in file order
    numbers: NDArray[Any]  # (rows, number columns), C order, read-only; NaN marks a gap
    categories: dict[str, Categories]  # the category columns, in file order
    labels: Categories | None
    notes: tuple[str, ...]
    image_shape: tuple[int, ...] | None  # for a table of pixels
    options: ReadOptions
    digest: str  # of the content and the options

    @property
    def rows(self) -> int:
        return len(self.numbers)

    @property
    def classes(self) -> tuple[str, ...]:
        return self.labels.values if self.labels else ()

    @property
    def label(self) -> str | None:
        return next(iter(self.names("label")), None)

    def names(self, role: Role) -> list[str]:
        return [column.name for column in self.columns if column.role == role]
