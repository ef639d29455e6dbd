"""Runs kernels that release the GIL on all the cores that this process may use.

Numba's own thread pools are not used: which one it picks depends on what is installed, and
without TBB each of them aborts either after a fork or when two Python threads call at once.
"""

import os
import threading
from collections import deque
from collections.abc import Callable, Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from functools import cache
from typing import Any, TypeVar

import joblib
from numba import config

Item = TypeVar("Item")
Result = TypeVar("Result")


@cache
def thread_count() -> int:
    """The least of the CPU affinity, the container's CPU limit and NUMBA_NUM_THREADS."""
    return max(1, int(min(joblib.cpu_count(), config.NUMBA_NUM_THREADS)))


def blocks(count: int, size: int) -> list[slice]:
    """Cuts `range(count)` into slices that do not depend on the number of threads."""
    return [slice(start, min(start + size, count)) for start in range(0, count, size)]


def parallel_map(function: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
    """`[function(item) for item in items]`, with whichever threads are idle joining in.

    The caller works too and never waits for a thread to become free, so calls may nest and may
    come from several threads.
    """
    waiting = deque(enumerate(items))
    if len(waiting) == 1:
        return [function(waiting[0][1])]
    results: list[Any] = [None] * len(waiting)
    pool, idle = _helpers()
    started: list[Future[None]] = []

    def work(between_items: Callable[[], None]) -> None:
        try:
            while True:
                between_items()
                try:
                    position, item = waiting.popleft()
                except IndexError:
                    return
                results[position] = function(item)
        finally:
            waiting.clear()  # After an error or Ctrl-C, nobody takes another item.

    def join_in() -> None:
        try:
            work(lambda: None)
        finally:
            idle.release()

    def recruit() -> None:
        while len(waiting) > 1 and len(started) < len(results) - 1 and idle.acquire(blocking=False):
            with suppress(RuntimeError):  # The interpreter is exiting: work alone.
                started.append(pool.submit(join_in))

    work(recruit)
    for helper in started:
        if helper.cancel():
            idle.release()
        else:
            helper.result()
    return results


@cache
def _helpers() -> tuple[ThreadPoolExecutor, threading.Semaphore]:
    count = thread_count() - 1
    return ThreadPoolExecutor(max(count, 1), "segmentry"), threading.Semaphore(count)


if os.name == "posix":  # A forked child has none of its parent's threads.
    os.register_at_fork(after_in_child=_helpers.cache_clear)
