"""The values of --join: FILE, FILE:KEY, FILE#TABLE:KEY, a table's name, or a table in memory."""

import glob
import os
import re
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import Annotated

from pydantic import PlainSerializer, PlainValidator

from segmentry.errors import InputError

_IN_MEMORY = "(table in memory)"


class TableInMemory(str):
    """A data frame among the joins. As text, which is what a run stores, it only says so."""

    table: object


class InheritedJoin(str):
    """A join that nobody named for this source, so that it must prove to cover the new orders."""

    as_of: date
    """The day of the run that it is from."""


@dataclass(frozen=True)
class Join:
    """One value of --join, taken apart."""

    place: str
    """A path, a glob, a URL, or the name of a table or sheet of the source."""
    table: str | None
    key: str | None

    @property
    def is_in_memory(self) -> bool:
        return self.place == _IN_MEMORY


def parse_join(text: str, folder: Path = Path()) -> Join:
    """A file that exists is never taken apart, whatever marks its name has."""
    place, table, key = str(text), None, None
    if not _exists(folder / place) and (found := re.fullmatch(r"(..+):([^/\\:]+)", place)):
        place, key = found.groups()
    if not _exists(folder / place) and (found := re.fullmatch(r"(.+)#([^/\\]+)", place)):
        place, table = found.groups()
    return Join(place, table, key)


def anchored_join(text: str, folder: Path) -> str:
    """A join that names a file, with its path taken as relative to a folder."""
    join = parse_join(text, folder)
    if join.is_in_memory or "://" in join.place:
        return text
    path = folder / os.path.expanduser(join.place)  # noqa: PTH111 (Path raises for an unknown user)
    is_path = glob.has_magic(join.place) or re.search(r"[/\\]", join.place) or _exists(path)
    return str(path) + text.removeprefix(join.place) if is_path else text


def as_joins(value: object) -> tuple[str, ...]:
    """One join or a list of them. A pair such as (frame, "sku") is one join with its key."""
    if isinstance(value, list | tuple) and not _is_pair(value):
        return tuple(map(_as_join, value))
    return (_as_join(value),)


def _exists(path: Path) -> bool:
    return os.path.exists(path)  # noqa: PTH110 (Path raises for a name that is too long)


def _is_pair(value: object) -> bool:
    return (
        isinstance(value, tuple)
        and len(value) == 2
        and not isinstance(value[0], str | os.PathLike | tuple)
        and isinstance(value[1], str)
    )


def _as_join(value: object) -> str:
    table, key = value if isinstance(value, tuple) and len(value) == 2 else (value, None)
    ending = f":{key}" if key else ""
    if isinstance(table, TableInMemory | InheritedJoin):
        return table
    if not isinstance(table, str | os.PathLike):
        join = TableInMemory(_IN_MEMORY + ending)
        join.table = table
        return join
    if re.search(r"://[^/]*:.*@|(^|[?&\s])(ssl)?password\s*=", text := os.fspath(table), re.I):
        raise InputError("--join is stored with the run, so put its password in PGPASSWORD.")
    return str(text) + ending


Joins = Annotated[
    tuple[str, ...],
    PlainValidator(as_joins),
    PlainSerializer(lambda joins: list(map(str, joins)), return_type=list[str]),
]
