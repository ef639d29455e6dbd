"""How steps are run. The plain way is here, and Prefect's is in orchestration."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, TypeVar

Result = TypeVar("Result")


class Runner:
    """Calls each step in this process."""

    def workers(self) -> int:
        """How many shares a source should be read in."""
        return 1

    def call(self, step: Callable[..., Result], *arguments: Any) -> Result:
        """Run a step here, and wait for it."""
        return step(*arguments)

    def start(
        self, step: Callable[..., Result], calls: Sequence[tuple[Any, ...]]
    ) -> list[Callable[[], Result]]:
        """Start independent calls of a step, anywhere. Each function returned waits for one."""
        return [partial(self.call, step, *arguments) for arguments in calls]


def step_title(step: Callable[..., object], arguments: tuple[Any, ...]) -> str:
    """A step in words, such as "Fit model (France)"."""
    title = step.__name__.replace("_", " ").capitalize()
    market = getattr(getattr(arguments[0], "market", None), "name", None)
    return title if market is None else f"{title} ({market})"
