"""`result.plot`: a run's charts in matplotlib, which is imported only when one is drawn."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, fields
from typing import TYPE_CHECKING

from duckdb import DuckDBPyConnection as Connection

from segmentry.errors import InputError
from segmentry.reports.choice import TriedKRow, method_curves
from segmentry.reports.slides import KINDS, Slide, curve_slide, file_words
from segmentry.reports.stored import StoredRun
from segmentry.reports.tables import Tables
from segmentry.selection.choice import Choice
from segmentry.sources.words import listed, match_name
from segmentry.store.database import known_run_id, rows_of

if TYPE_CHECKING:
    from matplotlib.axes import Axes


class CurvePlots:
    """The evidence for each K. Each method draws on `ax`, or a new figure, and returns the Axes."""

    def elbow(self, *, ax: "Axes | None" = None) -> "Axes":
        """WCSS by K."""
        return self._plot("elbow", ax)

    def silhouette(self, *, ax: "Axes | None" = None) -> "Axes":
        """The mean silhouette by K."""
        return self._plot("silhouette", ax)

    def gap(self, *, ax: "Axes | None" = None) -> "Axes":
        """The gap statistic by K, with its standard errors."""
        return self._plot("gap", ax)

    def davies_bouldin(self, *, ax: "Axes | None" = None) -> "Axes":
        return self._plot("davies_bouldin", ax)

    def calinski_harabasz(self, *, ax: "Axes | None" = None) -> "Axes":
        return self._plot("calinski_harabasz", ax)

    def stability(self, *, ax: "Axes | None" = None) -> "Axes":
        """How well the weakest segment survives resampling, by K."""
        return self._plot("stability", ax)

    def _slides(self, kind: str) -> list[Slide]:
        raise NotImplementedError

    def _plot(self, kind: str, ax: "Axes | None", *subjects: str | None) -> "Axes":
        from segmentry.reports.drawing import draw

        slides = self._slides(kind)
        if not slides:
            raise InputError(f"There is no {kind} plot here. It needs {KINDS[kind].needs}.")
        return draw(_about(slides, [subject for subject in subjects if subject]), ax)


def _about(slides: Sequence[Slide], subjects: Sequence[str]) -> Slide:
    """The first slide of exactly this subject, or else that has all of these words in its own."""
    wanted = [word for subject in subjects for word in file_words(subject)]
    exact = (own for own in slides if file_words(own.subject) == wanted)
    partly = (own for own in slides if set(wanted) <= set(file_words(own.subject)))
    if found := next(exact, None) or next(partly, None):
        return found
    known = listed([own.subject for own in slides if own.subject], 30)
    raise InputError(f"There is no such plot of {listed(subjects)}. There is: {known or 'one'}.")


@dataclass(frozen=True)
class ChoicePlots(CurvePlots):
    _choice: Choice

    def _slides(self, kind: str) -> list[Slide]:
        columns = {name: values.tolist() for name, values in self._choice.columns.items()}
        names = [field.name for field in fields(TriedKRow)]
        tried = [TriedKRow(*row) for row in zip(*(columns[name] for name in names), strict=True)]
        curves = method_curves(tried, self._choice.picks, self._choice.k)
        return [curve_slide(own, self._choice.k) for own in curves if own.kind.method == kind]


@dataclass(frozen=True)
class RunPlots(CurvePlots):
    """A run's charts. Each method draws on `ax`, or a new figure, and returns the Axes."""

    _connect: Callable[[], AbstractContextManager[Connection]]
    _run_id: int
    _market: str | None = None

    def __repr__(self) -> str:
        return f"The plots of run {self._run_id}: {', '.join(KINDS)}"

    def of(self, *, run: int | None = None, market: str | None = None) -> "RunPlots":
        """The plots of another run in the same folder, or of one market."""
        return RunPlots(self._connect, run or self._run_id, market or self._market)

    def sizes(self, *, ax: "Axes | None" = None) -> "Axes":
        """Each segment's share of customers and of revenue."""
        return self._plot("sizes", ax)

    def profiles(self, *, ax: "Axes | None" = None) -> "Axes":
        """Each segment's medians, as a heat map."""
        return self._plot("profiles", ax)

    def distribution(self, measure: str | None = None, *, ax: "Axes | None" = None) -> "Axes":
        """A measure's histogram in each segment. By default, the first feature's."""
        return self._plot("distribution", ax, measure)

    def map(self, *measures: str, ax: "Axes | None" = None) -> "Axes":
        """The customers by segment. Of three features, name the two to show."""
        return self._plot("map", ax, *measures)

    def silhouette_by_customer(self, *, ax: "Axes | None" = None) -> "Axes":
        return self._plot("silhouette_by_customer", ax)

    def mix(self, column: str | None = None, *, ax: "Axes | None" = None) -> "Axes":
        """Each segment's share of spending on each value of a column of lines."""
        return self._plot("mix", ax, column)

    def buyers(self, column: str | None = None, *, ax: "Axes | None" = None) -> "Axes":
        """The share of each segment who bought each value of a column of lines."""
        return self._plot("buyers", ax, column)

    def breakdown(self, column: str | None = None, *, ax: "Axes | None" = None) -> "Axes":
        """Each segment by a `describe_by` column."""
        return self._plot("breakdown", ax, column)

    def cohorts(self, of: str = "retention", *, ax: "Axes | None" = None) -> "Axes":
        """The `retention` or the `revenue` of each month's new customers."""
        return self._plot("cohorts", ax, of)

    def outlook(self, *, ax: "Axes | None" = None) -> "Axes":
        """Each segment's expected spending, and its revenue at risk."""
        return self._plot("outlook", ax)

    def lift(self, campaign: str | None = None, *, ax: "Axes | None" = None) -> "Axes":
        """What a finished campaign added, with its intervals. By default, the latest one's."""
        return self._plot("lift", ax, campaign)

    def forecast(self, *, ax: "Axes | None" = None) -> "Axes":
        """The forecast's check: what it said at an earlier date, beside what happened."""
        return self._plot("forecast", ax)

    def movement(self, *, ax: "Axes | None" = None) -> "Axes":
        """Who moved where since the run before."""
        return self._plot("movement", ax)

    def trends(self, of: str | None = None, *, ax: "Axes | None" = None) -> "Axes":
        """The segments' `customers` or `revenue` over the runs."""
        return self._plot("trends", ax, of)

    def restarts(self, *, ax: "Axes | None" = None) -> "Axes":
        """Where each restart of k-means ended."""
        return self._plot("restarts", ax)

    def descent(self, *, ax: "Axes | None" = None) -> "Axes":
        """WCSS by iteration, in one start of k-means."""
        return self._plot("descent", ax)

    def _slides(self, kind: str) -> list[Slide]:
        with self._connect() as connection:
            run_id, market = known_run_id(connection, self._run_id), self._market
            markets = [row["market"] for row in rows_of(connection, "runs", run_id)]
            if markets != [None]:
                if market is None:
                    raise InputError(
                        f"Each market has its own plots: use plot.of(market={markets[0]!r})."
                    )
                market = match_name(market, markets, "market", f"run {run_id}")
            return KINDS[kind].build(StoredRun(Tables(connection, run_id, market)))
