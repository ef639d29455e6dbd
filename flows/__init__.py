"""What starts a run: the steps, the Prefect flows and the command line.

The flows load on first use, so that a plain run never imports Prefect.
"""

from importlib import import_module
from typing import Any

__all__ = ["backfill_segments", "score_customers", "segment_customers"]


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.orchestration.flows"), name)
