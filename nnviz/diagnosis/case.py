"""The evidence that the checks share, each piece worked out at most once."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from nnviz.basics.arrays import Vector
from nnviz.basics.once import once
from nnviz.basics.wording import number
from nnviz.diagnosis.columns import Columns
from nnviz.diagnosis.gradients import backpropagate, gradient_sample, gradient_size
from nnviz.diagnosis.theory import weight_sizes
from nnviz.measure.profile import LayerStats, Profile
from nnviz.net.network import Layer
from nnviz.probe import Probe

GRADIENT_ROWS = 32  # plenty for a ratio that matters only past 100
FEWEST_ROWS = 10  # fewer cannot show that a unit is dead, or that a class is favoured
MISSIZED = 4.5  # weights whose sizes multiply up to more than this explain a drift


class Verdict(NamedTuple):
    """What a check has to say."""

    severity: Literal["problem", "note"]
    layer: int | None  # counted from 0
    message: str

    @classmethod
    def of(cls, serious: bool | np.bool_, index: int | None, *sentences: str) -> "Verdict":
        return cls("problem" if serious else "note", index, " ".join(filter(None, sentences)))


@dataclass(frozen=True, eq=False)
class Case:
    probe: Probe
    profile: Profile
    caution: float = 1.0  # below 1 for a sample, so that what passes there passes on every row

    def past(self, value: float, limit: float) -> bool:
        return bool(value > limit * self.caution)

    @property
    def learned(self) -> bool:
        """Training makes confident outputs, uneven layers and some saturation on purpose."""
        return self.probe.network.origin in ("trained", "imported")

    @once
    def hidden(self) -> list[tuple[Layer, LayerStats]]:
        """The hidden layers before any overflow."""
        return list(zip(self.probe.network.hidden, self.profile.sound, strict=False))

    @once
    def columns(self) -> Columns:
        return Columns.of(self.probe)

    @once
    def rows_differ(self) -> bool:
        """Whether there are enough different rows to compare."""
        first = self.profile.layers[0].z
        varied = self.columns.spans.any() or (first.unit_high > first.unit_low).any()
        return first.rows >= FEWEST_ROWS and bool(varied)

    @once
    def blank(self) -> bool:
        """Whether every input is 0, which says nothing of the network."""
        return not self.rows_differ and not self.columns.sizes.any()

    @once
    def weight_sizes(self) -> Vector:
        """A norm undoes the size of the weights before it, so those count as just right."""
        network = self.probe.network
        return np.where([bool(layer.norm) for layer in network.layers], 1, weight_sizes(network))

    @np.errstate(over="ignore", invalid="ignore")
    def compounded(self, first: int, last: int) -> float:
        """What the sizes of these layers' weights multiply a signal by. Training sets its own."""
        return 1.0 if self.learned else float(self.weight_sizes[first : last + 1].prod())

    def blame_weights(self, first: int, last: int) -> str:
        """A sentence on the size of these layers' weights, if it is unsuitable."""
        typical = float(np.median(self.weight_sizes[first : last + 1]))
        if self.learned or 0.85 < typical < 1.15:
            return ""
        names = {layer.activation.name for layer in self.probe.network.hidden[first : last + 1]}
        suited = names.pop() if len(names) == 1 else "these layers"
        compounds = ", and that compounds at every layer" if last > first + 1 else ""
        return f"The weights are {number(typical)} times the size that suits {suited}{compounds}."

    @once
    def gradient_sizes(self) -> list[float]:
        """For each hidden layer. Empty where there are no two to compare, or none to trust."""
        if len(self.hidden) < 2 or self.profile.overflow is not None:
            return []
        rows, targets, _ = gradient_sample(self.probe, GRADIENT_ROWS)
        return [gradient_size(each) for each in backpropagate(self.probe, rows, targets)[:-1]]
