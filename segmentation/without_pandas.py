"""Sparing a short-lived process the third of a second that pandas takes to import.

Arrow and scikit-learn import it wherever it is installed, and do as well without.
"""

import sys
from collections.abc import Iterator
from contextlib import contextmanager


class _Refusal:
    def find_spec(self, name: str, *_: object) -> None:
        if name == "pandas":
            raise ModuleNotFoundError(name=name)


@contextmanager
def without_pandas() -> Iterator[None]:
    """Within the block pandas seems not to be installed, unless it is imported already."""
    sys.meta_path.insert(0, refusal := _Refusal())
    try:
        yield
    finally:
        sys.meta_path.remove(refusal)
