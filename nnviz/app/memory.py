"""One budget for all that visitors bring: their files, their tables and the networks they keep."""

import threading
from collections.abc import Callable, Iterable
from typing import Protocol
from weakref import WeakSet

from nnviz.app.upload import Upload
from nnviz.errors import InputError
from nnviz.limits import MB, Limits


class Visitor(Protocol):
    id: str
    session: str
    upload: Upload | None

    def holdings(self) -> Iterable[tuple[object, int]]:
        """Each thing that the visitor keeps in memory, and its size in bytes."""

    def owners(self) -> set[str]:
        """The owners in the cache whose entries the visitor may still ask for."""


class Memory:
    def __init__(self, limits: Limits) -> None:
        self.arriving = 0  # bytes set aside for uploads that are on their way
        self.unread: Callable[[], int] = int  # bytes of uploads that Streamlit itself holds
        self._limits = limits
        self._visitors: WeakSet[Visitor] = WeakSet()
        self._lock = threading.Lock()

    def add(self, visitor: Visitor) -> None:
        with self._lock:
            self._visitors.add(visitor)

    def remove(self, visitor: Visitor) -> None:
        with self._lock:
            self._visitors.discard(visitor)

    def visitors(self) -> list[Visitor]:
        with self._lock:
            return list(self._visitors)

    def held(self) -> int:
        """What several visitors hold together, as with a share, is counted once."""
        sizes = {id(thing): size for each in self.visitors() for thing, size in each.holdings()}
        return sum(sizes.values()) + self.unread()

    def has_room(self, size: int) -> bool:
        return self.held() + size <= self._limits.max_visitors_mb * MB

    def is_settling(self) -> bool:
        """Whether room will soon come free, as uploads are read and then packed."""
        uploads = (visitor.upload for visitor in self.visitors())
        return self.arriving > 0 or any(upload and not upload.packed for upload in uploads)

    def check_room(self, size: int) -> None:
        if size > 0 and not self.has_room(size):
            raise InputError(self.refusal)

    @property
    def refusal(self) -> str:
        return (
            "The server is busy: it has no room for another file just now. Wait a few minutes and "
            f"upload it again, or {self._limits.roomier('max_visitors_mb')}."
        )
