"""How good a network's answers are, on a chosen set of labelled rows."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Literal, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from nnviz.basics.arrays import Counts, Indices, Vector
from nnviz.basics.once import once
from nnviz.basics.wording import number
from nnviz.errors import InputError
from nnviz.net.activations import sigmoid
from nnviz.net.heads import class_scores, predicted_classes
from nnviz.probe import Probe

if TYPE_CHECKING:
    import pandas as pd

Subset = Literal["held-out", "training", "all"]

RELIABILITY_BINS = 10
MOST_GROUPS, NUMBER_GROUPS = 20, 8


class Reliability(NamedTuple):
    """For each tenth of the probability scale that holds rows."""

    bins: Indices
    counts: Counts
    stated: Vector  # the mean probability given
    observed: Vector  # the share of rows for which it came true

    @property
    def error(self) -> float:
        """The expected calibration error: the gap between the two, averaged over rows."""
        return float(np.average(np.abs(self.stated - self.observed), weights=self.counts))


class Sweep(NamedTuple):
    """A point for each threshold that tells two rows apart, from the strictest down."""

    thresholds: Vector
    recall: Vector
    false_positive_rate: Vector
    precision: Vector

    @property
    def auc(self) -> float:
        return float(np.trapezoid(np.r_[0, self.recall], np.r_[0, self.false_positive_rate]))

    @property
    def average_precision(self) -> float:
        return float(np.diff(self.recall, prepend=0) @ self.precision)


class Groups(NamedTuple):
    names: tuple[str, ...]
    counts: Counts
    errors: Counts


@dataclass(frozen=True, eq=False)
class Evaluation:
    classes: tuple[str, ...]
    rows: Indices  # in the table, from 0
    labels: Indices
    predicted: Indices
    confidence: Vector  # the probability given to the predicted class
    log_odds: Vector | None  # of the second class, when there are two
    loss: float
    overflowed: int  # rows left out, since they have no answer

    @property
    def nbytes(self) -> int:
        return 5 * self.rows.nbytes

    @property
    def wrong(self) -> NDArray[np.bool_]:
        return np.not_equal(self.predicted, self.labels)

    @property
    def accuracy(self) -> float:
        return 1 - float(self.wrong.mean())

    @property
    def majority_share(self) -> float:
        return float(self.support.max() / len(self.rows))

    @once
    def confusion(self) -> Counts:
        """Row: the true class. Column: the predicted one."""
        size = len(self.classes)
        cells = self.labels.astype(np.int64) * size + self.predicted
        return np.bincount(cells, minlength=size * size).reshape(size, size)

    @property
    def support(self) -> Counts:
        return np.asarray(self.confusion.sum(axis=1))

    @property
    def precision(self) -> Vector:
        """NaN for a class that is never predicted."""
        return _share(self.confusion.diagonal(), self.confusion.sum(axis=0))

    @property
    def recall(self) -> Vector:
        return _share(self.confusion.diagonal(), self.support)

    @property
    def f1(self) -> Vector:
        return _share(2 * self.confusion.diagonal(), self.support + self.confusion.sum(axis=0))

    def at_threshold(self, threshold: float, positive: int) -> Self:
        """Of two classes, predict `positive` where its probability is above `threshold`."""
        odds = self._log_odds_of(positive)
        with np.errstate(divide="ignore"):
            cut = np.log(threshold) - np.log1p(-threshold)
        # A tie goes to the first class, as it does with no threshold.
        chosen = odds > cut if positive else odds >= cut
        predicted = np.where(chosen, positive, 1 - positive)
        return replace(self, predicted=predicted, confidence=sigmoid(np.where(chosen, odds, -odds)))

    def reliability(self, positive: int | None = None) -> Reliability:
        """Of the predicted class's probability or, of two classes, that of `positive`."""
        if positive is None:
            stated, true = self.confidence, ~self.wrong
        else:
            stated, true = sigmoid(self._log_odds_of(positive)), self.labels == positive
        bins = np.searchsorted(np.linspace(0, 1, RELIABILITY_BINS + 1)[1:-1], stated)
        used = np.flatnonzero(counts := np.bincount(bins))
        means = (np.bincount(bins, values)[used] / counts[used] for values in (stated, true))
        return Reliability(used, counts[used], *means)

    def sweep(self, positive: int) -> Sweep | None:
        """The ROC and precision-recall curves, which need rows of both classes."""
        if not self.support.all():
            return None
        odds = self._log_odds_of(positive)  # probabilities would tie once they round to 1
        order = np.argsort(-odds)
        last_of_each = np.flatnonzero(np.diff(odds[order], append=-np.inf))
        hits = (self.labels[order] == positive).cumsum()[last_of_each]
        misses = last_of_each + 1 - hits
        thresholds = sigmoid(odds[order][last_of_each])
        return Sweep(thresholds, hits / hits[-1], misses / misses[-1], hits / (hits + misses))

    def mistakes(self) -> Indices:
        """Where the wrong rows are within this evaluation, the most confident first."""
        wrong = np.flatnonzero(self.wrong)
        return wrong[np.argsort(-self.confidence[wrong], kind="stable")]

    def errors_by(self, cells: "pd.Series[float]") -> Groups:
        """Group the rows by a column, given its cells for `rows`."""
        codes, names = _groups(cells)
        counts = np.bincount(codes, minlength=len(names))
        errors = np.bincount(codes[self.wrong], minlength=len(names))
        used = np.flatnonzero(counts)
        return Groups(tuple(names[i] for i in used), counts[used], errors[used])

    def _log_odds_of(self, positive: int) -> Vector:
        assert self.log_odds is not None
        return self.log_odds if positive else -self.log_odds


def labelled_rows(probe: Probe, subset: Subset) -> Indices:
    """With no rows held out, all of them count as training rows."""
    if probe.labels is None:
        return np.arange(0)
    held_out = np.zeros(probe.data.rows, bool) if probe.held_out is None else probe.held_out
    chosen = {"held-out": held_out, "training": ~held_out, "all": True}[subset]
    return np.flatnonzero((probe.labels >= 0) & chosen)


def evaluate(probe: Probe, subset: Subset | None = None) -> Evaluation:
    """Judge the network on the held-out rows if there are any, and otherwise on all."""
    rows = labelled_rows(probe, subset or ("all" if probe.held_out is None else "held-out"))
    if probe.labels is None or not len(rows):
        raise InputError(
            "There are no labelled rows to judge the network on. "
            "Choose a label with at least two classes, or other rows."
        )
    logits = probe.logits(rows)
    sound = ~np.isnan(logits[:, 0])
    if not sound.any():
        raise InputError(
            "The network overflows on every row, so it gives no answers to judge. "
            "Use a smaller gain, or scale the inputs."
        )
    logits, labels, head = logits[sound], probe.labels[rows[sound]], probe.network.head
    scores = class_scores(logits)
    return Evaluation(
        classes=probe.model.classes,
        rows=rows[sound],
        labels=labels,
        predicted=predicted_classes(logits),
        confidence=head.probabilities(logits).max(axis=1),
        log_odds=scores[:, 1] - scores[:, 0] if scores.shape[1] == 2 else None,
        loss=float(head.loss(logits, labels).mean()),
        overflowed=int((~sound).sum()),
    )


def _share(parts: Counts, wholes: Counts) -> Vector:
    return np.asarray(parts / np.where(wholes > 0, wholes, np.nan))


def _groups(cells: "pd.Series[float]") -> tuple[Indices, list[str]]:
    """Each row's group, and the groups' names. Gaps form the last group."""
    codes, values = cells.factorize(sort=True)
    present = codes >= 0
    group_of: Indices
    if len(values) <= MOST_GROUPS:
        group_of, names = np.arange(len(values)), [str(v).removesuffix(".0") for v in values]
    elif cells.dtype.kind in "iuf":
        group_of, names = _ranges(np.asarray(values, float), np.bincount(codes[present]))
    else:
        kept = np.argsort(-np.bincount(codes[present]), kind="stable")[: MOST_GROUPS - 1]
        group_of = np.full(len(values), len(kept))
        group_of[kept] = np.arange(len(kept))
        names = [*(str(values[i]) for i in kept), "(other)"]
    return np.append(group_of, len(names))[codes], [*names, "(missing)"]


def _ranges(values: Vector, counts: Counts) -> tuple[Indices, list[str]]:
    """Cut sorted, distinct values into runs of about equal numbers of rows."""
    rows_before = counts.cumsum() - counts
    _, firsts, group_of = np.unique(
        rows_before * NUMBER_GROUPS // counts.sum(), return_index=True, return_inverse=True
    )
    ends = zip(values[firsts], values[np.append(firsts[1:], len(values)) - 1], strict=True)
    return group_of, [number(a) if a == b else f"{number(a)} to {number(b)}" for a, b in ends]
