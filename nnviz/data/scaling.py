"""Ways to scale the number columns. A new one needs only an entry in SCALERS."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from nnviz.basics.arrays import Vector
from nnviz.data.moments import ColumnMoments


@dataclass(frozen=True)
class Scaler:
    """Every scaling is (x - offset) / spread. They differ in how they choose the two."""

    description: str
    formula: str
    choose: Callable[[ColumnMoments], tuple[Vector, Vector]]

    @np.errstate(over="ignore")
    def fit(self, columns: ColumnMoments) -> tuple[Vector, Vector]:
        offset, spread = self.choose(columns)
        # A constant 0.1 has a std of 1e-17. Dividing by that would turn rounding into signal.
        constant = spread <= np.maximum(np.abs(offset) * 1e-14, 1e-300)
        return offset, np.where(constant, 1.0, np.minimum(spread, np.finfo(np.float64).max))


def _whole_table(columns: ColumnMoments) -> tuple[Vector, Vector]:
    low, high = columns.low.min(initial=np.inf), columns.high.max(initial=-np.inf)
    return np.full_like(columns.low, low), np.full_like(columns.low, high - low)


def _standard(columns: ColumnMoments) -> tuple[Vector, Vector]:
    constant = columns.low == columns.high
    return np.where(constant, columns.low, columns.mean), np.where(constant, 0, columns.std)


SCALERS = {
    "none": Scaler(
        "as in the file",
        "x",
        lambda c: (np.zeros(c.numbers.shape[1]), np.ones(c.numbers.shape[1])),
    ),
    "minmax": Scaler(
        "0 to 1, each column",
        "(x − column min) / (column max − column min)",
        lambda c: (c.low, c.high - c.low),
    ),
    "minmax-global": Scaler(
        "0 to 1, whole table", "(x − table min) / (table max − table min)", _whole_table
    ),
    "standard": Scaler("mean 0, std 1", "(x − column mean) / column std", _standard),
    "robust": Scaler(
        "resists outliers",
        "(x − column median) / column interquartile range",
        lambda c: (c.quartiles[1], c.quartiles[2] - c.quartiles[0]),
    ),
}
