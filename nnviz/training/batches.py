"""The training rows in shuffled batches, epoch after epoch."""

from collections.abc import Iterator
from itertools import count, pairwise
from typing import NamedTuple

import numpy as np

from nnviz.basics.arrays import Indices, Matrix
from nnviz.probe import Probe
from nnviz.training.parameters import has_batch_norm

READ_VALUES = 2**18  # small batches are read several at a time
_STREAM = 3  # apart from the streams that draw the weights and the held-out rows


class Batch(NamedTuple):
    x: Matrix
    labels: Indices
    stream: np.random.Generator  # for dropout
    number: int  # within its epoch, from 1
    epoch: float  # how far training has come once this batch is done


def batch_bounds(probe: Probe, rows: int) -> list[int]:
    """Where each batch of an epoch starts, and where the last one ends."""
    starts = list(range(0, rows, probe.settings.batch_size or rows))
    if has_batch_norm(probe.network) and starts[-1] == rows - 1:
        starts.pop()  # one row has no spread, so it joins the batch before
    return [*starts, rows]


def batches(probe: Probe, rows: Indices, first_epoch: int) -> Iterator[Batch]:
    """Each epoch's order and dropout follow from the seed and the epoch's number alone."""
    assert probe.labels is not None
    spans = list(pairwise(batch_bounds(probe, len(rows))))
    together = max(READ_VALUES // (spans[0][1] * probe.network.sizes[0]), 1)
    for epoch in count(first_epoch):
        stream = np.random.default_rng([probe.settings.seed, epoch, _STREAM])
        order = stream.permutation(rows)
        labels = probe.labels[order]
        for first in range(0, len(spans), together):
            group = spans[first : first + together]
            offset = group[0][0]
            x = probe.inputs(order[offset : group[-1][1]])
            for number, (start, end) in enumerate(group, first + 1):
                inputs, reached = x[start - offset : end - offset], epoch + number / len(spans)
                yield Batch(inputs, labels[start:end], stream, number, reached)
