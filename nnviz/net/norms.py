"""Layer and batch normalisation, applied between a layer's sums and its activation."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from nnviz.basics.arrays import Matrix, Vector

NormKind = Literal["layer", "batch"]


class Standardised(NamedTuple):
    values: Matrix
    mean: Matrix
    variance: Matrix


@dataclass(frozen=True, eq=False)
class Norm:
    """gain * (sums - mean) / sqrt(variance + epsilon) + shift.

    Layer norm measures across each row's units. Batch norm measures each unit down the rows it
    is given, as in training, until it holds a `mean` and `variance` of its own.
    """

    kind: NormKind
    gain: Vector
    shift: Vector
    mean: Vector | None = None
    variance: Vector | None = None
    epsilon: float = 1e-5

    @property
    def axis(self) -> int:
        return 1 if self.kind == "layer" else 0

    def standardise(self, sums: Matrix) -> Standardised:
        if self.mean is not None and self.variance is not None:
            mean, variance = self.mean, self.variance
            centred = sums - mean
        else:
            # In float64, because squares overflow float32 long before the sums do.
            mean = sums.mean(self.axis, keepdims=True, dtype=np.float64).astype(sums.dtype)
            centred = sums - mean
            variance = np.square(centred, dtype=np.float64).mean(self.axis, keepdims=True)
        centred /= np.sqrt(variance + self.epsilon).astype(sums.dtype)
        return Standardised(centred, mean, variance)

    def backward(self, standardised: Standardised, gradient: Matrix) -> Matrix:
        """From the gradient at the norm's output to the gradient at the sums."""
        gradient = gradient * self.gain
        if self.mean is None:  # the mean and variance moved with the sums
            along = (gradient * standardised.values).mean(self.axis, keepdims=True)
            gradient -= gradient.mean(self.axis, keepdims=True) + standardised.values * along
        gradient /= np.sqrt(standardised.variance + self.epsilon).astype(gradient.dtype)
        return gradient
