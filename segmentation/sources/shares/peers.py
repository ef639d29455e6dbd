"""What the readers of one source's shares need of each other."""

from collections.abc import Sequence
from contextlib import AbstractContextManager
from typing import Protocol, TypeVar

Message = TypeVar("Message")


class IndivisibleError(Exception):
    """The source has to be read in one piece. Its message completes `..., because`."""


class Peers(Protocol):
    """One of several readers that run at the same time, and take each step together."""

    @property
    def index(self) -> int: ...

    @property
    def count(self) -> int: ...

    def joined(self) -> AbstractContextManager[None]:
        """The block in which this reader takes part. If it fails, the others give up too."""

    def exchange(self, messages: Sequence[Message]) -> list[Message]:
        """Send one message to each reader, this one included, and wait for one from each.

        Raises IndivisibleError if another has given up.
        """
