"""model.sql: a customer's segment id as one expression over the feature columns."""

from segmentry import sql
from segmentry.errors import InputError
from segmentry.store.scoring_sql import ABOUT, Models, case_expression
from segmentry.store.warehouse.dialects import as_double, is_plain, translated


def model_expression(models: Models, dialect: str | None) -> str:
    """Without a dialect, one text that DuckDB, Postgres and MySQL all read alike."""
    if dialect:
        text = translated(case_expression(models, as_double), dialect)
    elif any("\\" in (market or "") for market in models):
        raise InputError(
            "A market has a backslash, which databases read differently. Pass --dialect."
        )
    else:
        text = case_expression(models, _for_any_database)
    return f"/* A customer's segment id: {ABOUT} */\n{text}\n"


def _for_any_database(name: str) -> str:
    """No cast to a double is spelt alike in all, hence 1e0.

    MySQL takes "a name" for text, whose value is 0. Only MySQL runs what is in /*! */.
    """
    if is_plain(name):
        return f"({name} * 1e0)"
    if "*/" in name or "/*" in name or "\\" in name:
        raise InputError(f'Databases quote the feature "{name}" differently. Pass --dialect.')
    return f"(/*! `{name.replace('`', '``')}` + 0 * */ {sql.ident(name)} * 1e0)"
