"""Notice that the updates are blowing up, and find a learning rate at which they do not."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np

from nnviz.basics.arrays import Indices, Matrix
from nnviz.basics.wording import number
from nnviz.finding import Finding
from nnviz.net.heads import Head
from nnviz.net.network import Network, forward
from nnviz.settings import Settings
from nnviz.training.descent import Descent

GROWTH = 100  # how many times its starting size the loss may reach
TRIAL_STEPS, TRIAL_WORK = 200, 10_000_000_000  # a trial ends at the first of these
USUAL_RATE = 0.001


@dataclass(frozen=True)
class Ceiling:
    """Adam's loss can reach 1e20 and stay finite, so waiting for an overflow is not enough."""

    head: Head
    loss: float
    logit: float

    @classmethod
    def above(cls, network: Network, x: Matrix, labels: Indices) -> Self:
        loss, logit = _loss(network, x, labels), _typical(forward(network, x)[-1].z)
        return cls(network.head, GROWTH * max(1.0, loss), GROWTH * max(1.0, logit))

    def broken_by(self, logits: Matrix, labels: Indices) -> bool:
        largest = float(np.abs(logits).max())
        if not np.isfinite(largest):
            return True
        # One wild row can make a batch's loss huge, so the typical row must have grown too.
        if largest < self.logit or _typical(logits) < self.logit:
            return False
        return bool(self.head.loss(logits.astype(np.float64), labels).mean() > self.loss)


def diverged(
    settings: Settings, step: int, kept_step: int, cure: dict[str, float] | None
) -> Finding:
    kept = f"those from update {kept_step:,}" if kept_step else "the starting ones"
    way_out = (
        f"Lower the learning rate from {number(settings.learning_rate)} to "
        f"{number(cure['learning_rate'])}."
        if cure
        else "Lower the learning rate or the weight decay, scale the inputs, or use a smaller gain."
    )
    message = (
        f"Training diverged at update {step:,}: the loss blew up. "
        f"The last good weights are kept: {kept}. {way_out}"
    )
    return Finding("diverged", "problem", None, message, cure)


def overflowed() -> Finding:
    message = (
        "Training could not start: the network overflows before any update. "
        "Use a smaller gain, an initialisation that suits the activation, or scaled inputs."
    )
    return Finding("diverged", "problem", None, message)


def calmer_rate(
    network: Network, settings: Settings, x: Matrix, labels: Indices
) -> dict[str, float] | None:
    """The first lower rate at which a short trial on these rows brings the loss down."""
    for rate in _lower_rates(settings.learning_rate):
        patch = {"learning_rate": rate}
        if _descends(network, settings.patch(patch), x, labels):
            return patch
    return None


def _lower_rates(rate: float) -> Iterator[float]:
    first = min(rate / 10, USUAL_RATE)
    return (float(f"{first / 10**power:.1g}") for power in range(6) if first > 1e-30)


def _descends(network: Network, settings: Settings, x: Matrix, labels: Indices) -> bool:
    descent = Descent(network, settings)
    ceiling = Ceiling.above(descent.network, x, labels)
    stream = np.random.default_rng(settings.seed)
    size = min(settings.batch_size or len(x), len(x))
    before = _loss(descent.network, x, labels)
    for _ in range(min(TRIAL_STEPS, TRIAL_WORK // (size * network.parameters) + 2)):
        batch = stream.choice(len(x), size, replace=False)
        if ceiling.broken_by(descent.step(x[batch], labels[batch], stream), labels[batch]):
            return False
    return _loss(descent.network, x, labels) < before


@np.errstate(over="ignore", invalid="ignore")
def _loss(network: Network, x: Matrix, labels: Indices) -> float:
    return float(network.head.loss(forward(network, x)[-1].z.astype(np.float64), labels).mean())


def _typical(logits: Matrix) -> float:
    return float(np.median(np.abs(logits).max(axis=1).astype(np.float64)))
