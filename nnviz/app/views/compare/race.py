"""Train both sides of a comparison at once, and lay their curves over each other."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass, replace

import streamlit as st

from nnviz.app.page import Page
from nnviz.app.practice import trainer_for
from nnviz.app.state import State
from nnviz.app.text import literal
from nnviz.app.training import Job, steady_charts, watch
from nnviz.app.views.compare.pin import pin
from nnviz.app.views.train.controls import WATCHING_SECONDS
from nnviz.basics.wording import count, number
from nnviz.charts.compare import PAIR
from nnviz.charts.curves import accuracy_chart, loss_chart
from nnviz.errors import InputError
from nnviz.pipeline.train import trained_run
from nnviz.settings import TRAINING
from nnviz.training.history import History

RACE = "race"

Sides = Mapping[str, Page]


@dataclass(eq=False)
class Race:
    key: Hashable  # the two networks, and the settings for training
    jobs: dict[str, Job]
    until: int
    live: bool = True  # whether it was running when this rerun looked

    def stop(self) -> None:
        for job in self.jobs.values():
            job.pause()


def race_button(sides: Sides, disabled: bool) -> Race | None:
    """Start or stop the training. Gives the race between these very sides, if there is one."""
    race: Race | None = st.session_state.get(RACE)
    if race and race.key != _key(sides):
        race.stop()
        race = st.session_state[RACE] = None
    if race:
        race.live = any(job.running for job in race.jobs.values())
    if race and race.live:
        st.button("Stop", icon=":material/stop:", on_click=race.stop)
        return race
    labelled = sides["now"].run.labels is not None
    st.button(
        "Train both",
        icon=":material/play_arrow:",
        type="primary",
        disabled=disabled or not labelled,
        help="With the settings on the Train page." if labelled else "Training needs a label.",
        on_click=_start,
        args=(sides,),
    )
    return race


def curves(sides: Sides, race: Race | None) -> None:
    """Those of the race; without one, those of two sides that are trained already."""
    if race is None:
        trained = {name: page.run.history for name, page in sides.items() if page.run.history}
        if len(trained) == len(sides):
            _draw(trained, 0, live=False)
        return
    jobs = race.jobs
    with st.container(border=True):
        with st.container(horizontal=True, vertical_alignment="center", key="race"):
            st.markdown(literal(_summary(race)), width="stretch")
            if not race.live:
                st.button(
                    "Compare the trained networks",
                    help="Until then, the charts below show the two as they started.",
                    on_click=_keep_both,
                    args=(sides["now"].state, race),
                )
        watch(
            list(jobs.values()),
            lambda: _draw({name: job.history for name, job in jobs.items()}, race.until, race.live),
            live=race.live,
        )


def _key(sides: Sides) -> Hashable:
    settings = sides["now"].state.settings
    return *(page.key for page in sides.values()), *(getattr(settings, n) for n in TRAINING)


def _start(sides: Sides) -> None:
    state = sides["now"].state
    try:
        jobs = {name: Job(state.host, trainer_for(page)) for name, page in sides.items()}
    except InputError as error:
        state.notices.append(str(error))
        return
    planned = state.settings.epochs or max(job.trainer.epochs for job in jobs.values())
    # A side that is behind catches up, and one that has done the planned epochs does as many again.
    until = planned * (int(min(job.trainer.epoch for job in jobs.values())) // planned + 1)
    for job in jobs.values():
        job.go(until, 0 if state.get("speed") == "full" else WATCHING_SECONDS)
    st.session_state[RACE] = Race(_key(sides), jobs, until)


def _keep_both(state: State, race: Race) -> None:
    for name, job in race.jobs.items():
        run = trained_run(job.trainer)
        epochs = max(len(job.history.epochs), 1)
        run = replace(run, settings=run.settings.patch({"epochs": epochs}))
        done = f"trained for {count(epochs, 'epoch')}" if job.history.steps else "untrained"
        state.keep(run, f"Compare's “{name}”, {done}")
        if name == "pinned":
            pin(state)


def _summary(race: Race) -> str:
    settings = race.jobs["now"].trainer.start.settings
    plan = (
        f"Both train to epoch {race.until:,} with {settings.optimizer}, at a learning rate of "
        f"{number(settings.learning_rate)}."
    )
    stops = [
        f"{name.capitalize()}: {job.history.stop.message}"
        for name, job in race.jobs.items()
        if job.history.stop
    ]
    return " ".join([plan, *stops])


def _draw(histories: Mapping[str, History], until: int, live: bool) -> None:
    charts = [make(histories, PAIR, until) for make in (loss_chart, accuracy_chart)]
    steady_charts(charts, "race", live=live)
