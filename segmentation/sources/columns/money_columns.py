"""The columns that give a line's money: an amount, a quantity and a price, or debit and credit."""

import re
from dataclasses import dataclass

from segmentry.errors import InputError
from segmentry.sources.columns.computed import as_number
from segmentry.sources.columns.concepts import CURRENCY_CODES, concepts_of, words_of
from segmentry.sources.columns.ranks import LAST_RESORT, SURE, rank
from segmentry.sources.columns.roles import ColumnRoles, candidates, share_of
from segmentry.sources.columns.status_columns import is_flag
from segmentry.sources.parsing.table import Column, Table
from segmentry.sources.words import name_key


@dataclass(frozen=True)
class Dispute:
    """Stripe's record of a chargeback, which its refunded amount does not include."""

    status: Column
    amount: Column | None


def assign_money(roles: ColumnRoles) -> None:
    """Find the amount, or else the quantity and the price."""
    table, found = roles.table, roles.found
    if "amount" in found:
        if found.keys() & {"price", "quantity"}:
            raise InputError("Pass --amount, or --quantity and --price, not both.")
        return
    prices, quantities = roles.candidates("price"), roles.candidates("quantity")
    if not found.keys() & {"price", "quantity"}:
        amounts = roles.candidates("amount")
        if amounts and prices and rank("price", prices[0].name) <= LAST_RESORT:
            prices = []
        is_sure = bool(amounts) and rank("amount", amounts[0].name) >= SURE
        if not is_sure and (sides := ledger_sides(table)):
            debits, credits = table.engine.row("probes/sides", debit=sides[0], credit=sides[1])
            found["amount"] = sides[credits > 2 * debits]
            return
        if (is_sure or not prices) and (amount := roles.find("amount")):
            if prices and not quantities and _is_count(table, amount):
                raise InputError(
                    f'{table.name}: "{amount.name}" could be money or a quantity. Pass --amount '
                    f'"{amount.name}", or --quantity "{amount.name}" --price "{prices[0].name}".'
                )
            return
    price = roles.need("price", "Pass --amount, or --quantity and --price.", called="amount")
    if "unit" in concepts_of(price.name) and "price" not in roles.told:
        roles.need("quantity", f'Pass --quantity, or --amount "{price.name}".')
    elif not roles.find("quantity"):
        found["amount"] = found.pop("price")


def ledger_sides(table: Table) -> list[Column]:
    """The debit and the credit column, if there are both."""
    sides = [column for role in ("debit", "credit") for column in candidates(table, role)[:1]]
    return sides if len(sides) == 2 else []


def currency_column(roles: ColumnRoles, money: Column) -> Column | None:
    """The currency of an amount, unless its name has one: "in USD", whatever was paid in."""
    if set(words_of(money.name)) & set(CURRENCY_CODES.split()):
        return None
    return next(iter(_companions(roles, "currency", money)), None)


def refunded_column(roles: ColumnRoles, money: Column, decimal: str | None) -> Column | None:
    """What is to be subtracted from an amount."""
    if money in (sides := ledger_sides(roles.table)):
        return sides[money == sides[0]]
    if concepts_of(money.name) >= {"net", "sales"}:
        return None
    table = roles.table
    # Where no second total gives a rate, the amount and the refunds are in the only currency.
    found = _companions(roles, "refunded", money) or roles.candidates("refunded")
    refunded = next((column for column in found if not is_flag(table, column)), None)
    return None if refunded and _is_net_of(table, money, refunded, decimal) else refunded


def dispute_of(table: Table, money: Column) -> Dispute | None:
    """The columns of chargebacks, if there are any."""
    columns = {name_key(column.name): column for column in table.columns}
    if not (status := columns.get("disputestatus")):
        return None
    is_converted = "converted" in concepts_of(money.name)
    return Dispute(status, None if is_converted else columns.get("disputedamount"))


def divisor_of(column: Column) -> int:
    """How many of the units that a column's name gives make one of the currency."""
    concepts = concepts_of(column.name)
    return 10**6 if "micros" in concepts else 100 if "cents" in concepts else 1


def _companions(roles: ColumnRoles, role: str, money: Column) -> list[Column]:
    """The columns for a role that are converted if the amount is, and not if it is not."""
    table, is_converted = roles.table, "converted" in concepts_of(money.name)
    others = [c for c in table.columns if ("converted" in concepts_of(c.name)) != is_converted]
    return candidates(table, role, [*roles.found.values(), *others])


def _is_net_of(table: Table, money: Column, refunded: Column, decimal: str | None) -> bool:
    """Whether an amount called net is another total less the refunds."""
    if "net" not in concepts_of(money.name) or "items" in concepts_of(refunded.name):
        return False
    others = [c for c in table.columns if c not in (money, refunded) and rank("amount", c.name)]
    net, refund, *totals = (as_number(table, c, decimal) for c in (money, refunded, *others))
    return bool(table.engine.row("probes/is_net", net=net, refund=refund, totals=totals)[0])


def _is_count(table: Table, column: Column) -> bool:
    is_small = re.compile(r"-?\d\d?").fullmatch
    return name_key(column.name) == "amount" and share_of(table.values(column), is_small) > 0.95
