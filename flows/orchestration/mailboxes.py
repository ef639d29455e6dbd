"""Messages between the Dask tasks that read one source, which all run at the same time."""

import pickle
from collections.abc import Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from itertools import permutations
from typing import Any, TypeVar
from uuid import uuid4

from dask.base import annotate
from distributed import Client, Event, Queue, get_worker, worker_client

from segmentry.sources.shares.peers import IndivisibleError, Message

Call = TypeVar("Call")

MOST_SHARES = 32
"""Every share writes to every other, so more would spend their time on messages."""
LONGEST_WAIT = 120
"""Seconds for all tasks to start. After that, Dask's restarting a lost one ends the wait."""
_GIVEN_UP = None


@contextmanager
def mailboxes(client: Client) -> Iterator[list["Mailbox"]]:
    """One for each worker. At the end of the block, any task that still waits gives up."""
    name, count = f"segmentry-{uuid4().hex}", min(len(client.nthreads()), MOST_SHARES)
    over, is_done = Event(f"{name}-over", client), False
    try:
        yield [Mailbox(name, index, count) for index in range(count)]
        is_done = not over.is_set()
    finally:
        with suppress(OSError, CancelledError):  # The scheduler may be what failed.
            for sender, receiver in () if is_done else permutations(range(count), 2):
                # A lost worker never closes its queues, which would keep their tables for ever.
                queue = Queue(f"{name}-{sender}-{receiver}", client)
                queue.get(batch=True)
                queue.put(_GIVEN_UP)
                queue.close()


def one_on_each(client: Client, calls: Sequence[Call]) -> Iterator[Call]:
    """What is submitted for each call goes to a worker of its own, if there are enough.

    A task that waits for messages looks idle to Dask, which would give its worker the next.
    """
    workers = list(client.nthreads())
    if len(calls) > len(workers):
        yield from calls
        return
    for call, worker in zip(calls, workers, strict=False):
        with annotate(workers=[worker], allow_other_workers=True):
            yield call


@dataclass
class _Tables:
    """Dask would copy a bare table twice to send it. Inside this, its buffers go as they are."""

    message: object


@dataclass
class Mailbox:
    """A queue on the scheduler for each pair of tasks. A message with tables stays on its worker
    until the other fetches it."""

    name: str
    index: int
    count: int

    @contextmanager
    def joined(self) -> Iterator[None]:
        # This frees the worker's thread, so that two shares on one worker cannot block each other.
        with worker_client() as client:
            self._client = client
            others = [other for other in range(self.count) if other != self.index]
            self._to = {i: Queue(f"{self.name}-{self.index}-{i}", client) for i in others}
            self._from = {i: Queue(f"{self.name}-{i}-{self.index}", client) for i in others}
            over = Event(f"{self.name}-over", client)
            started = [Event(f"{self.name}-{i}", client) for i in range(self.count)]
            try:
                if started[self.index].is_set():  # Its worker died, with the lines it was sent.
                    raise IndivisibleError
                started[self.index].set()
                if not all(own.wait(LONGEST_WAIT) for own in started) or over.is_set():
                    raise IndivisibleError
                yield
            except BaseException:
                over.set()
                for queue in self._to.values():
                    queue.put(_GIVEN_UP)
                raise
            finally:
                for queue in (*self._to.values(), *self._from.values()):
                    queue.close()

    def exchange(self, messages: Sequence[Message]) -> list[Message]:
        for other, queue in self._to.items():
            queue.put(self._packed(messages[other]))
        return [
            self._receive(self._from[other]) if other != self.index else messages[other]
            for other in range(self.count)
        ]

    def _packed(self, message: object) -> object:
        buffers: list[pickle.PickleBuffer] = []
        packed = pickle.dumps(message, protocol=5, buffer_callback=buffers.append)
        if not buffers:
            return packed
        here = [get_worker().address]
        [future] = self._client.scatter([_Tables(message)], workers=here, hash=False)
        return future

    def _receive(self, queue: Queue) -> Any:
        with suppress(CancelledError):  # The tables were lost with their worker.
            if (packed := queue.get()) is not _GIVEN_UP:
                is_here = isinstance(packed, bytes)
                return pickle.loads(packed) if is_here else packed.result().message
        raise IndivisibleError
