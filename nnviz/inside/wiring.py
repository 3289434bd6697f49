"""Which neurons and connections a diagram has room for, and where each neuron goes."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from nnviz.basics.arrays import Indices, Vector
from nnviz.inside.follow import Journey, Neuron, largest
from nnviz.probe import INPUT

MOST_NODES = 16  # a wider layer is drawn as a block of squares
MOST_SQUARES = 3_400  # in the whole diagram
ROOMY = 7  # with more columns than this, there is no room for labels
STRONGEST = 24
BLOCK_WIDTH = 0.5  # as a share of the distance between columns


@dataclass(frozen=True, eq=False)
class Column:
    layer: int  # or INPUT
    width: int  # the layer's units, drawn or not
    units: Indices  # those that are drawn, in order
    values: Vector
    x: Vector  # columns are 1 apart
    y: Vector  # from 0 at the top to 1
    lines: int  # how many neurons stand one above another
    nodes: bool  # or else squares


class Wire(NamedTuple):
    start: int  # positions within the two columns
    end: int
    weight: float
    product: float  # weight times input


def columns_of(journey: Journey, chosen: Neuron) -> list[Column]:
    values = [journey.x, *(step.a[0] for step in journey.steps)]
    roomy = len(values) <= ROOMY
    most = MOST_SQUARES // max(len(values), 4) if roomy else min(MOST_SQUARES // len(values), 64)
    return [
        _column(layer, own, most, roomy, chosen.unit if layer == chosen.layer else None)
        for layer, own in enumerate(values, INPUT)
    ]


def _column(layer: int, values: Vector, most: int, roomy: bool, chosen: int | None) -> Column:
    units = largest(values, most)
    if chosen is not None and chosen not in units:
        units[-1] = chosen
    units = np.sort(units)
    nodes = roomy and len(units) <= MOST_NODES
    across = 1 if nodes or not roomy else max(round(math.sqrt(len(units) / 4)), 2)
    lines = math.ceil(len(units) / across)
    line, place = np.divmod(np.arange(len(units)), across)
    step = min(BLOCK_WIDTH / across, 1.8 / max(lines, MOST_NODES))
    x = layer + 1 + (place - (across - 1) / 2) * step
    y = (line + 0.5) / lines
    return Column(layer, len(values), units, values[units].astype(np.float64), x, y, lines, nodes)


def wires_between(journey: Journey, left: Column, right: Column, chosen: Neuron) -> list[Wire]:
    """Every connection between two columns of nodes. Otherwise, those that carry the most."""
    weights = journey.network.layers[right.layer].weights[np.ix_(left.units, right.units)]
    products = left.values[:, None] * weights
    starts: Indices
    if left.nodes and right.nodes:
        starts, ends = np.indices(products.shape).reshape(2, -1)
    elif right.layer == chosen.layer:
        end = int(np.searchsorted(right.units, chosen.unit))
        starts = largest(products[:, end], STRONGEST)
        ends = np.full_like(starts, end)
    else:
        most = min(STRONGEST, products.size)
        strongest = np.argpartition(-np.abs(products), most - 1, axis=None)[:most]
        starts, ends = np.unravel_index(strongest, products.shape)
    return [
        Wire(int(i), int(j), float(weights[i, j]), float(products[i, j]))
        for i, j in zip(starts, ends, strict=True)
    ]


def along(left: Column, right: Column, wire: Wire, share: float) -> tuple[float, float]:
    """The point that lies `share` of the way along a wire."""
    x = left.x[wire.start] + share * (right.x[wire.end] - left.x[wire.start])
    y = left.y[wire.start] + share * (right.y[wire.end] - left.y[wire.start])
    return round(float(x), 3), round(float(y), 3)


def is_level(left: Column, right: Column, wire: Wire) -> bool:
    return bool(left.y[wire.start] == right.y[wire.end])
