"""A run's summary on the terminal."""

import shlex
from collections import Counter
from pathlib import Path

from segmentry.flows.narration import alerts, findings, reading
from segmentry.flows.terminal import print_lines, print_table
from segmentry.store.summary import Summary


def print_summary(summary: Summary) -> None:
    print_lines([*reading(summary), "", *findings(summary), ""])
    _print_segments(summary)
    print_lines(
        [
            "",
            *(f"! {alert}" for alert in alerts(summary)),
            f"Tables: duckdb -readonly {shlex.quote(Path(summary['database']).as_posix())}",
            f"Report: {summary['report']}",
        ]
    )


def _print_segments(summary: Summary) -> None:
    growth: Counter[tuple[str | None, int | None]] = Counter()
    for move in summary["migrations"]:
        growth[move["market"], move["to_segment_id"]] += move["customers"]
        growth[move["market"], move["from_segment_id"]] -= move["customers"]
    segments = sorted(summary["segments"], key=lambda s: (s["market"] or "", not s["segment_id"]))

    def column(name: str, form: str = "") -> list[str | None]:
        return [None if row[name] is None else format(row[name], form) for row in segments]

    columns: dict[str, list[str | None]] = {
        "Market": column("market"),
        "Id": column("segment_id"),
        "Segment": column("name"),
        "Customers": column("customers", ","),
        "Change": [f"{growth[s['market'], s['segment_id']]:+,}" for s in segments if growth],
        "Share": column("customer_share", ".1%"),
        "Revenue": column("revenue_share", ".1%"),
        "Stability": column("stability", ".2f"),
    }
    shown = {name: cells for name, cells in columns.items() if any(cells)}
    right = [i for i, name in enumerate(shown) if name not in ("Market", "Segment")]
    print_table(list(shown), list(zip(*shown.values(), strict=True)), right)
