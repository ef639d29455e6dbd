"""Chooses K, and says how far the choice can be trusted."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING

from numpy.typing import ArrayLike

from segmentry.cluster.checks import as_amount, as_count, as_seed, check_distinct
from segmentry.cluster.fit import Fit, Stopping
from segmentry.cluster.prepared import Prepared, prepare
from segmentry.cluster.search import MAX_ITER, sweep_points
from segmentry.cluster.successive_halving import SearchPlan
from segmentry.cluster.threads import together
from segmentry.errors import InputError
from segmentry.selection.connected_pieces import ConnectedPieces
from segmentry.selection.evidence import Evidence, gather
from segmentry.selection.picks import Columns, method_picks
from segmentry.selection.reasons import grounds, how_they_hold
from segmentry.selection.rule import ChoiceRule, Verdict
from segmentry.selection.samples import SharedSamples
from segmentry.selection.stability import Bootstrap
from segmentry.selection.table import tabulate

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True)
class KSearch:
    """What was asked for, kept so that another K can be tried in the same way."""

    samples: SharedSamples
    bootstrap: Bootstrap
    n_init: int
    time_limit: float | None
    seed: int

    def run(self, ks: list[int], given_k: int | None) -> dict[int, Evidence]:
        plan = SearchPlan(self.seed, self.n_init, Stopping.checked(MAX_ITER, self.time_limit))
        return gather(
            self.samples, self.bootstrap, sweep_points(self.samples.data, ks, plan), given_k
        )


@dataclass(frozen=True, eq=False, repr=False)
class Choice:
    """A K with its verdict and reason, and the evidence for every K that was tried."""

    k: int
    fixed: bool  # Whether K was given and not chosen.
    _search: KSearch
    _rule: ChoiceRule
    _evidence: dict[int, Evidence]

    def __repr__(self) -> str:
        return f"Choice(k={self.k}, verdict={self.verdict!r}, reason={self.reason!r})"

    @property
    def verdict(self) -> Verdict:
        return self._rule.verdict(self._evidence[self.k])

    @property
    def reason(self) -> str:
        """`grounds`, and how well the segments survive resampling."""
        stability = self._evidence[self.k].stability.weakest
        return f"{self.grounds} {how_they_hold(self.k, stability)}".strip()

    @property
    def grounds(self) -> str:
        """Why this K, which holds whatever algorithm then places the centres."""
        return grounds(self._evidence[self.k], self._rule, fixed=self.fixed)

    @property
    def runner_up(self) -> int | None:
        """The K that the rule would choose if this one were ruled out."""
        other = self._rule.best_except(self.k)
        return other.k if other else None

    @property
    def columns(self) -> Columns:
        """`table` as arrays."""
        return tabulate(self._evidence.values(), self._rule)

    @cached_property
    def table(self) -> "pd.DataFrame":
        """One row a K that was tried: its figures, the tests it passed and what ruled it out."""
        import pandas as pd

        return pd.DataFrame(self.columns)

    @cached_property
    def picks(self) -> dict[str, int | None]:
        """The K from k_min to k_max that each method would choose alone."""
        return method_picks(tabulate(self._rule.candidates, self._rule))

    @cached_property
    def fit(self) -> Fit:
        return self.fit_at(self.k)

    def fit_at(self, k: int) -> Fit:
        return self._with(k)[k].fit.for_rows(self._search.samples.data.inverse)

    def at(self, k: int) -> "Choice":
        """The same evidence with K fixed at k."""
        return replace(self, k=k, fixed=True, _evidence=self._with(k))

    def clearly_better_than(self, k: int) -> bool:
        """Whether an earlier run's K should give way: it is out of range, or misses the groups."""
        if k == self.k:
            return False
        if all(other.k != k for other in self._rule.candidates):
            return True
        return self._rule.clearly_better(self._evidence[self.k], self._evidence[k])

    def _with(self, k: int) -> dict[int, Evidence]:
        if as_count(k, "k") in self._evidence:
            return self._evidence
        return self._evidence | self._search.run([k], k)


def choose_k(
    X: ArrayLike | Prepared,
    *,
    k_min: int = 1,
    k_max: int = 10,
    min_share: float = 0.02,
    k: int | None = None,
    n_init: int = 10,
    time_limit: float | None = None,
    random_state: int | None = 0,
) -> Choice:
    """Fits every K from k_min to k_max, and chooses one whose segments all reach min_share.

    A given `k` is taken as it is, inside that range or not, and the verdict speaks of it.
    """
    data = prepare(X)
    fixed = [] if k is None else [as_count(k, "k")]
    check_distinct(max([as_count(k_min, "k_min"), *fixed]), data.distinct)
    k_max = as_count(k_max, "k_max", least=k_min)
    if as_amount(min_share, "min_share") > 1:
        raise InputError(f"min_share is {min_share}. Pass a fraction: 0.02 means 2% of customers.")
    ks = range(k_min, min(k_max, data.distinct) + 1)
    search = KSearch(
        SharedSamples(data),
        Bootstrap(data),
        as_count(n_init, "n_init"),
        time_limit,
        as_seed(random_state),
    )
    evidence, curved = together(
        lambda: search.run(sorted({*ks, *fixed}), k), lambda: ConnectedPieces(search.samples).curved
    )
    rule = ChoiceRule([evidence[tried] for tried in ks], min_share, curved)
    return Choice(int(k or rule.best.k), k is not None, search, rule, evidence)
