"""Which columns of order lines say what was bought."""

import re
from collections.abc import Mapping, Sequence
from typing import Protocol

from segmentry.sources.columns.concepts import concepts_of, words_of
from segmentry.sources.columns.roles import share_of
from segmentry.sources.columns.vocabulary import phrase_words
from segmentry.sources.parsing.numbers import is_number

_CATEGORY, _KIND, _PRODUCT, _TITLE, _DESCRIPTION = (
    re.compile(rf"\b({phrase_words(kind)})\b")
    for kind in ("category", "kind", "product", "title", "description")
)


class NamedColumns(Protocol):
    """The columns of `order_lines`."""

    @property
    def by_name(self) -> Mapping[str, object]: ...

    def first_values(self, name: str) -> Sequence[str]: ...


def category_column(columns: NamedColumns) -> str | None:
    """The column that sorts products into kinds. Of several, the one that says it most plainly."""
    return _plainest(columns, [name for name in columns.by_name if _names_category(name)])


def product_column(columns: NamedColumns) -> str | None:
    """The column that names the product: in words if one does, or else by a code."""
    names = [name for name in columns.by_name if _names_product(name)]
    # Without quantities, a description is a payment's free text.
    if any("quantity" in concepts_of(name) for name in columns.by_name):
        names += [name for name in columns.by_name if _DESCRIPTION.fullmatch(_spaced(name))]
    return _plainest(columns, names)


def is_of_goods(name: str) -> bool:
    return _names_category(name) or _names_product(name)


def is_code(name: str) -> bool:
    """Whether a column's numbers only tell things apart, so that a range of them means nothing."""
    return bool("id" in concepts_of(name) or is_of_goods(name))


def _names_category(name: str) -> bool:
    """`Category`, `genre_name`, `Product type`, but not `tax_category`."""
    words = _spaced(name)
    is_named = _CATEGORY.search(words) or (_PRODUCT.search(words) and _KIND.search(words))
    return bool(is_named) and _has_only(words, _CATEGORY, _KIND, _PRODUCT, _TITLE, _DESCRIPTION)


def _names_product(name: str) -> bool:
    """`Product`, `Lineitem name`, `SKU`, but not `item_price`."""
    words = _spaced(name)
    return bool(_PRODUCT.search(words)) and _has_only(words, _PRODUCT, _TITLE, _DESCRIPTION)


def _has_only(words: str, *patterns: re.Pattern[str]) -> bool:
    """Whether no word is left that would make the column something else."""
    for pattern in patterns:
        words = pattern.sub("", words)
    return all(
        word.isdigit() or concepts_of(word) <= {"id", "name", "line"} for word in words.split()
    )


def _plainest(columns: NamedColumns, names: list[str]) -> str | None:
    """Words before codes, and then the first. Bare numbers would tell a reader nothing."""
    worded = [
        name
        for name in names
        if (values := list(columns.first_values(name))) and share_of(values, is_number) < 0.99
    ]
    return min(worded, key=_is_coded, default=None)


def _is_coded(name: str) -> bool:
    return "id" in concepts_of(name) or "sku" in words_of(name)


def _spaced(name: str) -> str:
    return " ".join(words_of(name))
