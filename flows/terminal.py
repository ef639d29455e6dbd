"""Text and tables on the terminal."""

import json
import re
import shutil
import sys
from collections.abc import Iterable, Sequence
from decimal import Decimal

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def printable(text: str) -> str:
    """Text that cannot move the cursor or restyle the terminal."""
    return _CONTROL.sub(lambda match: f"\\x{ord(match[0]):02x}", text)


def print_lines(lines: Iterable[str]) -> None:
    for line in lines:
        print(printable(line), flush=True)


def print_table(
    header: Sequence[str], rows: Sequence[Sequence[object]], right: Iterable[int]
) -> None:
    """`right` lists the columns to align right. Cells wrap on a terminal, and never in a pipe."""
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    numeric = set(right)
    for i, name in enumerate(header):
        table.add_column(
            Text(printable(name)), justify="right" if i in numeric else "left", overflow="fold"
        )
    for row in rows:
        table.add_row(*(Text("" if cell is None else printable(str(cell))) for cell in row))
    Console(width=shutil.get_terminal_size().columns if sys.stdout.isatty() else 100_000).print(
        table
    )


def print_json(value: object) -> None:
    print(
        json.dumps(value, default=lambda odd: float(odd) if isinstance(odd, Decimal) else str(odd))
    )
