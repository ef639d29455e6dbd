"""One worker's part in reading a source.

Each worker parses its own files or row groups, and sends every line to the worker of its customer.
All then run the same stages. What a stage asks of the lines is answered for all of them together,
so every worker decides as one machine would.
"""

import re
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from itertools import accumulate
from typing import TYPE_CHECKING

import duckdb
import pyarrow as pa

from segmentry import sql
from segmentry.sources.readers.part import ROW_BITS, Part
from segmentry.sources.reasons import Reason
from segmentry.sources.row_groups import in_row_groups
from segmentry.sources.shares.answers import GATHERED, MERGES, OWN, Rows
from segmentry.sources.shares.hands import hands_of
from segmentry.sources.shares.peers import IndivisibleError, Message, Peers

if TYPE_CHECKING:
    from segmentry.sources.engine import Engine

_LOADING = ("staging/stage", "staging/customer_rows")
_OTHER_FORMAT = "it is not made of order lines in Parquet or tidy CSV files"
_OF_LINES = re.compile(r"\b(from|join|update) (\w*lines|order_days|seen|shown|accounted|copies)\b")
_WHOLE = re.compile(r"\b(parsed|sample)_lines\b|--.*")
"""Every worker sees all of these, and a comment reads nothing."""


class Share:
    def __init__(self, peers: Peers) -> None:
        self._peers = peers
        self.count = peers.count
        self.stretch = range(0)
        """The values of `_line` that this worker parses."""
        self._scans = 0

    def answer(self, engine: "Engine", name: str, text: str, run: Callable[[], Rows]) -> Rows:
        """The rows of a template, as one machine would find them. `run` runs it here."""
        if name in MERGES:
            return MERGES[name](self._of_all(text, run()))
        if name in GATHERED:
            rows, table = run(), GATHERED[name]
            _replace(engine, table, self._of_all(text, engine.arrow_of(f"from {table}")))
            return rows
        if name in _LOADING:
            raise IndivisibleError(_OTHER_FORMAT)
        if name not in OWN and _reads_lines(name):
            raise IndivisibleError("a check of its order totals or statuses takes all its lines")
        if name.startswith("probes/") and re.search(r"\bfrom raw\b", text):
            # One scan of the whole source is enough, so the workers take turns.
            turn, self._scans = self._scans % self.count, self._scans + 1
            return self._of_all(text, run() if turn == self._peers.index else [])[turn]
        return run()

    def total(self, own: int) -> int:
        """The sum of a number over all shares."""
        return sum(self._of_all("total", own))

    def divide(self, parts: Sequence[Part]) -> None:
        """Take a stretch of whole pieces, with about as many bytes as the other workers' have."""
        if not all(part.pieces for part in parts):
            raise IndivisibleError(_OTHER_FORMAT)
        pieces = [((i << ROW_BITS) + row, n) for i, p in enumerate(parts) for row, n in p.pieces]
        # DuckDB's hash says whose a customer is, and differs between its versions.
        self._of_all(f"{duckdb.__version__} {pieces}", None)
        ends = list(accumulate(size for _, size in pieces))
        # A piece is the worker's in whose part of all bytes its middle lies.
        own = [
            place
            for place, ((_, size), end) in enumerate(zip(pieces, ends, strict=True))
            if (2 * end - size) * self.count // (2 * ends[-1] + 1) == self._peers.index
        ]
        starts = [*(line for line, _ in pieces), len(parts) << ROW_BITS]
        self.stretch = range(starts[own[0]], starts[own[-1] + 1]) if own else range(0)

    def deal(self, engine: "Engine", table: str, parsed: Iterable[pa.RecordBatch]) -> None:
        """Make a table of this worker's customers' rows, from what all have `parsed`."""
        hands = hands_of(parsed, self.count)
        self._of_all(f"deal {table}", None)
        hands = self._peers.exchange(hands)
        _replace(engine, table, hands)

    def finish(self) -> None:
        """Wait for the others, to be sure that all took the same steps."""
        self._of_all("finish", None)

    def _of_all(self, question: str, own: Message) -> list[Message]:
        asked = self._peers.exchange([(question, own)] * self.count)
        if any(other != question for other, _ in asked):
            raise IndivisibleError("the workers found its parts unalike, or differ in DuckDB")
        return [answer for _, answer in asked]


def _replace(engine: "Engine", table: str, parts: list[pa.Table]) -> None:
    with engine.showing("arrivals", in_row_groups(pa.concat_tables(parts))):
        engine.db.execute(sql.render("shares/arrivals", table=table, Reason=Reason))


@cache
def _reads_lines(name: str) -> bool:
    return bool(_OF_LINES.search(_WHOLE.sub("", sql.load(name))))
