"""init(): a config file to start from."""

import os
from pathlib import Path

from segmentry.errors import InputError
from segmentry.settings.config_file import CONFIG
from segmentry.settings.config_template import commented_config
from segmentry.settings.job import Job, resolve_job
from segmentry.settings.run import Settings
from segmentry.sources.readers.postgres import split_password
from segmentry.sources.reading import open_source


def init(
    source: object = None,
    *,
    out: Path | str | None = None,
    config: Path | str | None = None,
    **options: object,
) -> dict[str, object]:
    """Write segmentry.toml in the working folder, and give what was recognised in the source."""
    return write_config(resolve_job(source, out, config, options))


def write_config(job: Job) -> dict[str, object]:
    if CONFIG.exists():
        raise InputError(f"{CONFIG} exists already. Edit it, or move it away.")
    if not all(isinstance(source, str | Path) for source in job.inputs):
        raise InputError("A config file needs a source with a name, not a table in memory.")
    with open_source(list(job.sources), job.settings) as source:
        found = {"rows": source.rows, **source.columns, "features": list(source.features)}
    recognised: dict[str, object] = {n: v for n, v in found.items() if n in Settings.model_fields}
    sources = [split_password(str(source))[0] for source in job.sources]
    values = recognised | job.settings.given()
    if job.settings.join:  # Like the source, they are relative to the file.
        values["join"] = [join.removeprefix(f"{Path.cwd()}{os.sep}") for join in job.settings.join]
    with CONFIG.open("x", encoding="utf-8") as file:
        file.write(commented_config(sources, str(job.folder), values))
    return recognised
