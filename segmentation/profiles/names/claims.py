"""Statements about a customer, and the share of a segment's members of whom they are true."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, pairwise

import numpy as np
from numpy.typing import NDArray

from segmentry.model.scaling import Floats
from segmentry.profiles.population import AssignedMarket, Indices

Flags = NDArray[np.bool_]
"""Row for row over the customers of a `SortedCustomers`."""

TRUE = 0.75
"""The share of members of whom a name or an action must be true."""


@dataclass(frozen=True, eq=False)
class Claim:
    """A part of a name, such as `Loyal` or `on discount`."""

    words: str
    test: Callable[[], Flags]
    about: str = ""
    """The measure that it speaks of. A name has one claim about each at most."""

    @cached_property
    def holds(self) -> Flags:
        return self.test()


class SortedCustomers:
    """A market's clustered customers, one segment after another."""

    def __init__(self, market: AssignedMarket, members: dict[int, Indices]) -> None:
        groups = {id_: rows for id_, rows in members.items() if id_}
        bounds = pairwise(accumulate(map(len, groups.values()), initial=0))
        self.segments = {id_: slice(*own) for id_, own in zip(groups, bounds, strict=True)}
        self._market, self._rows = market, np.concatenate([*groups.values()])
        self._columns: dict[str, Floats] = {}

    def column(self, name: str | None) -> Floats:
        """A measure's values. All are NaN for None, so that every comparison is false."""
        if name is None:
            return np.full(len(self._rows), np.nan)
        if name not in self._columns:
            self._columns[name] = self._market.column(name)[self._rows]
        return self._columns[name]

    def size(self, segment_id: int) -> int:
        return self.segments[segment_id].stop - self.segments[segment_id].start

    def share(self, segment_id: int, flags: Iterable[Flags]) -> float:
        """The share of a segment's members who have all of these flags."""
        every = np.ones(self.size(segment_id), bool)
        for own in flags:
            every &= own[self.segments[segment_id]]
        return np.count_nonzero(every) / max(len(every), 1)

    def is_true(self, segment_id: int, claims: Iterable[Claim], bar: float = TRUE) -> bool:
        """Whether enough members fit all of these claims at once."""
        return self.share(segment_id, (claim.holds for claim in claims)) >= bar
