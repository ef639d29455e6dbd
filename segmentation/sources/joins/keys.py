"""The key on which a table is joined, and whether its values repeat."""

from dataclasses import dataclass

from segmentry import sql
from segmentry.errors import InputError
from segmentry.sources.columns.concepts import concepts_of
from segmentry.sources.columns.ranks import rank
from segmentry.sources.joins.names import Heading, key_names
from segmentry.sources.parsing.ids import id_form
from segmentry.sources.parsing.table import Column, Table
from segmentry.sources.words import listed, name_key


@dataclass(frozen=True)
class JoinKey:
    """A column of the source and one of another table, each with SQL that makes them comparable."""

    left: Column
    right: Column
    left_sql: str
    right_sql: str
    repeats: int
    """How many values are on several rows of the other table that differ."""

    @property
    def is_of_orders(self) -> bool:
        return bool(rank("order", self.left.name) or rank("order", self.right.name))


def find_key(source: Table, other: Table, told: str | None, takes_any: bool) -> JoinKey | None:
    """The key that was told, as KEY or LEFT=RIGHT, or else the id column that the two share.

    With `takes_any`, a shared column that is no id will do. None if there is no such column.
    """
    heading = Heading.of(other)
    pairs = key_names(Heading.of(source), heading)
    if told:
        pairs = _told_pairs(source, other, told, pairs)
    elif takes_any and not pairs:
        own = {name_key(column.name): column.name for column in source.all_columns}
        shared = (name for name in heading.names if not _says_nothing(name))
        pairs = [(own[name_key(name)], name) for name in shared if name_key(name) in own]
    keys = [_key(source, other, left, right) for left, right in pairs]

    def fitness(key: JoinKey) -> tuple[bool, bool, bool, bool]:
        is_own = heading.is_key(key.left.name) or heading.is_key(key.right.name)
        of_lines = key.is_of_orders and heading.holds_lines
        return of_lines, is_own, not key.repeats, "id" in concepts_of(key.left.name)

    best = [key for key in keys if fitness(key) == max(map(fitness, keys))]
    if len(best) > 1:
        names = listed([key.left.name for key in best], last="or")
        raise InputError(
            f"{other.name} could be joined on {names}. Pass --join {other.name}:KEY with one."
        )
    return best[0] if best else None


def repeats_in(table: Table, key_sql: str, within_files: bool = False) -> tuple[int, str]:
    """How many values of a key are on several rows that differ, and where the first such row is."""
    count, line = table.engine.row(
        "joins/repeats", source=table.raw, key=key_sql, within_files=within_files
    )
    return count, "{} line {:,}".format(*table.place(line)) if count else ""


def _says_nothing(name: str) -> bool:
    """Whether two tables may both have a column of this name with no link between them."""
    roles = ("amount", "price", "quantity", "date", "status", "currency")
    return concepts_of(name) in ({"id"}, {"name"}) or any(rank(role, name) for role in roles)


def _told_pairs(
    source: Table, other: Table, told: str, likely: list[tuple[str, str]]
) -> list[tuple[str, str]]:
    left, _, right = told.partition("=")
    named = [pair for pair in likely if name_key(told) in map(name_key, pair)]
    return named[:1] or [(left, right or left)]


def _key(source: Table, other: Table, left_name: str, right_name: str) -> JoinKey:
    left, right = source.column(left_name, "--join"), other.column(right_name, "--join")
    as_text = not left.kind == right.kind == "integer"
    left_sql, right_sql = (
        sql.render("joins/key", column=column, form=id_form(table, column), as_text=as_text).strip()
        for table, column in ((source, left), (other, right))
    )
    return JoinKey(left, right, left_sql, right_sql, repeats_in(other, right_sql)[0])
