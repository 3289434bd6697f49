"""Which inputs pushed a row's winning class ahead: integrated gradients, from the average row."""

from dataclasses import dataclass

import numpy as np

from nnviz.basics.arrays import Matrix, Vector
from nnviz.basics.parallel import blocks, one_blas_thread
from nnviz.net.backprop import backward
from nnviz.net.network import Network, forward

FEWEST_POINTS, MOST_POINTS = 32, 2_048
MOST_WORK = 1_000_000_000  # multiply-adds, which keeps a change of row quick
TOLERANCE = 0.01


@dataclass(frozen=True, eq=False)
class Attribution:
    """A class's lead is its logit less the mean of the other classes' logits."""

    head_start: float  # its lead on the average row
    lead: float  # its lead on this row
    pushes: Vector  # each input's part of the difference

    @property
    def unexplained(self) -> float:
        return self.lead - self.head_start - float(self.pushes.sum())

    @property
    def adds_up(self) -> bool:
        size = abs(self.lead - self.head_start) + 0.1 * float(np.abs(self.pushes).sum())
        return abs(self.unexplained) <= TOLERANCE * size + 1e-6 * abs(self.lead)


@np.errstate(over="ignore", invalid="ignore")
def attribute(network: Network, x: Vector, average: Vector, winner: int) -> Attribution | None:
    """None if the network overflows anywhere between the average row and this one."""
    direction = lead_direction(network.sizes[-1], winner)
    ends = np.stack([average, x]).astype(np.float32)
    with one_blas_thread():
        head_start, lead = (forward(network, ends)[-1].z.astype(np.float64) @ direction).tolist()
        points = FEWEST_POINTS
        while True:
            slope = _mean_slope(network, ends, direction, points)
            found = Attribution(head_start, lead, slope * (ends[1] - ends[0]))
            if not np.isfinite(found.unexplained):
                return None
            points *= 4
            if found.adds_up or points > min(MOST_POINTS, MOST_WORK / network.parameters):
                return found


def lead_direction(outputs: int, winner: int) -> Vector:
    """The weights on the logits that give the winner's lead."""
    if outputs == 1:  # one unit scores the second class against a fixed 0
        return np.array([1.0 if winner else -1.0])
    return np.where(np.arange(outputs) == winner, 1.0, -1 / (outputs - 1))


def _mean_slope(network: Network, ends: Matrix, direction: Vector, points: int) -> Vector:
    """The lead's gradient, averaged over evenly spaced points between two rows."""
    along = ((np.arange(points) + 0.5) / points).astype(np.float32)[:, None]
    at_sums = np.zeros(network.sizes[1])
    for block in blocks(points, sum(network.sizes)):
        path = ends[0] + along[block] * (ends[1] - ends[0])
        at_logits = np.tile(direction.astype(np.float32), (len(path), 1))
        first = backward(network, forward(network, path), at_logits)[0]
        at_sums += first.sums.sum(axis=0, dtype=np.float64)
    return np.asarray(network.layers[0].weights @ (at_sums / points).astype(np.float32), np.float64)


def by_column(pushes: Vector, sources: tuple[str, ...]) -> tuple[list[str], Vector]:
    """A category column pushes through all of its inputs together."""
    places = {name: place for place, name in enumerate(dict.fromkeys(sources))}
    return list(places), np.asarray(np.bincount([places[s] for s in sources], pushes), np.float64)
