"""What all the visitors of one process share."""

import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

import click
import streamlit as st

from nnviz.app.cache import Cache
from nnviz.app.jobs import Jobs
from nnviz.app.memory import Memory
from nnviz.limits import MB, Limits
from nnviz.sharing.store import Store

HEAVY = 2_000_000_000  # multiply-adds: about a fiftieth of a second
PATIENCE_SECONDS = 0.5  # a shorter wait needs no notice

_holding = threading.local()
_making = threading.Lock()


@dataclass(eq=False)
class Host:
    limits: Limits
    cache: Cache
    jobs: Jobs
    store: Store | None = None  # None until the host names one
    data_folder: Path | None = None
    memory: Memory = field(init=False)

    def __post_init__(self) -> None:
        self.memory = Memory(self.limits)

    @contextmanager
    def turn(self, work: float, doing: str) -> Iterator[None]:
        """Heavy work waits for a slot and says so. Leaving the page leaves the queue."""
        if work < HEAVY or _has_slot():
            yield
            return
        notice = st.empty()

        def waiting(place: int) -> None:
            notice.info(f"The server is busy. You are number {place} in the queue.")

        with self.jobs.slot(waiting), _marked(), notice, st.spinner(doing, show_time=True):
            yield

    @contextmanager
    def quiet_turn(self, work: float) -> Iterator[None]:
        """The same for a download, which is made on a thread that has no page to write on."""
        if work < HEAVY:
            yield
            return
        with self.jobs.slot(lambda place: None), _marked():
            yield


def host_for(limits: Limits) -> Host:
    """A host's disk may be wiped at any restart, so there it must say where shares are safe."""
    default = "" if limits.hosted else str(Path(click.get_app_dir("nnviz"), "shares"))
    store, folder = os.environ.get("NNVIZ_SHARE_STORE") or default, os.environ.get("NNVIZ_DATA_DIR")
    with _making:  # a class may arrive all at once
        return _host(limits, store, folder)


@cache
def _host(limits: Limits, store: str, folder: str | None) -> Host:
    return Host(
        limits,
        Cache(limits.max_cache_mb * MB, _wait_for_another),
        Jobs(limits.max_jobs),
        Store(store, limits) if store else None,
        Path(folder).expanduser() if folder else None,
    )


def _has_slot() -> bool:
    return getattr(_holding, "slot", False)


@contextmanager
def _marked() -> Iterator[None]:
    _holding.slot = True
    try:
        yield
    finally:
        _holding.slot = False


def _wait_for_another(turn: threading.Semaphore) -> bool:
    """Somebody else is working out the same thing."""
    if _has_slot():  # they may be queueing for this very slot, so waiting could last for ever
        return False
    if turn.acquire(timeout=PATIENCE_SECONDS):
        return True
    notice = st.empty()
    while not turn.acquire(timeout=PATIENCE_SECONDS):
        notice.info("The server is busy. This result is in the queue, and will be here shortly.")
    try:
        notice.empty()
    except BaseException:  # Streamlit stops a rerun by raising
        turn.release()
        raise
    return True
