"""A property that is worked out on first use and then kept."""

from collections.abc import Callable
from typing import Any, Generic, TypeVar

T = TypeVar("T")


class once(Generic[T]):
    """functools.cached_property without its lock.

    Before Python 3.12 that lock is shared by every instance of a class, so one visitor's long
    pass would hold up everybody else's.
    """

    def __init__(self, work: Callable[[Any], T]) -> None:
        self.work = work
        self.__doc__ = work.__doc__

    def __get__(self, instance: Any, owner: type | None = None) -> T:
        if instance is None:
            return self  # type: ignore[return-value]
        value = instance.__dict__[self.work.__name__] = self.work(instance)
        return value
