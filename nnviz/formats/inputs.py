"""Rebuild the preprocessing of a foreign model from what its owner states."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from nnviz.basics.arrays import Indices, Vector
from nnviz.data.dataset import Dataset
from nnviz.data.encoding import OneHot
from nnviz.data.moments import ColumnMoments
from nnviz.data.preprocess import Preprocessor, column_moments
from nnviz.data.scaling import SCALERS
from nnviz.errors import InputError
from nnviz.formats.chain import Folded
from nnviz.formats.guards import listed
from nnviz.formats.layout import Feed, truth_of, values_of
from nnviz.formats.options import ImportOptions


def stated_preprocessor(
    data: Dataset, feeds: Sequence[Feed], scaling: str, options: ImportOptions, rows: Indices | None
) -> Preprocessor:
    """Any fitting uses `rows` alone. No rare value is pooled, since the model's owner did not."""
    numbers = tuple(data.names("number"))
    values = {column: dict.fromkeys(values_of(data, column)) for column in data.categories}
    for column, value in feeds:
        if value is not None:
            values[column][value] = None
    one_hots = tuple(OneHot(column, tuple(known)) for column, known in values.items())
    lights = [Feed(hot.column, value) for hot in one_hots for value in hot.values]
    places = {feed: place for place, feed in enumerate([*map(Feed, numbers), *lights])}
    order = [places[feed] for feed in feeds]

    truths = {column for column in data.categories if truth_of(data, column)}
    is_number = [f.value is None or f.column in truths for f in feeds]
    scaled = [
        f for f, number in zip(feeds, is_number, strict=True) if number or options.scale_one_hot
    ]
    offset, spread = np.zeros(len(places)), np.ones(len(places))
    chosen = [places[feed] for feed in scaled]
    offset[chosen], spread[chosen] = _fitted(data, scaled, scaling, rows)
    preprocessor = Preprocessor(
        numbers,
        column_moments(data, rows).fill,
        one_hots,
        scaling,
        offset,
        spread,
        None if order == list(range(len(places))) else tuple(order),
    )
    given_offset = _figures("scaler_offset", options.scaler_offset, is_number, 0)
    given_spread = _figures("scaler_spread", options.scaler_spread, is_number, 1)
    return _then_scaled(preprocessor, given_offset, given_spread)


def with_own_scaler(preprocessor: Preprocessor, model: Folded) -> Preprocessor:
    """A scaler inside the model joins the preprocessing, which works in float64."""
    return _then_scaled(preprocessor, model.offset, model.spread)


def _then_scaled(preprocessor: Preprocessor, offset: Vector, spread: Vector) -> Preprocessor:
    places = list(preprocessor.order or range(preprocessor.width))
    offsets, spreads = preprocessor.offset.copy(), preprocessor.spread.copy()
    offsets[places] += offset * spreads[places]
    spreads[places] *= spread
    return replace(preprocessor, offset=offsets, spread=spreads)


def _fitted(
    data: Dataset, feeds: Sequence[Feed], scaling: str, rows: Indices | None
) -> tuple[Vector, Vector]:
    numbers, scaler = column_moments(data, rows), SCALERS[scaling]
    if scaling == "none" or not feeds:
        return np.zeros(len(feeds)), np.ones(len(feeds))
    fits = dict(
        zip(map(Feed, data.names("number")), np.transpose(scaler.fit(numbers)), strict=True)
    )
    lights = [feed for feed in feeds if feed.value is not None]
    if scaling == "minmax-global" and lights:
        low, high = numbers.low.min(initial=0), numbers.high.max(initial=1)
        return np.full(len(feeds), low), np.full(len(feeds), high - low)
    for feed in lights:
        cells = data.categories[feed.column]
        lit = np.array([*(value == feed.value for value in cells.values), False])[cells.codes]
        fits[feed] = np.ravel(scaler.fit(ColumnMoments(lit.view(np.uint8)[:, None], rows, "zero")))
    offset, spread = np.transpose([fits[feed] for feed in feeds])
    return offset, spread


def _figures(name: str, given: Sequence[float], is_number: list[bool], neutral: float) -> Vector:
    """One figure for every input, for every number input, or for all of those at once."""
    figures = np.full(len(is_number), float(neutral))
    if len(given) == len(figures):
        figures[:] = given
    elif len(given) in (1, sum(is_number)):
        figures[is_number] = given
    elif given:
        raise InputError(
            f"{name} has {len(given):,} figures. Give one for each of the model's "
            f"{len(figures):,} inputs, or for each of the {sum(is_number):,} that are numbers."
        )
    return figures


def input_notes(data: Dataset, feeds: Sequence[Feed]) -> Iterator[str]:
    """One value with no input is the usual baseline; more than one the model has not seen."""
    used = set(feeds)
    for column, cells in data.categories.items():
        spare = [i for i, value in enumerate(cells.values) if Feed(column, value) not in used]
        if len(spare) > 1:
            yield (
                f"{column}: {int(np.isin(cells.codes, spare).sum()):,} rows light no input, being "
                f"the baseline or an unseen category ({listed(cells.values[i] for i in spare)})."
            )
    held = {Feed(name, value) for name, cells in data.categories.items() for value in cells.values}
    if absent := [f"{f.column}={f.value}" for f in feeds if f.value is not None and f not in held]:
        yield f"No row has {listed(absent)}. If that surprises you, check the spelling in inputs."
