"""Every name and action is true of three in four members, by the manual's definitions in pandas."""

import re
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
import shops
from sklearn.cluster import KMeans

from segmentry import segment
from segmentry.measures.builtin import CORE
from segmentry.profiles.names.naming import name_segments
from segmentry.profiles.names.vocabulary import Vocabulary
from segmentry.profiles.population import AssignedMarket
from segmentry.profiles.statistics import profile_measures
from segmentry.settings.run import Settings
from segmentry.sources.reading import open_source

ORDER_FILES = sorted((Path(__file__).resolve().parents[3] / "shared/data/transactions").glob("*"))
DAYS = {"week": 7, "month": 30.4, "year": 365}
# How each action starts, and what it takes for granted.
PREMISES = {
    "Keep them close": ["champions"],
    "Make them a real win-back offer": ["lapsed"],
    "Try one low-cost win-back": ["lapsed", "low value"],
    "They are worth a personal approach": ["lapsed", "high value"],
    "They have missed their usual order": ["at risk"],
    "Contact them personally": ["at risk", "high value"],
    "Send a reminder": ["gone quiet"],
    "They spent well and have gone quiet": ["gone quiet", "high value"],
    "Send a welcome series": ["new"],
    "They started big": ["new", "high value"],
    "They keep coming back": ["loyal"],
    "Thank them personally": ["loyal", "high value"],
    "Build the habit": ["promising"],
    "Keep in regular touch": ["active"],
    "Aim for a second order": ["one-time buyers"],
    "Their one order was large": ["one-time buyers", "high value"],
    "They have come back before": ["repeat buyers"],
    "They are among your best": ["repeat buyers", "high value"],
    "They have ordered only a few times": ["occasional buyers"],
    "They order seldom and spend much": ["occasional buyers", "high value"],
    "No one message suits them": ["mixed"],
}


def facts_about(c):
    """For each word of a name, whether it is true of each customer."""
    own_gap = ((c.tenure - c.recency) / (c.frequency - 1)).where(c.frequency > 1)
    shop_gap = own_gap[own_gap > 0].median() if (own_gap > 0).sum() >= 10 else 60
    with_one_of_the_shops = (c.tenure - c.recency + shop_gap) / c.frequency
    gap = pd.concat([own_gap, with_one_of_the_shops], axis=1).max(axis=1)
    once, median = c.frequency == 1, c.spending.median()
    gone = (c.recency > 120) & ((c.recency > 3 * gap) | (c.recency > max(365, 2 * shop_gap)))
    late = gone | ((c.recency > 30) & (c.recency > gap))
    active = ~gone & ((c.recency <= 30) | (c.recency <= gap.where(once, 2 * gap)))
    return {
        "champions": ~gone & ~once & (c.spending >= median),
        "lapsed": gone,
        "at risk": late & ~once,
        "gone quiet": late,
        "new": (c.tenure <= 90) & (3 * c.tenure <= c.tenure.max()),
        "loyal": ~gone & (c.frequency >= 3) & (c.frequency >= c.frequency.quantile(0.25)),
        "promising": active & (c.tenure <= 365) & (c.frequency <= 5),
        "active": active,
        "one-time buyers": once,
        "repeat buyers": ~once,
        "occasional buyers": c.frequency <= 3,
        "mixed": c.frequency > 0,
        "bought once": once,
        "high value": (c.spending > c.spending.quantile(2 / 3)) & (c.spending > 1.5 * median),
        "mid to high value": c.spending > median,
        "mid value": c.spending.between(*c.spending.quantile([0.25, 0.75])),
        "low value": c.spending < median,
    }


def figure(words, c):
    if found := re.fullmatch(r"spent (over|under) ([\d,]+)", words):
        amount = int(found[2].replace(",", ""))
        return c.spending > amount if found[1] == "over" else c.spending < amount
    if found := re.fullmatch(r"(?:under (\d+)|(\d+)\+) orders", words):
        return c.frequency < int(found[1]) if found[1] else c.frequency >= int(found[2])
    how, count, unit = re.fullmatch(r"(away over|bought within) (\w+) (\w+?)s?", words).groups()
    days = int(DAYS[unit] * (1 if count == "a" else int(count)))
    return c.recency > days if how == "away over" else c.recency <= days


def assert_true_of_members(customers, names, actions):
    facts, by_segment = facts_about(customers), customers.segment_id
    assert len({name.lower() for name in names.values()}) == len(names)
    for id_, name in names.items():
        [premises] = [own for start, own in PREMISES.items() if actions[id_].startswith(start)]
        for claims in (name.lower().split(", "), premises):
            true = [facts[own] if own in facts else figure(own, customers) for own in claims]
            assert np.all(true, axis=0)[by_segment == id_].mean() >= 0.75, (name, claims)

    shares = pd.DataFrame(facts).groupby(by_segment).mean()
    for id_ in shares.index[shares["gone quiet"] >= 0.75]:
        assert names[id_].startswith(("Lapsed", "At risk", "Gone quiet"))
    active = shares.index[(shares.active >= 0.5) & (shares["gone quiet"] < 0.75)]
    for id_ in shares.index.difference(active):
        assert not names[id_].startswith(("Champions", "Loyal", "Promising", "Active"))
    worth = customers.spending.groupby(by_segment).mean()[active]
    top = [id_ for id_ in worth.nlargest(1).index if shares.champions[id_] >= 0.75]
    assert [id_ for id_, name in names.items() if name.startswith("Champions")] == top


def assert_true_at(ks, values):
    """Clusters with scikit-learn, which spares the rest of a run. A name with a number, the last
    resort, fails here, because `figure` does not know it."""
    features = ["spending", "frequency", "recency"]
    scaled = np.log(values[features] + [0, 0, 45]).apply(lambda c: c / c.std()).to_numpy()
    for k in ks:
        fit = KMeans(k, n_init=1, random_state=0).fit(scaled)
        centers = dict(enumerate(fit.cluster_centers_, start=1))
        market = AssignedMarket(
            *(None, fit.labels_ + 1, None, None, None, None),
            values=pa.table(values),
            features=tuple(features),
            described_by=(),
            meanings={name: name for name in values},
            scaled=scaled,
            centers=centers,
            centroids=centers,
            logged=set(),
            sample=np.arange(50),
        )
        members = market.members()
        vocabulary = Vocabulary(market, members, profile_measures(market, members), {})
        named = name_segments(vocabulary, {}).identities
        assert_true_of_members(
            values.assign(segment_id=market.segment_ids),
            {id_: own.name for id_, own in named.items()},
            {id_: own.action for id_, own in named.items()},
        )


def measured(source):
    with open_source([source], Settings()) as opened:
        customers = opened.customers()
    clustered = customers.values.filter(customers.roster["reason"].is_null())
    return clustered.select(list(CORE)).to_pandas()


@pytest.mark.parametrize("path", ORDER_FILES or [None], ids=lambda path: path and path.name)
def test_on_every_public_order_file(shared, path):
    """Files that spell one shop's orders in several ways are each cut at other Ks."""
    turn = ORDER_FILES.index(path)
    assert_true_at([5 + turn % 4, 2 + turn % 7], measured(path))


@pytest.mark.parametrize("kind", [*shops.SHOPS, "cdnow"])
def test_at_every_k_from_2_to_12(kind):
    if kind == "cdnow":
        orders = shops.cdnow().query("customer_id % 10 == 0")
    else:
        orders = shops.orders(kind, customers=600)
    assert_true_at(range(2, 13), measured(orders))


@pytest.mark.parametrize("kind", ["subscriptions", "one_off", "parts_and_machines", "mostly_left"])
def test_in_a_whole_run_that_chooses_k(kind):
    result = segment(shops.orders(kind, customers=400, seed=1), horizon=0)
    segments = result.segments.query("segment_id > 0").set_index("segment_id")
    customers = result.customers.query("segment_id > 0")
    assert_true_of_members(customers, segments["name"].to_dict(), segments.action.to_dict())
