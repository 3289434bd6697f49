"""Loss and accuracy, on the rows that a network learns from and on those that it never sees."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from nnviz.basics.arrays import Indices, Matrix, Vector
from nnviz.net.heads import predicted_classes
from nnviz.net.network import Network, forward


@dataclass(frozen=True)
class Score:
    """A figure is None where there are no rows to take it on, or where the network overflows."""

    epoch: float
    loss: float | None
    accuracy: float | None
    holdout_loss: float | None
    holdout_accuracy: float | None


@np.errstate(over="ignore", invalid="ignore")
def totals(network: Network, x: Matrix, labels: Indices) -> Vector:
    """For one block: the summed loss, how many rows are right, and how many there are."""
    logits = forward(network, x)[-1].z
    right = np.count_nonzero(predicted_classes(logits) == labels)
    loss = network.head.loss(np.asfortranarray(logits, np.float64), labels).sum()
    return np.array([loss, right, len(labels)])


def loss_and_accuracy(blocks: Iterable[Vector]) -> tuple[float | None, float | None]:
    loss, right, rows = sum(blocks, np.zeros(3)).tolist()
    return (loss / rows, right / rows) if rows and math.isfinite(loss) else (None, None)
