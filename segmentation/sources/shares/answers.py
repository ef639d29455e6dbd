"""How the shares' answers to each query of `lines` make the answer for the whole source.

A query of the lines that is not named here has the source read in one piece.
"""

from collections import defaultdict
from collections.abc import Callable
from functools import partial
from itertools import chain
from typing import Any

Rows = list[Any]
Merge = Callable[[list[Rows]], Rows]

ELSEWHERE = -1
"""In a merged answer, the position of a line, which only one of the shares could look up."""


def _summed(answers: list[Rows], keys: int = 0) -> Rows:
    groups = defaultdict(list)
    for row in chain(*answers):
        groups[row[:keys]].append(row[keys:])
    return [(*key, *map(sum, zip(*rows, strict=True))) for key, rows in groups.items()]


def _highest(answers: list[Rows]) -> Rows:
    return [max(chain(*answers))]


def _counts(answers: list[Rows]) -> Rows:
    return [(*row[:3], ELSEWHERE, *row[4:]) for row in chain(*answers)]


def _column_numbers(answers: list[Rows]) -> Rows:
    has_others, are_whole = zip(*chain(*answers), strict=True)
    return [(any(has_others), all(own is not False for own in are_whole) and any(are_whole))]


def _statuses(answers: list[Rows]) -> Rows:
    return sorted(_summed(answers, keys=1), key=lambda row: (-row[1], row[0]))


def _order_ids(answers: list[Rows]) -> Rows:
    """All but the last field are of the sample, which every share has whole."""
    return [(*answers[0][0][:-1], sum(row[-1] for row in chain(*answers)))]


def _largest_amounts(answers: list[Rows]) -> Rows:
    rows = list(chain(*answers))
    merged = []
    for currency, count, total in _summed([[row[:3] for row in rows]], keys=1):
        lists = [row[3] for row in rows if row[0] == currency]
        amounts = sorted((amount for amount, _ in chain(*lists)), key=abs, reverse=True)
        merged.append((currency, count, total, [(amount, ELSEWHERE) for amount in amounts]))
    return merged


MERGES: dict[str, Merge] = {
    "probes/column_numbers": _column_numbers,
    "probes/constant_orders": _summed,
    "probes/counts": _counts,
    "probes/currencies": lambda answers: list(dict.fromkeys(chain(*answers))),
    "probes/earlier_sales": _summed,
    "probes/has_split_orders": _highest,
    "probes/id_rows": partial(_summed, keys=1),
    "probes/largest_amounts": _largest_amounts,
    "probes/late_orders": _summed,
    "probes/most_rows": _highest,
    "probes/order_ids": _order_ids,
    "probes/repeat_signs": partial(_summed, keys=1),
    "probes/repeated_figures": _summed,
    "probes/second_orders": _summed,
    "probes/spans_files": _highest,
    "probes/statuses": _statuses,
    "probes/varies_in_orders": _summed,
    # These correct a customer's lines by that customer's alone, and give the number changed.
    "staging/drop_copies": _summed,
    "staging/orders_at_midnight": _summed,
    "staging/orders_by_day": _summed,
    "staging/orders_without_id": _summed,
    "staging/outlying_amounts": _summed,
    "staging/overlap": _summed,
    "staging/repeated_figures": _summed,
    "staging/repeated_lines": _summed,
    "staging/status_history": _summed,
}

GATHERED = {
    "staging/blank_orders": "blank_orders",
    "staging/copies": "copied_orders",
    "staging/file_ends": "file_ends",
    "staging/sample_lines": "sample_lines",
}
"""These make a small table, of which each share then gets the rows of all."""

OWN = {
    "probes/places",
    "staging/accounts",
    "staging/customer_columns",
    "staging/examples",
    "staging/lines",
    "staging/order_days",
    "staging/order_lines",
    "staging/period",
    "staging/seen",
    "staging/settle",
    "staging/wide_lines",
}
"""These concern a share's own customers, and decide nothing for the others."""
