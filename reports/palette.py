"""A segment's colour and number, which stand for it in every chart."""

from dataclasses import dataclass

# Okabe and Ito's seven hues, two from Paul Tol's muted scheme, and a dark green.
HUES = (
    "#0072b2",
    "#e69f00",
    "#009e73",
    "#cc79a7",
    "#56b4e9",
    "#d55e00",
    "#332288",
    "#f0e442",
    "#882255",
    "#204d1f",
)
GREY = "#c4c8cf"
INK, PAPER = "#16202e", "#ffffff"


def mix(colour: str, other: str, share: float) -> str:
    """A colour moved part of the way to another."""
    pairs = zip(bytes.fromhex(colour[1:]), bytes.fromhex(other[1:]), strict=True)
    return "#" + bytes(round(own + (target - own) * share) for own, target in pairs).hex()


def colour_at(place: int | None) -> str:
    """Past ten, hues return lighter and then darker, and the numbers tell segments apart."""
    if place is None:
        return GREY
    lap, hue = divmod(place, len(HUES))
    return mix(HUES[hue], *[(PAPER, 0.0), (PAPER, 0.55), (INK, 0.5)][lap % 3])


def text_on(colour: str) -> str:
    """Black or white, whichever has more contrast."""
    red, green, blue = ((channel / 255) ** 2.2 for channel in bytes.fromhex(colour[1:]))
    return "#000000" if 0.2126 * red + 0.7152 * green + 0.0722 * blue > 0.18 else PAPER


def shade(lean: float) -> str:
    """A table cell's colour, from -1 (far below the rest) to 1 (far above)."""
    return mix(PAPER, "#3aa6a0" if lean > 0 else "#d6a45c", min(abs(lean), 1) ** 1.3 * 0.92)


@dataclass(frozen=True)
class Key:
    """How a segment, or another group of customers, is shown."""

    mark: str
    name: str
    colour: str = GREY

    @classmethod
    def of(cls, segment_id: int, name: str, colour: int | None) -> "Key":
        """A segment's key, from its stored place in the palette."""
        return cls(str(segment_id), name, colour_at(colour))

    @property
    def style(self) -> str:
        return f"--c:{self.colour};--on:{text_on(self.colour)}"
