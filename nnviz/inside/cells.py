"""One row's values as the file has them, with any that a person typed in their place."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from nnviz.basics.arrays import Matrix
from nnviz.basics.once import once
from nnviz.data.dataset import Categories
from nnviz.data.preprocess import Preprocessor
from nnviz.probe import Probe

Cell = float | str | None  # None is a gap


class Scaling(NamedTuple):
    """How a cell became an input: (value - offset) / spread."""

    cell: Cell
    value: float  # the cell, what fills its gap, or a category's 0 or 1
    offset: float
    spread: float


@dataclass(frozen=True, eq=False)
class Cells:
    probe: Probe
    row: int
    typed: Mapping[str, Cell]

    @property
    def preprocessor(self) -> Preprocessor:
        return self.probe.model.preprocessor

    @once
    def _places(self) -> dict[str, int]:
        return {name: place for place, name in enumerate(self.probe.data.names("number"))}

    def __getitem__(self, column: str) -> Cell:
        return self.typed[column] if column in self.typed else self.in_file(column)

    def in_file(self, column: str) -> Cell:
        data = self.probe.data
        if cells := data.categories.get(column):
            code = cells.codes[self.row]
            return cells.values[code] if code >= 0 else None
        value = data.numbers[self.row, self._places[column]]
        return None if np.isnan(value) else float(str(value))  # float32's own shortest digits

    def numbers(self) -> Matrix:
        """The table's number columns, as a block of one row."""
        numbers = self.probe.data.numbers[self.row : self.row + 1].astype(np.float64)
        for column, cell in self.typed.items():
            if column in self._places:
                numbers[0, self._places[column]] = np.nan if cell is None else cell
        return numbers

    def inputs(self) -> Matrix:
        """What enters layer 1. Typed values meet the fitted scaling, as new rows would."""
        if not self.typed:
            return self.probe.inputs(slice(self.row, self.row + 1))
        wanted = [self._places[name] for name in self.preprocessor.numbers]
        lit = [np.array([slot]) for slot in self._lit]
        return self.preprocessor.apply(self.numbers()[:, wanted], lit)

    def scaling(self, position: int) -> Scaling:
        """The working behind one input of layer 1."""
        steps = self.preprocessor
        place = position if steps.order is None else steps.order[position]
        cell = self[steps.sources[position]]
        if place < len(steps.numbers):
            value = float(steps.fill[place] if cell is None else cell)
        else:
            starts = np.cumsum([len(steps.numbers), *(hot.width for hot in steps.one_hots)])
            lit = [
                start + slot for start, slot in zip(starts, self._lit, strict=False) if slot >= 0
            ]
            value = float(place in lit)
        return Scaling(cell, value, float(steps.offset[place]), float(steps.spread[place]))

    @once
    def _lit(self) -> list[int]:
        """Which of each category column's inputs is 1, or -1 for none."""
        slots = []
        for hot in self.preprocessor.one_hots:
            cell = self[hot.column]
            alone = Categories(np.zeros(1, np.int32), () if cell is None else (str(cell),))
            slots.append(int(hot.slots(alone)[0]))
        return slots
