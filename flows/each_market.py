"""Running a step for every market of a run."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import TypeVar

from segmentry.errors import InputError
from segmentry.flows.runners import Runner
from segmentry.settings.run import Settings
from segmentry.stages.describing import without_segments
from segmentry.stages.markets import DescribedMarket, MarketStage, RecalledMarket

Before = TypeVar("Before", bound=MarketStage)
After = TypeVar("After", bound=MarketStage)


class EachMarket:
    """A market whose input is refused drops out, and the others go on.

    Any other error, such as a lack of memory, says nothing about the market and fails the run.
    """

    def __init__(self, runner: Runner, settings: Settings) -> None:
        self._runner, self._settings = runner, settings
        self._refusals: dict[str | None, str] = {}

    def __call__(
        self, step: Callable[[Before, Settings], After], markets: Sequence[Before]
    ) -> list[After]:
        started = self._runner.start([partial(step, stage, self._settings) for stage in markets])
        results = []
        for stage, result in zip(markets, started, strict=True):
            try:
                results.append(result())
            except InputError as refusal:
                if stage.market.name is None:
                    raise
                self._refusals[stage.market.name] = str(refusal)
        if not results:
            name, refusal_text = next(reversed(self._refusals.items()))
            raise InputError(f"No market can be segmented. {name}: {refusal_text}")
        return results

    def with_refused(
        self, described: Sequence[DescribedMarket], everyone: Sequence[RecalledMarket]
    ) -> list[DescribedMarket]:
        """All markets in their first order. A refused one has all its customers in segment 0."""
        done = {stage.market.name: stage for stage in described}
        return [
            done.get(own.market.name) or without_segments(own, self._refusals[own.market.name])
            for own in everyone
        ]
