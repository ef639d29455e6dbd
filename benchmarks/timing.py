"""The timer and the table that every benchmark uses."""

import time
from collections.abc import Callable, Iterable, Sequence
from typing import TypeVar

Result = TypeVar("Result")


def best_time(
    function: Callable[[], Result], repeats: int = 3, enough: float = 2.0
) -> tuple[float, Result]:
    """The shortest of `repeats` calls in seconds, and the last result.

    Repeating stops once the calls have taken `enough` seconds together, as noise is then a small
    share. Warm up first whatever compiles.
    """
    times: list[float] = []
    while True:
        start = time.perf_counter()
        result = function()
        times.append(time.perf_counter() - start)
        if len(times) >= repeats or sum(times) >= enough:
            return min(times), result


def duration(seconds: float) -> str:
    """Three significant digits, in seconds or milliseconds."""
    return f"{seconds:.3g} s" if seconds >= 0.9995 else f"{seconds * 1000:.3g} ms"


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Prints a Markdown table, each row as soon as it is ready."""
    print(f"| {' | '.join(header)} |\n|{' --- |' * len(header)}", flush=True)
    for row in rows:
        print(f"| {' | '.join(map(str, row))} |", flush=True)
    print()
