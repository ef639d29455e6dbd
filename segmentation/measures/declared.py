"""Measures that options declare: the user's own, and the share of spending on one value."""

import re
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
    """Values are compared by their letters and digits, as the measure's name spells them."""
    words = slug(value).replace("_", " ")
    text = f"lower(strip_accents({sql.ident(column)}::varchar))"
    is_value = rf"trim(regexp_replace({text}, '[^\pL\pN]+', ' ', 'g')) = {sql.literal(words)}"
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
    """`Home & Décor` gives `home_decor`."""
    marked = unicodedata.normalize("NFD", text)
    bare = "".join(own for own in marked if not unicodedata.category(own).startswith("M"))
    return "_".join(re.findall(r"[^\W_]+", unicodedata.normalize("NFC", bare).lower()))
