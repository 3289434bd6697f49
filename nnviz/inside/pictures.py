"""Rows of pixels, and anything with a value for each pixel, laid out as pictures."""

import numpy as np

from nnviz.basics.arrays import Matrix, Vector
from nnviz.probe import Probe


def row_picture(probe: Probe, numbers: Vector) -> Matrix | None:
    """One row of the table's number columns: (side, side), or (side, side, 3) in colour."""
    shape = probe.data.image_shape
    if shape is None or np.prod(shape) != len(numbers):
        return None
    picture = np.nan_to_num(numbers.astype(np.float64)).reshape(shape)
    return np.moveaxis(picture, 0, -1) if len(shape) == 3 and shape[0] == 3 else picture


def input_picture(probe: Probe, values: Vector) -> Matrix | None:
    """A value for each input of layer 1, each at its own pixel. Colour channels are added up."""
    if probe.data.image_shape is None:
        return None
    # By name, since an imported model may take the pixels in another order, or only some.
    known = dict(zip(probe.model.preprocessor.names, values.tolist(), strict=True))
    picture = row_picture(probe, np.array([known.get(n, 0) for n in probe.data.names("number")]))
    return picture if picture is None or picture.ndim == 2 else picture.sum(axis=2)
