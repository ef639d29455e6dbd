"""The customers who share one model: all of them, or with --per those of one market."""

from dataclasses import dataclass
from functools import cached_property
from typing import TypeVar

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from segmentry.errors import InputError
from segmentry.model.scaling import Floats
from segmentry.sources.customer_data import Customers
from segmentry.sources.orders.value_shares import with_value_shares

Scalar = TypeVar("Scalar", bound=np.generic)

# Fewer customers than this cannot carry a model of their own among others.
SMALLEST_MARKET = 30
MOST_MARKETS = 1000


@dataclass(frozen=True)
class Market:
    """`roster` and `values` are as in Customers, with a reason for missing features too."""

    name: str | None
    rows: NDArray[np.int64] | slice
    """Its customers' places in Customers."""
    roster: pa.Table
    values: pa.Table
    features: tuple[str, ...]
    described_by: tuple[str, ...]
    meanings: dict[str, str]
    currency: str | None = None

    @cached_property
    def clustered(self) -> NDArray[np.bool_]:
        return np.asarray(self.roster["reason"].is_null())

    def matrix(self, features: tuple[str, ...]) -> Floats:
        """The (clustered customers, features) in real units, column-major. Missing is NaN."""
        columns = np.empty((len(features), np.count_nonzero(self.clustered)))
        for j, feature in enumerate(features):
            columns[j] = self.values[feature].to_numpy()[self.clustered]
        return columns.T

    def spread(self, values: NDArray[Scalar], default: float) -> NDArray[Scalar]:
        """Values of the clustered customers, with a default for the others."""
        everyone = np.full(len(self.clustered), default, dtype=values.dtype)
        everyone[self.clustered] = values
        return everyone

    def require_customers(self) -> None:
        """Refuse a market that has too few customers to cluster."""
        count = np.count_nonzero(self.clustered)
        if self.name is not None and count < SMALLEST_MARKET:
            raise InputError(
                f"Too small: {count} of its customers can be clustered, "
                f"and it takes {SMALLEST_MARKET}."
            )
        if not count:
            reasons = pc.value_counts(self.roster["reason"]).to_pylist()
            why = ", ".join(f"{entry['counts']:,} with {entry['values']}" for entry in reasons)
            raise InputError(f"No customer can be clustered: {why or 'the source has none'}.")


def split_markets(customers: Customers, *, fill_missing: bool) -> list[Market]:
    """The markets, in order of name."""
    customers = with_value_shares(customers)
    roster = customers.roster
    if not fill_missing:
        reason = roster["reason"]
        for feature in customers.features:
            missing = pc.invert(pc.is_finite(customers.values[feature])).fill_null(True)
            if pc.any(pc.and_(missing, reason.is_null())).as_py():
                reason = pc.coalesce(reason, pc.if_else(missing, f"missing {feature}", None))
        roster = roster.drop_columns("reason").append_column("reason", reason)
    shared = customers.features, customers.described_by, customers.meanings
    currencies, usual = customers.currencies, customers.currencies.get(None)
    if roster["market"].null_count == len(roster):
        return [Market(None, slice(None), roster, customers.values, *shared, usual)]
    order = pc.sort_indices(roster["market"]).to_numpy().astype(np.int64)
    counts = pc.value_counts(roster["market"].take(order)).to_pylist()
    if len(counts) > MOST_MARKETS:
        raise InputError(
            f"--per gives {len(counts):,} markets, and the limit is {MOST_MARKETS:,}. "
            "Use a coarser column, or --describe-by."
        )
    parts = np.split(order, np.cumsum([entry["counts"] for entry in counts])[:-1])
    return [
        Market(
            entry["values"],
            rows,
            roster.take(rows),
            customers.values.take(rows),
            *shared,
            currencies.get(entry["values"], usual),
        )
        for entry, rows in zip(counts, parts, strict=True)
    ]
