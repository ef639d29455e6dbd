"""The kinds of customer that marketers know, what must be true of each, and what to do about it."""

from collections.abc import Callable
from dataclasses import dataclass

from segmentry.segments.profiles import Profile, Spread


class Habits:
    """A segment's buying beside the whole shop's. A measure that is absent proves nothing.

    `slack` loosens each test, so that a name given near a limit is not doubted a week later.
    """

    def __init__(self, profiles: list[Profile], segment_id: int, slack: float = 0.0) -> None:
        self._profiles = {p.meaning: p for p in profiles if p.meaning and segment_id in p.spreads}
        self._id, self._slack = segment_id, slack

    def _own(self, meaning: str) -> Spread | None:
        return self._profiles[meaning].spreads[self._id] if meaning in self._profiles else None

    def _ranks(self, meaning: str, low: float = 0.0, high: float = 1.0) -> bool:
        profile = self._profiles.get(meaning)
        return bool(profile and low - self._slack <= profile.ranks[self._id] <= high + self._slack)

    def _reaches(self, value: float, limit: float) -> bool:
        return value * (1 + 3 * self._slack) >= limit

    @property
    def spends_much(self) -> bool:
        own = self._own("spending")
        above = bool(own and own.mean > self._profiles["spending"].overall.mean)
        return above and self._ranks("spending", low=0.7)

    @property
    def spends_well(self) -> bool:
        return self._ranks("spending", low=0.5)

    @property
    def spends_little(self) -> bool:
        return self._ranks("spending", high=0.38)

    @property
    def repeats(self) -> bool:
        own = self._own("frequency")
        return bool(own and own.median >= 2)

    @property
    def buys_often(self) -> bool:
        own = self._own("frequency")
        return bool(own and self._reaches(own.median, 3)) and self._ranks("frequency", low=0.58)

    @property
    def buys_seldom(self) -> bool:
        return self._ranks("frequency", high=0.42)

    @property
    def bought_once(self) -> bool:
        own = self._own("frequency")
        return bool(own and (own.median if self._slack else own.p75) <= 1)

    @property
    def is_middling(self) -> bool:
        return self._ranks("spending", 0.38, 0.72)

    @property
    def is_recent(self) -> bool:
        own = self._own("recency")
        return bool(own and self._reaches(90, own.median)) and self._ranks("recency", high=0.42)

    @property
    def is_new(self) -> bool:
        own = self._own("tenure")
        if not own or not self._reaches(self._profiles["tenure"].overall.median / 2, own.median):
            return False
        return self._reaches(90, own.median) and self._reaches(180, own.p75)

    @property
    def is_young(self) -> bool:
        return self._ranks("tenure", high=0.4)

    @property
    def is_quiet(self) -> bool:
        """Away for longer than most, and hardly any of them bought in the last two weeks."""
        own = self._own("recency")
        away = bool(own and self._reaches(own.median, 30) and self._reaches(own.p10, 15))
        return away and self._ranks("recency", low=0.55)

    @property
    def is_overdue(self) -> bool:
        """Quiet for longer than they used to leave between orders."""
        return self.is_quiet and self._reaches(self._gaps_missed(), 1.25)

    @property
    def is_gone(self) -> bool:
        own = self._own("recency")
        if not (own and self.is_quiet and self._reaches(self._gaps_missed(), 2)):
            return False
        limit = 120 if self._ranks("recency", low=0.75) else 270
        return self._reaches(own.median, limit) and self._reaches(own.p25, 45)

    @property
    def is_active(self) -> bool:
        if "recency" not in self._profiles:
            return True
        strictly = Habits(list(self._profiles.values()), self._id, -self._slack)
        return not strictly.is_overdue and self._ranks("recency", high=0.72)

    @property
    def is_current(self) -> bool:
        return self.is_active and (
            "recency" not in self._profiles or self._ranks("recency", high=0.5)
        )

    def _gaps_missed(self) -> float:
        recency, tenure, orders = map(self._own, ("recency", "tenure", "frequency"))
        if not (recency and tenure and orders and orders.median >= 2):
            return float("inf")
        return recency.median * (orders.median - 1) / max(tenure.median - recency.median, 1)


@dataclass(frozen=True)
class Archetype:
    name: str
    fits: Callable[[Habits], bool]
    action: str


# From the most telling to the least. A segment takes the first that fits it and is still free.
ARCHETYPES = (
    Archetype(
        "Champions",
        lambda h: h.spends_much and h.buys_often and h.is_current,
        "Keep them close with early access and personal service rather than discounts, and ask "
        "them for reviews and referrals.",
    ),
    Archetype(
        "Big spenders at risk",
        lambda h: h.spends_much and h.is_overdue,
        "Contact them personally, find out what changed, and make your best win-back offer.",
    ),
    Archetype(
        "New",
        lambda h: h.is_new and not h.is_overdue,
        "Send a welcome series, and give them a reason to order again while they remember you.",
    ),
    Archetype(
        "First-time buyers",
        lambda h: h.is_new and h.bought_once and not h.is_overdue,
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
        lambda h: h.is_overdue and h.repeats and (h.spends_well or not h.is_gone),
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
        lambda h: h.is_recent and h.is_young and not h.spends_much,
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
        lambda h: h.is_quiet and h.repeats,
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
