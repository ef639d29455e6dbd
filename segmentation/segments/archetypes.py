"""The kinds of customer that marketers know, what must be true of each, and what to do about it."""

from collections.abc import Callable
from dataclasses import dataclass

from segmentry.segments.habits import Habits


@dataclass(frozen=True)
class Archetype:
    name: str
    fits: Callable[[Habits], bool]
    action: str


# From the most telling to the least. A segment takes the first that fits it and is still free.
ARCHETYPES = (
    Archetype(
        "Champions",
        lambda h: h.spends_above_average and h.buys_often and h.is_current,
        "Keep them close with early access and personal service rather than discounts, and ask "
        "them for reviews and referrals.",
    ),
    Archetype(
        "Big spenders at risk",
        lambda h: h.spends_much and h.is_overdue and not h.clearly.is_lost,
        "Contact them personally, find out what changed, and make your best win-back offer.",
    ),
    Archetype(
        "Lapsed big spenders",
        lambda h: h.spends_much and h.is_gone,
        "They are worth a personal approach: ask why they left, and show them what has changed.",
    ),
    Archetype(
        "New",
        lambda h: h.is_new and not h.clearly.is_overdue,
        "Send a welcome series, and give them a reason to order again while they remember you.",
    ),
    Archetype(
        "First-time buyers",
        lambda h: h.is_new and h.bought_once and not h.clearly.is_overdue,
        "Check that their first order went well, and offer a small incentive for the second.",
    ),
    Archetype(
        "Loyal big spenders",
        lambda h: h.spends_much and h.buys_often and h.is_active,
        "Give them a top loyalty tier to reach, and recommend products from their history.",
    ),
    Archetype(
        "Loyal",
        lambda h: h.buys_often and h.is_active,
        "Raise their order size with bundles and related products, and invite them to a loyalty "
        "programme.",
    ),
    Archetype(
        "Big spenders",
        lambda h: h.spends_much and h.is_active,
        "Show them premium ranges and new arrivals, and prompt the next order before it is due.",
    ),
    Archetype(
        "At risk",
        lambda h: (
            h.is_overdue
            and h.repeats
            and not (h.clearly.is_lost if h.spends_well else h.clearly.is_gone)
        ),
        "Win them back now, with a reminder of what they bought and an offer that expires.",
    ),
    Archetype(
        "Lapsed",
        lambda h: h.is_gone,
        "Try one low-cost win-back campaign, then stop paying to reach those who ignore it.",
    ),
    Archetype(
        "Lapsed one-time buyers",
        lambda h: h.is_gone and h.bought_once,
        "Ask why they did not return, offer one reason to, and leave them out of paid campaigns.",
    ),
    Archetype(
        "Lapsed low spenders",
        lambda h: h.is_gone and h.spends_little,
        "Keep them to automated email: winning them back is worth little.",
    ),
    Archetype(
        "Promising",
        lambda h: h.is_recent and h.is_young and not h.clearly.spends_much,
        "Build the habit: recommend what goes with their last order, and reward the next one.",
    ),
    Archetype(
        "Recent buyers",
        lambda h: h.is_recent,
        "Follow up on their last order while it is fresh, with products that go with it.",
    ),
    Archetype(
        "One-time buyers",
        lambda h: h.bought_once,
        "Aim for the second order: recommend a follow-up product, with a small incentive.",
    ),
    Archetype(
        "Cooling off",
        lambda h: h.is_overdue,
        "Send a reminder with what is new since their last order, before they drift further.",
    ),
    Archetype(
        "Occasional buyers",
        lambda h: h.buys_seldom,
        "Give them more occasions to buy: seasonal campaigns and reminders to reorder.",
    ),
    Archetype(
        "Need attention",
        lambda h: h.is_quiet and h.repeats and not h.clearly.spends_little,
        "Their next order is about due: prompt it with a reminder of what they bought before.",
    ),
    Archetype(
        "Low spenders",
        lambda h: h.spends_little,
        "Serve them through low-cost channels, and lift small orders with a minimum-spend offer.",
    ),
    Archetype(
        "Regulars",
        lambda h: h.repeats and h.is_middling and h.is_active,
        "Keep in regular touch, and test offers that bring their next order forward.",
    ),
    Archetype(
        "Mid-range spenders",
        lambda h: h.is_middling,
        "Test cross-selling and bundles on them: they have room to spend more.",
    ),
)
