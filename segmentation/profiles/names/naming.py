"""Names that are true of their segments and distinct within a run.

A name is one or more claims joined by commas: an archetype (`Loyal`) or the level of a feature
(`low spending score`). So a kept name can be checked again, claim by claim.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import combinations, count

from segmentry.profiles.names.actions import plain_action
from segmentry.profiles.names.archetypes import ARCHETYPES, Archetype
from segmentry.profiles.names.habits import Habits
from segmentry.profiles.population import Identity
from segmentry.profiles.statistics import MeasureProfile
from segmentry.profiles.traits import Trait, traits_of
from segmentry.profiles.wording import capital

UNCLUSTERED = "Not segmented"
SLACK = 0.06
"""How far past its limit, in rank, a segment may wander before it loses its name."""
LONG = 52
"""The most characters for which a name takes a third claim unforced."""


def name_segments(
    profiles: list[MeasureProfile], segment_ids: list[int], kept: Mapping[int, Identity]
) -> dict[int, Identity]:
    """Each segment's identity. Of two that fit one name, the higher spender takes it."""
    identities = {
        id_: _with_true_action(own, profiles, id_) if own.is_custom else own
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


def still_true(name: str, profiles: list[MeasureProfile], segment_id: int) -> bool:
    """Whether a name that Segmentry gave still describes its segment."""
    traits = traits_of(profiles, segment_id)
    claims = {trait.claim(level) for trait in traits for level in trait.levels(SLACK)}
    claims |= {kind.name for kind in _archetypes(profiles, segment_id, SLACK)}
    claims = {capital(claim) for claim in [*claims, "customers"]}
    made = re.sub(r" \(\d+\)$", "", name).split(", ")
    return not traits or all(capital(claim) in claims for claim in made)


def _with_true_action(own: Identity, profiles: list[MeasureProfile], segment_id: int) -> Identity:
    """A name that the user chose stays, but not the action of an archetype that no longer fits."""
    fitting = _archetypes(profiles, segment_id, SLACK)
    if fitting and all(kind.action != own.action for kind in fitting):
        return replace(own, action=next(_offers(profiles, segment_id)).action)
    return own


def _archetypes(
    profiles: list[MeasureProfile], segment_id: int, slack: float = 0.0
) -> list[Archetype]:
    """Those that fit. None do if a segment is also defined by something other than its buying."""
    if any(profile.is_feature and not profile.meaning for profile in profiles):
        return []
    habits = Habits(profiles, segment_id, slack)
    return [kind for kind in ARCHETYPES if kind.fits(habits)]


def _offers(profiles: list[MeasureProfile], segment_id: int) -> Iterator[Identity]:
    """True names without end, the best first."""
    traits, kinds = traits_of(profiles, segment_id), _archetypes(profiles, segment_id)
    for kind in kinds[:3]:
        yield Identity(kind.name, kind.action)
    # There is only one set of champions. The shortest name best bears a qualifier.
    bases = [kind for kind in kinds[:3] if kind is not ARCHETYPES[0]]
    for kind in sorted(bases, key=lambda kind: len(kind.name))[:1]:
        for trait in traits:
            if not (trait.profile.meaning == "spending" and "spenders" in kind.name):
                yield Identity(f"{kind.name}, {trait.claim(trait.levels()[0])}", kind.action)

    action = kinds[0].action if kinds else plain_action(traits)
    order = [profile.name for profile in profiles]
    names = []
    for chosen in _selections(traits):
        ordered = sorted(chosen, key=lambda trait: order.index(trait.profile.name))
        names.append(", ".join(trait.claim(trait.level) for trait in ordered))
        names.append(", ".join(trait.claim(trait.levels()[0]) for trait in ordered))
    names = [capital(name) for name in names if name] or ["Customers"]
    for name in names:
        yield Identity(name, action)
    for number in count(2):
        yield Identity(f"{names[0]} ({number})", action)


def _selections(traits: list[Trait]) -> Iterator[Sequence[Trait]]:
    """The traits to name a segment by, the best choice first."""
    length = sum(len(trait.claim(trait.level)) + 2 for trait in traits[:3])
    if all(trait.strength >= 0.2 for trait in traits[:3]) and length <= LONG:
        yield traits[:3]
    if len(traits) > 2 and traits[0].is_telling and not traits[1].is_telling:
        yield traits[:1]
    yield traits[:2]
    for size in (2, 3):
        yield from combinations(traits[: size + 1], size)
