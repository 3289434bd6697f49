"""A layer unit by unit: each one's figures over every row, and one unit's value for each row."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from nnviz.basics.arrays import Indices, Vector
from nnviz.inside.follow import Neuron
from nnviz.measure.profile import Stage
from nnviz.measure.stats import Stats
from nnviz.probe import Probe

SATURATED = 0.9  # a unit is named as saturated once it is so for this share of the rows
ORDERS = {
    "number": "In order",
    "spread": "Least varied first",
    "mean": "Lowest mean first",
    "active": "Least active first",
    "saturated": "Most saturated first",
}


@dataclass(frozen=True, eq=False)
class Units:
    values: Stats  # of the stage on show
    active: Vector  # the share of rows with z above 0
    saturation: Vector
    dead: NDArray[np.bool_]
    saturated: NDArray[np.bool_]

    def status(self, unit: int) -> str:
        return "dead" if self.dead[unit] else "saturated" if self.saturated[unit] else ""

    def ordered(self, order: str) -> Indices:
        keys = {
            "number": np.arange(self.values.units),
            "spread": self.values.unit_std,
            "mean": self.values.unit_mean,
            "active": self.active,
            "saturated": -self.saturation,
        }
        return np.argsort(keys[order], kind="stable")


def sound_layers(probe: Probe) -> int:
    """How many layers, the output layer included, come before any overflow."""
    return len(probe.profile.layers[: probe.profile.overflow])


def units_of(probe: Probe, layer: int, stage: Stage) -> Units:
    stats = probe.profile.layers[layer]
    saturation, dead = stats.a.unit_saturated_share, stats.a.unit_dead
    saturated = (saturation >= SATURATED) & ~dead
    return Units(stats.at(stage), stats.z.unit_positive_share, saturation, dead, saturated)


def unit_values(probe: Probe, neuron: Neuron, stage: Stage) -> Vector:
    """One pass, no deeper than the neuron's layer."""
    parts = probe.each_block(
        lambda rows: probe.values(rows, neuron.layer, stage)[:, neuron.unit].copy()
    )
    return np.concatenate(list(parts))


def highest(values: Vector, most: int) -> Indices:
    """The rows with the highest values, highest first."""
    rows = np.argpartition(-values, most)[:most] if len(values) > most else np.arange(len(values))
    return rows[np.lexsort((rows, -values[rows]))]
