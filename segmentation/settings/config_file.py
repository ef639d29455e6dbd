"""Reading segmentry.toml. Its options are checked with the others, in `job`."""

import tomllib
from dataclasses import dataclass
from pathlib import Path

from segmentry.errors import InputError
from segmentry.settings import DEFAULT_OUT
from segmentry.settings.joins import anchored_join, as_joins

CONFIG = Path("segmentry.toml")


@dataclass(frozen=True)
class Config:
    """A config file, with its paths made absolute."""

    sources: tuple[str, ...]
    out: str | None
    options: dict[str, object]


def read_config(path: Path | str) -> Config:
    try:
        table = tomllib.loads(Path(path).read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}.") from None
    except ValueError as error:
        raise InputError(f"{path} is not valid TOML: {error}.") from None
    options = {key.replace("-", "_"): value for key, value in table.items()}
    folder = Path(path).absolute().parent
    sources = tuple(anchored(str(name), folder) for name in as_tuple(options.pop("source", None)))
    out = options.pop("out", None)
    if "join" in options:
        options["join"] = [anchored_join(join, folder) for join in as_joins(options["join"])]
    return Config(sources, None if out is None else anchored(str(out), folder), options)


def output_folder(out: Path | str | None, config: Path | str | None) -> Path:
    """The folder that a caller named, or else the config file's, or else the default."""
    if out is None and config:
        out = read_config(config).out
    return Path(out or DEFAULT_OUT).expanduser()


def anchored(source: str, folder: Path) -> str:
    """A path or glob, taken as relative to a folder. URLs and standard input stay as they are."""
    return source if source == "-" or "://" in source else str(folder / Path(source).expanduser())


def as_tuple(source: object) -> tuple[object, ...]:
    """One source, several or none."""
    if source is None:
        return ()
    return tuple(source) if isinstance(source, list | tuple) else (source,)
