"""Which rows to keep from training, so that they can judge it."""

import numpy as np
from numpy.typing import NDArray

from nnviz.basics.arrays import Indices

_STREAM = (0, 2)  # apart from the streams that draw the weights


def hold_out(labels: Indices, share: float, seed: int) -> NDArray[np.bool_]:
    """Mark the same share of every class. Rows labelled -1 are never marked."""
    labelled = np.flatnonzero(labels >= 0)
    shuffled = np.random.default_rng([seed, *_STREAM]).permutation(labelled)
    by_class = shuffled[np.argsort(labels[shuffled], kind="stable")]
    sizes = np.bincount(labels[labelled])
    place_in_class = np.arange(len(by_class)) - np.repeat(sizes.cumsum() - sizes, sizes)
    held_out = np.zeros(len(labels), bool)
    held_out[by_class] = place_in_class < np.repeat(_quotas(sizes, share), sizes)
    return held_out


def _quotas(sizes: Indices, share: float) -> Indices:
    """Whole rows for each class, by largest remainder. Every class keeps a row to learn from."""
    most = np.maximum(sizes - 1, 0)
    quotas: Indices = np.minimum((sizes * share).astype(np.int64), most)
    wanted = max(round(sizes.sum() * share), share > 0)
    claims = np.argsort(quotas - sizes * share, kind="stable")
    quotas[claims[quotas[claims] < most[claims]][: max(wanted - quotas.sum(), 0)]] += 1
    return quotas
