"""A model attached to a table: everything that can be measured, worked out when asked for."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import islice
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from nnviz.basics.arrays import Indices, Matrix, Rows
from nnviz.basics.once import once
from nnviz.basics.parallel import blocks, map_blocks
from nnviz.data.dataset import Dataset
from nnviz.limits import Limits
from nnviz.measure.profile import Profile, Stage, merged
from nnviz.measure.stats import Stats
from nnviz.model import Model
from nnviz.net.network import Network, Trace, forward, steps
from nnviz.settings import Settings

T = TypeVar("T")

INPUT = -1  # as a layer's index: what enters the first layer


@dataclass(frozen=True, eq=False, repr=False)
class Probe:
    data: Dataset
    settings: Settings
    model: Model
    limits: Limits
    held_out: NDArray[np.bool_] | None = None  # the rows that the model never trained on

    @property
    def network(self) -> Network:
        return self.model.network

    @once
    def labels(self) -> Indices | None:
        """Each row's class as the model numbers them; -1 where it has none, or an unknown one."""
        if self.data.labels is None or self.model.label is None:
            return None
        if self.data.classes == self.model.classes:
            return self.data.labels.codes
        known = {name: code for code, name in enumerate(self.model.classes)}
        codes = np.array([*(known.get(name, -1) for name in self.data.classes), -1], np.int32)
        return codes[self.data.labels.codes]

    @once
    def profile(self) -> Profile:
        """The statistics of every layer, over every row."""
        return self.profile_of(None)

    @once
    def input_stats(self) -> Stats:
        return self.input_stats_of(None)

    @once
    def _read(self) -> Callable[[Rows], Matrix]:
        return self.model.preprocessor.bind(self.data)

    def inputs(self, rows: Rows = slice(None)) -> Matrix:
        """The (rows, features) array that enters layer 1."""
        return self._read(rows)

    def trace(self, rows: Rows) -> Trace:
        return forward(self.network, self.inputs(rows))

    def values(self, rows: Rows, layer: int, stage: Stage = "a") -> Matrix:
        """One layer's values for a block of rows, going no deeper than that layer."""
        if layer == INPUT:
            return self.inputs(rows)
        step = next(islice(steps(self.network, self.inputs(rows)), layer, None))
        return step.z if stage == "z" else step.a

    def each_block(self, work: Callable[[Rows], T], rows: Indices | None = None) -> Iterator[T]:
        """Do `work` on every block of the given rows, or of all, in parallel and in order."""
        inputs, *widths = self.network.sizes
        width = max(inputs // 4, *widths)  # the inputs are read once; the layers, several times
        return map_blocks(work, blocks(self.data.rows if rows is None else rows, width))

    def profile_of(self, rows: Indices | None) -> Profile:
        labels = self.labels

        def measure(block: Rows) -> Profile:
            chosen = None if labels is None else labels[block]
            return Profile.of(self.network, self.inputs(block), chosen)

        return merged(self.each_block(measure, rows))

    def input_stats_of(self, rows: Indices | None) -> Stats:
        return merged(self.each_block(lambda block: Stats.of(self.inputs(block)), rows))

    def logits(self, rows: Indices | None = None) -> Matrix:
        """Float64 logits. A row that overflowed anywhere on the way is all NaN."""

        def last(block: Rows) -> Matrix:
            x = self.inputs(block)
            sound = np.ones(len(x), bool)
            for step in steps(self.network, x):
                if not (finite := np.isfinite(step.z)).all():  # tanh would hide an infinite z
                    sound &= finite.all(axis=1)
            return np.where(sound[:, None], step.z.astype(np.float64), np.nan)

        return np.concatenate(list(self.each_block(last, rows)))
