"""Names that are true of their segments' members and distinct within a run.

A name is claims joined by commas: a kind of buyer (`Lapsed`), then what sets the segment apart
(`high value`). So a stored name can be checked again, claim by claim.
"""

from collections import defaultdict
from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from itertools import chain

import numpy as np

from segmentry.measures.builtin import CORE
from segmentry.profiles.names.actions import hinted_actions
from segmentry.profiles.names.claims import TRUE, Claim
from segmentry.profiles.names.scheme import (
    AT_RISK,
    CHAMPIONS,
    LAPSED,
    MIXED,
    BuyerKind,
)
from segmentry.profiles.names.vocabulary import Vocabulary
from segmentry.profiles.population import Identity
from segmentry.profiles.traits import Trait
from segmentry.profiles.wording import capital

UNCLUSTERED = "Not segmented"
STILL_TRUE = 0.6
"""A kept name is false below this share of members. The margin stops weekly changes of mind."""
NEARLY_ALL = 0.9
"""With this share late, a segment is past being loyal. With as many gone, past being at risk."""
MOST_QUALIFIERS = 3
STRONG = 0.2
"""How far from the middle, in rank, a feature must lie to add to a name that has no need of it."""
LONG = 52
"""The most characters for which a name takes a third feature unforced."""


@dataclass(frozen=True)
class Naming:
    identities: dict[int, Identity]
    outgrown: dict[int, str]
    """For each segment whose kept name has become false, a true and unused one."""


@dataclass(frozen=True)
class _Draft:
    """A name in the making. A segment of a customer table may have no kind."""

    kind: BuyerKind | None
    qualifiers: tuple[Claim, ...] = ()
    number: int = 1
    tried: tuple[str, ...] = ()
    """The names that led to this one, to which it must not return."""

    @property
    def name(self) -> str:
        parts = [claim.words for claim in self.qualifiers]
        # "On discount" says more than "Mixed, on discount". "High value" would hide who has left.
        speaks_for_itself = bool(parts) and self.qualifiers[0].about not in CORE
        if not parts or (self.kind and not (self.kind is MIXED and speaks_for_itself)):
            parts.insert(0, (self.kind or MIXED).name)
        return capital(", ".join(parts)) + (f" ({self.number})" if self.number > 1 else "")

    def adding(self, claim: Claim) -> "_Draft":
        """A claim replaces any other about the same measure."""
        claims = {own.about: own for own in (*self.qualifiers, claim)}
        return replace(self, qualifiers=tuple(claims.values()), tried=(*self.tried, self.name))


def name_segments(vocabulary: Vocabulary, kept: Mapping[int, Identity]) -> Naming:
    """Segments in `kept` keep their names. Every action is true of today's members."""
    namer, ids = _Namer(vocabulary), list(vocabulary.membership.segments)
    held = {id_: kept[id_] for id_ in ids if id_ in kept}
    false = [
        id_ for id_, own in held.items() if not own.is_custom and namer.is_false(id_, own.name)
    ]
    taken = {own.name.casefold(): id_ for id_, own in held.items()}
    drafts = namer.distinct([id_ for id_ in ids if id_ not in held or id_ in false], taken)
    identities = {}
    for id_ in ids:
        own = held.get(id_) or Identity(drafts[id_].name, None)
        if vocabulary.membership.size(id_):
            own = replace(own, action=namer.action(id_, "" if own.is_custom else own.name))
        identities[id_] = own
    return Naming(identities, {id_: drafts[id_].name for id_ in false})


class _Namer:
    def __init__(self, vocabulary: Vocabulary) -> None:
        self._vocabulary, self._membership = vocabulary, vocabulary.membership
        self._kinds: dict[int, list[BuyerKind]] = defaultdict(list)
        """The kinds that each segment may be named for."""
        self._hinted: dict[int, str] = {}
        if vocabulary.is_of_buyers:
            top = self._most_valuable_active()
            for id_ in self._membership.segments:
                kinds = vocabulary.kinds_of(id_)
                self._kinds[id_] = [kind for kind in kinds if kind is not CHAMPIONS or id_ == top]
        else:
            self._hinted = hinted_actions(vocabulary.features, self._membership)

    def is_false(self, segment_id: int, name: str) -> bool:
        """Whether a name that Segmentry gave has stopped describing the members."""
        if not self._membership.size(segment_id):
            return False
        claims = self._vocabulary.parse(name)
        is_past_it = self._is_past(segment_id, claims)
        return is_past_it or not self._membership.is_true(segment_id, claims, STILL_TRUE)

    def action(self, segment_id: int, name: str) -> str | None:
        """That of the kind in the name while it is true, or else of the first kind that is."""
        vocabulary = self._vocabulary
        if not vocabulary.is_of_buyers:
            return self._hinted.get(segment_id)
        claims, kind = vocabulary.parse(name), self._kinds[segment_id][0]
        if not self._is_past(segment_id, claims):
            named = (
                own for own in vocabulary.kinds_of(segment_id) if vocabulary.kinds[own] in claims
            )
            kind = next((own for own in named if own is not MIXED), kind)
        for value, action in (
            (vocabulary.high_value, kind.high_value_action),
            (vocabulary.low_value, kind.low_value_action),
        ):
            if action and self._is_true(segment_id, _Draft(kind, (value,))):
                return action
        return kind.action

    def distinct(self, ids: list[int], taken: Mapping[str, int]) -> dict[int, _Draft]:
        """A name for each of these segments, none of them in `taken`, which has their holders."""
        drafts = {id_: self._first_draft(id_, next(iter(self._kinds[id_]), None)) for id_ in ids}
        if not self._vocabulary.is_of_buyers:
            drafts = {id_: self._sharpened(id_, draft) for id_, draft in drafts.items()}
        while True:
            groups = defaultdict(list)
            for id_, draft in drafts.items():
                groups[draft.name.casefold()].append(id_)
            clashes = {name: own for name, own in groups.items() if len(own) + (name in taken) > 1}
            if not clashes:
                return drafts
            for name, group in clashes.items():
                rivals = [*group, *([taken[name]] if name in taken else [])]
                revised = {id_: self._revised(id_, drafts[id_], rivals) for id_ in group}
                if name not in taken:  # The one that is hardest to tell apart keeps the plain name.
                    del revised[max(group, key=lambda id_: revised[id_][0])]
                drafts |= {id_: draft for id_, (_, draft) in revised.items()}

    def _most_valuable_active(self) -> int | None:
        """The only segment that may be the Champions: nobody outranks one that is half active."""
        worth = {
            id_: float(np.nan_to_num(self._vocabulary.standing.spending[rows]).mean())
            for id_, rows in self._membership.segments.items()
            if self._vocabulary.is_mostly_active(id_)
        }
        return max(worth, key=worth.__getitem__, default=None)

    def _is_past(self, segment_id: int, claims: Collection[Claim]) -> bool:
        """Whether nearly all members are a stage beyond the kind in the name."""
        kinds = self._vocabulary.kinds
        next_stages = {AT_RISK: LAPSED} | {kind: AT_RISK for kind in kinds if kind.is_current}
        return any(
            kinds[kind] in claims
            and self._membership.is_true(segment_id, [kinds[stage]], NEARLY_ALL)
            for kind, stage in next_stages.items()
        )

    def _is_true(self, segment_id: int, draft: _Draft) -> bool:
        kind = [self._vocabulary.kinds[draft.kind]] if draft.kind else []
        return self._membership.is_true(segment_id, [*kind, *draft.qualifiers])

    def _first_draft(self, segment_id: int, kind: BuyerKind | None) -> _Draft:
        """What the segment would be called if it had no rival for the name."""
        vocabulary, draft = self._vocabulary, _Draft(kind)
        traits = vocabulary.traits(segment_id)
        if kind is None:
            return self._by_features(segment_id, traits)
        if kind.shows_value and self._membership.is_true(segment_id, [vocabulary.high_value], 0.5):
            valuable = map(draft.adding, (vocabulary.high_value, vocabulary.mid_to_high_value))
            draft = next((own for own in valuable if self._is_true(segment_id, own)), draft)
        for trait in traits:
            is_news = trait.is_telling and not vocabulary.says_the_same_as_buying(trait)
            if is_news and trait.strength >= STRONG and (longer := self._with(draft, trait)):
                return longer
        return draft

    def _by_features(self, segment_id: int, traits: list[Trait]) -> _Draft:
        """Up to three features of the segment's rule, or another if none of those says anything."""
        vocabulary, draft, used = self._vocabulary, _Draft(None), list[Trait]()
        traits = sorted(traits, key=lambda trait: not trait.is_telling)
        # Of only two features both are given, however closely they correlate.
        has_two = len(vocabulary.features) <= 2
        ruled = [trait for trait in traits if has_two or vocabulary.is_in_rule(trait)]
        for trait in ruled:
            is_fresh = has_two or not any(map(trait.repeats, used))
            longer = self._with(draft, trait) if is_fresh and len(used) < MOST_QUALIFIERS else None
            if longer and (
                len(used) < 2 or (trait.strength >= STRONG and len(longer.name) <= LONG)
            ):
                draft, used = longer, [*used, trait]
        if not used:
            loose = (draft.adding(vocabulary.loose_claim_of(trait)) for trait in ruled)
            others = (self._with(draft, trait) for trait in traits)
            true = (own for own in chain(loose, others) if own and self._is_true(segment_id, own))
            return next(true, draft)
        order = [profile.name for profile in vocabulary.features]
        return _Draft(None, tuple(sorted(draft.qualifiers, key=lambda own: order.index(own.about))))

    def _sharpened(self, segment_id: int, draft: _Draft) -> _Draft:
        """A name made of features says little if it is as true of another segment."""
        alike = [id_ for id_ in self._membership.segments if self._is_true(id_, draft)]
        _, sharper = self._revised(segment_id, draft, alike)
        added = {claim.about for claim in sharper.qualifiers} - {c.about for c in draft.qualifiers}
        is_in_rule = added <= set(self._vocabulary.ruled_by.get(segment_id, ()))
        return sharper if len(alike) > 1 and sharper.number == 1 and is_in_rule else draft

    def _with(self, draft: _Draft, trait: Trait) -> _Draft | None:
        longer = (draft.adding(claim) for claim in self._vocabulary.claims_of(trait))
        return next((own for own in longer if self._is_true(trait.segment_id, own)), None)

    def _revised(self, segment_id: int, draft: _Draft, rivals: list[int]) -> tuple[int, _Draft]:
        """Another true name, after how far down the order of preference it had to be sought."""
        tiers = self._vocabulary.distinctions(segment_id)
        rivals = [id_ for id_ in rivals if id_ != segment_id]
        # First a claim that is false of most members of a rival, then one that is not true of it.
        searches = [(tier, bar) for bar in (0.5, TRUE) for tier in tiers]
        for effort, (tier, bar) in enumerate(searches if draft.number == 1 else []):
            found = []
            for claim in tier:
                longer = draft.adding(claim)
                if len(longer.qualifiers) <= MOST_QUALIFIERS and self._is_true(segment_id, longer):
                    shares = [self._membership.share(id_, [claim.holds]) for id_ in rivals]
                    if min(shares, default=0) < bar and longer.name not in longer.tried:
                        own = self._membership.share(segment_id, [claim.holds])
                        found.append((own - float(np.mean(shares or [0])), longer))
            if found:
                return effort, max(found, key=lambda own: own[0])[1]
        return len(searches), replace(draft, number=draft.number + 1)
