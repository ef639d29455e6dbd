"""One run's source, output folder and options, from a caller and a config file together."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from segmentry.errors import InputError
from segmentry.settings import DEFAULT_OUT
from segmentry.settings.config_file import Config, anchored, as_tuple, read_config
from segmentry.settings.joins import anchored_join, as_joins, parse_join
from segmentry.settings.run import Settings


@dataclass(frozen=True)
class Job:
    """What to read, where to write, and how."""

    sources: tuple[object, ...]
    out: Path | None
    settings: Settings
    has_config: bool = False
    """A config file is the whole truth for its run, which then inherits nothing."""

    @property
    def folder(self) -> Path:
        return self.out or Path(DEFAULT_OUT)

    @property
    def inputs(self) -> tuple[object, ...]:
        """Everything that the job reads, which no command may write over."""
        joins = self.settings.join
        return *self.sources, *(getattr(j, "table", parse_join(j).place) for j in joins)

    @property
    def is_named(self) -> bool:
        """Whether another process could read the source too."""
        return all(isinstance(source, str | Path) and source != "-" for source in self.inputs)

    @property
    def is_rereadable(self) -> bool:
        return not any(isinstance(source, str) and source == "-" for source in self.inputs)

    def anchored(self) -> "Job":
        """The same job, for a process with another working folder."""
        return replace(self, sources=tuple(anchored(str(s), Path.cwd()) for s in self.sources))


def resolve_job(
    source: object, out: Path | str | None, config: Path | str | None, options: Mapping[str, object]
) -> Job:
    """Merge what a caller gave with the config file. The caller wins."""
    stored = read_config(config) if config else Config((), None, {})
    sources = as_tuple(source) or stored.sources
    if not sources:
        raise InputError("No source: name a file or a URL, or a --config file that has one.")
    folder = stored.out if out is None else out
    given = {key: value for key, value in options.items() if value is not None}
    if "join" in given:  # Later runs inherit the joins, and may start in another folder.
        given["join"] = [anchored_join(join, Path.cwd()) for join in as_joins(given["join"])]
    settings = Settings.parse(stored.options | given)
    return Job(
        sources, None if folder is None else Path(folder).expanduser(), settings, bool(config)
    )
