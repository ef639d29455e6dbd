"""load(): an output folder's current run, to score with and to plot."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from segmentry.settings import DEFAULT_OUT
from segmentry.store.database import current_run_id, open_store
from segmentry.store.models import Scorer, current_scorer

if TYPE_CHECKING:
    from segmentry.reports.plots import RunPlots


@dataclass(frozen=True)
class LoadedRun(Scorer):
    out: Path
    run_id: int

    @property
    def plot(self) -> "RunPlots":
        """The run's charts, such as `plot.sizes()`. They read the folder when they are drawn."""
        from segmentry.reports.plots import RunPlots

        return RunPlots(partial(open_store, self.out), self.run_id)


def load(out: Path | str = DEFAULT_OUT) -> LoadedRun:
    """The model and the plots of an output folder's current run."""
    with open_store(out) as connection:
        scorer, run_id = current_scorer(connection), current_run_id(connection)
    return LoadedRun(**vars(scorer), out=Path(out).absolute(), run_id=run_id)
