"""Statistics of every layer, over any number of rows."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple, Protocol, Self, TypeVar

from nnviz.basics.arrays import Indices, Matrix
from nnviz.measure.outputs import Outputs
from nnviz.measure.stats import Stats
from nnviz.net.network import Network, steps

Stage = Literal["z", "a"]  # before the activation, or after it


class LayerStats(NamedTuple):
    z: Stats
    a: Stats

    def at(self, stage: Stage) -> Stats:
        return self.z if stage == "z" else self.a


@dataclass(frozen=True, eq=False)
class Profile:
    layers: tuple[LayerStats, ...]  # the last is the logits, where z and a are the same
    outputs: Outputs

    @classmethod
    def of(cls, network: Network, x: Matrix, labels: Indices | None) -> Self:
        """Profile one block of rows."""
        layers = []
        for layer, step in zip(network.layers, steps(network, x), strict=True):
            z = Stats.of(step.z)
            known = z.buckets.rectified() if layer.activation.rectifies and z.finite else None
            a = z if step.a is step.z else Stats.of(step.a, layer.activation.responsive, known)
            layers.append(LayerStats(z, a))
        return cls(tuple(layers), Outputs.of(network.head, step.z, labels))

    @classmethod
    def merge(cls, parts: Sequence[Self]) -> Self:
        layers = tuple(
            LayerStats(Stats.merge([one.z for one in same]), Stats.merge([one.a for one in same]))
            for same in zip(*(part.layers for part in parts), strict=True)
        )
        return cls(layers, Outputs.merge([part.outputs for part in parts]))

    @property
    def hidden(self) -> tuple[LayerStats, ...]:
        return self.layers[:-1]

    @property
    def logits(self) -> Stats:
        return self.layers[-1].z

    @property
    def overflow(self) -> int | None:
        """The index of the first layer with a non-finite value. Nothing from there on is sound."""
        broken = (
            i for i, layer in enumerate(self.layers) if not layer.z.finite or not layer.a.finite
        )
        return next(broken, None)

    @property
    def sound(self) -> tuple[LayerStats, ...]:
        """The hidden layers before any overflow."""
        return self.hidden[: self.overflow]

    @property
    def nbytes(self) -> int:
        layers = sum(layer.z.nbytes + layer.a.nbytes for layer in self.layers)
        return layers + self.outputs.probability_counts.nbytes


class Mergeable(Protocol):
    @classmethod
    def merge(cls, parts: Sequence[Self]) -> Self: ...


M = TypeVar("M", bound=Mergeable)


def merged(parts: Iterable[M]) -> M:
    """Merge a stream a few at a time: quicker than one by one, and memory stays bounded."""
    held: list[M] = []
    for part in parts:
        held.append(part)
        if len(held) == 8:
            held = [part.merge(held)]
    return held[0] if len(held) == 1 else held[0].merge(held)
