"""One-hot encoding: an input for each common value of a category column."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from nnviz.basics.arrays import Indices
from nnviz.data.dataset import Categories

MOST_INPUTS = 64  # for one column; past that the rarest values share the last input


@dataclass(frozen=True)
class OneHot:
    column: str
    values: tuple[str, ...]
    pooled: bool = False  # whether one more input stands for every other value

    @classmethod
    def fit(
        cls, column: str, cells: Categories, rows: Indices | None, most: int = MOST_INPUTS
    ) -> Self:
        codes = cells.codes if rows is None else cells.codes[rows]
        counts = np.bincount(codes + 1, minlength=len(cells.values) + 1)[1:]
        kept = np.flatnonzero(counts)
        pooled = len(kept) > most
        if pooled:
            kept = np.sort(np.argsort(-counts, kind="stable")[: most - 1])
        return cls(column, tuple(cells.values[code] for code in kept), pooled)

    @property
    def width(self) -> int:
        return len(self.values) + self.pooled

    @property
    def names(self) -> list[str]:
        values = (*self.values, "(other)")[: self.width]
        return [f"{self.column}={value}" for value in values]

    def slots(self, cells: Categories) -> Indices:
        """The input that each code lights, or -1 for none. The last entry is for gaps."""
        known = {value: slot for slot, value in enumerate(self.values)}
        other = len(self.values) if self.pooled else -1
        return np.array([*(known.get(value, other) for value in cells.values), -1])
