"""The words of every language, read from one file each in languages/.

A file has up to four tables. Each entry lists words, separated by white space.

- `names`: the words of column names, under the concept that they stand for. `other` holds those
  that make a column something else than the rest of its name suggests, as "ship" does a date.
- `phrases`: words that matter only beside others, as in "incl. VAT" or "First Name".
- `statuses`: regular expressions for the words of a status, in which a dot stands for a space.
- `cells`: regular expressions for whole cells, which both Python and DuckDB must accept. `months`
  has twelve entries, each with its spellings separated by commas.

Accents are ignored, except in `cells`.
"""

import tomllib
from collections import defaultdict
from functools import cache
from importlib.resources import files

from segmentry.sources.words import unaccented


def name_words() -> dict[str, list[str]]:
    """The words of column names, for each concept."""
    return {key: _words("names", key) for table, key in _entries() if table == "names"}


def phrase_words(kind: str) -> str:
    """A regular expression for any word of one kind in `phrases`."""
    return "|".join(_words("phrases", kind))


def status_words(kind: str) -> str:
    """A regular expression for any status of one kind, in lower case and without accents."""
    return "|".join(_words("statuses", kind))


def cell_words(kind: str) -> str:
    """A regular expression for any cell of one kind: yes, no, missing, nobody or total."""
    return "|".join(word for entry in _entries()["cells", kind] for word in entry.split())


def month_numbers() -> dict[str, int]:
    """The number of each month by its names, in full and cut to three or four letters."""
    numbers = defaultdict(set)
    for entry in _entries()["cells", "months"]:
        for number, spellings in enumerate(unaccented(entry).split(), start=1):
            for name in spellings.split(","):
                for length in (3, 4, len(name)):
                    numbers[name[:length]].add(number)
    return {name: min(found) for name, found in numbers.items() if len(found) == 1}


def _words(table: str, key: str) -> list[str]:
    return list(dict.fromkeys(unaccented(" ".join(_entries()[table, key])).split()))


@cache
def _entries() -> dict[tuple[str, str], list[str]]:
    """For each table and key, the entry of every language that has one."""
    entries: dict[tuple[str, str], list[str]] = {}
    for file in sorted(files(__package__).joinpath("languages").iterdir(), key=str):
        for table, keys in tomllib.loads(file.read_text(encoding="utf-8")).items():
            for key, words in keys.items():
                entries.setdefault((table, key), []).append(words)
    return entries
