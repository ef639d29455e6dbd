"""The template environment. Every value is escaped, so a user's text stays text."""

from collections.abc import Iterable
from dataclasses import asdict
from datetime import date
from functools import cache

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from segmentry.profiles import wording
from segmentry.reports import svg
from segmentry.reports.formats import MINUS, percents
from segmentry.reports.privacy import file_name, masked
from segmentry.selection.thresholds import DISSOLVED, STABLE
from segmentry.template_cache import template_cache


def render(template: str, /, **context: object) -> str:
    return _environment().get_template(template).render(context)


def _signed(change: int | None) -> str:
    """A change in a count: +1,200."""
    return f"{'+' if change > 0 else MINUS}{abs(change):,}" if change else wording.MISSING


def _breakable(name: str) -> Markup:
    """A column's name, which may wrap after its underscores."""
    return Markup("_<wbr>").join(name.split("_"))


def _day(day: date) -> str:
    return f"{day.day} {day:%B %Y}"


def _fixed(value: float | None, digits: int = 2) -> str:
    return wording.MISSING if value is None else f"{value:z.{digits}f}"


def _shares(parts: Iterable[float]) -> list[float]:
    sizes = list(parts)
    return [size / (sum(sizes) or 1) for size in sizes]


def _length(share: float) -> str:
    """A share as a CSS length."""
    return f"{max(0, min(1, share)) * 100:.4g}%"


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader("segmentry.reports"),
        autoescape=True,
        undefined=StrictUndefined,
        lstrip_blocks=True,
        auto_reload=False,
        bytecode_cache=template_cache(),
        optimized=False,  # Folding constants takes longer than it saves on a page or two.
    )
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    environment.globals.update(DISSOLVED=DISSOLVED, STABLE=STABLE)
    environment.filters.update(
        asdict=asdict,
        breakable=_breakable,
        capital=wording.capital,
        count="{:,}".format,
        counted=wording.counted,
        day=_day,
        file_name=file_name,
        fixed=_fixed,
        length_of=_length,
        listed=wording.listed,
        masked=masked,
        number=wording.number,
        paths=svg.paths,
        percent=wording.percent,
        percents=percents,
        placed_pins=svg.placed_pins,
        shares_of=_shares,
        signed=_signed,
    )
    return environment
