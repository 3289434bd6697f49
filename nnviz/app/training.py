"""Training in the background, so that the page stays live and other visitors get their turn."""

import threading
import time
from collections.abc import Callable, Sequence
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor
from contextlib import suppress
from itertools import count
from weakref import WeakSet

import streamlit as st

from nnviz.app.host import Host
from nnviz.app.widgets import chart_grid
from nnviz.charts.style import Figure
from nnviz.training.history import History
from nnviz.training.trainer import Trainer

TURN_SECONDS = 0.25  # how long a job holds a slot before it joins the queue again
REST_SECONDS = 0.05
POLL_SECONDS = 0.5


class Job:
    def __init__(self, host: Host, trainer: Trainer) -> None:
        self.trainer = trainer
        self.until = trainer.epoch  # the epoch that it is heading for
        self.place = 0  # in the queue for a slot, while it waits
        self._jobs = host.jobs
        self._halt = threading.Event()
        self._work: Future[None] | None = None

    @property
    def running(self) -> bool:
        """If the work has failed, this raises what it did."""
        if self._work and self._work.done():
            work, self._work = self._work, None
            work.result()
        return self._work is not None

    @property
    def history(self) -> History:
        """As of the last checkpoint."""
        return self.trainer.checkpoint.history

    def go(self, until: float, at_least: float = 0) -> None:
        """Train up to epoch `until`, taking `at_least` seconds so that the eye can follow."""
        if self.running:
            return
        self.until = until
        self._halt.clear()
        _this_tabs_jobs().add(self)
        worker = ThreadPoolExecutor(1, "training")
        self._work = worker.submit(self._train, at_least)
        worker.shutdown(wait=False)

    def halt(self) -> None:
        """Ask it to stop after the update in hand."""
        self._halt.set()

    def pause(self) -> None:
        self.halt()
        self.wait()

    def wait(self, seconds: float | None = None) -> None:
        if work := self._work:
            with suppress(TimeoutError):
                work.result(seconds)

    def _train(self, at_least: float) -> None:
        trainer, began, first = self.trainer, time.monotonic(), self.trainer.epoch
        with suppress(CancelledError):
            while trainer.epoch < self.until and not (self.history.stop or self._halt.is_set()):
                share = (time.monotonic() - began) / at_least if at_least else 1
                allowed = self.until if share >= 1 else first + share * (self.until - first)
                self._take_turn(allowed)
                if allowed <= trainer.epoch < self.until:
                    self._halt.wait(REST_SECONDS)
        self.place = 0

    def _take_turn(self, until: float) -> None:
        with self._jobs.slot(self._waiting):
            self.place, end = 0, time.monotonic() + TURN_SECONDS
            self.trainer.train(until, lambda: self._halt.is_set() or time.monotonic() > end)

    def _waiting(self, place: int) -> None:
        self.place = place
        if self._halt.is_set():
            raise CancelledError


def watch(
    jobs: Sequence[Job],
    draw: Callable[[], object],
    *,
    live: bool,
    outdated: Callable[[], bool] = lambda: False,
) -> None:
    """Call `draw` now and, if `live`, twice a second. The page reruns when the jobs end.

    `live` is whether any was running when the page first looked. Asking again here would miss a
    job that has ended since. `outdated` says when the rest of the page needs a rerun sooner.
    """
    polls = count()

    @st.fragment(run_every=POLL_SECONDS if live else None)
    def redraw() -> None:
        # The first call is part of a whole rerun. Cut short, that would lose controls' values.
        if live and next(polls) and (outdated() or not any(job.running for job in jobs)):
            st.rerun()
        draw()

    redraw()


def steady_charts(figures: Sequence[Figure], key: str, *, live: bool) -> None:
    """A row of charts that does not blink as `watch` redraws it.

    Streamlit blanks a chart while it draws a changed one. So while live there are two rows in one
    place: each redraw replaces the lower and lifts it, and the other shows through meanwhile.
    """
    name = f"steady-{key}"
    front, last = st.session_state.get(name, (0, figures))
    front = 1 - front if live else 0
    st.session_state[name] = front, figures
    with st.container(key=f"{name}-rows"):
        for side in range(2 if live else 1):
            with st.container():
                row = figures if side == front else last
                chart_grid(row, f"{key}:{side}", len(row))
    rows = f".st-key-{name}-rows"
    st.html(
        f"<style>{rows} {{display: grid; grid-template-columns: 100%}} "
        f"{rows} > * {{grid-area: 1/1; z-index: 0}} "
        f"{rows} > :nth-child({front + 1}) {{z-index: 1}}</style>"
    )


def _halt_all(jobs: WeakSet[Job]) -> None:
    for job in jobs:
        job.halt()


@st.cache_resource(scope="session", on_release=_halt_all, show_spinner=False)
def _this_tabs_jobs() -> WeakSet[Job]:
    """Streamlit releases this when the tab closes, which stops the work."""
    return WeakSet()
