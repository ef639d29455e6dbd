"""The settings as command-line options. Their values stay text until Settings checks them."""

from argparse import SUPPRESS, ArgumentParser, BooleanOptionalAction, Namespace
from datetime import date
from typing import Any, Literal, get_args, get_origin

from segmentry.flows.commands.places import config_of
from segmentry.flows.prefect_profile import has_prefect_server
from segmentry.settings.job import Job, resolve_job
from segmentry.settings.run import Settings, flag
from segmentry.settings.source import SourceSettings

# Each heading stands before the option that it is keyed by.
_HEADINGS = {
    "table": "the source",
    "customer": "its columns",
    "as_of": "the period",
    "features": "features, markets and memory",
    "weights": "scaling and clustering",
    "anonymous": "outputs and later runs",
    "dask": "Dask and Prefect",
}
_COLUMNS = ("customer", "date", "amount", "quantity", "price", "order", "status", "per")
_REPEATED = {"measures": "NAME=AGGREGATE", "join": "FILE[:KEY]"}
"""Options that are given once for each item, since an item may hold commas."""
_METAVARS = {int: "N", float: "X", date: "DATE", tuple: "A,B", dict: "A=X,B=X"}


def add_job_options(parser: ArgumentParser, settings: type[SourceSettings] = Settings) -> None:
    parser.add_argument(
        "source",
        nargs="*",
        metavar="SOURCE",
        help="CSV, Excel, Parquet, JSON Lines, DuckDB or SQLite files, a Postgres URL, "
        "or - for standard input.",
    )
    add_settings(parser, settings)


def add_settings(parser: ArgumentParser, settings: type[SourceSettings] = Settings) -> None:
    group = parser.add_argument_group()
    for name, field in settings.model_fields.items():
        if name in _HEADINGS:
            group = parser.add_argument_group(_HEADINGS[name])
        about = " ".join(str(field.description).split())
        if field.default:
            about += f" Default: {field.default}."
        if field.annotation is bool:
            group.add_argument(
                flag(name), action=BooleanOptionalAction, default=SUPPRESS, help=about
            )
        else:
            metavar = _metavar(field.annotation) or ("COLUMN" if name in _COLUMNS else "TEXT")
            metavar = _REPEATED.get(name, metavar)
            group.add_argument(
                flag(name),
                *(["-k"] if name == "k" else []),
                action="append" if get_origin(field.annotation) in (tuple, dict) else "store",
                dest=name,
                metavar=metavar,
                default=SUPPRESS,
                help=about.replace("%", "%%"),
            )


def add_prefect_option(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--prefect",
        action=BooleanOptionalAction,
        help="Run as a Prefect flow, starting a server if need be. Implied by PREFECT_API_URL, in "
        "the environment or a Prefect profile.",
    )


def given_settings(arguments: Namespace) -> dict[str, object]:
    """`--keep a --keep b` means `--keep a,b`."""
    return {
        name: ",".join(value) if isinstance(value, list) and name not in _REPEATED else value
        for name, value in vars(arguments).items()
        if name in Settings.model_fields
    }


def job_of(arguments: Namespace) -> Job:
    return resolve_job(
        arguments.source, arguments.out, config_of(arguments), given_settings(arguments)
    )


def wants_prefect(arguments: Namespace, job: Job) -> bool:
    needs = job.settings.dask or job.settings.password_block
    return bool(needs or (has_prefect_server() if arguments.prefect is None else arguments.prefect))


def _metavar(annotation: Any) -> str | None:
    """What to show for a value of this type, or None for plain text."""
    kind = get_origin(annotation) or annotation
    if kind is Literal:
        return "|".join(get_args(annotation))
    parts = get_args(annotation)[:1]  # Of `T | None` or `Annotated[T, ...]`.
    return _METAVARS.get(kind) or (_metavar(parts[0]) if parts else None)
