"""The training loop. It can stop after any update and go on later as if it never had."""

import time
from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from nnviz.basics.parallel import one_blas_thread
from nnviz.basics.wording import count, number
from nnviz.finding import Finding
from nnviz.net.network import Network, forward
from nnviz.probe import Probe
from nnviz.training.batches import Batch, batch_bounds, batches
from nnviz.training.descent import Descent
from nnviz.training.divergence import Ceiling, calmer_rate, diverged, overflowed
from nnviz.training.examiner import Examiner
from nnviz.training.history import History
from nnviz.training.plan import scheduled
from nnviz.training.timeline import Frame, measure_layers, with_frame

CHECKPOINT_EVERY = 1_024  # updates, within a long epoch
MOST_REPLAYED = 20_000  # parameters
FRAME_GROWTH = 1.1  # a frame is due once the updates have grown by this much since the last


class Checkpoint(NamedTuple):
    """Weights that were found sound, and the history up to them. Other threads may read it."""

    network: Network
    history: History
    epoch: float
    before: Network | None = None  # one update earlier


class Trainer:
    def __init__(self, start: Probe, earlier: History | None = None) -> None:
        """Train from `start`, which comes from `plan`, carrying on any `earlier` history."""
        self.start = scheduled(start)
        self.epochs = self.start.settings.epochs or 0  # as planned
        self.replay: dict[int, Network] = {}  # a small network's weights, by each frame's step
        with one_blas_thread():
            self._examiner = examiner = Examiner(self.start)
            self._descent = Descent(start.network, self.start.settings)
            self._ceiling = Ceiling.above(self._descent.network, *examiner.sample)
            history = _whole_epochs(earlier) if earlier else examiner.first_history()
            self.epoch = history.latest.epoch  # how far the updates have come
            self.checkpoint = Checkpoint(start.network, history, self.epoch)
            if not history.frames:
                self.checkpoint = self._framed(self.checkpoint) or self._ended(overflowed())
        self.steps, self._seconds = history.steps, history.seconds
        self._most_seconds = history.seconds + start.limits.max_training_seconds
        self.steps_per_epoch = len(batch_bounds(self.start, history.training_rows)) - 1
        self._batches = batches(self.start, examiner.training, int(self.epoch))

    def train(self, until: float, interrupted: Callable[[], bool] = lambda: False) -> None:
        """Update until epoch `until`, asking before each update whether to stop sooner."""
        began = time.perf_counter() - self._seconds
        with one_blas_thread():
            while self.epoch < until and not self.checkpoint.history.stop and not interrupted():
                self._update(next(self._batches))
                self._seconds = time.perf_counter() - began
                if self._seconds > self._most_seconds:
                    self.checkpoint = self._ended(self._out_of_time())

    def result(self) -> Checkpoint:
        """The last checkpoint, with a score and a frame of its own. Training can still go on."""
        checkpoint, history = self.checkpoint, self.checkpoint.history
        with one_blas_thread():
            if history.latest.epoch < checkpoint.epoch:
                checkpoint = self._scored(checkpoint)
            if history.frames and history.frames[-1].step < history.steps:
                checkpoint = self._framed(checkpoint) or checkpoint
        return checkpoint

    def _update(self, batch: Batch) -> None:
        due = _checkpoint_due(batch)
        before = self._descent.snapshot() if due else None
        logits = self._descent.step(batch.x, batch.labels, batch.stream)
        if self._ceiling.broken_by(logits, batch.labels):  # so the update before did the harm
            self.checkpoint = self._ended(self._divergence())
            return
        self.steps, self.epoch = self.steps + 1, batch.epoch
        if due:
            self.checkpoint = self._checked(before) or self._ended(self._divergence())

    def _checked(self, before: Network | None) -> Checkpoint | None:
        """The weights as they are now, unless they have blown up."""
        if not np.isfinite(self._descent.parameters).all():
            return None
        network = self._examiner.settled(self._descent.snapshot())
        x, labels = self._examiner.sample
        if self._ceiling.broken_by(forward(network, x)[-1].z, labels):
            return None
        history = replace(self.checkpoint.history, steps=self.steps, seconds=self._seconds)
        checkpoint = Checkpoint(network, history, self.epoch, before)
        if self.epoch % 1 == 0:
            checkpoint = self._scored(checkpoint)
        due = self.steps >= FRAME_GROWTH * history.frames[-1].step
        return self._framed(checkpoint) if due else checkpoint

    def _scored(self, checkpoint: Checkpoint) -> Checkpoint:
        network, history, epoch, _ = checkpoint
        scores = (*history.scores, self._examiner.score(network, epoch))
        return checkpoint._replace(history=replace(history, scores=scores))

    def _framed(self, checkpoint: Checkpoint) -> Checkpoint | None:
        network, history, epoch, before = checkpoint
        if (layers := measure_layers(network, before, *self._examiner.sample)) is None:
            return None
        frames = with_frame(history.frames, Frame(history.steps, epoch, layers))
        if network.parameters <= MOST_REPLAYED:
            known = {**self.replay, history.steps: network}
            self.replay = {each.step: known[each.step] for each in frames if each.step in known}
        return checkpoint._replace(history=replace(history, frames=frames))

    def _ended(self, why: Finding) -> Checkpoint:
        return self.checkpoint._replace(history=replace(self.checkpoint.history, stop=why))

    def _divergence(self) -> Finding:
        settings = self.start.settings
        cure = calmer_rate(self.start.network, settings, *self._examiner.sample)
        return diverged(settings, max(self.steps, 1), self.checkpoint.history.steps, cure)

    def _out_of_time(self) -> Finding:
        limits = self.start.limits
        message = (
            f"Training stopped at epoch {number(self.checkpoint.epoch)}, at the limit of "
            f"{count(limits.max_training_seconds, 'second')}. Use fewer epochs or a smaller "
            f"network, or {limits.roomier('max_training_seconds')}."
        )
        return Finding("time-limit", "problem", None, message)


def _checkpoint_due(batch: Batch) -> bool:
    """After each epoch, now and then within a long one, and after updates 1, 4, 16, 64 and 256."""
    early = batch.epoch < 1 and batch.number in (1, 4, 16, 64, 256)
    return early or batch.epoch % 1 == 0 or batch.number % CHECKPOINT_EVERY == 0


def _whole_epochs(history: History) -> History:
    """A history to carry on from. An epoch that was cut short starts again."""
    scores = (history.scores[0], *history.epochs)
    frames = tuple(frame for frame in history.frames if frame.epoch <= scores[-1].epoch)
    return replace(history, scores=scores, frames=frames, stop=None)
