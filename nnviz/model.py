"""A network together with what it needs to read a table and name its answers."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from nnviz.basics.arrays import Indices, Matrix, seeded_sample
from nnviz.basics.parallel import one_blas_thread
from nnviz.data.dataset import Dataset
from nnviz.data.preprocess import Preprocessor, fit_preprocessor
from nnviz.errors import InputError
from nnviz.limits import Limits
from nnviz.net.activations import ACTIVATIONS
from nnviz.net.calibrate import calibrate, with_batch_statistics, with_unit_spread
from nnviz.net.heads import HEADS
from nnviz.net.initializers import INITIALIZERS, layer_stream
from nnviz.net.network import Layer, Network
from nnviz.net.norms import Norm
from nnviz.settings import Settings

CALIBRATION_VALUES = 2**23  # LSUV and batch norm see as many rows as fit in this, at the widest
WORK_PER_VALUE = 100  # measuring a value takes about as long as this many multiply-adds


@dataclass(frozen=True, eq=False)
class Model:
    network: Network
    preprocessor: Preprocessor
    classes: tuple[str, ...]
    label: str | None  # the column that the classes came from
    notes: tuple[str, ...] = ()  # what a user should know about how it meets the data


def draw_model(
    data: Dataset, settings: Settings, limits: Limits, rows: Indices | None = None
) -> Model:
    """Fit the preprocessing on `rows`, or all, and draw the weights from the seed."""
    labelled = len(data.classes) > 1
    count = len(data.classes) if labelled else settings.classes
    limits.check("max_classes", count, f"There are {count:,} classes", "Choose another label")
    preprocessor = fit_preprocessor(data, settings.scaling, limits, rows)
    if preprocessor.width == 0:
        raise InputError(
            "The features hold no values. Give another column a number or category role."
        )
    sizes = (preprocessor.width, *settings.hidden, HEADS[settings.output].units(count))
    check_size(sizes, data.rows, limits)

    def calibration_rows() -> Matrix:
        pool = np.arange(data.rows) if rows is None else rows
        chosen = seeded_sample(len(pool), max(CALIBRATION_VALUES // max(sizes), 64))
        return preprocessor.bind(data)(pool[chosen])

    with one_blas_thread():
        network = draw_network(sizes, settings, calibration_rows)
    classes = data.classes if labelled else tuple(map(str, range(count)))
    return Model(network, preprocessor, classes, data.label if labelled else None)


def pass_work(sizes: Sequence[int], rows: int) -> int:
    """The cost of measuring `rows` rows, in multiply-adds."""
    return rows * (sum(a * b for a, b in pairwise(sizes)) + WORK_PER_VALUE * sum(sizes[1:]))


def check_size(sizes: Sequence[int], rows: int, limits: Limits) -> None:
    """Refuse a network that is too large, before any of it is in memory."""
    parameters = sum((fan_in + 1) * out for fan_in, out in pairwise(sizes))
    way_out = "Use fewer or narrower hidden layers"
    subject = f"This network is too large for memory: it has {parameters:,} parameters"
    limits.check("max_parameters", parameters, subject, way_out)
    limits.check("max_features", max(sizes), f"A layer has {max(sizes):,} units", way_out)
    work = pass_work(sizes, rows)
    subject = f"Passing {rows:,} rows through this network takes {work:,} operations"
    limits.check("max_work", work, subject, way_out)


def initializer_names(settings: Settings) -> list[str]:
    """One for each layer. Under `auto`, the output layer follows the layer before it."""
    if settings.init != "auto":
        return [settings.init] * (len(settings.hidden) + 1)
    suited = [ACTIVATIONS[name].init for name in settings.activations]
    return [*suited, suited[-1] if suited else ACTIVATIONS["linear"].init]


def draw_network(
    sizes: Sequence[int], settings: Settings, calibration_rows: Callable[[], Matrix]
) -> Network:
    layers = tuple(_drawn_layers(sizes, settings))
    if settings.init != "auto" and INITIALIZERS[settings.init].calibrated:
        layers = calibrate(layers, calibration_rows(), with_unit_spread)
    if settings.gain != 1:
        layers = tuple(replace(layer, weights=layer.weights * settings.gain) for layer in layers)
    if settings.norm == "batch":
        layers = calibrate(layers, calibration_rows(), with_batch_statistics)
    return Network(layers, HEADS[settings.output])


def _drawn_layers(sizes: Sequence[int], settings: Settings) -> Iterator[Layer]:
    shapes = list(pairwise(sizes))
    names = initializer_names(settings)
    drawers = {name: INITIALIZERS[name].start(shapes, settings.seed) for name in set(names)}
    for index, activation in enumerate((*settings.activations, "linear")):
        weights, biases = drawers[names[index]](index)
        if settings.bias_std:
            stream = layer_stream(settings.seed, index, purpose=1)
            biases = biases + settings.bias_std * stream.standard_normal(len(biases))
        yield Layer(
            np.ascontiguousarray(weights, np.float32),
            biases.astype(np.float32),
            ACTIVATIONS[activation],
            _fresh_norm(settings.norm, len(biases)) if index < len(settings.hidden) else None,
        )


def _fresh_norm(kind: str, units: int) -> Norm | None:
    if kind == "none":
        return None
    gain, shift = np.ones(units, np.float32), np.zeros(units, np.float32)
    return Norm("layer" if kind == "layer" else "batch", gain, shift)
