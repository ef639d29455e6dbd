"""What the source's columns tell of a line beyond its amount: product, discount and profit."""

import re
from contextlib import suppress
from statistics import median

from segmentry import sql
from segmentry.sources.columns.concepts import concepts_of, words_of
from segmentry.sources.columns.goods import product_column
from segmentry.sources.columns.order_columns import OrderColumns
from segmentry.sources.columns.roles import share_of
from segmentry.sources.columns.vocabulary import cell_words, phrase_words
from segmentry.sources.orders.line_columns import LineColumns
from segmentry.sources.parsing.numbers import is_number
from segmentry.sources.parsing.table import Column, Table

_MONEY_WORDS = {"money", "total", "line", "gross", "net", "currency", "denomination", "filler"}


def line_facts(table: Table, lines: LineColumns, roles: OrderColumns) -> dict[str, str]:
    """SQL over `order_lines` for each of `_product`, `_is_discounted` and `_profit` that it has."""
    free = [name for name, column in lines.by_name.items() if column != roles.money]
    numeric = [name for name in free if share_of(list(lines.first_values(name)), is_number) > 0.9]
    product = product_column(lines)
    facts = {
        "_product": product and sql.ident(product),
        "_is_discounted": _is_discounted(free, numeric),
        # Where the amount is in cents, nothing says whether the cost is.
        "_profit": _profit(table, lines, roles, numeric) if roles.divisor == 1 else None,
    }
    return {name: expression for name, expression in facts.items() if expression}


def _is_discounted(names: list[str], numeric: list[str]) -> str | None:
    """A rate, an amount, a code or a flag: each says whether a line had a discount."""
    named = [
        name
        for name in names
        if ("discount" in concepts_of(name) or _says(name, "coupon"))
        and not concepts_of(name) & {"price", "date", "subtotal", "net", "sales"}
        and not any(_says(name, kind) for kind in ("excluding", "including", "tax"))
    ]
    if not named:
        return None
    column = sql.ident(min(named, key=lambda name: (name not in numeric, len(words_of(name)))))
    nothing = sql.literal(f"(?i)|{cell_words('no')}|{cell_words('missing')}")
    is_worded = f"not regexp_full_match(trim({column}::varchar), {nothing})"
    return f"coalesce(try_cast({column} as double) <> 0, {is_worded}, false)"


def _profit(
    table: Table, lines: LineColumns, roles: OrderColumns, numeric: list[str]
) -> str | None:
    for name in numeric:
        if _is_only(name, "profit", _MONEY_WORDS):
            return _exact(_number(name))
    quantities = [name for name in numeric if concepts_of(name) - {"order"} == {"quantity"}]
    for name in numeric:
        if not _is_only(name, "cost", {*_MONEY_WORDS, "cost", "unit", "price"}):
            continue
        if "total" in concepts_of(name) or _says(name, "cogs"):
            is_of_unit: bool | None = False
        elif concepts_of(name) & {"unit", "price"}:
            is_of_unit = True
        else:
            cost, quantity = lines.by_name[name], [lines.by_name[own] for own in quantities[:1]]
            is_of_unit = bool(quantity) and _is_unit_cost(table, roles, cost, *quantity)
        if is_of_unit is not None:
            times = f" * {_number(quantities[0])}" if is_of_unit and quantities else ""
            return _exact(f"amount::double - if(amount < 0, -1, 1) * abs({_number(name)}{times})")
    return None


def _is_unit_cost(table: Table, roles: OrderColumns, cost: Column, quantity: Column) -> bool | None:
    """Whether cost times quantity keeps step with the amount, and not the cost. None if unclear."""
    by_unit, by_line = [], []
    if roles.money not in table.head:
        return None
    for cells in zip(*(table.head[own] for own in (cost, quantity, roles.money)), strict=True):
        with suppress(AttributeError, ValueError, ZeroDivisionError):
            own, count, money = (abs(float(cell.replace(",", "."))) for cell in cells)
            ratio = own / (money if roles.amount else money * count)
            by_line.append(ratio)
            by_unit.append(ratio * count)
    unit, line = _unsteadiness(by_unit), _unsteadiness(by_line)
    if by_unit and by_unit == by_line:  # Every quantity is 1.
        return True
    return True if 1.5 * unit < line else False if 1.5 * line < unit else None


def _unsteadiness(ratios: list[float]) -> float:
    """The mean distance from the median, as a share of it, with no one ratio counting for much."""
    middle = median(ratios or [0])
    return sum(min(abs(ratio / middle - 1), 1) for ratio in ratios) / len(ratios) if middle else 1


def _number(name: str) -> str:
    return f"try_cast({sql.ident(name)} as double)"


def _exact(money: str) -> str:
    """As a decimal, so that its sum does not depend on the order of the lines."""
    return f"try_cast({money} as decimal(18, 4))"


def _says(name: str, kind: str) -> bool:
    return bool(re.search(rf"\b({phrase_words(kind)})\b", " ".join(words_of(name))))


def _is_only(name: str, kind: str, concepts: set[str]) -> bool:
    """Whether a name has a word of this kind, and none that changes it, as shipping does."""
    rest = re.sub(rf"\b({phrase_words(kind)})\b", "", " ".join(words_of(name))).split()
    is_plain = all(concepts_of(word) <= concepts for word in rest)
    return (_says(name, kind) or kind in concepts_of(name)) and is_plain and "%" not in name
