"""Runs kernels that release the GIL on all the cores that this process may use.

Numba's own thread pools are not used: which one it picks depends on what is installed, and
without TBB each of them aborts either after a fork or when two Python threads call at once.
"""

import os
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from functools import cache
from typing import Any, TypeVar, overload

Item = TypeVar("Item")
Result = TypeVar("Result")
A = TypeVar("A")
B = TypeVar("B")
C = TypeVar("C")
D = TypeVar("D")

# For each map that this thread is helping with, the errors that have ended it for its caller.
_abandoned: ContextVar[tuple[list[BaseException], ...]] = ContextVar("abandoned", default=())


@cache
def thread_count() -> int:
    """The least of the CPU affinity, the container's CPU limit and NUMBA_NUM_THREADS.

    joblib reads the limit of the topmost cgroup in sight, which is the container's own.
    """
    import joblib  # Not before it is needed: it takes 50 ms.

    count, asked = int(joblib.cpu_count()), os.environ.get("NUMBA_NUM_THREADS", "")
    return max(1, min(count, int(asked))) if asked.isdecimal() else count


def blocks(count: int, size: int) -> list[slice]:
    """Cuts `range(count)` into slices that do not depend on the number of threads."""
    return [slice(start, min(start + size, count)) for start in range(0, count, size)]


def stop_if_abandoned() -> None:
    """Ctrl-C reaches only the main thread. Long work calls this, so that its helpers stop too."""
    if any(_abandoned.get()):
        raise CancelledError


def parallel_map(function: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
    """`[function(item) for item in items]`, with whichever threads are idle joining in.

    The caller works too and never waits for a thread to become free, so calls may nest and may
    come from several threads.
    """
    stop_if_abandoned()
    waiting = deque(enumerate(items))
    if len(waiting) == 1:
        return [function(waiting[0][1])]
    results: list[Any] = [None] * len(waiting)
    pool, cores = _helpers()
    started: list[Future[None]] = []
    errors: list[BaseException] = []
    chain = (*_abandoned.get(), errors)

    def work(between_items: Callable[[], None]) -> None:
        try:
            while True:
                stop_if_abandoned()
                between_items()
                try:
                    position, item = waiting.popleft()
                except IndexError:
                    return
                results[position] = function(item)
        finally:
            waiting.clear()  # After an error or Ctrl-C, nobody takes another item.

    def join_in() -> None:
        _abandoned.set(chain)
        try:
            work(lambda: None)
        finally:
            cores.add(1)

    def recruit() -> None:
        while len(waiting) > 1 and len(started) < len(results) - 1 and cores.take():
            with suppress(RuntimeError):  # The interpreter is exiting: work alone.
                started.append(pool.submit(join_in))

    try:
        work(recruit)
        for helper in started:
            if helper.cancel():
                cores.add(1)
            else:
                with cores.lent():
                    helper.result()
    except BaseException as error:
        errors.append(error)
        raise
    return results


@overload
def together(a: Callable[[], A], b: Callable[[], B], /) -> tuple[A, B]: ...
@overload
def together(a: Callable[[], A], b: Callable[[], B], c: Callable[[], C], /) -> tuple[A, B, C]: ...
@overload
def together(
    a: Callable[[], A], b: Callable[[], B], c: Callable[[], C], d: Callable[[], D], /
) -> tuple[A, B, C, D]: ...
def together(*jobs: Callable[[], object]) -> tuple[object, ...]:
    """Runs two to four different jobs by `parallel_map`, and returns their results in order."""
    return tuple(parallel_map(lambda job: job(), jobs))


class _IdleCores:
    def __init__(self, count: int) -> None:
        self._count, self._lock = count, threading.Lock()

    def take(self) -> bool:
        with self._lock:
            free = self._count > 0
            self._count -= free
        return free

    def add(self, count: int) -> None:
        with self._lock:
            self._count += count

    @contextmanager
    def lent(self) -> Iterator[None]:
        """While this thread waits, the maps inside the work that it waits for may use its core."""
        self.add(1)
        try:
            yield
        finally:
            self.add(-1)


@cache
def _helpers() -> tuple[ThreadPoolExecutor, _IdleCores]:
    """There are more threads than cores, because some only wait for others."""
    return ThreadPoolExecutor(4 * thread_count(), "segmentry"), _IdleCores(thread_count() - 1)


def _forget_parent() -> None:
    """A forked child has none of its parent's threads, and may be given other cores."""
    thread_count.cache_clear()
    _helpers.cache_clear()


if sys.platform != "win32":
    os.register_at_fork(after_in_child=_forget_parent)
