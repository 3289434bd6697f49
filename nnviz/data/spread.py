"""Where each number column's values lie, before scaling and after."""

from dataclasses import dataclass

import numpy as np

from nnviz.basics.arrays import Matrix
from nnviz.data.dataset import Dataset
from nnviz.data.moments import ColumnMoments
from nnviz.data.preprocess import Preprocessor


@dataclass(frozen=True, eq=False)
class ColumnSpreads:
    """Each array has the rows min, lower quartile, median, upper quartile, max, mean and std."""

    names: tuple[str, ...]
    before: Matrix
    after: Matrix


@np.errstate(over="ignore", invalid="ignore")
def column_spreads(data: Dataset, preprocessor: Preprocessor, part: slice) -> ColumnSpreads:
    """For a few of the number columns, over every row. Scaling is linear, so one pass serves."""
    names = preprocessor.numbers[part]
    places = {name: place for place, name in enumerate(data.names("number"))}
    numbers = data.numbers[:, [places[name] for name in names]]
    if numbers.dtype.kind == "f":
        numbers = np.where(np.isnan(numbers), preprocessor.fill[part], numbers)
    moments = ColumnMoments(numbers, None, "zero")
    before = np.vstack([moments.low, moments.quartiles, moments.high, moments.mean, moments.std])
    inputs = np.arange(len(preprocessor.numbers))[part]
    shifted = np.vstack([before[:-1] - preprocessor.offset[inputs], before[-1:]])
    after = shifted / preprocessor.spread[inputs]
    return ColumnSpreads(names, before, after)
