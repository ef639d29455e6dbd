"""The options that a stored run hands down to the next."""

import shlex
from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from datetime import date
from pathlib import Path
from typing import Self

from segmentry.settings.run import Settings, flag
from segmentry.settings.scopes import INHERITED

# Two ways of saying one thing. An option from one side replaces those inherited from the other.
_RIVALS = (
    ({"k"}, {"k_min", "k_max"}),
    ({"table"}, {"query"}),
    ({"amount"}, {"quantity", "price"}),
)


@dataclass(frozen=True)
class Inheritance:
    run_id: int
    options: Mapping[str, object]
    """As JSON values, without those that were left at their defaults."""
    columns: Mapping[str, str]
    """The column that the run read for each role."""
    as_of: date | None = None
    files: tuple[Path, ...] = ()
    """Where the run's source may have been. Only a run with joins gives them."""

    def for_run(self, given: Settings) -> Self:
        """Only what a run that is `given` these options takes over."""
        named = given.model_fields_set
        names = set() if "all" in given.reset else set(Settings.names_in(*INHERITED))
        names -= {*named, *given.reset}
        for one, other in _RIVALS:
            names -= (other if one & named else set()) | (one if other & named else set())
        if self.options.get("refit") == "always":  # It asks for one refit. `never` is a policy.
            names.discard("refit")
        if "k_max" in named and _number(self.options.get("k_min", 1)) > given.k_max:
            names.discard("k_min")
        if "k_min" in named and _number(self.options.get("k_max", given.k_min)) < given.k_min:
            names.discard("k_max")
        return self.only(names)

    def only(self, names: Collection[str]) -> Self:
        return replace(self, options={n: v for n, v in self.options.items() if n in names})

    def without(self, option: str, item: str | None = None) -> Self:
        """Less an option, or less one item of an option that is a list."""
        value = self.options[option]
        if isinstance(value, list) and item in value and len(value) > 1:
            return replace(self, options={**self.options, option: [v for v in value if v != item]})
        return self.only(self.options.keys() - {option})

    def under(self, given: Settings) -> Settings:
        return Settings.parse({**self.options, **given.given()})


def as_typed(options: Mapping[str, object]) -> str:
    """Options as they would be typed on the command line."""
    words = []
    for name, value in options.items():
        if isinstance(value, bool):
            words.append(flag(name if value else f"no_{name}"))
        elif name == "measures" and isinstance(value, dict):
            words += [word for own in value.items() for word in (flag(name), "=".join(own))]
        elif name == "join" and isinstance(value, list):
            words += [word for join in value for word in (flag(name), join)]
        elif isinstance(value, dict):
            words += [flag(name), ",".join(f"{key}={item}" for key, item in value.items())]
        elif isinstance(value, list):
            words += [flag(name), ",".join(map(str, value))]
        else:
            words += [flag(name), str(value)]
    return " ".join(map(_quoted, words))


def _quoted(word: str) -> str:
    """A condition's single quotes read better inside double ones, where a shell allows that."""
    return f'"{word}"' if "'" in word and not set(word) & set('"$`\\!') else shlex.quote(word)


def _number(value: object) -> int:
    assert isinstance(value, int)
    return value
