"""What all the visitors of one process share."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache

import streamlit as st

from nnviz.app.cache import Cache
from nnviz.app.jobs import Jobs
from nnviz.limits import MB, Limits

HEAVY = 2_000_000_000  # multiply-adds: about a fiftieth of a second

_holding = threading.local()


@dataclass(frozen=True)
class Host:
    limits: Limits
    cache: Cache
    jobs: Jobs

    @contextmanager
    def turn(self, work: float, doing: str) -> Iterator[None]:
        """Heavy work waits for a slot and says so. Leaving the page leaves the queue."""
        if work < HEAVY or getattr(_holding, "slot", False):
            yield
            return
        notice = st.empty()

        def waiting(place: int) -> None:
            notice.info(f"The server is busy. You are number {place} in the queue.")

        with self.jobs.slot(waiting):
            _holding.slot = True
            try:
                with notice, st.spinner(doing, show_time=True):
                    yield
            finally:
                _holding.slot = False


@cache
def host_for(limits: Limits) -> Host:
    return Host(limits, Cache(limits.max_cache_mb * MB), Jobs(limits.max_jobs))
