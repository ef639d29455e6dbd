"""The names that version 0.1 gave and the scheme does not, so that a stored one can be checked."""

from collections.abc import Callable

from segmentry.profiles.names.claims import Flags
from segmentry.profiles.names.standing import Standing

# A name for spending or orders alone is false of those who have gone.
FORMER_NAMES: dict[str, Callable[[Standing], Flags]] = {
    "Big spenders at risk": lambda c: ~c.is_low_value & c.is_late,
    "Lapsed big spenders": lambda c: ~c.is_low_value & c.is_gone,
    "First-time buyers": lambda c: c.is_new & c.bought_once,
    "Loyal big spenders": lambda c: ~c.is_low_value & c.may_be_active & c.buys_often,
    "Big spenders": lambda c: ~c.is_low_value & ~c.is_gone,
    "Lapsed regulars": lambda c: c.is_gone & c.repeats,
    "Lapsed one-time buyers": lambda c: c.is_gone & c.bought_once,
    "Lapsed low spenders": lambda c: c.is_gone & c.is_low_value,
    "Fading big spenders": lambda c: ~c.is_low_value & c.is_late,
    "Drifting away": lambda c: c.is_late,
    "Newer regulars": lambda c: c.is_active & c.buys_often,
    "Recent buyers": lambda c: c.recency <= 90,
    "Cooling off": lambda c: c.is_late & ~c.is_gone,
    "Need attention": lambda c: c.is_late,
    "Low spenders": lambda c: c.is_low_value & ~c.is_gone,
    "Regulars": lambda c: c.may_be_active & c.repeats,
    "Mid-range spenders": lambda c: c.is_mid_value & ~c.is_gone,
}
