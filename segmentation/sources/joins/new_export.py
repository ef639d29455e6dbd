"""Finding, in a new export, the files that an earlier run joined to its own."""

import re
from collections.abc import Iterator, Sequence
from itertools import product, takewhile
from pathlib import Path

from segmentry.settings.joins import parse_join
from segmentry.sources.readers.opening import files_named, resolved_files


def in_new_export(join: str, earlier: Sequence[Path], sources: Sequence[object]) -> str:
    """The join, with the file that is to these sources what its own was to the `earlier` ones.

    It is unchanged unless there is such a file.
    """
    place, files = parse_join(join).place, sorted(resolved_files(sources))
    if not Path(place).is_absolute() or len({file.parent for file in files}) != 1:
        return join
    path = Path(place).parent.resolve() / Path(place).name
    folders = [*_folders(path.parent, earlier, files[0].parent), path.parent]
    names = [*_names(path.name, earlier, files), path.name]
    paths = (folder / name for folder, name in product(folders, names))
    found = next((own for own in paths if files_named(str(own))), path)
    return join if found == path else str(found) + join.removeprefix(place)


def _folders(folder: Path, earlier: Sequence[Path], new: Path) -> list[Path]:
    """From september/ to october/, if the joined file was in or under its source's folder."""
    old = next(
        (own for own in (folder, *folder.parents) if own in {f.parent for f in earlier}), None
    )
    return [new / folder.relative_to(old)] if old else []


def _names(name: str, earlier: Sequence[Path], files: Sequence[Path]) -> Iterator[str]:
    """From lines_09.csv to lines_10.csv, if orders_09.csv has become orders_10.csv."""
    old_names = {file.name for file in earlier}
    if len(old_names) != 1 or len(files) != 1:
        return
    old, new = (re.findall(r"\d+|[^\W\d_]+|.", own) for own in (*old_names, files[0].name))
    start = _shared_start(old, new)
    end = _shared_start(old[start:][::-1], new[start:][::-1])
    was, now = ("".join(words[start : len(words) - end]) for words in (old, new))
    for found in re.finditer(rf"(?<!\d){re.escape(was)}(?!\d)", name) if was else ():
        before, after = name[: found.start()], name[found.end() :]
        # What stands before it tells the month of 2026-09-09 from the day.
        if name.count(was) == 1 or before.endswith("".join(old[max(start - 2, 0) : start])):
            yield before + now + after


def _shared_start(one: list[str], other: list[str]) -> int:
    return sum(takewhile(bool, map(str.__eq__, one, other)))
