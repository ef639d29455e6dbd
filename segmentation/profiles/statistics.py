"""Each measure's distribution, over all clustered customers and within each segment."""

from dataclasses import asdict, dataclass, field, replace
from itertools import compress

import numpy as np

from segmentry.measures.builtin import CORE, RECENCY, TENURE, measure_of
from segmentry.measures.measure import Measure, Unit
from segmentry.profiles.axes import Axis
from segmentry.profiles.population import AssignedMarket, Floats, Indices
from segmentry.profiles.rhythm import usual_gaps
from segmentry.sql import Row

BINS = 36
DESCRIBED = 50_000
"""At least so many customers stand for a large market on the measures that only describe."""
TWINS = 0.75
"""The correlation from which two features are taken to say the same."""
QUANTILES = np.array([0, 0.1, 0.25, 0.5, 0.75, 0.9, 1])


@dataclass(frozen=True)
class Spread:
    """One measure within one group of customers."""

    mean: float
    minimum: float
    p10: float
    p25: float
    median: float
    p75: float
    p90: float
    maximum: float


@dataclass(frozen=True)
class MeasureProfile:
    """One measure. A segment in which nobody has a value is absent from the dicts."""

    name: str
    meaning: str | None
    measure: Measure | None
    """Its record, if it was measured from orders. A customer table's units are unknown."""
    is_feature: bool
    axis: Axis
    overall: Spread
    spreads: dict[int, Spread]
    ranks: dict[int, float]
    """The share of clustered customers below a segment's median, with ties counted as half."""
    histograms: dict[int, list[int]]
    twins: frozenset[str] = frozenset()
    """The features that say much the same as this one."""
    gaps: dict[int, float] = field(default_factory=dict)
    """For recency: the days that usually pass between a segment's orders, where that is known."""
    currency: str | None = None
    """For money, if the source names one."""

    @property
    def unit(self) -> Unit:
        return self.measure.unit if self.measure else Unit.UNKNOWN


def profile_measures(
    population: AssignedMarket, members: dict[int, Indices]
) -> list[MeasureProfile]:
    """The features in order, then the other measures of known meaning."""
    meanings = {name: meaning for meaning, name in population.meanings.items()}
    others = [name for name in meanings if name in population.values.column_names]
    names = dict.fromkeys([*population.features, *others])
    found = [_profile(population, members, name, meanings.get(name)) for name in names]
    profiles = [profile for profile in found if profile]
    twins = _twins(population)
    gaps = usual_gaps(population, members, {p.meaning: p.name for p in profiles if p.meaning})
    return [
        replace(
            p, twins=twins.get(p.name, frozenset()), gaps=gaps if p.meaning == RECENCY.name else {}
        )
        for p in profiles
    ]


def _twins(population: AssignedMarket) -> dict[str, frozenset[str]]:
    sample = population.scaled[population.sample].astype(float)
    sample -= sample.mean(axis=0)
    lengths = np.linalg.norm(sample, axis=0)
    alike = np.abs(sample.T @ sample) > TWINS * np.outer(lengths, lengths)
    names = population.features
    return {name: frozenset(compress(names, row)) for name, row in zip(names, alike, strict=True)}


def _profile(
    population: AssignedMarket, members: dict[int, Indices], name: str, meaning: str | None
) -> MeasureProfile | None:
    column = population.column(name)
    only_describes = name not in population.features and meaning not in CORE
    step = max(1, np.count_nonzero(np.isfinite(column)) // DESCRIBED) if only_describes else 1
    groups = {id_: _ordered(column[rows[::step]]) for id_, rows in members.items()}
    groups = {id_: values for id_, values in groups.items() if len(values)}
    if not any(groups):
        return None
    everyone = np.concatenate([values for id_, values in groups.items() if id_])
    everyone.sort(kind="stable")  # It merges the runs that are sorted already.
    if only_describes and everyone[0] == everyone[-1]:
        return None
    measure = measure_of(meaning)
    is_money = bool(measure and measure.unit is Unit.MONEY) and name not in population.features
    axis = Axis.covering(everyone, log=is_money or name in population.logged)
    edges = np.array([-np.inf, *axis.edges(BINS)[1:-1], np.inf])
    spreads = {id_: _spread(values) for id_, values in groups.items()}
    # A customer table's tenure is often in months, which must not pass for a few days.
    is_vague = measure is TENURE and not population.is_from_orders and "day" not in name.lower()
    return MeasureProfile(
        name=name,
        meaning=None if is_vague else meaning,
        measure=measure if population.is_from_orders else None,
        is_feature=name in population.features,
        currency=population.currency if measure and measure.unit is Unit.MONEY else None,
        axis=axis,
        overall=_spread(everyone),
        spreads=spreads,
        ranks={id_: _rank(everyone, spread.median) for id_, spread in spreads.items()},
        histograms={id_: np.diff(own.searchsorted(edges)).tolist() for id_, own in groups.items()},
    )


def _ordered(values: Floats) -> Floats:
    """Sorts in place and cuts off what is not finite. NaN sorts last."""
    values.sort()
    return values[values.searchsorted(-np.inf, side="right") : values.searchsorted(np.inf)]


def _spread(ordered: Floats) -> Spread:
    """Quantiles interpolate, like DuckDB's `median` and `quantile_cont`."""
    at = QUANTILES * (len(ordered) - 1)
    below, above = ordered[at.astype(int)], ordered[np.ceil(at).astype(int)]
    return Spread(float(ordered.mean()), *(below + (above - below) * (at % 1)).tolist())


def _rank(ordered: Floats, value: float) -> float:
    below = ordered.searchsorted(value) + ordered.searchsorted(value, side="right")
    return float(below / 2 / len(ordered))


def profile_tables(
    population: AssignedMarket, profiles: list[MeasureProfile]
) -> dict[str, list[Row]]:
    """The rows of `measures`, `distributions` and `segment_profiles`."""
    return {
        "measures": [
            {
                "position": position,
                "measure": profile.name,
                "meaning": profile.meaning,
                "is_feature": profile.is_feature,
                "twins": sorted({*profile.twins, profile.name}),  # DuckDB 1.0 fails on empty lists.
                "median": profile.overall.median,
                "edges": profile.axis.edges(BINS).tolist(),
                **asdict(profile.axis),
            }
            for position, profile in enumerate(profiles)
        ],
        "distributions": [
            {
                "segment_id": id_,
                "measure": profile.name,
                "median": spread.median,
                "rank": profile.ranks[id_],
                "customers": profile.histograms[id_],
            }
            for profile in profiles
            for id_, spread in profile.spreads.items()
        ],
        "segment_profiles": [
            {
                "segment_id": id_,
                "feature": profile.name,
                "centroid": float(centroid[population.features.index(profile.name)]),
                **(vars(profile.spreads[id_]) if id_ in profile.spreads else {}),
            }
            for id_, centroid in sorted(population.centroids.items())
            for profile in profiles
            if profile.is_feature
        ],
    }
