"""A fresh fit: today's customers scaled, K chosen and centres found, as on a first run."""

from dataclasses import dataclass, replace
from functools import cached_property

from segmentry.cluster.fit import Fit, Trace
from segmentry.cluster.prepared import Prepared, prepare
from segmentry.cluster.search import sweep, trace
from segmentry.cluster.variants import fit_variant
from segmentry.model.markets import Market
from segmentry.model.scaling import RHYTHM_MEASURES, Floats, Scaling, fit_scaling, typical_gap
from segmentry.selection.choice import Choice, choose_k
from segmentry.settings.run import Settings


@dataclass(frozen=True)
class ScaledCustomers:
    """Today's clustered customers, in real units and under a scaling fitted to them."""

    values: Floats
    scaling: Scaling
    matrix: Floats


def scale_customers(
    market: Market, features: tuple[str, ...], settings: Settings, like: Scaling | None
) -> ScaledCustomers:
    """With `like`, the scaling keeps that one's logs, so that models in the two compare."""
    values = market.matrix(features)
    scaling = fit_scaling(
        values,
        features,
        method=settings.scale,
        weights=settings.weights,
        meanings=market.meanings,
        fill_missing=settings.missing == "median",
        rhythm=None if like else _rhythm(market, settings.window_days),
        like=like,
    )
    return ScaledCustomers(values, scaling, scaling.transform(values))


def _rhythm(market: Market, window_days: int | None) -> float | None:
    if not market.meanings.keys() >= set(RHYTHM_MEASURES):
        return None
    columns = tuple(market.meanings[name] for name in RHYTHM_MEASURES)
    return typical_gap(*market.matrix(columns).T, window_days=window_days)


@dataclass(frozen=True)
class FreshFit:
    """The evidence for every K, and the centres at one of them."""

    points: Prepared
    choice: Choice
    settings: Settings

    @cached_property
    def fit(self) -> Fit:
        if self.settings.algorithm == "kmeans":
            return self.choice.fit
        return fit_variant(
            self.settings.algorithm,
            self.points,
            self.choice.k,
            random_state=self.settings.seed,
            n_init=self.settings.restarts,
            time_limit=self.settings.time_limit,
        )

    def replay(self) -> Trace:
        return trace(self.points, self.choice.k, random_state=self.settings.seed)

    def at(self, k: int) -> "FreshFit":
        """The same evidence at another K, or the nearest that today's customers allow."""
        k = min(k, self.points.distinct)
        return self if k == self.choice.k else replace(self, choice=self.choice.at(k))


def fresh_wcss(today: ScaledCustomers, k: int, settings: Settings) -> float:
    """That of k-means at one K, with none of the evidence for it."""
    points = prepare(today.matrix)
    k = min(k, points.distinct)
    return sweep(points, [k], random_state=settings.seed, n_init=settings.restarts)[k].wcss


def fit_afresh(today: ScaledCustomers, settings: Settings, stored_k: int | None) -> FreshFit:
    # A K that the user once chose stays a candidate, unless the range is given again.
    k_max = settings.k_max
    if stored_k and "k_max" not in settings.model_fields_set:
        k_max = max(k_max, stored_k)
    points = prepare(today.matrix)
    choice = choose_k(
        points,
        k=settings.k,
        k_min=settings.k_min,
        k_max=k_max,
        min_share=settings.min_share,
        n_init=settings.restarts,
        time_limit=settings.time_limit,
        random_state=settings.seed,
    )
    return FreshFit(points, choice, settings)
