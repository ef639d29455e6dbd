"""Reading a source with the options of a stored run, less those that do not fit it."""

import codecs
import logging
import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Generic, TypeVar

from segmentry.errors import InputError, UnfitOptionError
from segmentry.settings.inheritance import Inheritance, as_typed
from segmentry.settings.job import Job
from segmentry.settings.joins import InheritedJoin, as_joins
from segmentry.settings.run import Settings, flag
from segmentry.settings.scopes import Scope
from segmentry.settings.source import SourceSettings
from segmentry.sources.customer_data import Customers
from segmentry.sources.joins.new_export import in_new_export
from segmentry.sources.reading import Source, open_source
from segmentry.store.database import FILE_NAME, open_store
from segmentry.store.handing_down import inheritance_of
from segmentry.store.protection import files_of

Read = TypeVar("Read", Customers, Source)

_DISPENSABLE = Settings.names_in(Scope.LAYOUT, Scope.PRESENTATION)
# A refusal that advises one of these, when it is in force already, shows that its value is wrong.
_SPELLINGS = ("encoding", "date_format", "decimal")
OF_CUSTOMERS = {"as_of", "window_days", "features", "measures", "keep", "describe_by"}
"""Options that would only narrow the orders, or add nothing to them."""
_MEASURED_ROLES = {"amount", "quantity", "price", "date", "order", "status"}
_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Reread(Generic[Read]):
    found: Read
    settings: Settings
    """The job's own, over those inherited."""
    inheritance: Inheritance
    """What was inherited in the end."""


def read_inheriting(
    job: Job, inheritance: Inheritance, read: Callable[[Job], Read]
) -> Reread[Read]:
    """Read the job's source with its own options and the inherited ones.

    An option that only describes the earlier file, or adds a column to the outputs, is dropped if
    this source does not have what it names. One that defines the customers never is.
    """
    fitting = inheritance = _for_job(inheritance, job)
    dropped: dict[str, object] = {}
    if "encoding" in fitting.options and _is_utf_8(job):  # Read as Latin-1, it would not fail.
        dropped["encoding"] = fitting.options["encoding"]
        fitting = fitting.without("encoding")
    while True:
        try:
            settings = fitting.under(job.settings)
            found = read(replace(job, settings=settings))
            break
        except InputError as error:
            misfit = _misfit(error, fitting) if job.is_rereadable else None
            if misfit is None:
                raise _with_origin(error, fitting) from None
            option, item = misfit
            fitting = fitting.without(option, item)
            dropped[option] = _lost(inheritance.options[option], fitting.options.get(option))
    if dropped:
        _refuse_redefinition(dropped, inheritance, found.columns)
        _log.warning(
            "Run %s had %s, which does not fit this source and is not used. Its columns: %s.",
            inheritance.run_id,
            as_typed(dropped),
            ", ".join(f'{role} = "{name}"' for role, name in found.columns.items()),
        )
    return Reread(found, settings, fitting)


def all_inputs(job: Job) -> tuple[object, ...]:
    """What the job reads, with the joins that it would inherit from its folder."""
    if not (job.folder / FILE_NAME).exists():
        return job.inputs
    with open_store(job.folder) as connection:
        inheritance = _for_job(inheritance_of(connection).only({"join"}), job)
    return replace(job, settings=inheritance.under(job.settings)).inputs


def for_rereading(inheritance: Inheritance) -> Inheritance:
    """Only the options that say how to read, for commands that fit no model."""
    return inheritance.only(SourceSettings.model_fields.keys() - {"describe_by"})


def for_orders(inheritance: Inheritance) -> Inheritance:
    """Only the options that say which orders count, for commands that measure no customer."""
    return inheritance.only(SourceSettings.model_fields.keys() - OF_CUSTOMERS)


def has_one_row_a_customer(job: Job) -> bool:
    """Whether the source, read with the job's options alone, is a table of customers."""
    try:
        with open_source(list(job.sources), job.settings) as source:
            return source.rows == "customers"
    except InputError:
        return False


def _for_job(inheritance: Inheritance, job: Job) -> Inheritance:
    """What the job takes over. Its joins are the new export's own files, where it has them."""
    inheritance = inheritance.for_run(job.settings)
    if "join" not in inheritance.options:
        return inheritance
    joins = []
    for stored in as_joins(inheritance.options["join"]):
        join = in_new_export(stored, inheritance.files, job.sources)
        if inheritance.as_of:
            join = InheritedJoin(join)
            join.as_of = inheritance.as_of
        joins.append(join)
    return replace(inheritance, options={**inheritance.options, "join": joins})


def _is_utf_8(job: Job) -> bool:
    """Whether the first file starts as UTF-8 beyond ASCII, which other encodings hardly ever do."""
    for path in filter(Path.is_file, files_of(job.sources)[:1]):
        with suppress(OSError, UnicodeError), path.open("rb") as file:
            return not codecs.getincrementaldecoder("utf-8")().decode(file.read(2**24)).isascii()
    return False


def _misfit(error: InputError, inheritance: Inheritance) -> tuple[str, str | None] | None:
    """The inherited option, and the name in it, that caused a refusal and can be dropped."""
    for option in inheritance.options.keys() & _DISPENSABLE:
        if isinstance(error, UnfitOptionError):
            if error.flag == flag(option):
                return option, error.value
        elif option in _SPELLINGS and re.search(rf"{flag(option)}\b", str(error)):
            return option, None
    return None


def _lost(before: object, after: object) -> object:
    if isinstance(before, list) and isinstance(after, list):
        return [item for item in before if item not in after]
    return before


def _with_origin(error: InputError, inheritance: Inheritance) -> InputError:
    if not inheritance.options:
        return error
    named = [name for name in inheritance.options if re.search(rf"{flag(name)}\b", str(error))]
    return InputError(
        f"{error} Inherited from run {inheritance.run_id}: {as_typed(inheritance.options)}. "
        f"--reset {','.join(named).replace('_', '-') or 'NAME'} drops an option."
    )


def _refuse_redefinition(
    dropped: dict[str, object], inheritance: Inheritance, columns: dict[str, str]
) -> None:
    """Another export may name every column differently. But when the same export has lost the one
    that the user chose, another in its place measures something else."""
    lost = [role for role in dropped if role in _MEASURED_ROLES]
    others = {role: name for role, name in inheritance.columns.items() if role not in lost}
    if lost and others.items() <= columns.items():
        raise InputError(
            f"Run {inheritance.run_id} had {as_typed({role: dropped[role] for role in lost})}, and "
            "this source has no such column. Without it the customers would be measured "
            f"differently. Pass {flag(lost[0])} with the column that replaces it, or "
            f"--reset {','.join(lost)}."
        )
