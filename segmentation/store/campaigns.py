"""Campaigns in segments.duckdb: storing them, finding them, and recording their lifts."""

from dataclasses import asdict

import pyarrow as pa
from duckdb import DuckDBPyConnection as Connection

from segmentry import sql
from segmentry.campaigns.campaign import Campaign
from segmentry.campaigns.lifts import Lift, measure_lifts
from segmentry.sources.customer_data import Customers
from segmentry.sources.dated_amounts import ORDERS
from segmentry.store.database import fetch


def stored_campaigns(connection: Connection) -> list[Campaign]:
    return [Campaign(**row) for row in fetch(connection, "from campaigns order by campaign")]


def find_campaign(connection: Connection, name: str) -> Campaign | None:
    """Names that differ only in case or spacing are one name."""
    wanted = " ".join(name.split()).casefold()
    return next((c for c in stored_campaigns(connection) if c.campaign.casefold() == wanted), None)


def store_campaign(connection: Connection, campaign: Campaign, members: pa.Table) -> None:
    named = members.append_column("campaign", pa.repeat(campaign.campaign, len(members)))
    _insert(connection, "campaigns", pa.Table.from_pylist([asdict(campaign)]))
    _insert(connection, "campaign_members", named)


def lifts_of(connection: Connection, campaign: Campaign, customers: Customers) -> list[Lift]:
    """Compare a campaign's groups on the orders in the customers' roster."""
    connection.register("roster", customers.roster.select(["customer_id", ORDERS]))
    outcomes = connection.sql(sql.load("campaigns/outcomes"), params=campaign.period)
    rows = outcomes.to_arrow_table()
    connection.unregister("roster")
    return measure_lifts(campaign.campaign, rows)


def record_lifts(connection: Connection, run_id: int, customers: Customers) -> None:
    """Give a run the lifts measured before, and measure the campaigns that it has seen end."""
    run = {"run_id": run_id, "as_of": customers.as_of}
    connection.execute(sql.load("campaigns/carry_lifts"), run)
    if ORDERS not in customers.roster.column_names:
        return
    for campaign in (
        Campaign(**row) for row in fetch(connection, sql.load("campaigns/unmeasured"))
    ):
        if campaign.is_over(customers.as_of) and campaign.starts_within(customers.first_date):
            lifts = lifts_of(connection, campaign, customers)
            rows = [asdict(lift) | {"run_id": run_id} for lift in lifts]
            _insert(connection, "campaign_lifts", pa.Table.from_pylist(rows))


def _insert(connection: Connection, table: str, rows: pa.Table) -> None:
    connection.register("arriving", rows)
    connection.execute(f"insert into {table} by name from arriving")
    connection.unregister("arriving")
