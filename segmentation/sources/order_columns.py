"""The columns of order lines: those that the options name, and the rest as recognised."""

import re
from dataclasses import dataclass

from segmentry.errors import InputError
from segmentry.settings.source import SourceSettings
from segmentry.sources.platforms import platform_columns
from segmentry.sources.roles import SURE, candidates, rank, recognise, share_of
from segmentry.sources.status_columns import Flag, flag_columns, is_flag, status_columns
from segmentry.sources.table import Column, Table
from segmentry.sources.words import CURRENCY_CODES, concepts_of, listed, name_key, words_of


@dataclass(frozen=True)
class Dispute:
    """Stripe's record of a chargeback, which its refunded amount does not include."""

    status: Column
    amount: Column | None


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
    refunded: Column | None
    dispute: Dispute | None
    currency: Column | None
    statuses: tuple[Column, ...]
    flags: tuple[Flag, ...]

    @property
    def names(self) -> dict[str, str]:
        """The column used for each option."""
        roles = ("customer", "order", "date", "amount", "quantity", "price")
        found = {role: getattr(self, role) for role in roles}
        # --status would switch off the other columns that give a status.
        found["status"] = self.statuses[0] if len(self.statuses) == 1 else None
        return {role: column.name for role, column in found.items() if column}

    @property
    def refunds_are_listed(self) -> bool:
        """Whether refunds are written as WooCommerce's `amount:5.00|reason:...;amount:...`."""
        return self.refunded is not None and "items" in concepts_of(self.refunded.name)

    @property
    def used(self) -> list[Column]:
        """The columns that have a role."""
        single = [column for column in vars(self).values() if isinstance(column, Column)]
        return [*single, *self.statuses, *(flag.column for flag in self.flags)]

    @property
    def names_order_total(self) -> bool:
        """Whether the amount's header says that it is a whole order's."""
        concepts = concepts_of(self.amount.name) if self.amount else frozenset()
        return bool(concepts & {"total", "order", "invoice"}) and "line" not in concepts

    @property
    def number_columns(self) -> list[Column]:
        """The columns of text that hold numbers."""
        refunded = None if self.refunds_are_listed else self.refunded
        used = (
            self.amount,
            self.quantity,
            self.price,
            refunded,
            self.dispute and self.dispute.amount,
        )
        return [column for column in used if column and column.kind == "text"]


def order_columns(table: Table, settings: SourceSettings) -> OrderColumns:
    """The columns of a source of order lines."""
    told = {
        role: table.column(name, f"--{role}")
        for role in ("customer", "order", "date", "amount", "quantity", "price", "status")
        if (name := getattr(settings, role))
    }

    for role, known in platform_columns(table).items():
        is_overruled = role == "amount" and told.keys() & {"price", "quantity"}
        if known not in told.values() and not is_overruled:
            told.setdefault(role, known)

    def find(role: str) -> Column | None:
        if role not in told and (column := recognise(table, role, list(told.values()))):
            told[role] = column
        return told.get(role)

    customer = find("customer")
    if customer is None:
        raise missing(table, "customer", "Pass --customer, or --rows customers if each row is one.")
    date = find("date")
    amount, quantity, price = _money(table, told)
    order = find("order")
    currency = _companion(table, "currency", amount or price, list(told.values()))
    found_statuses = (told["status"],) if "status" in told else status_columns(table)
    if order is None and (found_statuses or currency) and not _has_items(table):
        order = next(
            (c for c in table.columns if concepts_of(c.name) == {"id"} and c != customer), None
        )
    is_net = (
        amount is not None
        and "net" in concepts_of(amount.name)
        and "sales" in concepts_of(amount.name)
    )
    refunded = None if is_net else _companion(table, "refunded", amount or price, [*told.values()])
    return OrderColumns(
        customer=customer,
        guest_email=_guest_email(table, customer),
        order=order,
        date=date,
        time=next(iter(candidates(table, "time", [date])), None) if date else None,
        amount=amount,
        quantity=quantity,
        price=price,
        refunded=refunded,
        dispute=_dispute(table, amount) if refunded else None,
        currency=currency,
        statuses=found_statuses,
        flags=flag_columns(table),
    )


def missing(table: Table, role: str, advice: str) -> InputError:
    """The refusal of a source in which a needed column was not found."""
    empty = [c.name for c in table.columns if rank(role, c.name) >= SURE and not table.values(c)]
    found = f'"{empty[0]}" is empty' if empty else f"no {role} column was recognised"
    names = listed([column.name for column in table.columns], 30)
    return InputError(f"{table.name}: {found}. {advice} The columns are {names}.")


def _money(
    table: Table, told: dict[str, Column]
) -> tuple[Column | None, Column | None, Column | None]:
    """The amount, or else the quantity and the price."""
    taken = list(told.values())
    if "amount" in told:
        if "price" in told or "quantity" in told:
            raise InputError("Pass --amount, or --quantity and --price, not both.")
        return told["amount"], None, None
    amounts = [] if told.keys() & {"price", "quantity"} else candidates(table, "amount", taken)
    prices, quantities = (candidates(table, role, taken) for role in ("price", "quantity"))
    if amounts and (rank("amount", amounts[0].name) >= SURE or not prices):
        amount = recognise(table, "amount", taken)
        if amount and prices and not quantities and _is_count(table, amount):
            raise InputError(
                f'{table.name}: "{amount.name}" could be money or a quantity. Pass --amount '
                f'"{amount.name}", or --quantity "{amount.name}" --price "{prices[0].name}".'
            )
        return amount, None, None
    price = told.get("price") or recognise(table, "price", taken)
    if price is None:
        raise missing(table, "amount", "Pass --amount, or --quantity and --price.")
    quantity = told.get("quantity") or recognise(table, "quantity", [*taken, price])
    if quantity is None and "price" not in told and "unit" in concepts_of(price.name):
        raise missing(table, "quantity", f'Pass --quantity, or --amount "{price.name}".')
    return (None, quantity, price) if quantity else (price, None, None)


def _is_count(table: Table, column: Column) -> bool:
    is_small = re.compile(r"-?\d\d?").fullmatch
    return name_key(column.name) == "amount" and share_of(table.values(column), is_small) > 0.95


def _has_items(table: Table) -> bool:
    return any(concepts_of(column.name) & {"line", "quantity"} for column in table.columns)


def _guest_email(table: Table, customer: Column) -> Column | None:
    emails = [
        c for c in table.columns if "email" in concepts_of(c.name) and rank("customer", c.name)
    ]
    emails = [column for column in emails if column != customer]
    billing = [column for column in emails if "billing" in concepts_of(column.name)]

    if "email" in concepts_of(customer.name):
        return next((column for column in billing if table.values(column)), None)

    def parts_guests(column: Column) -> bool:
        rows = zip(table.head[customer], table.head[column], strict=True)
        return len({email.lower() for own, email in rows if own == "0" and "@" in email}) > 1

    filled = [column for column in billing + emails if table.values(column)]
    return next((c for c in filled if billing or parts_guests(c)), next(iter(billing), None))


def _dispute(table: Table, money: Column | None) -> Dispute | None:
    columns = {name_key(column.name): column for column in table.columns}
    if money is None or not (status := columns.get("disputestatus")):
        return None
    is_converted = "converted" in concepts_of(money.name)
    return Dispute(status, None if is_converted else columns.get("disputedamount"))


def _companion(table: Table, role: str, money: Column | None, taken: list[Column]) -> Column | None:
    """The currency or refunds that go with an amount: converted if it is, and not if it is not."""
    name = money.name if money else ""
    is_converted = "converted" in concepts_of(name)
    if role == "currency" and set(words_of(name)) & set(CURRENCY_CODES.split()):
        return None  # Amounts "in USD" are so whatever the customer paid in.
    others = [c for c in table.columns if ("converted" in concepts_of(c.name)) != is_converted]
    found = candidates(table, role, [*taken, *others])
    return next((c for c in found if role == "currency" or not is_flag(table, c)), None)
