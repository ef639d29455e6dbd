"""The kinds of buyer, of whom each is true, and what to do about them. docs/names.md shows it."""

from collections.abc import Callable
from dataclasses import dataclass

from segmentry.profiles.names.claims import Flags
from segmentry.profiles.names.standing import Standing


@dataclass(frozen=True)
class BuyerKind:
    name: str
    fits: Callable[[Standing], Flags]
    action: str
    """It presumes no more than `fits`, and suits shops, subscriptions and charities alike."""
    high_value_action: str | None = None
    low_value_action: str | None = None
    """Advice to spend little on them, which needs proof that they are worth little."""
    shows_value: bool = True
    """Whether `high value` is added even where no other segment is of this kind."""
    is_current: bool = False
    """Whether it is only for a segment in which most are active. One who buys at random, or out of
    season, is often overdue without having left, so `fits` need not ask that of three in four."""


CHAMPIONS = BuyerKind(
    "Champions",
    lambda c: ~c.is_gone & ~c.bought_once & (c.spending >= c.median_spending),
    "Keep them close with personal service and early news rather than discounts, and ask them "
    "for referrals.",
    shows_value=False,
    is_current=True,
)
LAPSED = BuyerKind(
    "Lapsed",
    lambda c: c.is_gone,
    "Make them a real win-back offer, and ask what has kept them away.",
    "They are worth a personal approach: ask why they left, and show them what has changed.",
    "Try one low-cost win-back campaign, then stop paying to reach those who ignore it.",
)
AT_RISK = BuyerKind(
    "At risk",
    lambda c: c.is_late & ~c.bought_once,
    "They have missed their usual order: win them back now, with a reminder and a deadline.",
    "Contact them personally, find out what changed, and make your best win-back offer.",
    shows_value=False,
)
MIXED = BuyerKind(
    "Mixed",
    lambda c: c.bought_once | ~c.bought_once,
    "No one message suits them: choose by each one's last order, or run with a larger --k.",
)

# A segment is of the first kind that is true of it.
KINDS = (
    CHAMPIONS,
    LAPSED,
    AT_RISK,
    BuyerKind(
        "Gone quiet",
        lambda c: c.is_late,
        "Send a reminder with what is new since their last order, and one reason to return.",
        "They spent well and have gone quiet: follow up personally on their last order.",
    ),
    BuyerKind(
        "New",
        lambda c: c.is_new,
        "Send a welcome series, and give them a reason to come back while they remember you.",
        "They started big: welcome them personally, and check that all went well.",
    ),
    BuyerKind(
        "Loyal",
        lambda c: ~c.is_gone & c.buys_often,
        "They keep coming back: thank them, and invite them to step up to a larger order or plan.",
        "Thank them personally, give them a top tier to reach, and notice early if one goes quiet.",
        shows_value=False,
        is_current=True,
    ),
    BuyerKind(
        "Promising",
        lambda c: c.is_active & (c.tenure <= 365) & (c.orders <= 5),
        "Build the habit: follow up on their last order, and reward the next one.",
    ),
    BuyerKind(
        "Active",
        lambda c: c.is_active,
        "Keep in regular touch, and test offers that bring their next order forward.",
    ),
    BuyerKind(
        "One-time buyers",
        lambda c: c.bought_once,
        "Aim for a second order: remind them why they came, and give them one reason to return.",
        "Their one order was large: ask how it went, and offer what goes with it.",
    ),
    BuyerKind(
        "Repeat buyers",
        lambda c: c.repeats,
        "They have come back before: thank those who still order, and remind those who are due.",
        "They are among your best: thank those who still order, and call those who are overdue.",
    ),
    BuyerKind(
        "Occasional buyers",
        lambda c: c.orders <= 3,
        "They have ordered only a few times: give them more occasions to buy.",
        "They order seldom and spend much: get in touch personally before their next one is due.",
    ),
    MIXED,
)
