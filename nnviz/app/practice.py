"""The visitor's training in progress, and how its weights reach the other pages."""

import math
import threading
from dataclasses import dataclass, field, replace

import streamlit as st

from nnviz.app.page import Page
from nnviz.app.state import Kept, State
from nnviz.app.training import Job, watch
from nnviz.basics.wording import count
from nnviz.model import pass_work
from nnviz.pipeline.train import trained_run
from nnviz.settings import TRAINING, Settings, widths_text
from nnviz.sharing.params import NETWORK, READING, Params, only, source_of
from nnviz.training.plan import drawn_start, given_start
from nnviz.training.trainer import Trainer

KEY = "practice"


@dataclass(eq=False)
class Practice:
    job: Job
    settings: Settings  # as asked for, but for the epochs, which can change as it goes
    params: Params
    origin: Kept | None  # the imported or edited weights that it began from
    kept: Kept | None  # its weights as the other pages have them
    kept_steps: int
    # Streamlit starts a rerun without waiting for the one before, so two can be here at once.
    lock: threading.RLock = field(default_factory=threading.RLock)

    def is_on_show(self, state: State) -> bool:
        with self.lock:
            same = _identity(state.params) == _identity(self.params)
            return same and state.active is (self.kept or self.origin)

    def next_stop(self, state: State) -> int:
        """The epoch that Start or Continue heads for: once there, as many again."""
        trainer = self.job.trainer
        planned = state.settings.epochs or trainer.epochs
        return planned * (math.floor(trainer.epoch / planned) + 1)


def practice_for(page: Page) -> Practice:
    """Training that stands ready to go on from the weights on show."""
    state, run = page.state, page.run
    settings = _asked_for(page)
    last: Practice | None = st.session_state.get(KEY)
    if last and last.is_on_show(state):
        if last.job.running or last.settings == settings:
            return last
        origin = last.origin
    else:
        origin = None if run.history else state.active
    trainer = trainer_for(page)
    kept = state.active if run.history else None
    job = Job(state.host, trainer)
    practice = Practice(job, settings, state.params, origin, kept, trainer.steps)
    st.session_state[KEY] = practice
    return practice


def trainer_for(page: Page) -> Trainer:
    """Ready to go on from a page's weights. Its `epochs` are those that suit the data."""
    run, settings = page.run, _asked_for(page)
    with page.state.host.turn(pass_work(run.network.sizes, run.data.rows), "Preparing to train"):
        if run.network.origin == "drawn":
            return Trainer(drawn_start(run.data, settings, run.limits))
        return Trainer(given_start(replace(run, settings=settings)), run.history)


def revive(page: Page, practice: Practice) -> None:
    """Training that has diverged or run out of time goes on from its last good weights."""
    if practice.job.history.stop:
        practice.job = Job(page.state.host, trainer_for(page))


def reset(state: State, practice: Practice) -> None:
    """Back to the starting weights. The trained ones stay on the shelf."""
    practice.job.pause()
    with practice.lock:
        _shelve(state, practice)
    state.active = practice.origin if practice.origin in state.shelf else None
    st.session_state.pop(KEY, None)


def follow_training(state: State, page_name: str) -> None:
    """On every rerun: pass the newest weights on, and pause if the visitor has moved on."""
    practice: Practice | None = st.session_state.get(KEY)
    if practice is None:
        return
    job, on_show = practice.job, practice.is_on_show(state)
    if not on_show:
        job.pause()
    # Asked before shelving, so that a job which ends in between still gets its last rerun.
    st.session_state[f"{KEY}:live"] = job.running
    with practice.lock:
        _shelve(state, practice)
    if not on_show:  # only now, as touching the session's state may end this rerun
        st.session_state.pop(KEY, None)
    elif page_name != "train" and was_live():
        watch([job], lambda: _still_training(job), live=True)


def was_live() -> bool:
    """Whether training was under way when this rerun took its weights."""
    return bool(st.session_state.get(f"{KEY}:live"))


def _identity(params: Params) -> Params:
    """Change any of this, and it is another network."""
    return source_of(params) | only(params, (*READING, *NETWORK))


def _still_training(job: Job) -> None:
    st.caption(
        f"Still training: epoch {int(job.trainer.epoch):,} of {job.until:,.0f}. "
        "This page shows earlier weights, and will catch up when training ends."
    )


def _asked_for(page: Page) -> Settings:
    asked = {name: getattr(page.state.settings, name) for name in TRAINING} | {"epochs": None}
    if page.run.history:  # a new split would judge the network on rows that it has learnt
        asked["holdout"] = page.run.settings.holdout
    return page.run.settings.patch(asked)


def _shelve(state: State, practice: Practice) -> None:
    if practice.job.history.steps == practice.kept_steps:
        return
    run = trained_run(practice.job.trainer)
    assert run.history is not None
    epochs = max(len(run.history.epochs), 1)
    practice.kept_steps = run.history.steps
    run = replace(run, settings=run.settings.patch({"epochs": epochs}))
    shape = f"{widths_text(run.settings.hidden)} {run.settings.text_of('activation')}"
    title = f"{shape}, trained {count(epochs, 'epoch')} on {run.data.name}"
    on_show, params, active = practice.is_on_show(state), state.params, state.active
    if not on_show:
        state.params = practice.params
    practice.kept = state.keep(run, title, replacing=practice.kept)
    practice.params = state.params
    if not on_show:
        state.params, state.active = params, active
