"""The record of a training run: its curves, its timeline and how it ended."""

from dataclasses import asdict, dataclass
from functools import cache
from typing import Any, Literal

from pydantic import TypeAdapter, ValidationError

from nnviz.errors import InputError
from nnviz.finding import Finding
from nnviz.training.overfit import overfit
from nnviz.training.score import Score
from nnviz.training.timeline import LAYER_FRAME_BYTES, Frame

SCORE_BYTES = 300


@dataclass(frozen=True, repr=False)
class History:
    training_rows: int
    held_out_rows: int
    scored_rows: int  # the sample of training rows behind `loss` and `accuracy`
    frame_rows: int  # the sample of training rows behind each frame
    majority_share: float  # the accuracy of always naming the commonest class
    scores: tuple[Score, ...]  # at the start, after each epoch, and wherever it was cut short
    frames: tuple[Frame, ...]
    steps: int = 0  # the updates that the weights have had
    seconds: float = 0.0
    stop: Finding | None = None  # why it ended early
    version: Literal[1] = 1

    def __repr__(self) -> str:
        return f"<History of {len(self.epochs):,} epochs>"

    @property
    def epochs(self) -> tuple[Score, ...]:
        """The scores after each whole epoch."""
        return tuple(score for score in self.scores[1:] if score.epoch % 1 == 0)

    @property
    def latest(self) -> Score:
        return self.scores[-1]

    @property
    def diverged(self) -> bool:
        return self.stop is not None and self.stop.kind == "diverged"

    @property
    def findings(self) -> tuple[Finding, ...]:
        found = self.stop, None if self.diverged else overfit(self.epochs, self.held_out_rows)
        return tuple(finding for finding in found if finding)

    @property
    def nbytes(self) -> int:
        layers = sum(len(frame.layers) for frame in self.frames)
        return layers * LAYER_FRAME_BYTES + len(self.scores) * SCORE_BYTES

    def summary(self) -> dict[str, Any]:
        """The `training` part of a run's summary. The same settings give the same one."""
        return {
            "holdout_accuracy": self.latest.holdout_accuracy,
            "holdout_loss": self.latest.holdout_loss,
            "majority_share": self.majority_share,
            "training_rows": self.training_rows,
            "holdout_rows": self.held_out_rows,
            "scored_training_rows": self.scored_rows,
            "steps": self.steps,
            "stopped": self.stop.kind if self.stop else None,
            "epochs": [{**asdict(score), "epoch": int(score.epoch)} for score in self.epochs],
        }

    def to_json(self) -> bytes:
        return _adapter().dump_json(self)

    @staticmethod
    def from_json(text: bytes | str) -> "History":
        try:
            return _adapter().validate_json(text)
        except ValidationError:
            raise InputError(
                "This training history is damaged, or comes from a newer nnviz. Train again."
            ) from None


@cache
def _adapter() -> TypeAdapter[History]:
    return TypeAdapter(History)
