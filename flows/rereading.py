"""Reading a source as the stored run read its own."""

import logging
from collections.abc import Callable, Mapping
from typing import Any, TypeVar

from segmentry.errors import InputError
from segmentry.settings.job import Job
from segmentry.settings.run import Settings
from segmentry.settings.source import SourceSettings
from segmentry.sources.reading import Source, open_source

Result = TypeVar("Result")

# These give the features their meaning. The other options of the stored run describe its file.
_DEFINING = ("features", "window_days", "per", "where")
_log = logging.getLogger(__name__)


def read_as_stored(
    job: Job, settings: Mapping[str, Any], kind: str, use: Callable[[Source], Result]
) -> Result:
    """Use the job's source under a stored run's `settings`, whose source had rows of this `kind`.

    The job's own options win. If the stored ones do not fit, the columns are recognised afresh.
    """

    def attempt(names: tuple[str, ...], use: Callable[[Source], Any]) -> Any:
        stored = {name: settings[name] for name in names if settings.get(name)}
        given = job.settings.model_dump(exclude_unset=True, exclude={"features"})
        with open_source(list(job.sources), Settings.parse(stored | given)) as source:
            return use(source)

    def noting_columns(source: Source) -> Result:
        columns = ", ".join(f'{role} = "{name}"' for role, name in source.columns.items())
        result = use(source)
        _log.warning("The stored run's options do not fit this source. Its columns: %s.", columns)
        return result

    result: Result
    try:
        names = set(SourceSettings.model_fields) - {"as_of", "describe_by"}
        result = attempt(tuple(names), use)
    except InputError:
        if not job.is_rereadable:
            raise
        # A table of ready features has had its orders filtered already.
        is_ready = kind == "orders" != attempt(("features",), lambda source: source.rows)
        result = attempt(("features", "per") if is_ready else _DEFINING, noting_columns)
    return result
