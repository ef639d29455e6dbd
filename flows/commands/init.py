"""segmentry init."""

from argparse import ArgumentParser, Namespace

from segmentry.flows.commands.options import add_job_options, job_of
from segmentry.flows.terminal import print_lines
from segmentry.settings.config_file import CONFIG
from segmentry.sources.readers.postgres import split_password

USAGE = "SOURCE... [options]"


def configure(parser: ArgumentParser) -> None:
    add_job_options(parser)


def execute(arguments: Namespace) -> None:
    from segmentry.flows.configuring import write_config

    job = job_of(arguments)
    values = write_config(job)
    print_lines(
        f"{name}: {', '.join(value) if isinstance(value, list) else value}"
        for name, value in values.items()
    )
    if any(split_password(str(source))[1] for source in job.sources):
        print("The password is left out of the file. Put it in PGPASSWORD.")
    print(f"Wrote {CONFIG}. Next: segmentry run")
