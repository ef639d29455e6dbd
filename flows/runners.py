"""How steps are run. The plain way is here, and Prefect's is in orchestration."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext
from functools import partial
from typing import ParamSpec, TypeVar

from segmentry.sources.shares.peers import Peers
from segmentry.stages.markets import MarketStage

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


class Runner:
    """Calls each step in this process. A subclass overrides `run`."""

    def peers(self) -> AbstractContextManager[Sequence[Peers]]:
        """One for each worker that could read a share of a source. There are none here."""
        return nullcontext(())

    def call(
        self, step: Callable[Arguments, Result], *args: Arguments.args, **kwargs: Arguments.kwargs
    ) -> Result:
        """Run a step here, and wait for it."""
        return self.run(partial(step, *args, **kwargs))

    def run(self, call: partial[Result]) -> Result:
        return call()

    def start(self, calls: Sequence[partial[Result]]) -> list[Callable[[], Result]]:
        """Start independent calls of a step, anywhere. Each function returned waits for one."""
        return [partial(self.run, call) for call in calls]


def step_title(call: partial[Result]) -> str:
    """A step in words, such as "Fit model (France)"."""
    title = call.func.__name__.replace("_", " ").capitalize()
    first = call.args[0]
    market = first.market.name if isinstance(first, MarketStage) else None
    return title if market is None else f"{title} ({market})"
