"""A foreign model as a list of steps, and how those fold into nnviz's layers."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import takewhile
from typing import Any, Literal

import numpy as np

from nnviz.errors import InputError
from nnviz.formats.guards import SMALLER, Array, check_finite, check_parameters, check_width
from nnviz.limits import Limits
from nnviz.net.activations import ACTIVATIONS, Activation, elu, leaky_relu
from nnviz.net.heads import HEADS
from nnviz.net.network import Layer, Network
from nnviz.net.norms import Norm
from nnviz.settings import MOST_LAYERS

LINEAR = ACTIVATIONS["linear"]
WITH_ALPHA = {"leaky-relu": leaky_relu, "elu": elu}


@dataclass(frozen=True, eq=False)
class Dense:
    weights: Array  # (in, out)
    biases: Array | None = None


@dataclass(frozen=True, eq=False)
class Affine:
    """x * scale + shift, unit by unit, in float64."""

    scale: Array | float = 1.0
    shift: Array | float = 0.0

    def then(self, other: "Affine") -> "Affine":
        return Affine(self.scale * other.scale, self.shift * other.scale + other.shift)


# "unstated" holds the place of an activation that the file does not name;
# "both classes" turns one probability p into the pair 1 - p, p.
Step = Dense | Affine | Norm | Activation | Literal["softmax", "both classes", "unstated"]


@dataclass(frozen=True, eq=False)
class Foreign:
    """A model that nnviz did not save, with whatever its file says about it."""

    steps: tuple[Step, ...]
    classes: tuple[str, ...] = ()
    columns: tuple[str, ...] = ()  # the names of its inputs
    notes: tuple[str, ...] = ()

    @property
    def sizes(self) -> tuple[int, ...]:
        shapes = [step.weights.shape for step in self.steps if isinstance(step, Dense)]
        return (shapes[0][0], *(units for _, units in shapes))

    @property
    def unstated(self) -> int:
        """How many activations the user must name."""
        return self.steps.count("unstated")

    @property
    def scales_itself(self) -> bool:
        return isinstance(self.steps[0], Affine)

    @property
    def ends_in_logits(self) -> bool:
        return not isinstance(self.steps[-1], str | Activation)

    def with_activations(self, activations: Sequence[Activation]) -> "Foreign":
        given = iter(activations)
        steps = tuple(next(given) if step == "unstated" else step for step in self.steps)
        return replace(self, steps=steps)


@dataclass(frozen=True, eq=False)
class Folded:
    """A network whose input is (x - offset) / spread."""

    network: Network
    offset: Array
    spread: Array


def activation_called(name: str, alpha: float | None = None) -> Activation:
    return (
        WITH_ALPHA[name](alpha) if name in WITH_ALPHA and alpha is not None else ACTIVATIONS[name]
    )


def structure(network: Network) -> dict[str, Any]:
    """The settings that describe a network."""
    return {
        "hidden": network.sizes[1:-1],
        **({"activation": [h.activation.name for h in network.hidden]} if network.hidden else {}),
        "norm": next((layer.norm.kind for layer in network.hidden if layer.norm), "none"),
        "output": network.head.name,
    }


def check_chain(model: Foreign, limits: Limits) -> None:
    """Refuse steps that do not follow from one another, or that are too many to hold."""
    dense = [step.weights for step in model.steps if isinstance(step, Dense)]
    if not dense or not all(weights.size for weights in dense):
        raise InputError("The model has no dense layer. nnviz takes feed-forward networks.")
    check_width(max(model.sizes), limits)
    check_parameters(sum(weights.size for weights in dense), limits)
    width = model.sizes[0]
    for step in model.steps:
        if isinstance(step, Dense):
            _check_follows(len(step.weights), width)
            width = step.weights.shape[1]
        for part in ("biases", "gain", "shift", "scale", "mean", "variance"):
            if np.ndim(values := getattr(step, part, 0.0)):
                _check_follows(np.size(values), width)


def _check_follows(taken: int, given: int) -> None:
    if taken != given:
        raise InputError(
            f"The layers do not form one chain: a step that takes {taken:,} values follows one "
            f"that gives {given:,}. nnviz takes dense layers, one after another."
        )


@np.errstate(all="ignore")  # whatever overflows is refused as non-finite
def fold(model: Foreign, output: str | None, limits: Limits) -> Folded:
    """`output` says how to read several logits, if the model itself stops short of that."""
    steps, head = _split_head(model.steps)
    inputs, units = model.sizes[0], model.sizes[-1]
    if units == 1 and head == "softmax":
        raise InputError("A softmax over one output is always 1. End in the logit or a sigmoid.")
    scaler = Affine(np.ones(inputs), np.zeros(inputs))
    leading = list(takewhile(lambda step: step is not None, map(_as_affine, steps)))
    for step in filter(None, leading):
        scaler = scaler.then(step)
    check_finite(np.append(scaler.scale, scaler.shift), "its scaler")
    # A spread cannot stand for a factor of 0, so that goes into the first weights.
    silenced = np.equal(scaler.scale, 0)
    scale, shift = np.where(silenced, 1, scaler.scale), np.where(silenced, 0, scaler.shift)
    stack = _Stack(inputs, Affine(1.0 - silenced, scaler.shift - shift), limits)
    for later in steps[len(leading) :]:
        stack.add(later)
    head = head or ("sigmoid" if units == 1 else output or "softmax")
    return Folded(Network(stack.finish(), HEADS[head], "imported"), -shift / scale, 1 / scale)


def _split_head(steps: tuple[Step, ...]) -> tuple[tuple[Step, ...], str | None]:
    if steps[-1] == "softmax":
        return steps[:-1], "softmax"
    *rest, last = steps[:-1] if steps[-1] == "both classes" else steps
    if not isinstance(last, Activation):
        _check_logits(steps)
        return steps, None
    if last.name != "sigmoid":
        raise InputError(
            f"The model ends in {last.name}, so it gives neither logits nor probabilities. "
            "nnviz takes classifiers that end in logits, a softmax or a sigmoid."
        )
    return tuple(rest), "sigmoid"


def _check_logits(steps: tuple[Step, ...]) -> None:
    """1 - p and 100 p would pass for logits, and so go through a second sigmoid."""
    unscaled = next(step for step in reversed(steps) if not isinstance(step, Affine))
    if isinstance(unscaled, Activation) and unscaled.name == "sigmoid":
        raise InputError(
            "The model does arithmetic on its last sigmoid, so it gives neither logits nor that "
            "sigmoid's probabilities. Export it without the steps after the sigmoid."
        )


def _as_affine(step: Step) -> Affine | None:
    """A trained batch norm is a fixed scale and shift."""
    if isinstance(step, Norm) and step.mean is not None and step.variance is not None:
        scale = step.gain / np.sqrt(step.variance.astype(np.float64) + step.epsilon)
        return Affine(scale, step.shift - step.mean * scale)
    return step if isinstance(step, Affine) else None


class _Stack:
    """Layers in the making. Each is sums, then perhaps a norm, then an activation."""

    def __init__(self, width: int, waiting: Affine, limits: Limits) -> None:
        self.width, self.limits = width, limits
        self.waiting = waiting  # came after an activation, so it goes into the next weights
        self.done: list[Layer] = []
        self.sums: tuple[Array, Array] | None = None  # the open layer's weights and biases
        self.norm: Norm | None = None

    def add(self, step: Step) -> None:
        affine = _as_affine(step)
        if isinstance(step, Dense):
            self._open(step)
        elif isinstance(step, Activation):
            self._close(step)
        elif isinstance(step, Norm) and (affine is None or (self.sums and not self.norm)):
            if self.norm or not self.sums:
                self._open(self._identity())
            self.norm = step
        elif affine:
            self._scale(affine)
        else:
            raise InputError(
                f"The model has a {'Softmax' if step == 'softmax' else 'Concat'} where nnviz "
                "cannot follow it. Probabilities must come once, at the end."
            )

    def finish(self) -> tuple[Layer, ...]:
        if self.norm and (affine := _as_affine(self.norm)):
            self.norm = None
            self._scale(affine)
        if self.norm or not self.sums:  # the logits come from plain sums
            self._open(self._identity())
        self._close(LINEAR)
        return tuple(self.done)

    def _identity(self) -> Dense:
        self._check_room(self.width**2)
        return Dense(np.eye(self.width))

    def _check_room(self, more: int) -> None:
        check_parameters(sum(layer.weights.size for layer in self.done) + more, self.limits)
        if len(self.done) > MOST_LAYERS:
            raise InputError(f"The model has more than {MOST_LAYERS} hidden layers. {SMALLER}.")

    def _open(self, dense: Dense) -> None:
        if self.sums:
            self._close(LINEAR)
        self._check_room(dense.weights.size)
        weights, scale, shift = dense.weights, self.waiting.scale, self.waiting.shift
        biases = np.zeros(weights.shape[1]) + (0 if dense.biases is None else dense.biases)
        if np.any(shift):
            biases = biases + np.broadcast_to(shift, self.width) @ weights
        if np.any(scale != 1):
            weights = np.reshape(scale, (-1, 1)) * weights
        self.sums, self.waiting, self.width = (weights, biases), Affine(), len(biases)

    def _scale(self, by: Affine) -> None:
        if self.norm:
            gain, shift = self.norm.gain * by.scale, self.norm.shift * by.scale + by.shift
            self.norm = replace(self.norm, gain=gain, shift=shift)
        elif self.sums:
            weights, biases = self.sums
            scaled = weights * by.scale if np.any(by.scale != 1) else weights
            self.sums = scaled, biases * by.scale + by.shift
        else:
            self.waiting = self.waiting.then(by)

    def _close(self, activation: Activation) -> None:
        if not self.sums:
            self._open(self._identity())
        assert self.sums
        weights, biases = map(self._float32, self.sums)
        check_finite(np.array(activation.alpha or 0), "an activation")
        norm = self.norm
        if norm:
            parts = {k: self._float32(v) for k, v in vars(norm).items() if np.ndim(v)}
            norm = Norm(norm.kind, **parts, epsilon=norm.epsilon)
            variance = 0 if norm.variance is None else norm.variance
            check_finite(np.sqrt(np.array(variance + norm.epsilon)), "a norm's spread")
        self.done.append(Layer(weights, biases, activation, norm))
        self.sums = self.norm = None

    def _float32(self, values: Array) -> Array:
        """Always a copy, so that training the original further leaves this alone."""
        copy = np.array(values, np.float32, order="C")
        check_finite(copy, f"layer {len(self.done) + 1}")
        return copy
