"""The tables that describe segments are exact, and their size does not follow the customers'."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

from segmentry.profiles.population import AssignedMarket, Identity
from segmentry.profiles.portrait import portray

CENTERS = {2: np.array([-1.0, -1.0]), 5: np.array([1.0, -1.0]), 9: np.array([0.0, 1.0])}


def population_of(size, **attributes):
    """Every tenth customer is in segment 0, and every seventh has no age."""
    random = np.random.default_rng(0)
    points = random.normal(size=(size, 2))
    distances = np.linalg.norm(points[:, None] - [*CENTERS.values()], axis=2)
    clustered = np.arange(size) % 10 > 0
    spending = np.exp(points[:, 0] + 4).round(2)
    age = pa.array((points[:, 1] * 9 + 45).round(), mask=np.arange(size) % 7 == 0)
    return AssignedMarket(
        ids=pa.array(np.arange(size)).cast(pa.string()),
        segment_ids=(np.array([*CENTERS])[distances.argmin(axis=1)] * clustered).astype(np.int32),
        reasons=pa.array(np.where(clustered, None, "inactive")),
        spending=spending,
        distance=np.where(clustered, distances.min(axis=1), np.nan),
        is_outlier=clustered & (points[:, 0] > 2.5),
        values=pa.table({"spending": spending, "age": age, **attributes}),
        features=("spending", "age"),
        described_by=tuple(attributes),
        meanings={"spending": "spending"},
        scaled=points[clustered],
        centers=CENTERS,
        centroids=CENTERS,
        logged={"spending"},
        sample=np.arange(min(1000, clustered.sum())),
    )


def described(population, kept=None):
    tables = {
        name: table.to_pandas() for name, table in portray(population, kept or {}).tables.items()
    }
    return tables, population.values.to_pandas().assign(segment_id=population.segment_ids)


def test_counts_money_and_quantiles_are_exact():
    tables, customers = described(population_of(30_000))
    by_segment = customers.groupby("segment_id")
    segments = tables["segments"].set_index("segment_id").sort_index()
    assert segments.customers.tolist() == by_segment.size().tolist()
    assert segments.revenue.tolist() == pytest.approx(by_segment.spending.sum().tolist(), abs=1e-6)
    assert segments[["customer_share", "revenue_share"]].sum().tolist() == pytest.approx([1, 1])
    assert len(tables["segment_profiles"]) == 6
    for row in tables["segment_profiles"].itertuples():
        own = by_segment.get_group(row.segment_id)[row.feature]
        expected = [own.mean(), *own.quantile([0, 0.1, 0.25, 0.5, 0.75, 0.9, 1])]
        found = [row.mean, row.minimum, row.p10, row.p25, row.median, row.p75, row.p90, row.maximum]
        assert found == pytest.approx(expected, rel=1e-12)
    edges = tables["measures"].set_index("measure").edges
    for row in tables["distributions"].itertuples():
        own = by_segment.get_group(row.segment_id)[row.measure].dropna()
        bins = [-np.inf, *edges[row.measure][1:-1], np.inf]
        assert row.customers.tolist() == np.histogram(own, bins)[0].tolist()


def test_the_tables_do_not_grow_with_the_customers():
    small, large = (portray(population_of(size), {}).tables for size in (20_000, 200_000))
    assert sum(t.nbytes for t in large.values()) < 1.2 * sum(t.nbytes for t in small.values())


def test_the_map_accounts_for_everyone_and_puts_segments_where_they_are():
    tables, _ = described(population_of(20_000))
    cells = tables["map_cells"].set_index("segment_id")
    assert sum(map(sum, cells.shares)) == pytest.approx(1)
    assert cells.first_bins[2].mean() < cells.first_bins[5].mean()
    assert cells.second_bins[5].mean() < cells.second_bins[9].mean()


def test_typical_customers_are_near_their_segments_medians():
    tables, customers = described(population_of(5000))
    typical = tables["example_customers"].query("kind == 'typical'")
    assert len(typical) == 9
    for row in typical.itertuples():
        customer = customers.iloc[int(row.customer_id)]
        median = customers[customers.segment_id == row.segment_id].spending.median()
        assert customer.segment_id == row.segment_id
        assert row.measures[0] == customer.spending == pytest.approx(median, rel=0.1)


def test_an_empty_segment_keeps_its_row_and_its_name():
    centers = CENTERS | {11: np.array([9.0, 9.0])}
    population = replace(population_of(500), centers=centers, centroids=centers)
    tables, _ = described(population, {11: Identity("Champions", "Call them.")})
    row = tables["segments"].set_index("segment_id").loc[11]
    assert (row["name"], row.action, row.customers) == ("Champions", "Call them.", 0)
    assert pd.isna(row.rule)


def test_new_names_avoid_kept_ones():
    population = population_of(500)
    first = described(population)[0]["segments"].set_index("segment_id").name
    kept = {2: Identity(first[5].upper(), "Wait.", is_custom=True)}
    names = described(population, kept)[0]["segments"].set_index("segment_id").name
    assert names[2] == first[5].upper()
    assert names.str.lower().is_unique


def test_breakdowns_count_everyone_and_name_a_rare_value_that_marks_a_segment():
    size = 6000
    towns = np.array([f"town {i % 40}" for i in range(size)], object)
    towns[np.flatnonzero(population_of(size).segment_ids == 5)[:60]] = "Rye"
    towns[:9] = None
    attributes = {
        "town": towns,
        "visits": np.arange(size) % 100,
        "login": [f"u{i}" for i in range(size)],
    }
    rows = described(population_of(size, **attributes))[0]["breakdowns"]
    assert rows.groupby("attribute").customers.sum().tolist() == [size] * 3
    values = rows.groupby("attribute").value.unique()
    assert {"Rye", "(other)", "(missing)"} <= set(values["town"])
    assert values["login"].tolist() == ["(other)"]
    assert len(values["visits"]) == 5
    assert values["visits"][0] == "under 19"


def buyers(recencies):
    """Three segments of monthly buyers, who last bought so many days ago."""
    ids = np.repeat(np.array([2, 5, 9], np.int32), 40)
    recency, orders = np.repeat(recencies, 40).astype(float), np.repeat([20.0, 8, 3], 40)
    values = pa.table(
        {
            "spending": 50 * orders,
            "frequency": orders,
            "recency": recency,
            "tenure": recency + 30 * (orders - 1),
            "order_value": np.full(120, 50.0),
        }
    )
    return replace(
        population_of(120),
        segment_ids=ids,
        distance=np.zeros(120),
        values=values,
        features=("spending", "recency"),
        meanings={name: name for name in values.column_names},
        scaled=np.array([CENTERS[id_] for id_ in ids]),
    )


@pytest.mark.parametrize(
    ("name", "recency", "better"),
    [
        ("Loyal", 10, None),
        ("Loyal", 70, "At risk"),
        ("At risk", 70, None),
        ("At risk", 400, "Lapsed"),
        ("Loyal, spent under 300", 10, "Loyal"),
        ("Mid-range spenders", 10, None),
        ("Mid-range spenders", 400, "Lapsed"),
        ("Regulars, bought long ago (2)", 10, "Loyal"),
        ("Medium spending, medium frequency", 10, None),
    ],
)
def test_a_kept_name_stays_and_a_false_one_is_reported(name, recency, better):
    market = buyers([10, recency, 20])
    portrait = portray(market, {5: Identity(name, "An old action.")})
    assert portrait.outgrown.get(5, "").partition(",")[0] == (better or "")
    kept, fresh = (own.tables["segments"].to_pylist()[1] for own in (portrait, portray(market, {})))
    assert (kept["name"], kept["action"]) == (name, fresh["action"])
    assert not portray(market, {5: Identity(name, None, is_custom=True)}).outgrown
