"""Every option of a run. A field's docstring is its help text."""

import json
import shlex
from collections.abc import Mapping
from difflib import get_close_matches
from typing import Annotated, Literal, Self

from pydantic import (
    BeforeValidator,
    Field,
    PositiveFloat,
    PositiveInt,
    ValidationError,
    field_validator,
    model_validator,
)

from segmentry.errors import InputError
from segmentry.settings.scopes import Definition, Execution, OneTime, Presentation
from segmentry.settings.source import SourceSettings

MAX_K = 100
MAX_HORIZON = 1830

ScaleMethod = Literal["log", "zscore", "minmax", "unit", "none"]
Algorithm = Literal["kmeans", "minibatch", "soft", "fuzzy", "kmedoids"]
Weight = Annotated[float, Field(ge=0, allow_inf_nan=False)]
K = Annotated[int, Field(ge=1, le=MAX_K)]


def _plain_spelling(value: object) -> object:
    plain = str(value).lower().replace("-", "").replace("_", "")
    return {"cosine": "unit", "unitlength": "unit"}.get(plain, plain)


# Options that are given once for each item, and hold them all.
_SINGULAR = {"measures": "measure"}
_PLURAL = {singular: plural for plural, singular in _SINGULAR.items()}


class Settings(SourceSettings):
    """The options of `segmentry run`, the keys of segmentry.toml and the keywords of segment()."""

    weights: Definition[dict[str, Weight]] = Field(default={})
    """Multipliers of scaled features, such as spending=2,recency=0.5. Others stay at 1."""
    scale: Definition[Annotated[ScaleMethod, BeforeValidator(_plain_spelling)]] = "log"
    """log: the log of skewed features, extremes clipped, then z-scores. zscore, minmax, unit
    (unit length, for cosine distance) and none do only what they say."""
    missing: Definition[Literal["exclude", "median"]] = "exclude"
    """A customer with a missing feature goes to segment 0, or takes the median."""

    k: Definition[K | None] = None
    """The number of segments. Default: chosen from the evidence."""
    k_min: Definition[K] = 1
    """The smallest K to consider."""
    k_max: Definition[K] = 10
    """The largest K to consider."""
    min_share: Definition[Annotated[float, Field(ge=0, le=0.5)]] = 0.02
    """The smallest share of customers that a segment may have when K is chosen."""
    algorithm: Definition[Annotated[Algorithm, BeforeValidator(_plain_spelling)]] = "kmeans"
    """What fits the centres at the chosen K."""
    restarts: Definition[Annotated[int, Field(ge=1, le=1000)]] = 10
    """Starts tried at each K."""
    seed: Definition[Annotated[int, Field(ge=0, lt=2**32)]] = 0
    """The random seed."""
    time_limit: OneTime[PositiveFloat | None] = None
    """Seconds after which fitting stops with the best centres so far."""
    all_opinions: OneTime[bool] = False
    """Ask all four other clustering methods for a second opinion, not only the quick ones."""

    horizon: Presentation[Annotated[int, Field(ge=0, le=MAX_HORIZON)]] = 90
    """The days that the forecast covers, or 0 for no forecast."""
    anonymous: Presentation[bool] = False
    """Leave every customer id out of the report."""
    keep_runs: OneTime[PositiveInt | None] = None
    """Delete all but this many of the latest runs. Default: keep all."""

    refit: Definition[Literal["auto", "always", "never"]] = "auto"
    """auto: segments last, and their model follows the shop in small steps. always: redraw the
    segments in this run. never: keep the model exactly."""
    force: OneTime[bool] = False
    """Start a new lineage of segments, unrelated to the last run's. History is kept."""

    accept: Execution[bool] = False
    """Publish an export that looks broken beside the last run's, and would be held."""
    dask: Execution[str | None] = None
    """Run on the Dask scheduler at this address, or on a new cluster with "local"."""
    password_block: Execution[str | None] = None
    """The Prefect Secret block that holds the password of a Postgres source."""

    @field_validator("weights", mode="before")
    @classmethod
    def _parse_weights(cls, value: object) -> object:
        """Bare numbers are keyed by position, to be matched to the features once they are known."""
        if isinstance(value, str):
            pairs = [part.rpartition("=") for part in value.split(",") if part.strip()]
            return {name.strip() or f"#{i + 1}": w.strip() for i, (name, _, w) in enumerate(pairs)}
        if isinstance(value, list | tuple):
            return {f"#{i + 1}": weight for i, weight in enumerate(value)}
        return value

    @field_validator("reset")
    @classmethod
    def _check_reset(cls, words: tuple[str, ...]) -> tuple[str, ...]:
        names = tuple(word.lstrip("-").replace("-", "_") for word in words)
        names = tuple(_PLURAL.get(name, name) for name in names)
        for name in set(names) - {"all", *cls.model_fields}:
            nearest = get_close_matches(name, cls.model_fields, n=1, cutoff=0)[0]
            raise ValueError(f'"{name}" is not an option, but {flag(nearest)} is')
        return names

    @model_validator(mode="after")
    def _check_range(self) -> Self:
        if self.k_min > self.k_max:
            raise ValueError(f"--k-min {self.k_min} is above --k-max {self.k_max}")
        return self

    @classmethod
    def parse(cls, options: Mapping[str, object]) -> Self:
        """Check options from any interface. None means that an option was not given."""
        options = {_PLURAL.get(key, key): value for key, value in options.items()}
        for key in options:
            if key not in cls.model_fields:
                nearest = get_close_matches(key, cls.model_fields, n=1, cutoff=0)[0]
                raise InputError(f'"{key}" is not an option. Did you mean "{nearest}"?')
        try:
            return cls.model_validate({k: v for k, v in options.items() if v is not None})
        except ValidationError as error:
            first = error.errors()[0]
            message = first["msg"].removeprefix("Value error, ")
            if first["loc"]:
                given = first["input"]
                if first["loc"] == ("measures",) and isinstance(given, list):
                    given = shlex.join(map(str, given))
                message = f"{flag(str(first['loc'][0]))} {given}: {message}"
            raise InputError(f"{message}.") from None

    def given(self) -> dict[str, object]:
        """The options that were given, as JSON values that `parse` reads back."""
        given = self.model_dump(mode="json", exclude_unset=True)
        if self.join:
            given["join"] = list(self.join)  # As they are, since one may carry a data frame.
        return given


def stored_settings(text: str) -> Settings:
    """A run's `runs.settings`. An option that is newer than the run has its default."""
    return Settings.parse(json.loads(text))


def flag(option: str) -> str:
    """An option's spelling on the command line."""
    return "--" + _SINGULAR.get(option, option).replace("_", "-")
