"""Messages between the Dask tasks that read one source, which all run at the same time."""

import pickle
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from uuid import uuid4

import pyarrow as pa
from distributed import Client, Event, Future, Queue, get_worker, worker_client

from segmentry.sources.shares.peers import IndivisibleError, Message

MOST_SHARES = 32
"""Every share writes to every other, so more would spend their time on messages."""
LONGEST_WAIT = 120
"""Seconds for all tasks to start. After that, Dask's restarting a lost one ends the wait."""
_SMALL_BYTES = 2**16


@contextmanager
def mailboxes(client: Client) -> Iterator[list["Mailbox"]]:
    """One for each worker. At the end of the block, any task that still waits gives up."""
    name, count = f"segmentry-{uuid4().hex}", min(len(client.nthreads()), MOST_SHARES)
    try:
        yield [Mailbox(name, index, count) for index in range(count)]
    finally:
        with suppress(OSError, CancelledError):  # The scheduler may be what failed.
            Event(f"{name}-over", client).set()


@dataclass
class Mailbox:
    """A queue on the scheduler for each pair of tasks. A large message stays on its worker until
    the other fetches it."""

    name: str
    index: int
    count: int

    @contextmanager
    def joined(self) -> Iterator[None]:
        # This frees the worker's thread, so that two shares on one worker cannot block each other.
        with worker_client() as client:
            self._client, self._over = client, Event(f"{self.name}-over", client)
            others = [other for other in range(self.count) if other != self.index]
            self._to = {i: Queue(f"{self.name}-{self.index}-{i}", client) for i in others}
            self._from = {i: Queue(f"{self.name}-{i}-{self.index}", client) for i in others}
            self._deadline: float | None = time.monotonic() + LONGEST_WAIT
            try:
                started = Event(f"{self.name}-{self.index}", client)
                if started.is_set():  # Its worker died, with the lines that it had been sent.
                    raise IndivisibleError
                started.set()
                self.exchange([None] * self.count)
                self._deadline = None
                yield
            except BaseException:
                self._over.set()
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

    def _packed(self, message: object) -> bytes | Future:
        if (
            not isinstance(message, pa.Table)
            and len(packed := pickle.dumps(message)) < _SMALL_BYTES
        ):
            return packed
        [future] = self._client.scatter([message], workers=[get_worker().address], hash=False)
        return future

    def _receive(self, queue: Queue) -> Message:
        while True:
            try:
                packed = queue.get(timeout=1)
                return packed.result() if isinstance(packed, Future) else pickle.loads(packed)
            except TimeoutError:
                is_late = self._deadline is not None and time.monotonic() > self._deadline
                if is_late or self._over.is_set():
                    raise IndivisibleError from None
            except CancelledError:
                raise IndivisibleError from None
