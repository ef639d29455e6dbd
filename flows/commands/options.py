"""The settings as command-line options. Their values stay text until Settings checks them."""

import os
from argparse import SUPPRESS, ArgumentParser, BooleanOptionalAction, Namespace
from typing import Literal, get_args, get_origin

from segmentry.settings.config_file import Job, resolve_job
from segmentry.settings.run import Settings, flag
from segmentry.settings.source import SourceSettings

# Each heading stands before the option that it is keyed by.
_HEADINGS = {
    "table": "the source",
    "customer": "its columns",
    "as_of": "the period",
    "features": "features and markets",
    "password_block": "scaling and clustering",
    "anonymous": "outputs and later runs",
}


def add_job_options(parser: ArgumentParser, settings: type[SourceSettings] = Settings) -> None:
    parser.add_argument(
        "source",
        nargs="*",
        metavar="SOURCE",
        help="CSV, Excel, Parquet, JSON Lines, DuckDB or SQLite files, a Postgres URL, "
        "or - for standard input.",
    )
    parser.add_argument(
        "--config", metavar="FILE", help="A segmentry.toml. The command line wins over it."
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
            metavar = "|".join(_choices(field.annotation)) or "X"
            group.add_argument(
                flag(name), metavar=metavar, default=SUPPRESS, help=about.replace("%", "%%")
            )


def add_prefect_option(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--prefect",
        action="store_true",
        help="Run as a Prefect flow, starting a server if need be. Implied by PREFECT_API_URL.",
    )


def given_settings(arguments: Namespace) -> dict[str, object]:
    return {name: value for name, value in vars(arguments).items() if name in Settings.model_fields}


def job_of(arguments: Namespace) -> Job:
    return resolve_job(arguments.source, arguments.out, arguments.config, given_settings(arguments))


def wants_prefect(arguments: Namespace, job: Job) -> bool:
    needs = job.settings.dask or job.settings.password_block
    return bool(arguments.prefect or needs or os.environ.get("PREFECT_API_URL"))


def _choices(annotation: object) -> list[str]:
    if get_origin(annotation) is Literal:
        return [str(choice) for choice in get_args(annotation)]
    return [choice for part in get_args(annotation) for choice in _choices(part)]
