"""schedule(): the flow, served on a schedule."""

import logging
import os
from pathlib import Path

from segmentry.errors import InputError, SegmentryError
from segmentry.flows.terminal import print_lines, printable
from segmentry.settings.job import Job, resolve_job
from segmentry.sources.readers.postgres import refuse_keywords, split_password

_log = logging.getLogger(__name__)


def schedule(
    source: object = None,
    *,
    cron: str,
    timezone: str = "UTC",
    port: int = 4200,
    out: Path | str | None = None,
    config: Path | str | None = None,
    **options: object,
) -> None:
    """Serve the flow until Ctrl-C. The other keywords are the options of `segmentry run`."""
    job = resolve_job(source, out, config, options)
    for named in job.sources:  # Or Prefect would store it among the deployment's parameters.
        refuse_keywords(named)
    if job.settings.force or not job.is_named:
        raise InputError(
            "A schedule can use neither --force, which would renumber the segments at each run, "
            "nor standard input or a table in memory."
        )

    from segmentry.flows.orchestration.server import prefect_server
    from segmentry.flows.orchestration.serving import cron_schedule, next_times, serve

    timetable = cron_schedule(cron, timezone)
    _try_source(job)
    # Only what the caller gave: each run reads the config file afresh.
    given = job.settings.given()
    parameters: dict[str, object] = {
        "out": str(job.folder.absolute()),
        "options": {name: given[name] for name in options if options[name] is not None},
    }
    if config:
        parameters["config"] = str(Path(config).absolute())
    if source:
        parameters["source"] = _without_passwords(job)
    with prefect_server(port) as address:
        times = ", ".join(f"{time:%a %Y-%m-%d %H:%M}" for time in next_times(timetable))
        print_lines(
            [
                f"Prefect UI: {address}",
                f"Next runs ({timezone}): {times}",
                "Ctrl-C stops the schedule.",
            ]
        )
        serve(timetable, job.folder.absolute(), parameters)


def _try_source(job: Job) -> None:
    """A fault should show now, not on Monday. But the export may arrive later, so none is fatal."""
    from segmentry.flows.destinations import inheritance_in
    from segmentry.flows.rereading import read_inheriting
    from segmentry.sources.reading import Source, open_source

    def opened(job: Job) -> Source:
        with open_source(list(job.sources), job.settings) as source:
            return source

    try:
        if not job.settings.password_block:
            read_inheriting(job, inheritance_in(job), opened)
    except SegmentryError as error:
        _log.warning("%s", printable(f"! A run would fail at present. {error}"))


def _without_passwords(job: Job) -> list[str]:
    sources, passwords = zip(*(split_password(str(s)) for s in job.anchored().sources), strict=True)
    for password in filter(None, passwords):
        os.environ["PGPASSWORD"] = password  # The runs inherit it, and Prefect never sees it.
    return list(sources)
