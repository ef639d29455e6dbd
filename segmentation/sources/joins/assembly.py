"""From the sources and the joins that were named to one table."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from itertools import product

from segmentry.errors import InputError
from segmentry.settings.joins import InheritedJoin, Join, TableInMemory, parse_join
from segmentry.settings.source import SourceSettings
from segmentry.sources.columns.concepts import concepts_of
from segmentry.sources.columns.ranks import rank
from segmentry.sources.columns.roles import candidates
from segmentry.sources.engine import Engine
from segmentry.sources.joins import nested
from segmentry.sources.joins.coverage import refuse_if_stale
from segmentry.sources.joins.file_query import query_files
from segmentry.sources.joins.keys import JoinKey, find_key
from segmentry.sources.joins.lines import JoinedLines, join_lines, order_total, share_totals
from segmentry.sources.joins.lookups import add_lookup
from segmentry.sources.joins.names import Heading
from segmentry.sources.joins.related import orders_among, related_to
from segmentry.sources.parsing.fields import fields_of, names_of
from segmentry.sources.parsing.table import Table
from segmentry.sources.readers import opening
from segmentry.sources.readers.part import Part
from segmentry.sources.words import listed, name_key


@dataclass(frozen=True)
class OtherTable:
    """A table that is to be joined to the source."""

    table: Table
    key: str | None = None
    is_optional: bool = False
    """Whether it was only found in the database, so that the run can do without it."""
    inherited_as_of: date | None = None


def open_table(
    engine: Engine, name: str, sources: Sequence[object], settings: SourceSettings
) -> tuple[Table, SourceSettings]:
    """The source with all that is joined to it, and the settings with what the joins settled."""
    source, *others = _source_tables(engine, name, sources, settings)
    if settings.join:
        others = [other for other in others if not other.is_optional]
        others += _named_tables(engine, sources, settings)
    tables = [source, *others]
    if not Heading.of(source.table).holds_orders and not _has_order_column(source.table):
        # Customers were named first, and their orders joined to them.
        source = next((t for t in others if Heading.of(t.table).holds_orders), source)
    if source is not tables[0]:
        tables[0].table.make_other()
    source.table.make_source()
    return _join_all(source.table, [t for t in tables if t is not source], settings)


def _source_tables(
    engine: Engine, name: str, sources: Sequence[object], settings: SourceSettings
) -> list[OtherTable]:
    """The tables that the sources stand for, with the orders first."""
    if settings.query and not opening.are_databases(sources):
        parts = opening.open_parts(engine, sources, settings.model_copy(update={"query": None}))
        return [OtherTable(Table(engine, name, [query_files(engine, name, parts, settings)]))]
    if not settings.query and not settings.table:
        headings = [Heading(*item) for item in opening.tables_in(engine, sources).items()]
        if len(headings) > 1 and (orders := orders_among(headings)):
            return [
                OtherTable(_open(engine, sources, heading.title, settings), is_optional=True)
                for heading in (orders, *related_to(orders, headings))
            ]
    parts = opening.open_parts(engine, sources, settings)
    groups = _by_columns(engine, parts)
    if len(groups) == 1:
        return [OtherTable(Table(engine, name, parts))]
    names = (listed([part.name for part in group], 3, quote="") for group in groups)
    tables = [Table(engine, n, own, is_source=False) for n, own in zip(names, groups, strict=True)]
    of_orders = [heading for heading in map(Heading.of, tables) if heading.holds_orders]
    if len(of_orders) > len({heading.holds_lines for heading in of_orders}):
        fields_of(engine, parts)  # Two exports of orders are not joined. This says how they differ.
    return [OtherTable(table) for table in sorted(tables, key=_likeness_to_orders, reverse=True)]


def _by_columns(engine: Engine, parts: list[Part]) -> list[list[Part]]:
    """Files with the same columns are one table. So are those that differ in only a few, which
    `Table` refuses by name: they are two versions of one export."""
    groups: dict[frozenset[str], list[Part]] = {}
    for part in parts:
        own = frozenset(map(name_key, names_of(engine, part))) if len(parts) > 1 else frozenset()
        alike = (names for names in groups if len(names & own) > 0.6 * len(names | own))
        groups.setdefault(next(alike, own), []).append(part)
    return list(groups.values())


def _likeness_to_orders(table: Table) -> tuple[bool, ...]:
    heading = Heading.of(table)
    has_customer = heading.has("customer")
    return (
        heading.holds_orders,
        has_customer and _has_order_column(table),
        heading.is_titled_orders,
        has_customer and heading.has("amount", "price"),
        has_customer,
    )


def _has_order_column(table: Table) -> bool:
    return bool(candidates(table, "order"))


def _named_tables(
    engine: Engine, sources: Sequence[object], settings: SourceSettings
) -> Iterator[OtherTable]:
    """The tables of --join, less any file that is a source already."""
    read = opening.resolved_files(sources)
    for text in settings.join:
        join = parse_join(text)
        if isinstance(text, TableInMemory):
            yield OtherTable(_open(engine, [text.table], None, settings), join.key)
        elif join.is_in_memory:
            raise InputError("--join was a table in memory. Pass it again, or name a file for it.")
        elif join.table or not (files := opening.resolved_files([join.place])) or files - read:
            table = _open_join(engine, join, sources, settings)
            as_of = text.as_of if isinstance(text, InheritedJoin) else None
            yield OtherTable(table, join.key, inherited_as_of=as_of)


def _open_join(
    engine: Engine, join: Join, sources: Sequence[object], settings: SourceSettings
) -> Table:
    is_file = "://" in join.place or opening.files_named(join.place)
    if not is_file and opening.hold_tables(sources[:1]) and not re.search(r"[/\\]", join.place):
        return _open(engine, sources[:1], join.place, settings)
    return _open(engine, [join.place], join.table, settings)


def _open(
    engine: Engine, sources: Sequence[object], inner: str | None, settings: SourceSettings
) -> Table:
    """A table of its own, or the one called `inner` in a database or workbook."""
    option = "table" if opening.are_databases(sources) else "sheet"
    options = SourceSettings.model_validate({"encoding": settings.encoding, option: inner})
    parts = opening.open_parts(engine, sources, options)
    return Table(engine, opening.name_of(sources), parts, is_source=False)


def _join_all(
    table: Table, others: list[OtherTable], settings: SourceSettings
) -> tuple[Table, SourceSettings]:
    """Join each table as soon as the source has its key: genres can only follow their products."""
    joined: JoinedLines | None = None
    if not any(Heading.of(other.table).holds_lines for other in others if other.key is None):
        joined, settings = _with_nested_lines(table, settings)
        table = joined.table if joined else table
    found: list[str] = []
    while others:
        other, key = _next_join(table, others)
        others.remove(other)
        if key is None:
            _refuse_unless_optional(table, other, _no_key(table, other.table))
            continue
        if other.inherited_as_of:
            refuse_if_stale(table, other.table, key, other.inherited_as_of, settings)
        try:
            if not joined and (pair := _as_orders_and_lines(table, other.table, key, settings)):
                orders, lines, key = pair
                orders.make_source()
                settings = _with_order_key(orders, key, settings)
                joined = join_lines(orders, lines, key, settings)
                table = joined.table
            else:
                add_lookup(table, other.table, key, other.is_optional)
                found += [Heading.of(other.table).title] * other.is_optional
        except InputError as error:
            _refuse_unless_optional(table, other, error)
    if found:
        table.notes.append(f"The tables {listed(found, 20)} were joined, to describe the orders.")
    if joined and joined.sums:
        share_totals(joined, settings.decimal)
    if joined and (joined.has_total or not (settings.amount_per or _names_order_total(table))):
        settings = settings.model_copy(update={"amount_per": "line"})
    return table, settings


def _names_order_total(table: Table) -> bool:
    """Whether the lines' amount says that it is their whole order's."""
    concepts = [concepts_of(column.name) for column in candidates(table, "amount")]
    return any(own & {"order", "invoice"} and "line" not in own for own in concepts)


def _with_nested_lines(
    orders: Table, settings: SourceSettings
) -> tuple[JoinedLines | None, SourceSettings]:
    if settings.rows == "customers" or not (column := nested.list_of_lines(orders)):
        return None, settings
    lines, key = nested.unnest(orders, column)
    return join_lines(orders, lines, key, settings), _with_order_key(orders, None, settings)


def _next_join(table: Table, others: list[OtherTable]) -> tuple[OtherTable, JoinKey | None]:
    """The first table that has a key. Lines come first, and keys that are no ids last."""
    failure = None
    ordered = sorted(others, key=lambda other: not _may_be_lines(other.table))
    for takes_any, other in product((False, True), ordered):
        other.table.load()
        try:
            if key := find_key(table, other.table, other.key, takes_any and not other.is_optional):
                return other, key
        except InputError as error:  # A later join may bring the key.
            failure = failure or (None if other.is_optional else error)
    if failure:
        raise InputError(str(failure))
    return others[0], None


def _may_be_lines(table: Table) -> bool:
    return Heading.of(table).holds_lines and _has_order_column(table)


def _as_orders_and_lines(
    source: Table, other: Table, key: JoinKey, settings: SourceSettings
) -> tuple[Table, Table, JoinKey] | None:
    """The two tables as orders and their lines, if that is how they must be joined."""
    if not key.is_of_orders:
        return None
    if Heading.of(other).holds_lines and (key.repeats or not Heading.of(source).holds_lines):
        return source, other, key
    has_money = Heading.of(source).has("amount", "price")
    if key.repeats and not has_money and Heading.of(other).has("amount"):
        return source, other, key  # Such as an order's payments, if nothing else gives its money.
    # Lines that have no money of their own take their order's total.
    if not has_money and not key.repeats and order_total(other, settings):
        source.make_other()
        return other, source, JoinKey(key.right, key.left, key.right_sql, key.left_sql, 1)
    return None


def _with_order_key(orders: Table, key: JoinKey | None, settings: SourceSettings) -> SourceSettings:
    """Among lines, nothing would show any more that a column called "id" is the order's."""
    if settings.order or _has_order_column(orders):
        return settings
    bare = [column for column in orders.columns if name_key(column.name) == "id"]
    column = key.left if key else next(iter(bare), None)
    if column is None or rank("customer", column.name):
        return settings
    return settings.model_copy(update={"order": column.name})


def _no_key(table: Table, other: Table) -> InputError:
    names = listed([column.name for column in other.columns], 12)
    return InputError(
        f"{other.name} has other columns than {table.name} ({names}), and no id column to join "
        "them on. Pass files of one export, or name the key with --join FILE:KEY or "
        "--join FILE:SOURCE_KEY=ITS_KEY."
    )


def _refuse_unless_optional(table: Table, other: OtherTable, error: InputError) -> None:
    if not other.is_optional:
        raise error
    table.notes.append(f"{other.table.name} was not joined. To see why, name it with --join.")
