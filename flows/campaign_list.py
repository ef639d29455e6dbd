"""campaign(): a list of customers to contact, less a hold-out that is stored for `lift`."""

import datetime
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import duckdb
import pyarrow as pa
import pyarrow.compute as pc
from duckdb import DuckDBPyConnection as Connection

from segmentry import sql
from segmentry.campaigns.campaign import Campaign
from segmentry.campaigns.drawing import draw_campaign
from segmentry.campaigns.lists import Reach, list_columns, within_reach
from segmentry.campaigns.options import CampaignOptions
from segmentry.errors import InputError
from segmentry.flows.delivery import deliver
from segmentry.flows.pages import pages_of
from segmentry.measures.builtin import TENURE
from segmentry.reports.campaign_words import before_sending, overlap_warning
from segmentry.settings.config_file import as_tuple, output_folder
from segmentry.store.campaigns import find_campaign, store_campaign
from segmentry.store.database import current_run_id, fetch, open_store, published_file, rows_of
from segmentry.store.draft import Pages
from segmentry.store.folder import changing
from segmentry.store.lookup import in_segments
from segmentry.store.protection import names_in_sql, protect_files


@dataclass(frozen=True)
class CampaignList:
    """What `campaign` did."""

    campaign: Campaign
    is_new: bool
    """False if the name had been drawn before, and its list was only written again."""
    listed: int
    left_out: dict[str, int]
    """How many of the chosen customers could not be on the list, by reason."""
    advice: list[str]
    """What the test can detect, and what would spoil it, in sentences."""


def campaign(
    name: str,
    to: Path | str | None = None,
    *,
    segment: int | str | Sequence[int | str] = (),
    where: str | None = None,
    holdout: float | str | None = None,
    date: datetime.date | str | None = None,
    days: int | str | None = None,
    layout: str | None = None,
    suppress: Path | str | Sequence[Path | str] = (),
    out: Path | str | None = None,
    config: Path | str | None = None,
) -> CampaignList:
    """Split the chosen customers, store the groups, and write those to contact to a file.

    The keywords are the options of `segmentry campaign`. A name that is stored keeps its groups.
    Without `to` nothing is written or stored, so that options can be tried first.
    """
    options = CampaignOptions.parse(
        name=name,
        segment=segment,
        where=where,
        holdout=holdout,
        date=date,
        days=days,
        layout=layout,
    )
    folder = published_file(output_folder(out, config)).parent
    target = None if to is None else str(to)
    opt_outs = [Path(str(path)).expanduser() for path in as_tuple(suppress)]
    protect_files(target, folder, [*opt_outs, *names_in_sql(where or "")])
    if options.layout and target and not target.lower().endswith((".csv", "-")):
        raise InputError(f"--layout {options.layout} is a CSV file, so --to must end in .csv.")

    with changing(folder) as draft, open_store(folder) as connection:
        everyone = connection.table("current_customers").to_arrow_table()
        reach_of = partial(within_reach, everyone, layout=options.layout, suppress=opt_outs)
        if found := find_campaign(connection, options.name):
            options.refuse_redraw(found)
            drawn, reach = found, reach_of(_contacted(connection, found))
            listed = reach.customers
        else:
            reach = reach_of(_chosen(connection, options))
            drawn, members = _draw(connection, options, reach)
            held_out = members.filter(members["is_holdout"])["customer_id"].combine_chunks()
            listed = reach.customers.filter(~pc.field("customer_id").isin(held_out))
            if target:
                draft.change(partial(_store, drawn=drawn, members=members, folder=folder))
        advice = [*before_sending(drawn), *_overlaps(connection, drawn, listed)]
        if target:
            rows = connection.from_arrow(list_columns(listed, options.layout))
            deliver(rows, target, table="segmentry_campaign")
    return CampaignList(drawn, not found, len(listed), reach.left_out, advice)


def _chosen(connection: Connection, options: CampaignOptions) -> pa.ChunkedArray:
    customers = in_segments(connection, connection.table("current_customers"), options.segment)
    try:
        chosen = customers.filter(options.where) if options.where else customers
        return chosen.project("customer_id").to_arrow_table()["customer_id"]
    except duckdb.Error as error:
        raise InputError(
            f"--where takes a condition on the columns of current_customers. {error}"
        ) from None


def _contacted(connection: Connection, stored: Campaign) -> pa.ChunkedArray:
    query = "select customer_id from campaign_members where campaign = $name and not is_holdout"
    return connection.sql(query, params={"name": stored.campaign}).to_arrow_table()["customer_id"]


def _draw(
    connection: Connection, options: CampaignOptions, reach: Reach
) -> tuple[Campaign, pa.Table]:
    if not len(reach.customers):
        why = "".join(f" {count:,} left out: {reason}." for reason, count in reach.left_out.items())
        raise InputError(
            f"No customer is left for this campaign.{why} Check --segment and --where."
        )
    markets = set(reach.customers["market"].unique().to_pylist())
    run_id = current_run_id(connection)
    named = rows_of(connection, "currencies", run_id)
    currencies = {row["currency"] for row in named if row["market"] in markets}
    if len(currencies) > 1:
        raise InputError(
            "These customers pay in several currencies, which one lift cannot add up. Make a "
            "campaign for each, with --where \"market = '...'\"."
        )
    run, columns = rows_of(connection, "runs", run_id)[0], reach.customers.column_names
    is_dated = run["source_kind"] == "orders" and TENURE.name in columns
    forecasts = rows_of(connection, "forecasts", run_id)
    horizon = forecasts[0]["horizon"] if forecasts else None
    connection.register("audience", reach.customers)
    query = sql.render("campaigns/candidates", horizon=horizon, is_dated=is_dated)
    candidates = connection.sql(query, params={"days": options.days}).to_arrow_table()
    return draw_campaign(options, candidates, min(currencies, default=None), run["as_of"])


def _store(connection: Connection, drawn: Campaign, members: pa.Table, folder: Path) -> Pages:
    store_campaign(connection, drawn, members)
    return pages_of(connection, current_run_id(connection), folder)


def _overlaps(connection: Connection, drawn: Campaign, listed: pa.Table) -> list[str]:
    connection.register("listed", listed.select(["customer_id"]))
    found = fetch(connection, sql.load("campaigns/overlaps"), drawn.period)
    return [overlap_warning(row["campaign"], row["customers"], row["examples"]) for row in found]
