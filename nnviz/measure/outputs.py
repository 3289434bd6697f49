"""What the network says about a set of rows, in a form that adds up across blocks."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import Self

import numpy as np

from nnviz.basics.arrays import Counts, Indices, Matrix, Vector
from nnviz.net.heads import Head, predicted_classes

PROBABILITY_BINS = 1024  # even steps from 0 to 1; charts join them to suit the range in use


@dataclass(frozen=True, eq=False)
class Outputs:
    predicted_counts: Counts  # (classes,)
    label_counts: Counts  # (classes,)
    probability_counts: Counts  # (classes, PROBABILITY_BINS)
    confidence_counts: Counts  # (PROBABILITY_BINS,), of the predicted class's probability
    probability_sums: Vector  # (classes,)
    confidence_sum: float
    loss_sum: float
    correct: int

    @classmethod
    def of(cls, head: Head, logits: Matrix, labels: Indices | None) -> Self:
        """Rows whose label is -1 stay out of the loss and the accuracy."""
        if not np.isfinite(logits).all():  # the profile reports it, and these figures go unused
            logits = np.zeros_like(logits)
        predicted = predicted_classes(logits)
        # Column order makes sums across a few classes many times faster.
        logits = np.asfortranarray(logits, np.float64)
        probabilities = head.probabilities(logits)
        classes = probabilities.shape[1]
        confidence = probabilities.max(axis=1)
        if labels is None:
            labels = np.full(len(logits), -1)
        labelled = labels >= 0
        slots = _bin(probabilities) + np.arange(classes) * PROBABILITY_BINS
        by_class = np.bincount(slots.ravel("K"), minlength=classes * PROBABILITY_BINS)
        return cls(
            predicted_counts=np.bincount(predicted, minlength=classes),
            label_counts=np.bincount(labels[labelled], minlength=classes),
            probability_counts=by_class.reshape(classes, PROBABILITY_BINS),
            confidence_counts=np.bincount(_bin(confidence), minlength=PROBABILITY_BINS),
            probability_sums=probabilities.sum(axis=0),
            confidence_sum=float(confidence.sum()),
            loss_sum=float(head.loss(logits, labels)[labelled].sum()) if labelled.any() else 0.0,
            correct=int((predicted == labels).sum()),
        )

    @classmethod
    def merge(cls, parts: Sequence[Self]) -> Self:
        return cls(*(sum(getattr(part, field.name) for part in parts) for field in fields(cls)))  # type: ignore[arg-type]

    @property
    def rows(self) -> int:
        return int(self.predicted_counts.sum())

    @property
    def labelled(self) -> int:
        return int(self.label_counts.sum())

    @property
    def mean_confidence(self) -> float | None:
        return self.confidence_sum / self.rows if self.rows else None

    @property
    def accuracy(self) -> float | None:
        return self._per_labelled_row(self.correct)

    @property
    def loss(self) -> float | None:
        return self._per_labelled_row(self.loss_sum)

    @property
    def majority_share(self) -> float | None:
        """The accuracy of always naming the commonest class."""
        return self._per_labelled_row(int(self.label_counts.max()))

    def _per_labelled_row(self, amount: float) -> float | None:
        return amount / self.labelled if self.labelled else None


def _bin(probabilities: Matrix) -> Indices:
    return np.minimum((probabilities * PROBABILITY_BINS).astype(np.intp), PROBABILITY_BINS - 1)


def regroup_probabilities(counts: Counts, most: int = 32) -> tuple[Vector, Counts]:
    """Edges and counts for rows of fine bins: from 0 to 1, unless little of that is in use."""
    occupied = np.flatnonzero(counts.any(axis=0))
    first, end = int(occupied[0]), int(occupied[-1]) + 1
    if end - first > PROBABILITY_BINS / 4:
        first, end = 0, PROBABILITY_BINS
    step = 1 << ((end - first - 1) // most).bit_length()
    first = max(first // step - 2, 0) * step
    end = min((-(-end // step) + 2) * step, PROBABILITY_BINS)
    joined = counts[:, first:end].reshape(len(counts), -1, step).sum(axis=2)
    return np.arange(first, end + 1, step) / PROBABILITY_BINS, joined
