"""`segmentry.choose_k`: the choice of K with its plots, which the numeric core cannot import."""

from collections.abc import Callable
from dataclasses import fields
from functools import wraps
from typing import TYPE_CHECKING, ParamSpec

from segmentry.selection import choice
from segmentry.selection.choice import Choice

if TYPE_CHECKING:
    from segmentry.reports.plots import CurvePlots

Arguments = ParamSpec("Arguments")


class PlottedChoice(Choice):
    @property
    def plot(self) -> "CurvePlots":
        """`plot.elbow()`, `plot.silhouette()`, `plot.gap()` and the other curves by K."""
        from segmentry.reports.plots import ChoicePlots

        return ChoicePlots(self)


def _plotted(choose: Callable[Arguments, Choice]) -> Callable[Arguments, PlottedChoice]:
    @wraps(choose, assigned=("__name__", "__qualname__", "__doc__"))
    def plotted(*arguments: Arguments.args, **options: Arguments.kwargs) -> PlottedChoice:
        found = choose(*arguments, **options)
        return PlottedChoice(**{own.name: getattr(found, own.name) for own in fields(found)})

    return plotted


choose_k = _plotted(choice.choose_k)
