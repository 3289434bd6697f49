"""A layer's values flattened to the two directions in which a sample of rows varies most."""

from dataclasses import dataclass

import numpy as np

from nnviz.basics.arrays import Indices, Matrix, seeded_sample
from nnviz.basics.parallel import one_blas_thread
from nnviz.probe import Probe

MOST_ROWS = 1_000
MOST_VALUES = 10_000_000
DIRECTIONS, ROUNDS = 12, 8


@dataclass(frozen=True, eq=False)
class Projection:
    points: Matrix  # (rows, 2), within -1 and 1, on one scale for both axes
    kept: float  # the share of the variance that they show; 0 if every row is the same


def sampled_rows(probe: Probe) -> Indices:
    """The same rows for every layer."""
    return seeded_sample(probe.data.rows, min(MOST_ROWS, MOST_VALUES // max(probe.network.sizes)))


def project_layer(probe: Probe, layer: int) -> Projection:
    with one_blas_thread():
        return project(probe.values(sampled_rows(probe), layer))


def project(values: Matrix) -> Projection:
    """The first two principal components, by subspace iteration: a full SVD takes far longer."""
    centred = values - values.mean(axis=0, dtype=np.float64)
    points = np.zeros((len(values), 2))
    if not (values != values[0]).any():
        return Projection(points, 0.0)
    # Brought to size 1 first, so that exploded and vanished layers both fit float32.
    centred = (centred / np.abs(centred).max()).astype(np.float32)
    basis = np.random.default_rng(0).standard_normal((len(values), DIRECTIONS), np.float32)
    for _ in range(ROUNDS):
        basis = np.linalg.qr(centred @ (centred.T @ basis))[0]
    rotation, sizes, _ = np.linalg.svd(basis.T @ centred, full_matrices=False)
    found = (basis @ rotation * sizes)[:, :2]
    # A component's sign is arbitrary. Fixing it by the skew keeps a picture from flipping.
    points[:, : found.shape[1]] = found * np.where((found**3).sum(axis=0) < 0, -1, 1)
    kept = np.square(points).sum() / np.square(centred).sum(dtype=np.float64)
    return Projection(points / np.abs(points).max(), min(float(kept), 1.0))
