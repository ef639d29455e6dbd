"""Who is a valuable customer, and slipping."""

from typing import Any

VALUABLE_SHARE = 0.25
"""Of all customers, from the top by usual spending: what is expected, plus what is at risk."""


def is_slipping(expected: Any, at_risk: Any, valuable_from: Any) -> Any:
    """Valuable, and with over a third of the usual spending at risk.

    It takes arrays or DuckDB's expressions, so that a run counts those whom an export lists.
    """
    return (expected + at_risk >= valuable_from) & (at_risk > expected / 2)
