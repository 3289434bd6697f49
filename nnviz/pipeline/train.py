"""Train a network on a table, and keep a record of how every layer changed."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from nnviz.basics.wording import number
from nnviz.errors import InputError
from nnviz.limits import Limits, local_limits
from nnviz.pipeline.keywords import load_with
from nnviz.pipeline.result import Run
from nnviz.pipeline.run import run
from nnviz.probe import Probe
from nnviz.settings import Settings
from nnviz.training.plan import drawn_start, given_start
from nnviz.training.trainer import Trainer


def train(
    source: Any,
    *,
    model: Any = None,
    limits: Limits | None = None,
    progress: Callable[[int, int], None] | None = None,
    **keywords: Any,
) -> Run:
    """Train a drawn network, or go on from a `model`. `progress` gets updates done and in all."""
    limits = limits or local_limits()
    if model is None:
        data, given = load_with(source, keywords, limits)
        trainer = Trainer(drawn_start(data, Settings.create(given), limits))
    else:
        trainer = Trainer(_resumed(source, model, limits, keywords))
    total = trainer.epochs * trainer.steps_per_epoch

    def report() -> bool:
        if progress:
            progress(trainer.steps, total)
        return False

    trainer.train(trainer.epochs, report)
    report()
    return trained_run(trainer)


def _resumed(source: Any, model: Any, limits: Limits, keywords: dict[str, Any]) -> Probe:
    """A given model, with held-out rows that it is not known to have learnt."""
    splitting = {name: keywords.pop(name, None) for name in ("seed", "holdout")}
    opened: Probe = run(source, model=model, limits=limits, **keywords)
    own = opened.settings
    asked = own.patch({name: value for name, value in splitting.items() if value is not None})
    marked = any(keywords.get(name) is not None for name in ("held_out", "held_out_file"))
    if opened.network.origin != "trained" or (marked and opened.held_out is not None):
        return given_start(replace(opened, settings=asked))
    if asked.holdout == 0 and splitting["holdout"] is not None:
        return given_start(replace(opened, settings=asked, held_out=None))
    if asked.holdout != own.holdout:
        raise InputError(
            f"This model was trained with holdout={number(own.holdout)}, and a new split could "
            "judge it on rows that it has learnt. Leave holdout out, or mark rows with held_out."
        )
    return replace(given_start(opened), settings=asked)  # split by its own seed, not the new one


def trained_run(trainer: Trainer) -> Run:
    """The run as far as `trainer` has come."""
    start = trainer.start
    network, history, *_ = trainer.result()
    model = replace(start.model, network=network)
    return Run(start.data, start.settings, model, start.limits, start.held_out, history)
