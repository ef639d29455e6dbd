"""Comparing the names that a user gives with a source's, and listing names in a message."""

import re
import unicodedata
from collections.abc import Sequence
from difflib import get_close_matches

from segmentry.errors import InputError, UnfitOptionError

_UNMARKED = str.maketrans("łŁøØ\u0131", "lLoOi")
"""The Polish, Danish and Turkish letters that Unicode does not split into a letter and a mark."""


def unaccented(text: str) -> str:
    """Text without the marks on its letters."""
    if text.isascii():
        return text
    letters = unicodedata.normalize("NFKD", text).translate(_UNMARKED)
    return "".join(c for c in letters if not unicodedata.combining(c))


def name_key(name: str) -> str:
    """A name without its case and spacing."""
    return re.sub(r"[\s_\-]+", "", unicodedata.normalize("NFKC", name).casefold())


def match_name(wanted: str, names: Sequence[str], option: str, source: str) -> str:
    """The one of `names` that an option means."""
    found = [wanted] if wanted in names else [n for n in names if name_key(n) == name_key(wanted)]
    if len(found) == 1:
        return found[0]
    if found:
        raise InputError(
            f'{option} "{wanted}" could be {listed(found, last="or")}. Spell it exactly.'
        )
    keys = {name_key(name): name for name in names}
    nearest = get_close_matches(name_key(wanted), keys, n=1, cutoff=0.5)
    hint = f'Did you mean "{keys[nearest[0]]}"? ' if nearest else ""
    message = f'{option}: {source} has no "{wanted}". {hint}It has {listed(names, 30)}.'
    raise UnfitOptionError(message, option, wanted)


def listed(names: Sequence[str], most: int = 8, last: str = "and", quote: str = '"') -> str:
    """Names as a phrase, cut short if they are many."""
    shown = [f"{quote}{name[:80] if quote else name}{quote}" for name in names[:most]]
    if len(names) > most:
        shown.append(f"{len(names) - most:,} more")
    return f" {last} ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))
