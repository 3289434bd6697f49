"""Work on a table a block of rows at a time, on every core, in bounded memory."""

import os
import threading
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache
from typing import Any, TypeVar

from threadpoolctl import OpenBLASController, ThreadpoolController

from nnviz.basics.arrays import Indices, Rows

T = TypeVar("T")

THREADS = min(os.cpu_count() or 1, 8)
BLOCK_VALUES = 2**19  # 2 MB of float32, which stays in cache between one step and the next


def blocks(rows: int | Indices, width: int) -> list[Rows]:
    """Cut all of a table's rows, or the listed ones, into blocks that suit `width` columns."""
    size = min(max(BLOCK_VALUES // max(width, 1), 128), 16_384) // 32 * 32
    if isinstance(rows, int):
        return [slice(start, min(start + size, rows)) for start in range(0, rows, size)]
    return [rows[start : start + size] for start in range(0, len(rows), size)]


def map_blocks(work: Callable[[Rows], T], parts: Sequence[Rows]) -> Iterator[T]:
    """Results come in block order, so sums do not depend on the number of threads."""
    with one_blas_thread():
        if len(parts) == 1:
            yield work(parts[0])
            return
        with ThreadPoolExecutor(THREADS) as pool:
            waiting: deque[Future[T]] = deque()
            for part in parts:
                waiting.append(pool.submit(work, part))
                if len(waiting) > 2 * THREADS:
                    yield waiting.popleft().result()
            while waiting:
                yield waiting.popleft().result()


class _BlasLimit:
    """The limit is process-wide, so the first caller in sets it and the last one out lifts it."""

    lock = threading.Lock()
    callers = 0
    limiter: Any = None


@cache
def _controller() -> Any:
    return ThreadpoolController().select(user_api="blas")


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """Our threads each take a core, so BLAS must not start its own beneath them."""
    with _BlasLimit.lock:
        if _BlasLimit.callers == 0:
            _BlasLimit.limiter = _controller().limit(limits=1)
            # Otherwise threadpoolctl holds on to this thread, and ignores every other one.
            OpenBLASController.clear_controlling_thread()
        _BlasLimit.callers += 1
    try:
        yield
    finally:
        with _BlasLimit.lock:
            _BlasLimit.callers -= 1
            if _BlasLimit.callers == 0:
                _BlasLimit.limiter.restore_original_limits()
                OpenBLASController.clear_controlling_thread()
