"""segmentry.toml: reading it, and writing a commented one."""

import textwrap
import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import tomli_w

from segmentry.errors import InputError
from segmentry.settings import DEFAULT_OUT
from segmentry.settings.run import Settings


@dataclass(frozen=True)
class Job:
    """What to read, where to write, and how."""

    sources: tuple[object, ...]
    out: Path | None
    settings: Settings

    @property
    def folder(self) -> Path:
        return self.out or Path(DEFAULT_OUT)

    @property
    def is_named(self) -> bool:
        """Whether another process could read the source too."""
        return all(isinstance(source, str | Path) and source != "-" for source in self.sources)

    def anchored(self) -> "Job":
        """The same job, for a process with another working folder."""
        return replace(self, sources=tuple(anchored(str(s), Path.cwd()) for s in self.sources))


def resolve_job(
    source: object, out: Path | str | None, config: Path | str | None, options: Mapping[str, object]
) -> Job:
    """Merge what a caller gave with the config file. The caller wins."""
    stored = _read(Path(config)) if config else {}
    stored_sources, stored_out = _as_tuple(stored.pop("source", None)), stored.pop("out", None)
    folder = Path(config or "").absolute().parent
    sources = _as_tuple(source) or tuple(anchored(str(name), folder) for name in stored_sources)
    if not sources:
        raise InputError("No source: name a file or a URL, or a --config file that has one.")
    if out is None and stored_out is not None:
        out = anchored(str(stored_out), folder)
    given = {key: value for key, value in options.items() if value is not None}
    return Job(sources, None if out is None else Path(out), Settings.parse(stored | given))


def anchored(source: str, folder: Path) -> str:
    """A path or glob, taken as relative to a folder. URLs and standard input stay as they are."""
    return source if source == "-" or "://" in source else str(folder / Path(source).expanduser())


def commented_config(sources: Sequence[str], out: str, values: Mapping[str, object]) -> str:
    """A config file with `values` set, and every other option shown as a comment."""
    parts = [
        "# Run with: segmentry run --config segmentry.toml\n# Paths are relative to this file.\n",
        tomli_w.dumps({"source": sources[0] if len(sources) == 1 else sources, "out": out}),
    ]
    for name in sorted(Settings.model_fields, key=lambda name: name not in values):
        field = Settings.model_fields[name]
        about = " ".join(str(field.description).split())
        if name == "weights":
            weights = values.get(name) or {}
            assert isinstance(weights, dict)
            text = ",".join(f"{feature}={weight}" for feature, weight in weights.items())
            setting = tomli_w.dumps({name: text})  # A TOML table would swallow the later keys.
        else:
            value = values.get(name, field.default)
            setting = f"{name} =\n" if value is None else tomli_w.dumps({name: value})
        comment = textwrap.fill(about, 100, initial_indent="# ", subsequent_indent="# ")
        parts.append(f"{comment}\n{'' if name in values else '# '}{setting}")
    return "\n".join(parts)


def _read(path: Path) -> dict[str, object]:
    try:
        table = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}.") from None
    except ValueError as error:
        raise InputError(f"{path} is not valid TOML: {error}.") from None
    return {key.replace("-", "_"): value for key, value in table.items()}


def _as_tuple(source: object) -> tuple[object, ...]:
    if source is None:
        return ()
    return tuple(source) if isinstance(source, list | tuple) else (source,)
