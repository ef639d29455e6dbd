"""model.dbt.sql: a dbt model from the warehouse's own orders to each customer's segment."""

import json
import logging
import re
import textwrap
from collections import defaultdict
from collections.abc import Iterator

from duckdb import DuckDBPyConnection as Connection

from segmentry import sql
from segmentry.errors import InputError
from segmentry.profiles.names.naming import UNCLUSTERED
from segmentry.sources.columns.carried import NO_MARKET
from segmentry.sources.orders.statuses import Treatment
from segmentry.sources.reasons import Reason
from segmentry.store.database import current_run_id, fetch, rows_of
from segmentry.store.models import current_scorer
from segmentry.store.scoring_sql import case_expression, output_names
from segmentry.store.warehouse.aggregates import UNITS, Aggregates
from segmentry.store.warehouse.dialects import as_double, column, translated

_SOURCE = "segmentry_source"
_BY_STATUS = {
    Reason.CANCELLED,
    Reason.FAILED,
    Reason.UNPAID,
    Reason.SETTLEMENT,
    Reason.NOT_A_SALE,
    Reason.VOID_REFUND,
}
# The model leaves these rows out too, or else a table in a warehouse has none.
_FOLLOWED = {
    Reason.EMPTY, Reason.NOT_DATA, Reason.SLIPPED, Reason.BAD_DATE, Reason.BAD_AMOUNT,
    Reason.FILTERED, Reason.NO_DATE, Reason.NO_AMOUNT, Reason.NO_CUSTOMER, Reason.FURTHER_LINE,
    Reason.REPEATED_TOTAL, Reason.LATER, Reason.EARLIER,
}  # fmt: skip
_log = logging.getLogger(__name__)


def dbt_model(connection: Connection, dialect: str, table: str | None) -> str:
    """`table` is the dbt model to read, which has the columns of the current run's source."""
    run_id, scorer = current_run_id(connection), current_scorer(connection)
    roles: dict[str, str] = json.loads(rows_of(connection, "runs", run_id)[0]["source_columns"])
    reasons = {row["reason"] for row in rows_of(connection, "excluded", run_id)}
    statuses = _statuses(connection, run_id) if "status" in roles else {}
    aggregates = Aggregates(scorer, roles, rows_of(connection, "segment_mix", run_id), dialect)
    if "customer" not in roles or "," in roles["customer"] + roles.get("date", ""):
        raise InputError(
            "A dbt model needs a source with the customer's id, and any date, in one column."
        )
    query = sql.render(
        f"warehouse/from_{scorer.source_kind}",
        source=_SOURCE,
        roles={role: column(name) for role, name in roles.items()},
        has_emails=_has_emails(connection),
        condition=aggregates.condition(),
        per=scorer.settings.per and column(aggregates.spelled(scorer.settings.per)),
        no_market=NO_MARKET,
        statuses=statuses,
        repeats_totals=Reason.REPEATED_TOTAL in reasons,
        as_of=scorer.as_of,
        window_days=scorer.settings.window_days,
        units=UNITS,
        features=dict(
            zip(map(column, output_names(scorer.features)), aggregates.features, strict=True)
        ),
        line_columns=aggregates.line_columns,
        segment_id=case_expression(scorer.models, as_double),
        names={0: UNCLUSTERED} | scorer.names,
    )
    unfollowed = reasons - _FOLLOWED - (_BY_STATUS if statuses else set())
    if "refunded" in statuses:
        unfollowed.discard(Reason.REFUNDED)
    about = list(_about(run_id, sorted(unfollowed)))
    for warning in about[1:]:
        _log.warning("%s", warning)
    name = table or (scorer.settings.table or "").rpartition(".")[2] or scorer.source_kind
    # dbt renders the file with Jinja, to which the user's own text must stay text.
    text = re.sub(r"\{(?=[{%#])", "{{ '{' }}", translated(query, dialect))
    text = text.replace(_SOURCE, f"{{{{ ref({name!r}) }}}}", 1)
    header = textwrap.fill(" ".join(about), 100, initial_indent="-- ", subsequent_indent="-- ")
    return f"{header}\n{text}\n"


def _statuses(connection: Connection, run_id: int) -> dict[str, list[str]]:
    """The statuses that the run met, in lower case, by what they do to a line's amount."""
    effects = {
        Treatment.CANCELLED: ["void", "cancelled"],
        Treatment.REFUND: ["refund"],
        Treatment.REFUNDED: ["refunded"],
    }
    found = defaultdict(set)
    for row in rows_of(connection, "statuses", run_id):
        usual = ["void"] if row["treatment"].startswith("left out") else []
        for effect in effects.get(row["treatment"], usual) if row["status"] else ():
            found[effect].add(row["status"].lower())
    return {effect: sorted(words) for effect, words in found.items()}


def _has_emails(connection: Connection) -> bool:
    query = "select bool_and(customer_id like '%@%') as found from current_customers"
    return bool(fetch(connection, query)[0]["found"])


def _about(run_id: int, unfollowed: list[str]) -> Iterator[str]:
    yield (
        f"One row a customer, with the segment that the model of Segmentry's run {run_id} gives. "
        "Export it again when that model changes."
    )
    if unfollowed:
        yield (
            f"Run {run_id} also left out rows that this dbt model cannot tell: "
            f"{'; '.join(unfollowed)}. Leave them out of the table that it reads, or those "
            "customers may be scored differently."
        )
