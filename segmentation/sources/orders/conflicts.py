"""A source whose signs point two ways. It is refused, with the total that each reading gives."""

import shlex
from collections.abc import Mapping
from dataclasses import dataclass

from segmentry.settings.source import SourceSettings


@dataclass(frozen=True)
class Alternative:
    """One way to read a source."""

    condition: str
    """When it is the right one, to follow "If"."""
    options: Mapping[str, object]
    """The fields of the settings that choose it."""

    def applied_to(self, settings: SourceSettings) -> SourceSettings:
        return settings.model_copy(update=self.options)

    @property
    def command(self) -> str:
        """The options as they are typed."""
        return " ".join(
            f"--{name.replace('_', '-')} "
            + _quoted(",".join(value) if isinstance(value, tuple) else str(value))
            for name, value in self.options.items()
        )


def _quoted(value: str) -> str:
    """For a shell. SQL's own quotes read best inside double ones, where those are safe."""
    if "'" in value and not set(value) & set("$`!\\"):
        return '"' + value.replace('"', '\\"') + '"'
    return shlex.quote(value)


class ConflictError(Exception):
    """Raised by a stage. The reader tries each alternative, and refuses with their totals."""

    def __init__(self, finding: str, *alternatives: Alternative) -> None:
        super().__init__(finding)
        self.finding, self.alternatives = finding, alternatives


def also_where(settings: SourceSettings, condition: str) -> dict[str, object]:
    """The option that adds a condition to the user's own."""
    return {"where": f"({settings.where}) and {condition}" if settings.where else condition}
