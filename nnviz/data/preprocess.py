"""The fitted steps between a table and the first layer: fill, encode, scale."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from nnviz.basics.arrays import Indices, Matrix, Rows, Vector
from nnviz.basics.compiled import compiled
from nnviz.basics.once import once
from nnviz.data.dataset import Dataset
from nnviz.data.encoding import OneHot
from nnviz.data.moments import ColumnMoments
from nnviz.data.scaling import SCALERS
from nnviz.limits import Limits


@dataclass(frozen=True, eq=False)
class Preprocessor:
    """Inputs are laid out as pandas.get_dummies does: the numbers, then each category's values."""

    numbers: tuple[str, ...]  # the number columns
    fill: Vector  # what stands in for a gap in each
    one_hots: tuple[OneHot, ...]
    scaling: str
    offset: Vector  # for every input: (x - offset) / spread
    spread: Vector
    order: tuple[int, ...] | None = None  # a model may take the inputs in another order

    @property
    def width(self) -> int:
        return len(self.offset if self.order is None else self.order)

    @property
    def given(self) -> bool:
        """Whether the offset and spread came with a model, and from no scaling of ours."""
        return self.scaling == "none" and bool(self.offset.any() or (self.spread != 1).any())

    @property
    def description(self) -> str:
        return "the model's own" if self.given else self.scaling.replace("none", "unscaled")

    @once
    def names(self) -> tuple[str, ...]:
        """The name of each input of the first layer."""
        return self._ordered([*self.numbers, *(n for hot in self.one_hots for n in hot.names)])

    @once
    def sources(self) -> tuple[str, ...]:
        """The column that feeds each input."""
        categories = (hot.column for hot in self.one_hots for _ in range(hot.width))
        return self._ordered([*self.numbers, *categories])

    def _ordered(self, texts: list[str]) -> tuple[str, ...]:
        return tuple(texts if self.order is None else (texts[i] for i in self.order))

    def bind(self, data: Dataset) -> Callable[[Rows], Matrix]:
        """A function from rows of `data` to float32 inputs. Columns are matched by name."""
        places = {name: place for place, name in enumerate(data.names("number"))}
        wanted = None if tuple(places) == self.numbers else [places[n] for n in self.numbers]
        categories = [data.categories[hot.column] for hot in self.one_hots]
        slots = [hot.slots(cells) for hot, cells in zip(self.one_hots, categories, strict=True)]

        def inputs(rows: Rows) -> Matrix:
            numbers = data.numbers[rows] if wanted is None else data.numbers[rows][:, wanted]
            lit = [slot[cells.codes[rows]] for slot, cells in zip(slots, categories, strict=True)]
            return self.apply(numbers, lit)

        return inputs

    def apply(self, numbers: NDArray[Any], lit: list[Indices]) -> Matrix:
        """`numbers` is (n, number columns); `lit` gives each category's input for each row."""
        start = len(self.numbers)
        factor = 1 / self.spread
        x = np.empty((len(numbers), len(self.offset)), np.float32)
        numbers = np.ascontiguousarray(numbers).view()
        numbers.flags.writeable = False  # one array type, so one compilation
        _scale(numbers, np.array(self.fill), np.array(self.offset), factor, x)
        x[:, start:] = -self.offset[start:] * factor[start:] + 0.0
        for hot, slots in zip(self.one_hots, lit, strict=True):
            rows = np.flatnonzero(slots >= 0)
            inputs = start + slots[rows]
            x[rows, inputs] = (1 - self.offset[inputs]) * factor[inputs]
            start += hot.width
        return x if self.order is None else x.take(self.order, axis=1)


@compiled
def _scale(numbers: Matrix, fill: Vector, offset: Vector, factor: Vector, x: Matrix) -> None:
    # In float64, so that a column near 1.7e9 keeps a spread of 100.
    for i in range(numbers.shape[0]):
        for j in range(numbers.shape[1]):
            value = np.float64(numbers[i, j])
            x[i, j] = ((value if value == value else fill[j]) - offset[j]) * factor[j]


# A few numbers a column, kept while the Dataset lives, so that a new seed refits nothing.
_MOMENTS: WeakKeyDictionary[Dataset, ColumnMoments] = WeakKeyDictionary()


def column_moments(data: Dataset, rows: Indices | None = None) -> ColumnMoments:
    moments = ColumnMoments(data.numbers, rows, data.options.gaps)
    return _MOMENTS.setdefault(data, moments) if rows is None else moments


def fit_preprocessor(
    data: Dataset, scaling: str, limits: Limits, rows: Indices | None = None
) -> Preprocessor:
    """Fit on the given rows, or all. One-hot inputs stay 0 or 1 under every scaling."""
    if scaling == "auto":
        scaling = "minmax-global" if data.image_shape else "standard"
    one_hots = tuple(OneHot.fit(name, cells, rows) for name, cells in data.categories.items())
    lights = sum(hot.width for hot in one_hots)
    width = data.numbers.shape[1] + lights
    limits.check(
        "max_features", width, f"The table encodes to {width:,} inputs", "Leave some columns out"
    )
    moments = column_moments(data, rows)
    offset, spread = SCALERS[scaling].fit(moments)
    return Preprocessor(
        tuple(data.names("number")),
        moments.fill,
        one_hots,
        scaling,
        np.concatenate([offset, np.zeros(lights)]),
        np.concatenate([spread, np.ones(lights)]),
    )
