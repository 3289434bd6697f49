"""What a network answers across a plane of two columns, with any others held still."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from nnviz.basics.arrays import Indices, Matrix, Vector, seeded_sample
from nnviz.basics.parallel import one_blas_thread
from nnviz.net.heads import predicted_classes
from nnviz.net.network import Network, forward
from nnviz.probe import Probe

MOST_POINTS = 600
MOST_CELLS, FEWEST_CELLS = 80, 16  # along each side
MAP_WORK, MAP_VALUES = 400_000_000, 8_000_000  # a large network gets a coarser map
MOST_UNIT_MAPS = 16
MARGIN = 0.06


@dataclass(frozen=True, eq=False)
class Answers:
    """Each array is (y, x)."""

    predicted: Indices
    confidence: Matrix  # NaN where the network overflows
    units: Matrix | None  # (units, y, x): the first layer's outputs, in a small network


@dataclass(frozen=True, eq=False)
class Plane:
    columns: tuple[str, str]
    axes: tuple[Vector, Vector]  # the cells' centres, in the file's own units
    inputs: Matrix  # a row for each cell
    is_slice: bool  # whether other inputs are held at their means
    rows: Indices  # a sample of the table's rows, to draw on it
    points: Matrix  # (rows, 2)

    @classmethod
    def through(cls, probe: Probe, columns: tuple[str, str]) -> Self:
        preprocessor, network = probe.model.preprocessor, probe.network
        rows = seeded_sample(probe.data.rows, MOST_POINTS)
        x = probe.inputs(rows)
        room = min(MAP_WORK / network.parameters, MAP_VALUES / sum(network.sizes))
        cells = int(np.clip(np.sqrt(room), FEWEST_CELLS, MOST_CELLS))
        places = [preprocessor.sources.index(name) for name in columns]
        scaled = np.column_stack([_span(x[:, place], cells) for place in places])
        inputs = np.tile(x.mean(axis=0, dtype=np.float64).astype(np.float32), (cells * cells, 1))
        inputs[:, places] = np.stack(np.meshgrid(*scaled.T), axis=-1).reshape(-1, 2)

        own = [preprocessor.numbers.index(name) for name in columns]
        spread, offset = preprocessor.spread[own], preprocessor.offset[own]
        across, up = (scaled * spread + offset).T
        points = x[:, places] * spread + offset
        return cls(columns, (across, up), inputs, x.shape[1] > 2, rows, points)

    @property
    def nbytes(self) -> int:
        return self.inputs.nbytes

    @np.errstate(over="ignore", invalid="ignore")
    def answers(self, network: Network) -> Answers:
        shape = len(self.axes[1]), len(self.axes[0])
        with one_blas_thread():
            trace = forward(network, self.inputs)
        logits, first = trace[-1].z, trace[0].a
        small = bool(network.hidden) and first.shape[1] <= MOST_UNIT_MAPS
        return Answers(
            predicted_classes(logits).reshape(shape),
            network.head.probabilities(logits).max(axis=1).reshape(shape),
            first.T.reshape(-1, *shape) if small else None,
        )


def telling_columns(probe: Probe) -> list[str]:
    """The number columns that feed the network, those whose classes lie furthest apart first."""
    preprocessor = probe.model.preprocessor
    numbers = set(preprocessor.numbers)
    places = [place for place, name in enumerate(preprocessor.sources) if name in numbers]
    if len(places) > 2 and probe.labels is not None:
        rows = seeded_sample(probe.data.rows, MOST_POINTS)
        x, labels = probe.inputs(rows)[:, places].astype(np.float64), probe.labels[rows]
        x -= x.mean(axis=0)
        between = sum(x[labels == c].sum(axis=0) ** 2 / (labels == c).sum() for c in set(labels))
        share = between / np.maximum(np.square(x).sum(axis=0), 1e-300)
        places = [places[i] for i in np.argsort(-share, kind="stable")]
    return [preprocessor.sources[place] for place in places]


def _span(values: Vector, cells: int) -> Vector:
    low, high = float(values.min()), float(values.max())
    margin = MARGIN * (high - low) or 0.5
    return np.linspace(low - margin, high + margin, cells)
