"""Everything that is settled before the first update: the rows, the model and the schedule."""

import math
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from nnviz.basics.arrays import Indices
from nnviz.data.dataset import Dataset
from nnviz.errors import InputError
from nnviz.limits import MB, Limits
from nnviz.model import draw_model
from nnviz.probe import Probe
from nnviz.settings import Settings
from nnviz.training.holdout import hold_out
from nnviz.training.parameters import has_batch_norm

BYTES_PER_VALUE = 20  # z, a, a dropout mask and two gradients, in float32


def drawn_start(data: Dataset, settings: Settings, limits: Limits) -> Probe:
    """Fresh weights, with the preprocessing fitted on the training rows alone."""
    labels = _class_codes(data)
    _check_classes(data, labels)
    held_out = hold_out(labels, settings.holdout, settings.seed)
    model = draw_model(data, settings, limits, _rows_left(labels, held_out))
    return Probe(data, settings, model, limits, held_out if held_out.any() else None)


def given_start(probe: Probe) -> Probe:
    """A model as it stands. Rows that are already held out stay so."""
    codes = _class_codes(probe.data)
    if probe.labels is None or probe.labels.max() < 0:
        raise InputError(
            f"No class in {probe.data.label!r} is one that the model knows. Choose the label "
            "that it was made for, or train a new network."
        )
    _check_classes(probe.data, probe.labels)
    held_out = probe.held_out
    if held_out is None:
        held_out = hold_out(codes, probe.settings.holdout, probe.settings.seed)
    if not len(_rows_left(probe.labels, held_out)):
        raise InputError("Every labelled row is held out. Leave some rows to train on.")
    held = held_out if held_out.any() else None
    return Probe(probe.data, probe.settings, probe.model, probe.limits, held)


def training_rows(probe: Probe) -> Indices:
    """The labelled rows that are not held out."""
    assert probe.labels is not None
    return _rows_left(probe.labels, probe.held_out)


def held_out_rows(probe: Probe) -> Indices:
    """The labelled rows that are held out."""
    if probe.labels is None or probe.held_out is None:
        return np.arange(0)
    return np.flatnonzero(probe.held_out & (probe.labels >= 0))


def scheduled(probe: Probe) -> Probe:
    """The same, with any epochs and batch size that were left open chosen to suit the data."""
    settings, rows = probe.settings, len(training_rows(probe))
    batch_size = settings.batch_size or suited_batch_size(rows)
    epochs = settings.epochs or suited_epochs(probe, math.ceil(rows / batch_size))
    _check_batch(probe, min(batch_size, rows))
    return replace(probe, settings=settings.patch({"batch_size": batch_size, "epochs": epochs}))


def suited_batch_size(rows: int) -> int:
    return 32 if rows < 2_000 else 128 if rows < 200_000 else 512


def suited_epochs(probe: Probe, steps_per_epoch: int) -> int:
    """Few inputs need many updates to bend round the classes; many inputs soon overfit."""
    updates = max(5_000 / probe.network.sizes[0], 250)
    many_pictures = probe.data.image_shape and probe.data.rows >= 10_000
    fewest = 20 if many_pictures else 10  # they repay longer training
    return min(max(10 * round(updates / steps_per_epoch / 10), fewest), 300)


def _rows_left(labels: Indices, held_out: NDArray[np.bool_] | None) -> Indices:
    return np.flatnonzero(labels >= 0 if held_out is None else (labels >= 0) & ~held_out)


def _class_codes(data: Dataset) -> Indices:
    if data.labels is None:
        raise InputError(
            "Training needs a label, and this data has none. "
            "Choose the column that holds each row's class as the label."
        )
    return data.labels.codes


def _check_classes(data: Dataset, labels: Indices) -> None:
    if np.count_nonzero(np.bincount(labels + 1)[1:]) < 2:
        raise InputError(
            f"The label {data.label!r} has only one class, so there is nothing to learn. "
            "Choose a label with at least two classes."
        )


def _check_batch(probe: Probe, rows: int) -> None:
    network = probe.network
    if rows < 2 and has_batch_norm(network):
        raise InputError(
            "Batch norm cannot measure a batch of one row. "
            "Use a batch_size of 2 or more, or layer norm."
        )
    size = rows * sum(network.sizes) * BYTES_PER_VALUE / MB
    subject = f"A batch of {rows:,} rows needs {size:,.0f} MB in this network"
    probe.limits.check("max_cache_mb", size, subject, "Use a smaller batch_size")
