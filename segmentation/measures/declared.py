"""Measures that options declare: the user's own, and the share of spending on one value."""

import unicodedata

from segmentry import sql
from segmentry.measures.measure import Measure, NameWords, Unit

SHARE = "_share_"
"""Stands between the column and the value in a name, such as `category_share_kitchen`."""


def own_measure(name: str, aggregate: str) -> Measure:
    words = name.replace("_", " ")
    return Measure(
        name=name,
        label=words[:1].upper() + words[1:],
        definition=f"{aggregate}, over the customer's order lines.",
        unit=Unit.UNKNOWN,
        sql=aggregate,
        more=f"higher {words}",
        less=f"lower {words}",
        over="order_lines",
        is_own=True,
    )


def value_share(column: str, value: str) -> Measure:
    """Values are compared by their letters and digits, whatever their case and accents."""
    words = slug(value).replace("_", " ")
    text = f"lower(strip_accents({sql.ident(column)}::varchar))"
    spaced = rf"trim(regexp_replace({text}, '[^\pL\pM\pN]+', ' ', 'g'))"
    is_value = f"{spaced} = lower(strip_accents({sql.literal(words)}))"
    return Measure(
        name=slug(column) + SHARE + slug(value),
        label=f"Share spent on {words}",
        definition=f"The share of spending on lines whose {column} is {words}.",
        unit=Unit.SHARE,
        sql=f"sum(if({is_value}, amount, 0))::double / sum(amount)::double",
        more=f"more {words}",
        less=f"less {words}",
        over="order_lines",
        name_words=NameWords(f"more {words}", f"less {words}", f"no {words}"),
    )


def slug(text: str) -> str:
    """`Home & Décor` gives `home_décor`."""
    spaced = "".join(own if unicodedata.category(own)[0] in "LMN" else " " for own in text)
    return "_".join(spaced.lower().split())
