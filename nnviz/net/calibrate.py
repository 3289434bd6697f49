"""Fit layers to the rows that reach them."""

from collections.abc import Callable, Iterable
from dataclasses import replace

import numpy as np

from nnviz.basics.arrays import Matrix
from nnviz.net.network import Layer, through


def calibrate(
    layers: Iterable[Layer], x: Matrix, fit: Callable[[Layer, Matrix], Layer]
) -> tuple[Layer, ...]:
    """Fit each layer in turn, on what the fitted layers before it make of `x`."""
    fitted = []
    for layer in layers:
        fitted.append(fit(layer, x))
        x = through(fitted[-1], x).a
    return tuple(fitted)


@np.errstate(over="ignore", invalid="ignore")
def with_unit_spread(layer: Layer, x: Matrix) -> Layer:
    """LSUV (Mishkin and Matas, 2016): rescale the weights until the output's std is 1.

    A bounded activation gets there only by saturating, so its z is brought to 1 instead.
    """
    if layer.norm:  # it would undo any rescaling
        return layer
    for _ in range(10):
        step = through(layer, x)
        spread = float((step.z if layer.activation.bounded else step.a).std(dtype=np.float64))
        if not 1e-30 < spread < np.inf or abs(spread - 1) < 0.02:
            break
        layer = replace(layer, weights=layer.weights / spread)
    return layer


@np.errstate(over="ignore", invalid="ignore")
def with_batch_statistics(layer: Layer, x: Matrix) -> Layer:
    """Fix a batch norm's mean and variance, so that a row's result depends on that row alone."""
    if layer.norm is None or layer.norm.kind != "batch":
        return layer
    measuring = replace(layer.norm, mean=None, variance=None)
    measured = through(replace(layer, norm=measuring), x).standardised
    assert measured is not None
    norm = replace(measuring, mean=measured.mean.ravel(), variance=measured.variance.ravel())
    return replace(layer, norm=norm)
