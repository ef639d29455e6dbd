"""Round ticks for an axis, few enough for their labels to fit on a phone."""

import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field

from segmentry.profiles.axes import Axis

Label = Callable[[float], str]

WIDTH = 36
"""How many characters of labels fit along the narrowest chart."""


def _short(value: float, reach: float) -> str:
    """A tick's label on an axis that reaches so far: 0.25, 1,500, 20k, 3M."""
    for size, letter in ((1e12, "T"), (1e9, "B"), (1e6, "M"), (1e3, "k")):
        if 1e4 <= reach < 1e15 and abs(value) >= size:
            return f"{value / size:.10g}{letter}"
    return f"{value + 0.0:,.10g}"


@dataclass(frozen=True)
class Scale:
    axis: Axis
    title: str = ""
    ticks: list[tuple[float, str]] = field(default_factory=list)
    """Values, each with its label."""

    @property
    def placed_ticks(self) -> list[tuple[float, str]]:
        """The ticks at their positions from 0 to 1."""
        return [(float(self.axis.place(value)), text) for value, text in self.ticks]

    @classmethod
    def on(cls, axis: Axis, title: str = "", label: Label | None = None) -> "Scale":
        reach = max(-axis.low, axis.high)
        for values in _even(axis) if _is_straight(axis) else [_multiplying(axis)]:
            scale = cls.labelled(
                axis, title, {v: label(v) if label else _short(v, reach) for v in values}
            )
            if len(scale.ticks) == len(values):
                break
        return scale

    @classmethod
    def labelled(cls, axis: Axis, title: str, labels: dict[float, str]) -> "Scale":
        """Keeps each label, in the order given, that has room beside those already kept."""
        kept: dict[float, tuple[float, str]] = {}
        for value, text in labels.items():
            at = float(axis.place(value))
            room = (abs(at - a) * WIDTH - (len(text) + len(t)) / 2 for a, (_, t) in kept.items())
            if axis.low <= value <= axis.high and min(room, default=2) >= 1.5:
                kept[at] = value, text
        return cls(axis, title, sorted(kept.values()))

    @classmethod
    def titled(cls, axis: Axis, title: str, label: Label | None = None) -> "Scale":
        """A scale whose title says so if it is logarithmic."""
        return cls.on(axis, title if axis.log_offset is None else f"{title} (log scale)", label)

    @classmethod
    def around(
        cls, values: Iterable[float], title: str = "", label: Label | None = None
    ) -> "Scale":
        """A straight scale with a margin around the values."""
        listed = list(values)
        low, high = min(listed), max(listed)
        margin = (high - low) * 0.08 or abs(high) * 0.05 or 1
        is_whole = all(isinstance(value, int) for value in listed)
        axis = Axis(low - margin if low else 0, high + margin, is_whole=is_whole)
        return cls.on(axis, title, label)

    @classmethod
    def counting(cls, first: int, last: int, title: str) -> "Scale":
        margin = max(0.5, (last - first) * 0.03)
        axis = Axis(first - margin, last + margin, is_whole=True)
        if last - first < 10 and last <= 10:
            return cls.labelled(axis, title, {n: str(n) for n in range(first, last + 1)})
        return cls.on(axis, title)


def _is_straight(axis: Axis) -> bool:
    offset = axis.log_offset
    return offset is None or (axis.high + offset) / (axis.low + offset) < 8


def _even(axis: Axis) -> Iterator[list[float]]:
    """Evenly spaced values, ever fewer."""
    rough = max((axis.high - axis.low) / 7, axis.is_whole)
    power = 10.0 ** math.floor(math.log10(rough))
    for step in (power * times for times in (1, 2, 5, 10, 20, 50) if power * times >= rough):
        yield [
            n * step for n in range(math.ceil(axis.low / step), math.floor(axis.high / step) + 1)
        ]


def _multiplying(axis: Axis) -> list[float]:
    """Powers of ten first, then what fits between them."""
    least = math.floor(math.log10(max(axis.low, axis.log_offset or 0)))
    powers = [10.0**n for n in range(least, math.floor(math.log10(axis.high)) + 1)]
    between = (3,) if len(powers) > 2 else (5, 2)
    return [0, *powers, *(power * times for times in between for power in powers)]
