"""Every query and table definition, one a file.

Values are bound as `$parameters`. Where column names vary, a file is a Jinja template and passes
them through the `ident` filter. `literal` is for the statements that cannot take parameters.
"""

from functools import cache
from importlib.resources import files
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from jinja2 import Environment

Row = dict[str, Any]
"""A row of a table, by column name."""


def ident(name: str) -> str:
    """Quote a table or column name."""
    return '"' + name.replace('"', '""') + '"'


def literal(value: object) -> str:
    """Quote a value as a string constant."""
    return "'" + str(value).replace("'", "''") + "'"


def load(name: str) -> str:
    """The text of a file, such as `store/runs` for sql/store/runs.sql."""
    return files(__name__).joinpath(f"{name}.sql").read_text(encoding="utf-8")


def names_in(folder: str) -> list[str]:
    """The names of a folder's files, in order and without their ending."""
    entries = files(__name__).joinpath(folder).iterdir()
    return sorted(entry.name.removesuffix(".sql") for entry in entries)


def render(name: str, /, **context: object) -> str:
    """The text of a template, filled in."""
    return _templates().get_template(name).render(context)


@cache
def _templates() -> "Environment":
    from jinja2 import Environment, FunctionLoader, StrictUndefined

    from segmentry.template_cache import template_cache

    templates = Environment(
        loader=FunctionLoader(load),
        bytecode_cache=template_cache(),
        extensions=["jinja2.ext.do"],
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters.update(ident=ident, literal=literal)
    return templates
