"""What a page that gets mailed must not give away."""

import re
from collections.abc import Collection, Iterable

_EMAIL = re.compile(r"([^\s@'\"(,<=])[^\s@\"(,<=]{0,64}@(?=[\w-]+\.)")
_WITHHELD = "(withheld)"


def is_anonymous(html: str) -> bool:
    """Whether a report was rendered without ids. A user's text is escaped, so cannot say so."""
    return '<meta name="anonymous">' in html


def masked(text: object) -> str:
    """Text with each email address cut to its first letter and its domain."""
    return _EMAIL.sub("\\1\N{BULLET}\N{BULLET}\N{BULLET}@", str(text))


def without_values(text: str, values: Iterable[str], names: Collection[str]) -> str:
    """A notice without what it quotes from the source's cells. It may still quote `names`.

    The known `values` go first, since one that holds quotes itself would upset their pairing.
    """
    for value in sorted(filter(None, values), key=len, reverse=True):
        text = text.replace(f'"{value}"', _WITHHELD).replace(f'"{value[:80]}"', _WITHHELD)
    return re.sub(r'"([^"]*)"', lambda found: found[0] if found[1] in names else _WITHHELD, text)


def file_name(source: str) -> str:
    """A source, or a list of them such as `a/b.csv and a/c.csv`, without folders or servers."""
    pieces = re.findall(r".*?\.\w+(?:, | and )|.+", source, re.DOTALL)
    return masked(
        "".join(re.split(r"[/\\]", re.sub(r"(://.*?)\?.*", r"\1", own))[-1] for own in pieces)
    )
