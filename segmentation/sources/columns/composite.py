"""Values that a source spreads over several columns: a date in three, or a name in two."""

from segmentry import sql
from segmentry.errors import InputError
from segmentry.sources.columns.concepts import concepts_of, words_of
from segmentry.sources.columns.vocabulary import phrase_words
from segmentry.sources.parsing.table import Column, Table
from segmentry.sources.words import name_key

_PARTS = {"date": ("year", "month", "day"), "customer": ("first_name", "last_name")}
_BESIDE = {
    "date": {"order", "purchase", "sales", "invoice", "created", "date", "id"},
    "customer": {"customer", "billing", "name"},
}


def named_column(table: Table, role: str, name: str) -> Column:
    """The column that an option names. For a date or customer, it may name several."""
    is_one = name_key(name) in {name_key(column.name) for column in table.columns}
    if is_one or role not in _PARTS or "," not in name:
        return table.column(name, f"--{role}")
    parts = [table.column(part.strip(), f"--{role}") for part in name.split(",")]
    if role == "date":
        parts = _in_order(role, parts) or parts
        if len(parts) != 3:
            raise InputError("--date takes one column, or three: the year, the month and the day.")
    return _joined(role, parts)


def spread_column(table: Table, role: str) -> Column | None:
    """The year, month and day as a date, or the first and last name as a customer."""
    parts = _in_order(role, table.columns)
    return _joined(role, parts) if parts and all(map(table.values, parts)) else None


def _in_order(role: str, columns: list[Column]) -> list[Column]:
    """The one column for each part, or none at all."""
    found = []
    for part in _PARTS[role]:
        fitting = [
            column
            for column in columns
            if _is_part(role, set(phrase_words(part).split("|")), column)
        ]
        if len(fitting) != 1:
            return []
        found += fitting
    return found


def _is_part(role: str, names: set[str], column: Column) -> bool:
    words = words_of(column.name)
    if role == "date" and {"day", "month"} <= set(words) and "day" in names:
        words.remove("month")  # As in day_of_month.
    rest = " ".join(word for word in words if word not in names)
    return bool(names & set(words)) and concepts_of(rest) <= _BESIDE[role]


def _joined(role: str, parts: list[Column]) -> Column:
    ref = sql.render("staging/composite", parts=parts, is_date=role == "date").strip()
    return Column(",".join(part.name for part in parts), ref, "text", parts=tuple(parts))
