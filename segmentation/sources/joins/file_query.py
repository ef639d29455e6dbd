"""--query on files, each of which is a table named after it."""

import re
from collections.abc import Sequence

import duckdb

from segmentry.errors import InputError
from segmentry.settings.source import SourceSettings
from segmentry.sources.columns.goods import is_code
from segmentry.sources.columns.ranks import rank
from segmentry.sources.engine import Engine, gist
from segmentry.sources.joins.names import title_of
from segmentry.sources.parsing.condition import ColumnView, views_of
from segmentry.sources.parsing.table import Column, Table
from segmentry.sources.readers.databases import stage_query
from segmentry.sources.readers.part import Part
from segmentry.sources.words import listed, name_key


def query_files(engine: Engine, name: str, parts: Sequence[Part], settings: SourceSettings) -> Part:
    """The result of the query. Files of one name in different folders are one table."""
    assert settings.query
    catalog = f"memory.{engine.new_name()}"
    engine.db.execute(f"create schema {catalog}")
    titles: dict[str, list[Part]] = {}
    for part in parts:
        titles.setdefault(title_of(part.name).lower(), []).append(part)
    for title, own in titles.items():
        table = Table(engine, own[0].name, own, is_source=False)
        table.load()
        if slipped := engine.row("joins/slipped_rows", source=table.raw)[0]:
            raise InputError(
                "{} line {:,} has its values in the wrong columns, ".format(*table.place(slipped))
                + "and --query would lose it. Correct it, or join the files with --join."
            )
        views = [_view(table, column, settings) for column in table.columns]
        for spelling in {
            title,
            re.sub(r"\W+", "_", title),
            "source" if len(titles) == 1 else title,
        }:
            context = {"catalog": catalog, "title": spelling, "source": table.raw}
            engine.rows("joins/file_table", **context, views=views)
    try:
        return stage_query(engine, name, catalog, settings.query)
    except (duckdb.CatalogException, duckdb.BinderException, duckdb.ParserException) as error:
        raise InputError(
            f"--query cannot be run: {gist(error)} The tables are {listed(list(titles), 30)}."
        ) from None


def _view(table: Table, column: Column, settings: SourceSettings) -> ColumnView:
    """A column that the query names is numbers or dates if it holds them. Ids stay as spelled."""
    is_id = is_code(column.name) or rank("customer", column.name) or rank("order", column.name)
    if name_key(column.name) not in name_key(settings.query or "") or is_id:
        return ColumnView(column)
    return views_of(table, column, settings, "--query")[0]
