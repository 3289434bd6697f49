"""Does nnviz reproduce the predictions that the model gave in its own framework?"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from nnviz.basics.arrays import Indices, Matrix, Vector
from nnviz.basics.wording import number
from nnviz.data.table import Field
from nnviz.errors import InputError
from nnviz.formats.guards import listed
from nnviz.probe import Probe

TOLERANCE = 5e-5
WHAT_TO_CHECK = (
    "Check the order of the inputs and of the classes, and which rows your scaler was fitted on."
)


@dataclass(frozen=True, eq=False)
class Confirmation:
    column: str
    rows: Indices  # those with a prediction to compare
    gaps: Vector  # for each, how far nnviz's probabilities are from agreeing with it
    tolerance: float
    meaning: str  # what the column turned out to hold

    @property
    def differing(self) -> Indices:
        return self.rows[self.gaps > self.tolerance]

    @property
    def agrees(self) -> bool:
        return len(self.differing) == 0

    @property
    def message(self) -> str:
        rows, compared = len(self.rows), f"{self.column!r} ({self.meaning})"
        if self.agrees:
            return f"nnviz reproduces {compared} on all {rows:,} rows that have a value."
        return (
            f"nnviz does not reproduce {compared}: {len(self.differing):,} of {rows:,} rows "
            f"differ, by up to {number(float(self.gaps.max()))} in probability."
        )


def confirm(probe: Probe, column: str, rows: Indices | None = None) -> Confirmation:
    """`column` holds predicted classes, one class's probability, or the winner's."""
    field = probe.data.table.field(column)
    filled = np.flatnonzero((field.has_number() | field.has_word())[: probe.data.rows])
    rows = filled if rows is None else np.intersect1d(rows, filled)
    if len(rows) == 0:
        raise InputError(f"{column!r} is empty. Choose a column of your own predictions.")
    ours = np.nan_to_num(probe.network.head.probabilities(probe.logits(rows)), nan=-1)
    classes = probe.model.classes
    if field.is_number and not field.is_whole and not _are_classes(field, classes):
        return _by_probability(
            field, rows[field.has_number()[rows]], ours[field.has_number()[rows]], classes
        )
    return _by_class(field, rows, ours, classes)


def _are_classes(field: Field, classes: tuple[str, ...]) -> bool:
    return field.distinct <= len(classes) and set(field.categories().values) <= set(classes)


def _by_probability(
    field: Field, rows: Indices, ours: Matrix, classes: tuple[str, ...]
) -> Confirmation:
    theirs = field.numbers[rows].astype(np.float64)
    if theirs.min() < 0 or theirs.max() > 1 + TOLERANCE:
        raise _not_predictions(field.name, classes)
    # Of two classes only the second will do: matching the first would hide swapped names.
    named = [i for i, name in enumerate(classes) if field.name.endswith((f"({name})", f"_{name}"))]
    wanted = named or ([1] if len(classes) == 2 else range(len(classes)))
    readings = {f"the probability of {listed([classes[i]])}": ours[:, i] for i in wanted}
    if theirs.min() > 1 / len(classes) - 0.01:
        readings["the winning class's probability"] = ours.max(axis=1)
    meaning = min(readings, key=lambda each: float(np.abs(readings[each] - theirs).mean()))
    digits = next((d for d in range(2, 6) if np.allclose(theirs.round(d), theirs, 0, 1e-7)), 9)
    tolerance = TOLERANCE + 0.5 * 10.0**-digits
    return Confirmation(field.name, rows, np.abs(readings[meaning] - theirs), tolerance, meaning)


def _by_class(field: Field, rows: Indices, ours: Matrix, classes: tuple[str, ...]) -> Confirmation:
    cells = field.categories()
    for names in (classes, tuple(map(str, range(len(classes)))), ("False", "True")):
        if set(cells.values) <= set(names) and len(names) == len(classes):
            break
    else:
        raise _not_predictions(field.name, classes)
    theirs: NDArray[np.int64] = np.array([*map(names.index, cells.values)])[cells.codes[rows]]
    gaps = ours.max(axis=1) - ours[np.arange(len(rows)), theirs] + (ours[:, 0] < 0)
    return Confirmation(field.name, rows, gaps, TOLERANCE, "the predicted class")


def _not_predictions(column: str, classes: tuple[str, ...]) -> InputError:
    return InputError(
        f"{column!r} holds neither probabilities nor the model's classes ({listed(classes)}). "
        "Choose a column of your own predictions."
    )
