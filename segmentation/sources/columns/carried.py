"""The columns that ride along with a customer: --keep, --describe-by and --per."""

from collections.abc import Collection
from dataclasses import dataclass

from segmentry.errors import InputError
from segmentry.settings.source import SourceSettings
from segmentry.sources.parsing.table import Column, Table

NO_MARKET = "(none)"


@dataclass(frozen=True)
class Carried:
    """The columns that the options name."""

    kept: tuple[Column, ...]
    described_by: tuple[Column, ...]
    market: Column | None

    @property
    def shown(self) -> list[Column]:
        """Those that go into `Customers.values`."""
        return list(dict.fromkeys([*self.kept, *self.described_by]))

    def refuse_names(self, taken: Collection[str]) -> None:
        """Refuse a column that would share its name with a computed one."""
        for column in self.shown:
            if column.name.lower() in taken:
                raise InputError(
                    f'The column "{column.name}" cannot be kept or described by, because a '
                    "measure of the orders has that name. Rename it in the source."
                )


def carried_columns(table: Table, settings: SourceSettings) -> Carried:
    """The columns for --keep, --describe-by and --per."""

    def columns(names: tuple[str, ...], option: str) -> tuple[Column, ...]:
        return tuple(dict.fromkeys(table.column(name, option) for name in names))

    return Carried(
        columns(settings.keep, "--keep"),
        columns(settings.describe_by, "--describe-by"),
        table.column(settings.per, "--per") if settings.per else None,
    )
