"""segmentry init."""

from argparse import ArgumentParser, Namespace

from segmentry.errors import InputError
from segmentry.flows.commands.options import add_job_options, job_of
from segmentry.flows.terminal import print_lines
from segmentry.settings.config_file import CONFIG
from segmentry.settings.config_template import commented_config
from segmentry.settings.run import Settings
from segmentry.sources.readers.postgres import split_password

USAGE = "SOURCE... [options]"


def configure(parser: ArgumentParser) -> None:
    add_job_options(parser)


def execute(arguments: Namespace) -> None:
    from segmentry.sources.reading import open_source

    if CONFIG.exists():
        raise InputError(f"{CONFIG} exists already. Edit it, or move it away.")
    job = job_of(arguments)
    with open_source(list(job.sources), job.settings) as source:
        found = {"rows": source.rows, **source.columns, "features": list(source.features)}
    values = {name: value for name, value in found.items() if name in Settings.model_fields}
    sources, passwords = zip(*(split_password(str(source)) for source in job.sources), strict=True)
    with CONFIG.open("x", encoding="utf-8") as file:
        file.write(commented_config(sources, str(job.folder), values | job.settings.given()))
    print_lines(
        f"{name}: {', '.join(value) if isinstance(value, list) else value}"
        for name, value in values.items()
    )
    if any(passwords):
        print("The password is left out of the file. Put it in PGPASSWORD.")
    print(f"Wrote {CONFIG}. Next: segmentry run")
