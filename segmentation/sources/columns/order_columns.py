"""The columns of order lines: those that the options name, and the rest as recognised."""

from collections.abc import Iterator
from dataclasses import dataclass

from segmentry.settings.source import SourceSettings
from segmentry.sources.columns import money_columns
from segmentry.sources.columns.composite import named_column, spread_column
from segmentry.sources.columns.concepts import concepts_of
from segmentry.sources.columns.money_columns import Dispute, divisor_of
from segmentry.sources.columns.own_currency import converted_refund, in_own_currency
from segmentry.sources.columns.platforms import KnownExport
from segmentry.sources.columns.ranks import rank
from segmentry.sources.columns.roles import ColumnRoles, candidates, not_understood
from segmentry.sources.columns.status_columns import Flag, flag_columns, status_columns
from segmentry.sources.parsing.table import Column, Table
from segmentry.sources.words import listed

_OPTIONS = ("customer", "order", "date", "amount", "quantity", "price")


@dataclass(frozen=True)
class OrderColumns:
    """The column for each role. There is either an amount, or a quantity and a price."""

    customer: Column
    guest_email: Column | None
    """Identifies the customers whose id is empty or 0, as WooCommerce's guests are."""
    order: Column | None
    date: Column | None
    time: Column | None
    amount: Column | None
    quantity: Column | None
    price: Column | None
    sign: Column | None
    """The quantity, whose sign may be all that marks a return."""
    refunded: Column | None
    dispute: Dispute | None
    currency: Column | None
    statuses: tuple[Column, ...]
    flags: tuple[Flag, ...]
    divisor: int
    """100 for money in cents."""
    refund_divisor: int

    @property
    def names(self) -> dict[str, str]:
        """The column used for each option."""
        found = {role: getattr(self, role) for role in _OPTIONS}
        # --status would switch off the other columns that give a status.
        found["status"] = self.statuses[0] if len(self.statuses) == 1 else None
        return {role: column.name for role, column in found.items() if column}

    @property
    def money(self) -> Column:
        """The amount, or else the price."""
        column = self.amount or self.price
        assert column
        return column

    @property
    def refunds_are_listed(self) -> bool:
        """Whether refunds are written as WooCommerce's `amount:5.00|reason:...;amount:...`."""
        return self.refunded is not None and "items" in concepts_of(self.refunded.name)

    @property
    def side(self) -> Column | None:
        """In a ledger, the column that holds or marks the entries that are subtracted."""
        if self.refunded and concepts_of(self.refunded.name) & {"debit", "credit"}:
            return self.refunded
        return next((flag.column for flag in self.flags if flag.is_side), None)

    @property
    def used(self) -> list[Column]:
        """The columns that have a role."""
        single = [column for column in vars(self).values() if isinstance(column, Column)]
        parts = [part for column in single for part in column.parts]
        return [*single, *parts, *self.statuses, *(flag.column for flag in self.flags)]

    @property
    def names_order_total(self) -> bool:
        """Whether the amount's header says that it is a whole order's."""
        concepts = concepts_of(self.amount.name) if self.amount else frozenset()
        return bool(concepts & {"total", "order", "invoice"}) and "line" not in concepts

    @property
    def number_columns(self) -> list[Column]:
        """The columns of text that hold numbers."""
        refunded = None if self.refunds_are_listed else self.refunded
        disputed = self.dispute.amount if self.dispute else None
        used = (self.amount, self.quantity, self.price, refunded, disputed)
        return [column for column in used if column and column.kind == "text"]


def order_columns(table: Table, settings: SourceSettings) -> OrderColumns:
    """The columns of a source of order lines."""
    export = KnownExport(table, settings.decimal)
    roles = _assign(table, settings, export)
    found = roles.found
    customer, date, money = found["customer"], found.get("date"), found.get("amount")
    money = money or found["price"]
    statuses = (found["status"],) if "status" in found else status_columns(table)
    currency = money_columns.currency_column(roles, money)
    refunded = converted_refund(table, money, settings.decimal)
    refunded = refunded or money_columns.refunded_column(roles, money, settings.decimal)
    order = found.get("order") or (_bare_id(roles) if statuses or currency else None)
    is_of_line = "amount" in found and not concepts_of(money.name) & {"order", "invoice"}
    divisor = divisor_of(money)
    refund_divisor = divisor_of(refunded) if refunded else 1
    if refunded and refund_divisor == 1 and all(v.isdigit() for v in table.values(refunded)):
        refund_divisor = divisor
    if amount := found.get("amount"):
        refunded = export.money("refunded", amount, refunded)
        refunded = refunded and export.in_whole_units(refunded, currency)
        amount = export.in_whole_units(export.money("amount", amount, None) or amount, currency)
    guest = export.column("guest") or _billing_email(table, customer)
    columns = OrderColumns(
        customer=customer,
        guest_email=None if guest == customer else guest,
        order=order,
        date=date,
        time=next(iter(candidates(table, "time", [date])), None) if date else None,
        amount=amount,
        quantity=found.get("quantity"),
        price=found.get("price"),
        sign=next(iter(roles.candidates("quantity")), None)
        if is_of_line
        else found.get("quantity"),
        refunded=refunded,
        dispute=money_columns.dispute_of(table, money) if refunded else None,
        currency=currency,
        statuses=statuses,
        flags=(*flag_columns(table, has_status=bool(statuses)), *_declared_flags(export)),
        divisor=divisor,
        refund_divisor=refund_divisor,
    )
    table.notes += _notes(roles, export, columns)
    return columns


def email_columns(table: Table, customer: Column) -> list[Column]:
    """The other columns that could identify a customer by email."""
    emails = [c for c in table.columns if "email" in concepts_of(c.name) and c != customer]
    return [column for column in emails if rank("customer", column.name) and table.values(column)]


def _assign(table: Table, settings: SourceSettings, export: KnownExport) -> ColumnRoles:
    """Fill the roles that have an option."""
    told = {
        role: named_column(table, role, name)
        for role in (*_OPTIONS, "status")
        if (name := getattr(settings, role))
    }
    roles = ColumnRoles(table, told)
    for role in _OPTIONS:
        if role in told or (role == "amount" and told.keys() & {"price", "quantity"}):
            continue
        known = in_own_currency(table, settings) if role == "amount" else None
        if (known := known or export.column(role)) and known not in told.values():
            roles.found[role] = known
    for role in ("customer", "date"):
        if not roles.find(role) and (spread := spread_column(table, role)):
            roles.found[role] = spread
    advice = "Pass --customer, or --rows customers if each row is one."
    roles.need("customer", export.layout.without_customer or advice)
    money_columns.assign_money(roles)
    roles.find("order")
    roles.refuse_doubts()
    return roles


def _declared_flags(export: KnownExport) -> list[Flag]:
    if not (declared := export.row_statuses()):
        return []
    return [Flag(declared[0], status, str(number)) for number, status in enumerate(declared[1])]


def _notes(roles: ColumnRoles, export: KnownExport, columns: OrderColumns) -> Iterator[str]:
    layout = export.layout
    if layout.formulas or layout.rows:
        yield f"The columns and rows were read as those of an export from {layout.platform}."
    if layout.decimals:
        yield "Amounts were divided by the minor units of each row's currency."
    if layout.note and columns.customer == export.column("customer"):
        yield layout.note
    # Names that had to be given may be in a language whose statuses are not known either.
    had_to_name = any(not rank(role, column.name) for role, column in roles.told.items())
    if had_to_name and (unknown := not_understood(roles.table, columns.used)):
        yield (
            f"Not understood, with a few values each: {listed([c.name for c in unknown])}. If one "
            "tells which orders were cancelled or refunded, leave those out with --where."
        )


def _bare_id(roles: ColumnRoles) -> Column | None:
    """Where rows are not items, a column called id or reference names the order."""
    columns = roles.table.columns
    if any(concepts_of(column.name) & {"line", "quantity"} for column in columns):
        return None
    free = (column for column in columns if column not in roles.found.values())
    return next((column for column in free if concepts_of(column.name) == {"id"}), None)


def _billing_email(table: Table, customer: Column) -> Column | None:
    return next(
        (c for c in email_columns(table, customer) if "billing" in concepts_of(c.name)), None
    )
