"""Names that are true of their segments and distinct within a run.

A name is one or more claims joined by commas: an archetype (`Loyal`) or the level of a feature
(`low spending score`). So a kept name can be checked again, claim by claim.
"""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import combinations, count

from segmentry.segments.archetypes import ARCHETYPES, Archetype, Habits
from segmentry.segments.population import Identity
from segmentry.segments.profiles import Profile
from segmentry.segments.wording import capital, listed, plain

UNCLUSTERED = "Not segmented"
SLACK = 0.12
"""How far past its limit, in rank, a segment may wander before it loses its name."""
_LEVELS = {
    "very low": (0.0, 0.12),
    "very high": (0.88, 1.0),
    "low": (0.0, 0.36),
    "high": (0.64, 1.0),
    "medium": (0.36, 0.64),
}
"""The range of ranks, among all customers, in which a segment's median earns each word."""
_RECENCY = {
    "very low": "bought very recently",
    "low": "bought recently",
    "medium": "bought a while ago",
    "high": "bought long ago",
    "very high": "bought very long ago",
}


@dataclass(frozen=True)
class Trait:
    """Where a segment stands on one feature."""

    profile: Profile
    rank: float

    def levels(self, slack: float = 0.0) -> list[str]:
        """The words that fit, the strongest first."""
        return [w for w, (low, high) in _LEVELS.items() if low - slack <= self.rank <= high + slack]

    @property
    def level(self) -> str:
        return self.levels()[0].removeprefix("very ")

    def claim(self, level: str) -> str:
        if self.profile.meaning == "recency":
            return _RECENCY[level]
        return f"{level} {plain(self.profile.name)}"


def traits_of(profiles: list[Profile], segment_id: int) -> list[Trait]:
    """A segment's standing on each feature that varies, the most unusual first."""
    traits = [
        Trait(profile, profile.ranks[segment_id])
        for profile in profiles
        if profile.is_feature
        and segment_id in profile.ranks
        and profile.overall.minimum < profile.overall.maximum
    ]
    return sorted(traits, key=lambda trait: -abs(trait.rank - 0.5))


def name_segments(
    profiles: list[Profile], segment_ids: list[int], kept: Mapping[int, Identity]
) -> dict[int, Identity]:
    """Each segment's identity. Of two that fit one name, the higher spender takes it."""
    identities = {
        id_: own
        for id_, own in kept.items()
        if id_ in segment_ids and (own.is_custom or still_true(own.name, profiles, id_))
    }
    taken = {UNCLUSTERED.casefold(), *(own.name.casefold() for own in identities.values())}
    spending = next((p.spreads for p in profiles if p.meaning == "spending"), {})
    for id_ in sorted(segment_ids, key=lambda i: -spending[i].mean if i in spending else 0):
        if id_ not in identities:
            offers = _offers(profiles, id_)
            identities[id_] = next(own for own in offers if own.name.casefold() not in taken)
            taken.add(identities[id_].name.casefold())
    return identities


def still_true(name: str, profiles: list[Profile], segment_id: int) -> bool:
    """Whether a name that Segmentry gave still describes its segment."""
    traits = traits_of(profiles, segment_id)
    claims = {trait.claim(level) for trait in traits for level in trait.levels(SLACK)}
    claims |= {kind.name for kind in _archetypes(profiles, segment_id, SLACK)}
    claims = {capital(claim) for claim in [*claims, "customers"]}
    made = re.sub(r" \(\d+\)$", "", name).split(", ")
    return not traits or all(capital(claim) in claims for claim in made)


def _archetypes(profiles: list[Profile], segment_id: int, slack: float = 0.0) -> list[Archetype]:
    """Those that fit. None do if a segment is also defined by something other than its buying."""
    if any(profile.is_feature and not profile.meaning for profile in profiles):
        return []
    habits = Habits(profiles, segment_id, slack)
    return [kind for kind in ARCHETYPES if kind.fits(habits)]


def _offers(profiles: list[Profile], segment_id: int) -> Iterator[Identity]:
    """True names without end, the best first."""
    traits, kinds = traits_of(profiles, segment_id), _archetypes(profiles, segment_id)
    for kind in kinds[:3]:
        yield Identity(kind.name, kind.action)
    for kind in kinds[:1]:
        for trait in traits:
            yield Identity(f"{kind.name}, {trait.claim(trait.levels()[0])}", kind.action)

    action = kinds[0].action if kinds else _plain_action(traits)
    order = [profile.name for profile in profiles]
    names = []
    for size in sorted({min(2, len(traits)), min(3, len(traits))} - {0}):
        for chosen in combinations(traits[: size + 1], size):
            ordered = sorted(chosen, key=lambda trait: order.index(trait.profile.name))
            names.append(", ".join(trait.claim(trait.level) for trait in ordered))
            names.append(", ".join(trait.claim(trait.levels()[0]) for trait in ordered))
    names = names or ["customers"]
    for name in names:
        yield Identity(capital(name), action)
    for number in count(2):
        yield Identity(f"{capital(names[0])} ({number})", action)


def _plain_action(traits: list[Trait]) -> str:
    """What these features mean is unknown, so the advice is to test, on what stands out."""
    high, low = (
        listed([plain(trait.profile.name) for trait in traits[:2] if trait.level == level])
        for level in ("high", "low")
    )
    if high and low:
        return f"Build on their high {high}, and test an offer aimed at their low {low}."
    if high:
        return f"Give them a campaign of their own, built around their high {high}."
    if low:
        return f"Test a low-cost offer suited to their low {low} before spending more on them."
    return "Send them your standard campaigns, and use them as the baseline for other segments."
