"""Compile the few loops that NumPy would take several passes over."""

import threading
from collections.abc import Callable
from functools import cache, wraps
from typing import Any, ParamSpec

P = ParamSpec("P")

_importing = threading.Lock()


def compiled(loop: Callable[P, None]) -> Callable[P, None]:
    """Hand `loop` to Numba on its first call, so that importing nnviz stays quick.

    The machine code is kept on disk, and runs without the GIL.
    """

    @cache
    def machine_code() -> Any:
        import numba

        return numba.njit(loop, nogil=True, cache=True, error_model="numpy")

    @wraps(loop)
    def call(*args: P.args, **kwargs: P.kwargs) -> None:
        with _importing:
            function = machine_code()
        function(*args, **kwargs)

    return call
