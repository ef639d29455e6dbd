"""Opening a source and turning it into customers."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import date
from typing import Any, Literal

import duckdb

from segmentry import sql
from segmentry.errors import InputError
from segmentry.settings.source import SourceSettings
from segmentry.sources.customers import Customers
from segmentry.sql import ident, literal

_WORDS = {
    "customer": "^(customer|cust)?.?id$|^customer$",
    "date": "date|_at$",
    "order": "^(order|invoice).?(id|no)?$",
    "amount": "amount|^total$|^sales$",
    "quantity": "quantity",
    "price": "price",
}
_MEASURES: tuple[str, ...] = ("spending", "frequency", "recency", "tenure", "order_value")


class Source:
    """An open source."""

    def __init__(self, db: duckdb.DuckDBPyConnection, name: str, settings: SourceSettings) -> None:
        self._db, self.name, self._settings = db, name, settings
        types = {row[0]: row[1] for row in db.sql("describe raw").fetchall()}
        self.columns: dict[str, str] = {}
        for role, words in _WORDS.items():
            found = [name for name in types if re.search(words, name, re.IGNORECASE)]
            if column := getattr(settings, role) or next(iter(found), None):
                self.columns[role] = column
        is_orders = "customer" in self.columns and {"order", "date"} & set(self.columns)
        self.rows: Literal["orders", "customers"] = "orders" if is_orders else "customers"
        if not is_orders:
            self.columns = {k: v for k, v in self.columns.items() if k == "customer"}
        numbers = [
            name
            for name, kind in types.items()
            if re.search("INT|DOUBLE|DECIMAL", kind) and name not in self.columns.values()
        ]
        self.features = settings.features or (_MEASURES[:3] if is_orders else tuple(numbers))

    def period(self) -> tuple[date | None, date | None]:
        """The first and last dates of the orders."""
        if "date" not in self.columns:
            return None, None
        day = f"{ident(self.columns['date'])}::date"
        return self._db.sql(f"select min({day}), max({day}) from raw").fetchall()[0]

    def customers(
        self, as_of: date | None = None, share: tuple[int, int] | None = None
    ) -> Customers:
        """One row a customer."""
        db, settings = self._db, self._settings
        first, last = self.period()
        as_of = as_of or settings.as_of or last
        names = {role: ident(name) for role, name in self.columns.items()}
        customer = f"{names.get('customer', '(row_number() over ())')}::varchar"
        carried = [*settings.keep, *settings.describe_by, *filter(None, [settings.per])]
        extra = "".join(f", {ident(name)}" for name in dict.fromkeys(carried))
        if self.rows == "orders":
            amount = names.get("amount") or f"{names['quantity']} * {names['price']}"
            db.execute(f"""create or replace temp view lines as select {customer} as customer_id,
                {names.get("order", names["date"])} as order_id, {names["date"]} as ordered_at,
                ({amount})::decimal(18, 4) as amount, case when {customer} is null
                then 'no customer id' when {names["date"]}::date > {literal(as_of)}
                then 'after the as-of date' end as reason {extra} from raw""")
            query = sql.load("sources/orders_first")
            db.execute(f"create or replace temp table found as {query}", {"as_of": as_of})
            for name in dict.fromkeys(carried):
                db.execute(f"""create or replace temp table found as from found join (select
                    customer_id, arg_max({ident(name)}, ordered_at) as {ident(name)} from lines
                    group by 1) using (customer_id)""")
            measures, spending = _MEASURES, "spending"
        else:
            columns = ", ".join(f"{ident(name)}::double as {ident(name)}" for name in self.features)
            db.execute(f"""create or replace temp table found as select {customer} as customer_id,
                null::varchar as reason, {columns} {extra} from raw""")
            db.execute("create or replace temp view lines as select null amount, reason from found")
            measures, spending = self.features, "null"
        index, count = share or (0, 1)
        found = f"from found where hash(customer_id) % {count} = {index} order by customer_id"
        market = ident(settings.per) if settings.per else "null"
        shown = dict.fromkeys([*measures, *settings.keep, *settings.describe_by])
        accounts = "count(*) as rows, sum(amount::decimal(18, 4))::double as amount from lines"
        nowhere = "select null::varchar as market"
        return Customers(
            roster=db.sql(f"""select customer_id, {market}::varchar as market,
                {spending}::double as spending, reason {found}""").to_arrow_table(),
            values=db.sql(f"select {', '.join(map(ident, shown))} {found}").to_arrow_table(),
            features=tuple(self.features),
            kept=settings.keep,
            described_by=settings.describe_by,
            meanings={name: name for name in _MEASURES if name in measures},
            source=self.name,
            rows=self.rows,
            columns=self.columns,
            first_date=first,
            as_of=as_of,
            totals=db.sql(f"{nowhere}, {accounts}").to_arrow_table(),
            excluded=db.sql(
                f"{nowhere}, reason, {accounts} where reason is not null group by reason"
            ).to_arrow_table(),
            excluded_examples=db.sql(
                f"{nowhere}, '' reason, '' file, 0::bigint line, '' detail limit 0"
            ).to_arrow_table(),
            statuses=db.sql(
                f"{nowhere}, '' status, '' treatment, 0::bigint as rows limit 0"
            ).to_arrow_table(),
            notes=(),
        )


@contextmanager
def open_source(sources: Sequence[Any], settings: SourceSettings) -> Iterator[Source]:
    """Open paths, globs, a URL or one table in memory."""
    with duckdb.connect() as db:
        source = sources[0]
        name = "the table" if hasattr(source, "shape") else str(source)
        try:
            if hasattr(source, "shape"):
                db.register("raw", source)
            elif name.endswith(".duckdb"):
                db.execute(f"attach {literal(name)} as shop (read_only); use shop")
                table = settings.table or db.sql("show tables").fetchall()[0][0]
                db.execute(f"create temp view raw as {settings.query or 'from ' + ident(table)}")
            else:
                db.execute(f"create temp view raw as from {literal(name)}")
        except duckdb.Error as error:
            raise InputError(f"{name}: {error}") from None
        yield Source(db, name, settings)
