"""The page's one cache: bounded in bytes, and each entry worked out once however many ask."""

import sys
import threading
from collections import OrderedDict
from collections.abc import Callable, Collection, Hashable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import is_dataclass
from typing import Any, TypeVar, cast
from weakref import WeakValueDictionary

from nnviz.data.dataset import Dataset

T = TypeVar("T")

# Who may see an entry: a visitor's id for anything made from an upload, a share's token for
# anything made from that share, and None for the samples.
Owner = str | None
Key = tuple[Owner, Hashable]


class Cache:
    def __init__(
        self,
        most_bytes: int,
        wait: Callable[[threading.Semaphore], bool] = threading.Semaphore.acquire,
    ) -> None:
        """`wait` takes a key's turn, or gives False to go ahead without it."""
        self._wait = wait
        self.most_bytes = most_bytes
        self.bytes = 0
        self._entries: OrderedDict[Key, tuple[Any, int]] = OrderedDict()
        self._lock = threading.RLock()  # a finaliser may call `forget` from inside any method
        self._working: WeakValueDictionary[Key, Any] = WeakValueDictionary()

    def get(self, owner: Owner, name: Hashable, work: Callable[[], T]) -> T:
        key = (owner, name)
        with self.alone(key):
            with self._lock:
                if key in self._entries:
                    self._entries.move_to_end(key)
                    return cast(T, self._entries[key][0])
            value = work()
            self._add(key, value)
            return value

    @contextmanager
    def alone(self, key: Key) -> Iterator[None]:
        """Whoever comes second waits here, and then finds the work done."""
        with self._lock:
            turn = self._working.setdefault(key, threading.Semaphore())
        taken = self._wait(turn)
        try:
            yield
        finally:
            if taken:
                turn.release()

    def keep_only(self, owners: Callable[[], Collection[str]]) -> None:
        """`owners` is asked after the entries are listed, so a newcomer's are not mistaken."""
        with self._lock:
            listed = {owner for owner, _ in self._entries if owner is not None}
        for owner in listed.difference(owners()):
            self.forget(owner)

    def forget(self, owner: str) -> None:
        with self._lock:
            for key in list(self._entries):
                if key[0] == owner:
                    self._remove(key)

    def _add(self, key: Key, value: Any) -> None:
        size = value.nbytes if isinstance(value, Dataset) else size_of(value)
        if size > self.most_bytes:
            return
        with self._lock:
            self._remove(key)
            self._entries[key] = value, size
            self.bytes += size
            while self.bytes > self.most_bytes:
                self._remove(next(iter(self._entries)))

    def _remove(self, key: Key) -> None:
        self.bytes -= self._entries.pop(key, (None, 0))[1]


def size_of(value: Any) -> int:
    """About how many bytes a value keeps alive, apart from the Dataset that it came from."""
    if isinstance(value, Dataset):
        return 0
    if isinstance(getattr(value, "nbytes", None), int):
        return int(value.nbytes) + 200
    if isinstance(value, Mapping):
        return 200 + sum(map(size_of, value.values()))
    if isinstance(value, list | tuple):
        step = len(value) // 256 + 1  # long lists are judged by a sample
        return 60 + step * sum(map(size_of, value[::step]))
    return size_of(vars(value)) if is_dataclass(value) else sys.getsizeof(value)
