"""A discount beside quantity and price: which column holds it, and whether as money or a share."""

import re
from contextlib import suppress
from dataclasses import dataclass
from typing import Literal

from segmentry.errors import InputError
from segmentry.settings.source import SourceSettings
from segmentry.sources.columns.concepts import concepts_of, words_of
from segmentry.sources.columns.money_columns import divisor_of
from segmentry.sources.columns.order_columns import OrderColumns
from segmentry.sources.columns.roles import candidates, share_of
from segmentry.sources.orders.conflicts import Alternative, ConflictError
from segmentry.sources.parsing import numbers
from segmentry.sources.parsing.notations import notations_of, survey_notations
from segmentry.sources.parsing.numbers import Notation
from segmentry.sources.parsing.table import Column, Table

Kind = Literal["amount", "unit-amount", "percent", "fraction"]

_SHARE_NAME = re.compile(r"(?i)%|pct|perc|pourc|por[cs]|pro[cz]ent|rate|ratio|satz|taux|率")
_NOT_THE_DISCOUNT = {"id", "type", "name", "date", "time", "quantity", "status"}
_COUPONS = {"coupon", "promo", "promotion"}
_OF_OTHER_MONEY = {"ship", "shipping", "freight", "tax", "vat", "after", "before", "max", "with"}


@dataclass(frozen=True)
class Discount:
    column: Column
    kind: Kind
    notations: dict[Column, Notation]
    divisor: int
    """100 for an amount in cents."""


@dataclass(frozen=True)
class _DiscountedLine:
    discount: float
    quantity: float
    price: float
    amount: float
    """The amount that would be read without the discount."""
    other_prices: list[float | None]

    @property
    def gross(self) -> float:
        return self.quantity * self.price


def find_discount(table: Table, settings: SourceSettings, columns: OrderColumns) -> Discount | None:
    """The discount that the amounts do not yet allow for, if there is one."""
    if settings.discount_as == "none":
        return None
    is_told = bool(settings.discount or settings.discount_as)
    if not is_told and not _is_before_discounts(columns):
        return None
    if settings.discount:
        found = [table.column(settings.discount, "--discount")]
    else:
        found = [c for c in table.columns if c not in columns.used and _is_discount(table, c)]
        # Of an amount and a share that say the same, the amount is exact.
        found.sort(key=lambda c: (bool(_SHARE_NAME.search(c.name)), "order" in concepts_of(c.name)))
    if not found and settings.discount_as:
        raise InputError(f"--discount-as: {table.name} has no discount column. Pass --discount.")
    for column in found:
        notations = _notations(table, [column], settings.decimal)
        divisor = max(divisor_of(column), columns.divisor if _is_whole(table, column) else 1)
        lines = _discounted_lines(table, settings, columns, column, notations)
        if not lines:
            continue
        if not is_told and _is_taken_off_already(lines, divisor / columns.divisor):
            return None
        kind = settings.discount_as or _kind(table, columns, column, lines)
        return Discount(column, kind, notations, divisor)
    return None


def _is_before_discounts(columns: OrderColumns) -> bool:
    """A total is what was paid. A price, a gross amount or a subtotal may not be."""
    money = columns.money
    concepts, words = concepts_of(money.name), set(words_of(money.name))
    if money.parts or words & {"final", "paid", "after", "discounted"}:
        return False
    is_price = "price" in concepts and not concepts & {"total", "money"}
    return columns.price is not None or is_price or "subtotal" in concepts or "gross" in words


def _is_discount(table: Table, column: Column) -> bool:
    concepts, words = concepts_of(column.name), words_of(column.name)
    is_coupon = _COUPONS & set(words) and concepts & {"money", "total"}
    if not ("discount" in concepts or is_coupon) or concepts & _NOT_THE_DISCOUNT:
        return False
    # A "discount price" is a price, and a "price discount" is a discount.
    if _OF_OTHER_MONEY & set(words) or "price" in concepts_of(words[-1]):
        return False
    values = table.values(column)
    is_flag = "1" in values and set(values) <= {"0", "1"} and not concepts & {"money", "total"}
    return not is_flag and share_of(values, numbers.is_number) > 0.9


def _is_whole(table: Table, column: Column) -> bool:
    return all(value.lstrip("-").isdigit() for value in table.values(column))


def _notations(table: Table, columns: list[Column], mark: str | None) -> dict[Column, Notation]:
    """Never the quickest notation, because no later survey would correct it."""
    texts = [column for column in columns if column.kind == "text"]
    found = notations_of(table, texts, mark)
    if unproven := [column for column in texts if found[column].mark is None]:
        found |= survey_notations(table, unproven, mark)
    return {column: Notation(notation.mark, is_plain=False) for column, notation in found.items()}


def _discounted_lines(
    table: Table,
    settings: SourceSettings,
    columns: OrderColumns,
    discount: Column,
    notations: dict[Column, Notation],
) -> list[_DiscountedLine]:
    """The first lines that have a discount."""
    quantity = columns.quantity or columns.sign
    price = columns.price or next(iter(candidates(table, "price", [columns.money])), None)
    if columns.amount and not (price and quantity):
        quantity, price = None, None
    used = [column for column in (quantity, price, columns.money) if column]
    notations = notations | _notations(table, used, settings.decimal)
    others = []
    for column in table.columns:
        is_price = concepts_of(column.name) & {"price", "list"} and column not in (*used, discount)
        if is_price and share_of(table.values(column), numbers.is_number) > 0.9:
            with suppress(InputError):
                notations |= _notations(table, [column], settings.decimal)
                others.append(column)
    rows = table.engine.rows(
        "probes/discounted_lines",
        discount=discount,
        quantity=quantity,
        price=price or columns.money,
        amount=columns.amount,
        others=others,
        notations=notations,
    )
    return [_DiscountedLine(*row) for row in rows]


def _is_taken_off_already(lines: list[_DiscountedLine], scale: float) -> bool:
    """Whether the amount is below quantity times price, or the price below a list price by it."""

    def is_net(line: _DiscountedLine) -> bool:
        if line.amount < 0.999 * line.gross - 0.005:
            return True
        off = line.discount / scale
        return any(
            abs(net - line.price) < 0.011
            for full in filter(None, line.other_prices)
            if full > line.price
            for net in (
                full - off,
                full - off / line.quantity,
                full * (1 - line.discount),
                full * (1 - line.discount / 100),
            )
        )

    return sum(map(is_net, lines)) > len(lines) / 2


def _kind(
    table: Table, columns: OrderColumns, column: Column, lines: list[_DiscountedLine]
) -> Kind:
    """What the column's name, its spelling and its values say that it is."""
    concepts, written = concepts_of(column.name), "".join(table.values(column))
    values = {line.discount for line in lines}
    largest = max(values)
    if "%" in written:
        return "percent"
    if _SHARE_NAME.search(column.name) and largest <= 100:
        return "percent" if largest > 1 else "fraction"
    amount: Kind = "unit-amount" if "unit" in concepts or _is_per_unit(lines) else "amount"
    of_money = {"money", "total", "denomination", "cents", *(["unit"] if largest > 1 else [])}
    is_named_money = concepts & of_money
    if is_named_money or re.search(numbers.CURRENCY, written) or largest > 100:
        return amount
    share: Kind = "percent" if largest > 1 else "fraction"
    exceeds = sum(line.discount > line.amount + 0.005 for line in lines)
    if exceeds > 0.02 * len(lines) and len(values) <= 50:
        return share
    # Shares come from a short list, whatever the price. Amounts worked out from them do not.
    are_round = all(_is_round(value * (100 if largest <= 1 else 1)) for value in values)
    round_shares = sum(_is_round_share(line.discount, line.amount) for line in lines)
    if round_shares > 0.9 * len(lines) and (not are_round or len(values) > 20):
        return amount
    typical = sorted(line.amount for line in lines)[len(lines) // 2] / columns.divisor
    if largest <= 1 and typical >= 10 and not (largest == 1 and len(values) == 1):
        return "fraction"
    if largest > 1 and not are_round:
        return amount
    example = f"{largest:g} on a line of {max(lines, key=lambda line: line.discount).amount:g}"
    word = "percentage" if share == "percent" else "fraction"
    raise ConflictError(
        f'"{column.name}" could be an amount of money or a {word} of the price ({example}).',
        Alternative("it is an amount", {"discount_as": amount}),
        Alternative(f"it is a {word}", {"discount_as": share}),
    )


def _is_per_unit(lines: list[_DiscountedLine]) -> bool:
    """Whether discounts on several units are round shares of one unit's price, not of the line."""
    several = [line for line in lines if line.quantity > 1]
    of_unit = sum(_is_round_share(line.discount, line.price) for line in several)
    of_line = sum(_is_round_share(line.discount, line.gross) for line in several)
    fits = all(line.discount <= line.price for line in several)
    return fits and len(several) >= 5 and of_unit > 0.9 * len(several) > of_line


def _is_round(percent: float) -> bool:
    return abs(2 * percent - round(2 * percent)) < 1e-6


def _is_round_share(part: float, whole: float) -> bool:
    """Whether an amount is, to the cent, a whole percentage of another."""
    return abs(round(100 * part / whole) * whole / 100 - part) < 0.0051
