"""The kinds of customer that marketers know, what must be true of each, and what to do about it."""

from collections.abc import Callable
from dataclasses import dataclass

from segmentry.profiles.names.habits import Habits


@dataclass(frozen=True)
class Archetype:
    name: str
    fits: Callable[[Habits], bool]
    action: str


# From the most telling to the least. A segment takes the first that fits it and is still free.
# An action must hold for shops, subscriptions, wholesalers and charities alike.
ARCHETYPES = (
    Archetype(
        "Champions",
        lambda h: h.spends_above_average and h.buys_often and h.is_current,
        "Keep them close with personal service and early news rather than discounts, and ask them "
        "for referrals.",
    ),
    Archetype(
        "Repeat buyers",
        lambda h: h.returns_where_few_do and not (h.clearly.buys_often or h.clearly.is_lost),
        "They came back, where most do not: learn what brought them, and ask them again.",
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
        "Send a welcome series, and give them a reason to come back while they remember you.",
    ),
    Archetype(
        "First-time buyers",
        lambda h: h.is_new and h.bought_once and not h.clearly.is_overdue,
        "Check that their first order went well, and offer a small incentive for the second.",
    ),
    Archetype(
        "Loyal big spenders",
        lambda h: h.spends_much and h.buys_often and h.is_active,
        "Thank them personally, give them a top tier to reach, and notice early if one goes quiet.",
    ),
    Archetype(
        "Loyal",
        lambda h: h.buys_often and h.is_active,
        "They keep coming back: thank them, and invite them to step up to a larger order or plan.",
    ),
    Archetype(
        "Big spenders",
        lambda h: h.spends_much and h.is_active,
        "Show them the best that you have, and get in touch before their next order is due.",
    ),
    Archetype(
        "At risk",
        lambda h: (
            h.is_overdue
            and h.repeats
            and not (h.clearly.is_lost if h.spends_well else h.clearly.is_gone)
        ),
        "They have missed their usual order: win them back now, with a reminder and a deadline.",
    ),
    Archetype(
        "Lapsed regulars",
        lambda h: h.is_gone and (h.buys_often or h.has_a_habit),
        "They had the habit: ask why they stopped, and make it easy to start again.",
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
        "Fading big spenders",
        lambda h: h.spends_much and h.is_fading and not h.clearly.is_quiet,
        "Over half have stopped: thank those who still order, and approach the rest personally.",
    ),
    Archetype(
        "Drifting away",
        lambda h: h.is_fading and not (h.clearly.is_quiet or h.clearly.bought_once),
        "Over half have stopped: look after those who still order, and ask the rest why.",
    ),
    Archetype(
        "Newer regulars",
        lambda h: h.is_young and h.has_a_habit and h.is_current,
        "They have the habit: make it easy to keep, and offer a reward for committing for longer.",
    ),
    Archetype(
        "Promising",
        lambda h: (
            h.is_recent and h.is_young and not (h.clearly.spends_much or h.clearly.has_a_habit)
        ),
        "Build the habit: follow up on their last order, and reward the next one.",
    ),
    Archetype(
        "Recent buyers",
        lambda h: h.is_recent and not h.clearly.is_fading,
        "Follow up on their last order while it is fresh, and suggest a next step.",
    ),
    Archetype(
        "One-time buyers",
        lambda h: h.bought_once,
        "Aim for a second order: remind them why they came, and give them one reason to return.",
    ),
    Archetype(
        "Cooling off",
        lambda h: h.is_overdue and not h.clearly.is_lost,
        "Send a reminder with what is new since their last order, before they drift further.",
    ),
    Archetype(
        "Occasional buyers",
        lambda h: (
            h.buys_seldom
            and not (h.clearly.is_fading or h.clearly.is_gone or h.clearly.bought_once)
        ),
        "Give them more occasions: seasonal campaigns, and a reminder when an order is due.",
    ),
    Archetype(
        "Need attention",
        lambda h: h.is_quiet and h.repeats and not (h.clearly.spends_little or h.clearly.is_fading),
        "They have been away for longer than most: prompt the next order with a reminder.",
    ),
    Archetype(
        "Low spenders",
        lambda h: h.spends_little,
        "Serve them through low-cost channels, and suggest a slightly larger order next time.",
    ),
    Archetype(
        "Regulars",
        lambda h: h.repeats and (h.is_middling or h.buys_often) and h.is_active,
        "Keep in regular touch, and test offers that bring their next order forward.",
    ),
    Archetype(
        "Mid-range spenders",
        lambda h: h.is_middling and not h.all_spend_alike,
        "Test an upgrade or an add-on on them: they have room to spend more.",
    ),
)
