"""Telling the moves that changed options caused from those that customers made."""

from collections.abc import Callable
from dataclasses import replace

import pyarrow as pa
import pyarrow.compute as pc

from segmentry.errors import InputError
from segmentry.lineage.history import PreviousRun, RecalledRun
from segmentry.lineage.matching import ABSENT
from segmentry.model.markets import Market, split_markets
from segmentry.settings.job import Job
from segmentry.settings.run import Settings
from segmentry.sources.customer_data import Customers


def with_true_causes(today: RecalledRun, job: Job, read: Callable[[Job], Customers]) -> RecalledRun:
    """Read the source once more, with the options of the run before, and score it as that did.

    On the same day no customer has done anything new, so there is nothing to tell apart. Nor can it
    be done if the old options no longer fit the source. Then the options stay the only cause.
    """
    customers, history = today.customers, today.history
    is_same_day = any(own.days_ago == 0 for own in history.previous.values())
    if not history.old_options or is_same_day or not job.is_rereadable:
        return today
    options = today.settings.given() | history.old_options | {"as_of": customers.as_of}
    try:
        as_before = read(replace(job, settings=Settings.parse(options)))
    except InputError:
        return today
    if _are_alike(as_before, customers):
        earlier = history.previous.items()
        previous = {name: replace(own, under_old_options=None) for name, own in earlier}
        return replace(today, history=replace(history, old_options={}, previous=previous))
    markets = split_markets(as_before, fill_missing=today.settings.missing == "median")
    then = {market.name: market for market in markets}
    previous = {
        own.name: _scored(history.previous[own.name], own, then.get(own.name))
        for own in today.markets
    }
    return replace(today, history=replace(history, previous=previous))


def _are_alike(one: Customers, other: Customers) -> bool:
    features = list(one.features)
    return bool(
        one.roster.equals(other.roster)
        and one.values.select(features).equals(other.values.select(features))
    )


def _scored(previous: PreviousRun, market: Market, as_before: Market | None) -> PreviousRun:
    if previous.stored is None or as_before is None:
        return previous
    model = previous.stored.model
    segment_ids = as_before.spread(model.predict(as_before.matrix(model.scaling.features)), 0)
    ids = as_before.roster["customer_id"].combine_chunks()
    in_order = pa.array(segment_ids).take(pc.index_in(market.roster["customer_id"], ids))
    return replace(previous, under_old_options=in_order.fill_null(ABSENT).to_numpy())
