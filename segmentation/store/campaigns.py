"""Campaigns in segments.duckdb: storing them, finding them, and recording their lifts."""

from dataclasses import asdict
from datetime import date

import pyarrow as pa
from duckdb import DuckDBPyConnection as Connection

from segmentry import sql
from segmentry.campaigns.campaign import Campaign
from segmentry.campaigns.lifts import Lift, measure_lifts
from segmentry.store.database import fetch


def stored_campaigns(connection: Connection) -> list[Campaign]:
    return [Campaign(**row) for row in fetch(connection, "from campaigns order by campaign")]


def find_campaign(connection: Connection, name: str) -> Campaign | None:
    """Names that differ only in case or spacing are one name."""
    wanted = " ".join(name.split()).casefold()
    return next((c for c in stored_campaigns(connection) if c.campaign.casefold() == wanted), None)


def unmeasured_campaigns(connection: Connection) -> list[Campaign]:
    return [Campaign(**row) for row in fetch(connection, sql.load("campaigns/unmeasured"))]


def store_campaign(connection: Connection, campaign: Campaign, members: pa.Table) -> None:
    named = members.append_column("campaign", pa.repeat(campaign.campaign, len(members)))
    _insert(connection, "campaigns", pa.Table.from_pylist([asdict(campaign)]))
    _insert(connection, "campaign_members", named)


def lifts_of(connection: Connection, campaign: str, spending: pa.Table) -> list[Lift]:
    """Compare a campaign's groups on `spending`, which sql/marts/campaign_spending.sql gave."""
    connection.register("period_spending", spending)
    query = connection.sql(sql.load("campaigns/outcomes"), params={"campaign": campaign})
    outcomes = query.to_arrow_table()
    connection.unregister("period_spending")
    return measure_lifts(campaign, outcomes)


def record_lifts(
    connection: Connection, run_id: int, as_of: date | None, spending: dict[str, pa.Table]
) -> None:
    """Give a run the lifts measured before, and those of the campaigns that `spending` has."""
    connection.execute(sql.load("campaigns/carry_lifts"), {"run_id": run_id, "as_of": as_of})
    for name in (c.campaign for c in unmeasured_campaigns(connection) if c.campaign in spending):
        lifts = lifts_of(connection, name, spending[name])
        rows = [asdict(lift) | {"run_id": run_id} for lift in lifts]
        _insert(connection, "campaign_lifts", pa.Table.from_pylist(rows))


def _insert(connection: Connection, table: str, rows: pa.Table) -> None:
    connection.register("arriving", rows)
    connection.execute(f"insert into {table} by name from arriving")
    connection.unregister("arriving")
