"""Getting a source's password to the flow without Prefect storing it."""

from dataclasses import replace
from datetime import date
from pathlib import Path
from typing import Any
from urllib.parse import quote

from segmentry.errors import InputError
from segmentry.settings.job import Job
from segmentry.sources.readers.postgres import is_url, redact


def shown(value: Any) -> Any:
    """A parameter as it may be stored."""
    if isinstance(value, dict):
        return {key: shown(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [shown(item) for item in value]
    if isinstance(value, str | Path | date):
        return redact(str(value))
    return value if isinstance(value, int | float | None) else f"<{type(value).__name__}>"


def with_block_password(job: Job) -> Job:
    """The job with the password from its Secret block, if it names one, in its URL."""
    name = job.settings.password_block
    if name is None:
        return job
    from prefect.blocks.system import Secret

    try:
        block: Any = Secret.load(name)
    except ValueError:
        raise InputError(f'--password-block: Prefect has no Secret block "{name}".') from None
    # block.get() would parse the text as JSON, and turn the password 1234.50 into 1234.5.
    password = quote(str(block.value.get_secret_value()), safe="")
    sources = [
        f"{source}{'&' if '?' in str(source) else '?'}password={password}"
        if is_url(source)
        else source
        for source in job.sources
    ]
    return replace(job, sources=tuple(sources))
