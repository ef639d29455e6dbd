"""What can truly be said of how a segment buys."""

from segmentry.profiles.statistics import MeasureProfile, Spread


class Habits:
    """A segment's buying beside the whole shop's. A measure that is absent proves nothing.

    `slack` loosens each test, so that a name given near a limit is not doubted a week later.
    """

    def __init__(self, profiles: list[MeasureProfile], segment_id: int, slack: float = 0.0) -> None:
        self._profiles = {p.meaning: p for p in profiles if p.meaning and segment_id in p.spreads}
        self._id, self._slack = segment_id, slack

    @property
    def clearly(self) -> "Habits":
        """The same with the slack reversed, for tests that a name needs to fail."""
        return Habits(list(self._profiles.values()), self._id, -self._slack)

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
    def spends_above_average(self) -> bool:
        """Even their median is above the mean, which the largest customers pull far up."""
        own = self._own("spending")
        above = bool(own and self._reaches(own.median, self._profiles["spending"].overall.mean))
        return above and self.spends_much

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
    def has_a_habit(self) -> bool:
        own = self._own("frequency")
        return bool(own and self._reaches(own.median, 5))

    @property
    def returns_where_few_do(self) -> bool:
        """Most customers bought once, and three in four of these came back."""
        own = self._own("frequency")
        return bool(own and own.p25 >= 2) and self._profiles["frequency"].overall.median <= 1

    @property
    def buys_seldom(self) -> bool:
        return self._ranks("frequency", high=0.42)

    @property
    def bought_once(self) -> bool:
        """With --window-days, one order may follow others, and tenure gives that away."""
        own, recency, tenure = map(self._own, ("frequency", "recency", "tenure"))
        if recency and tenure and not self._reaches(1.35 * recency.median + 14, tenure.median):
            return False
        return bool(own and (own.p75 <= 1 or (self._slack > 0 and own.mean <= 1.45)))

    @property
    def is_middling(self) -> bool:
        return self._ranks("spending", 0.38, 0.72)

    @property
    def all_spend_alike(self) -> bool:
        """As in a shop with one price, where spending tells no segment from another."""
        profile = self._profiles.get("spending")
        return bool(profile and profile.overall.p10 == profile.overall.p90)

    @property
    def is_recent(self) -> bool:
        own = self._own("recency")
        return bool(own and self._reaches(90, own.median)) and self._ranks("recency", high=0.42)

    @property
    def is_new(self) -> bool:
        own = self._own("tenure")
        is_short = bool(own and self._reaches(90, own.median) and self._reaches(180, own.p75))
        return is_short and self._tenure_within(0.5)

    @property
    def is_young(self) -> bool:
        return self._tenure_within(0.75) and self._ranks("tenure", high=0.4)

    @property
    def is_fading(self) -> bool:
        """Over half of them have let three usual gaps between orders pass, and six weeks."""
        return self._is_late(gaps=3, days=42)

    @property
    def is_quiet(self) -> bool:
        """Away for unusually long, and hardly any of them bought in the last two weeks."""
        own = self._own("recency")
        away = bool(own and self._reaches(own.median, 30) and self._reaches(own.p10, 15))
        longer_than = 0.5 if self._is_late(gaps=1.5, days=60) else 0.55
        return away and (self._ranks("recency", low=longer_than) or self.is_fading)

    @property
    def is_overdue(self) -> bool:
        """Quiet for longer than they used to leave between orders."""
        return self._has_missed(gaps=1.25)

    @property
    def is_gone(self) -> bool:
        own = self._own("recency")
        if not (own and self._has_missed(gaps=2) and self._reaches(own.p25, 45)):
            return False
        is_plain = self._ranks("recency", low=0.75) or self._is_long_past_due
        return self._reaches(own.median, 120 if is_plain else 270)

    @property
    def is_lost(self) -> bool:
        """Past being at risk: gone for a year, or for six of their usual gaps."""
        own = self._own("recency")
        is_long = bool(own and self._reaches(own.median, 365)) or self._is_long_past_due
        return self.is_gone and is_long

    @property
    def is_active(self) -> bool:
        if "recency" not in self._profiles:
            return True
        strict = self.clearly
        if strict.is_fading or strict._is_late(gaps=1.5, days=60) or strict._has_missed(gaps=1):
            return False
        own = self._own("recency")
        is_on_time = bool(own and self._gap and self._reaches(self._gap, own.median))
        return self._ranks("recency", high=0.72) or (is_on_time and self.repeats)

    @property
    def is_current(self) -> bool:
        return self.is_active and (
            "recency" not in self._profiles or self._ranks("recency", high=0.5)
        )

    def _tenure_within(self, share: float) -> bool:
        """Whether their tenure is at most this share of the median customer's."""
        own = self._own("tenure")
        return bool(
            own and self._reaches(self._profiles["tenure"].overall.median * share, own.median)
        )

    @property
    def _gap(self) -> float | None:
        return self._profiles["recency"].gaps.get(self._id) if self._own("recency") else None

    @property
    def _is_long_past_due(self) -> bool:
        return bool(self._gap) and self._has_missed(gaps=6)

    def _is_late(self, gaps: float, days: float) -> bool:
        """Whether the median member has let so many usual gaps pass, and so many days."""
        own = self._own("recency")
        return bool(own and self._gap and self._reaches(own.median, max(gaps * self._gap, days)))

    def _has_missed(self, gaps: float) -> bool:
        """Whether they are quiet and, if their usual gap is known, have been for so many gaps."""
        own = self._own("recency")
        return bool(own and self.is_quiet and self._reaches(own.median, gaps * (self._gap or 0)))
