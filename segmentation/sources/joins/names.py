"""What the names of tables and of their columns say about how they fit together."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from segmentry.sources.columns.concepts import concepts_of, words_of
from segmentry.sources.columns.goods import is_of_goods
from segmentry.sources.columns.ranks import SURE, rank
from segmentry.sources.parsing.table import Table
from segmentry.sources.words import name_key

_SALE = {"order", "purchase", "sales", "invoice"}


@dataclass(frozen=True)
class Heading:
    """A table's title, such as "order_lines" for order_lines.csv, and the names of its columns."""

    title: str
    names: Sequence[str]

    @classmethod
    def of(cls, table: Table) -> "Heading":
        return cls(title_of(table.parts[0].name), [column.name for column in table.all_columns])

    def has(self, *roles: str) -> bool:
        """Whether some column is named for one of the roles."""
        return any(rank(role, name) for role in roles for name in self.names)

    @property
    def words(self) -> set[str]:
        return {_singular(word) for word in words_of(self.title)}

    @property
    def is_titled_orders(self) -> bool:
        concepts = concepts_of(" ".join(self.words))
        return bool(concepts & _SALE) and not concepts & {"line", "payment", "other"}

    @property
    def holds_orders(self) -> bool:
        """Whether rows say who bought and when. A customer's row may have a date and a sum too."""
        is_of_customers = concepts_of(" ".join(self.words)) & {"customer", "user"}
        has_order = self.is_titled_orders or any(rank("order", n) >= SURE for n in self.names)
        is_sale = has_order or (self.has("amount", "price") and not is_of_customers)
        return self.has("customer") and self.has("date") and is_sale

    @property
    def holds_lines(self) -> bool:
        """Whether rows say what was bought, and are not an order's payments or parcels."""
        has_goods = self.has("quantity") or any(map(is_of_goods, self.names))
        return has_goods or "line" in concepts_of(" ".join(self.words))

    def is_key(self, name: str) -> bool:
        """Whether a column is named for this table, as ProductId is for products.csv."""
        words = _subject(name)
        return bool(words) and words <= self.words


def title_of(name: str) -> str:
    """A part's name without its folder and endings, or the name of its table or sheet."""
    if inner := re.search(r", (?:table|sheet) (.+)", name):
        return inner[1]
    return re.sub(r"(\.[a-zA-Z]\w{1,6})+$", "", re.split(r"[/\\]", name)[-1])


def key_names(left: Heading, right: Heading) -> list[tuple[str, str]]:
    """The pairs of id columns on which two tables could be joined."""
    on_the_left = {name_key(name): name for name in left.names}
    pairs = [
        (on_the_left[name_key(name)], name)
        for name in right.names
        if name_key(name) in on_the_left and _is_id(name) and not _is_bare_id(name)
    ]
    # A table's own key may be called just "id".
    for own in filter(_is_bare_id, right.names):
        pairs += [(name, own) for name in left.names if _refers_to(name, right)]
    for own in filter(_is_bare_id, left.names):
        has_order = any(rank("order", name) >= SURE for name in left.names)
        pairs += [
            (own, name)
            for name in right.names
            if _is_id(name) and name_key(name) not in on_the_left
            if left.is_key(name) or (rank("order", name) >= SURE and not has_order)
        ]
    return pairs


def is_key_of(name: str, table: Heading) -> bool:
    """Whether a column is named for a table and for nothing else."""
    return _subject(name) == table.words


def _refers_to(name: str, table: Heading) -> bool:
    return table.is_key(name) if _is_id(name) else is_key_of(name, table)


def _is_id(name: str) -> bool:
    is_named = concepts_of(name) & {"id", "email"} or name_key(name) in ("sku", "ean", "asin")
    return bool(is_named or re.search("[a-z]ID$", name) or rank("order", name) >= SURE)


def _is_bare_id(name: str) -> bool:
    return name_key(name) == "id"


def _subject(name: str) -> set[str]:
    words = words_of(re.sub("(?i)id$", "", name))
    return {_singular(word) for word in words if concepts_of(word) != {"id"}}


def _singular(word: str) -> str:
    return re.sub("(?<!s)s$", "", re.sub("ies$", "y", word))
