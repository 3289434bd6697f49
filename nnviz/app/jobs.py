"""A few heavy jobs at a time. Light ones never wait."""

import threading
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager


class Jobs:
    """Slots are given out in the order they were asked for."""

    def __init__(self, slots: int) -> None:
        self._free = slots
        self._queue: deque[object] = deque()
        self._changed = threading.Condition()

    @contextmanager
    def slot(self, on_wait: Callable[[int], object]) -> Iterator[None]:
        """`on_wait` is told its place in the queue a few times a second, and may raise to leave."""
        ticket = object()
        with self._changed:
            self._queue.append(ticket)
        try:
            patience = 0.0
            while not self._take(ticket, patience):
                with self._changed:
                    place = self._queue.index(ticket) + 1
                on_wait(place)
                patience = 0.25
        finally:
            with self._changed:
                self._queue.remove(ticket)
                self._changed.notify_all()
        try:
            yield
        finally:
            with self._changed:
                self._free += 1
                self._changed.notify_all()

    def _take(self, ticket: object, patience: float) -> bool:
        with self._changed:
            ready = self._changed.wait_for(
                lambda: self._free > 0 and self._queue[0] is ticket, patience
            )
            self._free -= ready
            return ready
