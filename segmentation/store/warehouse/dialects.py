"""Translating DuckDB's SQL into another database's."""

import re
from functools import cache

import sqlglot
from sqlglot import exp
from sqlglot.errors import ErrorLevel, SqlglotError

from segmentry import sql
from segmentry.errors import InputError
from segmentry.store.database import connect

DIALECTS = {
    "duckdb": "duckdb",
    "postgres": "postgres",
    "mysql": "mysql",
    "sqlite": "sqlite",
    "bigquery": "bigquery",
    "snowflake": "snowflake",
    "redshift": "redshift",
    "sqlserver": "tsql",
}
"""sqlglot's name for each."""

_OTHER_SPELLINGS = {
    "postgresql": "postgres",
    "mariadb": "mysql",
    "tsql": "sqlserver",
    "mssql": "sqlserver",
}
# sqlglot writes these for every dialect, though some databases have nothing like them.
_QUANTILES = (exp.Median, exp.Quantile, exp.PercentileCont, exp.PercentileDisc, exp.Mode)
_SPREADS = (exp.Stddev, exp.StddevSamp, exp.StddevPop, exp.Variance, exp.VariancePop, exp.Corr)
_LACKING: dict[str, tuple[type[exp.Expr], ...]] = {
    "mysql": _QUANTILES,
    "sqlite": (*_QUANTILES, *_SPREADS, exp.RegexpLike, exp.RegexpFullMatch),
    "sqlserver": _QUANTILES,
    "bigquery": _QUANTILES,
}


def dialect_named(word: str) -> str:
    name = re.sub(r"[\s_-]", "", word.lower())
    name = _OTHER_SPELLINGS.get(name, name)
    if name not in DIALECTS:
        raise InputError(f'--dialect "{word}" is unknown. There are: {", ".join(DIALECTS)}.')
    return name


def column(name: str) -> str:
    """A name, quoted only if it must be: Snowflake and others keep an unquoted name in capitals."""
    return name if is_plain(name) else sql.ident(name)


def as_double(name: str) -> str:
    return f"cast({column(name)} as double)"


def is_plain(name: str) -> bool:
    return re.fullmatch("[a-z][a-z0-9_]*", name) is not None and name not in _reserved_words()


def parsed(text: str, what: str) -> exp.Expr:
    """One of the user's own expressions. `what` names it in a refusal."""
    try:
        return sqlglot.parse_one(text, read="duckdb")
    except SqlglotError:
        raise InputError(f"{what} cannot be translated. Write it in standard SQL.") from None


def translated(text: str, dialect: str) -> str:
    return sqlglot.transpile(text, read="duckdb", write=DIALECTS[dialect], pretty=True)[0]


def refuse_untranslatable(expression: exp.Expr, dialect: str, what: str) -> None:
    """Better now than in the warehouse, or than a function that means something else there."""
    if dialect == "duckdb":
        return
    try:
        expression.sql(DIALECTS[dialect], unsupported_level=ErrorLevel.RAISE)
        lacking = expression.find(exp.Anonymous, *_LACKING.get(dialect, ()))
    except SqlglotError:
        lacking = expression
    if lacking:
        raise InputError(
            f"{what} has {lacking.sql('duckdb')}, which cannot be written for {dialect}. Compute "
            "the features there yourself, and export --to model.sql to score them."
        )


@cache
def _reserved_words() -> frozenset[str]:
    with connect() as connection:
        query = "select keyword_name from duckdb_keywords() where keyword_category != 'unreserved'"
        words = {word for (word,) in connection.execute(query).fetchall()}
    for name in DIALECTS.values():
        words |= sqlglot.Dialect.get_or_raise(name).generator_class.RESERVED_KEYWORDS
    return frozenset(words)
