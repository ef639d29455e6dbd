"""Refusing a table that was inherited from an earlier export, and lacks the new orders' rows."""

from datetime import date

from segmentry.errors import InputError
from segmentry.settings.source import SourceSettings
from segmentry.sources.columns.composite import named_column, spread_column
from segmentry.sources.columns.roles import candidates
from segmentry.sources.joins.keys import JoinKey
from segmentry.sources.parsing.date_forms import date_form
from segmentry.sources.parsing.table import Column, Table

# A table may always have lacked some keys. It is stale if it lacks more of the new ones than that
# explains: by at least this many, by this share of them, and by three standard deviations.
_FEWEST = 3
_LEAST_SHARE = 0.1


def refuse_if_stale(
    source: Table, other: Table, key: JoinKey, as_of: date, settings: SourceSettings
) -> None:
    """`as_of` is the day of the run that `other` was inherited from."""
    dates = _date_column(source, settings)
    if not dates and not key.is_of_orders:
        return
    if source.engine.row("joins/missing_keys", other=other.raw, key=key)[0] < _FEWEST:
        return
    new, new_missing, old, old_missing = source.engine.row(
        "joins/coverage",
        other=other.raw,
        key=key,
        dates=dates,
        form=dates and date_form(source, dates, settings.date_format, is_thorough=False),
        after=as_of,
        until=settings.as_of,
    )
    usual = old_missing / max(old, 1)
    deviation = (new * usual * (1 - usual)) ** 0.5
    if new_missing - usual * new >= max(_FEWEST, _LEAST_SHARE * new, 3 * deviation):
        raise InputError(
            f"{other.name} does not cover the new orders of {source.name}: it lacks "
            f'{new_missing:,} of the {new:,} values of "{key.left.name}" that are new since '
            f"{as_of}, and {old_missing:,} of the {old:,} earlier ones. Pass --join for each of "
            "the new export's files, or with the same files if they are right."
        )


def _date_column(source: Table, settings: SourceSettings) -> Column | None:
    """None if the dates have yet to be joined."""
    if not settings.date:
        return next(iter(candidates(source, "date")), None) or spread_column(source, "date")
    try:
        return named_column(source, "date", settings.date)
    except InputError:
        return None
