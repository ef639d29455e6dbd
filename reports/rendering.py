"""The template environment. Every value is escaped, so a user's text stays text."""

from datetime import date
from functools import cache

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from segmentry.profiles import wording
from segmentry.reports.privacy import file_name, masked
from segmentry.template_cache import template_cache


def render(template: str, /, **context: object) -> str:
    return _environment().get_template(template).render(context)


def _money(amount: float | None) -> str:
    """To the cent, and with no symbol: the source does not say which currency it is."""
    return wording.MISSING if amount is None else f"{amount:z,.2f}"


def _signed(change: float | None) -> str:
    if not change:
        return wording.MISSING
    size = f"{abs(change):,}" if isinstance(change, int) else wording.amount(abs(change))
    return ("+" if change > 0 else "\N{MINUS SIGN}") + size


def _breakable(name: str) -> Markup:
    """A column's name, which may wrap after its underscores."""
    return Markup("_<wbr>").join(name.split("_"))


def _day(day: date) -> str:
    return f"{day.day} {day:%B %Y}"


def _fixed(value: float | None, digits: int = 2) -> str:
    return wording.MISSING if value is None else f"{value:z.{digits}f}"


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
    environment.filters.update(
        amount=wording.amount,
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
        money=_money,
        number=wording.number,
        percent=wording.percent,
        signed=_signed,
    )
    return environment
