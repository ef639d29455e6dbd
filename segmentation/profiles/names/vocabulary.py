"""Every claim that a name in one market can make, and which of them suit a segment."""

from collections.abc import Collection, Mapping
from functools import partial

import numpy as np

from segmentry.measures.builtin import FREQUENCY, RECENCY, SPENDING, TENURE
from segmentry.profiles.names import qualifiers
from segmentry.profiles.names.claims import TRUE, Claim, SortedCustomers
from segmentry.profiles.names.former import FORMER_NAMES
from segmentry.profiles.names.scheme import KINDS, BuyerKind
from segmentry.profiles.names.standing import Standing
from segmentry.profiles.population import AssignedMarket, Indices
from segmentry.profiles.statistics import MeasureProfile
from segmentry.profiles.traits import LOOSE_LEVELS, Trait, level_words, traits_of
from segmentry.profiles.wording import plain

_BUYING = {SPENDING.name, FREQUENCY.name, RECENCY.name}
SLIGHT = 0.25
"""A feature on which centres differ by less than this share of the most is in no name."""


class Vocabulary:
    def __init__(
        self,
        market: AssignedMarket,
        members: dict[int, Indices],
        profiles: list[MeasureProfile],
        ruled_by: Mapping[int, Collection[str]],
    ) -> None:
        """`ruled_by` has the features in each segment's rule."""
        self.membership = SortedCustomers(market, members)
        self._profiles, self.ruled_by = profiles, ruled_by
        self.features = [profile for profile in profiles if profile.is_feature]
        columns = {profile.meaning: profile.name for profile in profiles if profile.meaning}
        self.is_of_buyers = market.is_from_orders or (
            len(_BUYING & set(columns)) > 1 and any(p.meaning in _BUYING for p in self.features)
        )
        """Whether names follow the scheme. If not, they only give the levels of features."""
        self._buying = {columns.get(name) for name in (*_BUYING, TENURE.name)}
        ranges = np.ptp([*market.centers.values()], axis=0)
        self._slight = set(np.compress(ranges < SLIGHT * ranges.max(), market.features).tolist())

        self.standing = Standing(self.membership, columns, market.window_days)
        self.kinds = {kind: Claim(kind.name, partial(kind.fits, self.standing)) for kind in KINDS}
        self.high_value = qualifiers.high_value(self.standing)
        self.mid_to_high_value = qualifiers.mid_to_high_value(self.standing)
        self.low_value = qualifiers.low_value(self.standing)
        self._words = [self.low_value, *qualifiers.in_words(self.standing), self.mid_to_high_value]
        self._figures = list(qualifiers.in_figures(self.standing))
        self._levels = {p.name: qualifiers.levels_of(p, self.membership) for p in profiles}

    def kinds_of(self, segment_id: int) -> list[BuyerKind]:
        """The kinds that are true of a segment, in the scheme's order."""
        is_current = self.is_mostly_active(segment_id)
        return [
            kind
            for kind, claim in self.kinds.items()
            if self.membership.is_true(segment_id, [claim]) and (is_current or not kind.is_current)
        ]

    def is_mostly_active(self, segment_id: int) -> bool:
        """At least half are active, and too few are late for the segment to be named for that."""
        share = partial(self.membership.share, segment_id)
        return share([self.standing.may_be_active]) >= 0.5 and share([self.standing.is_late]) < TRUE

    def traits(self, segment_id: int) -> list[Trait]:
        """The features that can add to a segment's name: those of its rule, then the rest."""
        traits = traits_of(self._profiles, segment_id)
        if self.is_of_buyers:
            traits = [trait for trait in traits if trait.profile.name not in self._buying]
        in_rule = self.ruled_by.get(segment_id, ())
        traits = [trait for trait in traits if trait.profile.name not in self._slight]
        return sorted(traits, key=lambda trait: trait.profile.name not in in_rule)

    def is_in_rule(self, trait: Trait) -> bool:
        return trait.profile.name in self.ruled_by.get(trait.segment_id, ())

    def says_the_same_as_buying(self, trait: Trait) -> bool:
        return self.is_of_buyers and bool(trait.profile.twins & self._buying)

    def claims_of(self, trait: Trait) -> list[Claim]:
        """The levels at which the median member is, the plainest first."""
        levels = dict.fromkeys([trait.level, *trait.levels()[::-1]])
        return [self._levels[trait.profile.name][level] for level in levels]

    def loose_claim_of(self, trait: Trait) -> Claim:
        return self._levels[trait.profile.name][LOOSE_LEVELS[trait.rank > 0.5]]

    def distinctions(self, segment_id: int) -> list[list[Claim]]:
        """The claims that may tell a segment from another of its name, in tiers of preference."""
        levels = [claim for trait in self.traits(segment_id) for claim in self.claims_of(trait)]
        if not self.is_of_buyers:
            return [[claim] for claim in levels]
        return [*([claim] for claim in [self.high_value, *levels, *self._words]), self._figures]

    def parse(self, name: str) -> list[Claim]:
        """The claims in a stored name. Words that are no claim, such as `(2)`, are passed over."""
        known = {
            level_words(profile, plain(profile.name), level): claim  # As version 0.1 spelled it.
            for profile in self._profiles
            for level, claim in self._levels[profile.name].items()
        }
        claims = [claim for levels in self._levels.values() for claim in levels.values()]
        if self.is_of_buyers:
            claims += [
                Claim(old, partial(fits, self.standing)) for old, fits in FORMER_NAMES.items()
            ]
            claims += [*self.kinds.values(), self.high_value, *self._words, *self._figures]
        known |= {claim.words: claim for claim in claims}
        known = {words.casefold(): claim for words, claim in known.items()}
        parts = name.casefold().partition(" (")[0].split(", ")
        return [known[part] for part in parts if part in known]
