"""Where a segment stands on each feature, in words."""

import re
from dataclasses import dataclass
from functools import cached_property

from segmentry.measures.builtin import RECENCY
from segmentry.profiles.statistics import MeasureProfile
from segmentry.profiles.wording import label

LEADING = 4
"""The most traits that a name or a description draws on."""
LOW, HIGH = 0.36, 0.64
_LEVELS = {
    "very low": (0.0, 0.12),
    "very high": (0.88, 1.0),
    "low": (0.0, LOW),
    "high": (HIGH, 1.0),
    "medium": (LOW, HIGH),
}
"""The range of ranks, among all customers, in which a segment's median earns each word."""
LOOSE_LEVELS = ("low to mid", "mid to high")
"""For a name, where members spread too widely for any one level."""
LEVELS = ("no", *_LEVELS, *LOOSE_LEVELS)
_OWN_WORDS = {
    RECENCY.name: (
        "bought very recently",
        "bought very long ago",
        "bought recently",
        "bought long ago",
        "bought a while ago",
    ),
    "age": ("much younger", "much older", "younger", "older", "average age"),
}
"""For features where "high" would mislead or jar, in the order of the levels."""
_SINCE = re.compile(r"(?:days|weeks|months) since (.+)")
_SINCE_WORDS = (
    "very recent {}",
    "much longer since {}",
    "recent {}",
    "longer since {}",
    "usual time since {}",
)


def words_for(profile: MeasureProfile) -> str:
    """What a name calls a measure. Only a table's columns need their abbreviations spelled out."""
    return profile.name.replace("_", " ") if profile.measure else label(profile.name)


def level_words(profile: MeasureProfile, words: str, level: str) -> str:
    """A level of a measure, which is called `words`, as a part of a name."""
    own = _own_words(profile, words)
    if level == "no":
        is_figure = own or words.endswith(("frequency", "rate", "ratio", "score", "share"))
        named = profile.measure.name_words if profile.measure else None
        return (named and named.none) or f"{'zero' if is_figure else 'no'} {words}"
    if own and level in _LEVELS:
        return own[list(_LEVELS).index(level)]
    if profile.measure and (named := profile.measure.name_words) and level in ("low", "high"):
        return named.low if level == "low" else named.high
    return f"{level} {words}"


def _own_words(profile: MeasureProfile, words: str) -> tuple[str, ...] | None:
    if since := _SINCE.fullmatch(words):
        return tuple(form.format(since[1]) for form in _SINCE_WORDS)
    return _OWN_WORDS.get(RECENCY.name if profile.meaning == RECENCY.name else words)


@dataclass(frozen=True, eq=False)
class Trait:
    profile: MeasureProfile
    segment_id: int

    @cached_property
    def words(self) -> str:
        return words_for(self.profile)

    @property
    def median(self) -> float:
        return self.profile.spreads[self.segment_id].median

    @property
    def rank(self) -> float:
        return self.profile.ranks[self.segment_id]

    @property
    def strength(self) -> float:
        return abs(self.rank - 0.5)

    def levels(self) -> list[str]:
        """The words that fit, the strongest first. "No" is for three in four members or more."""
        own, overall = self.profile.spreads[self.segment_id], self.profile.overall
        fitting = [word for word, (low, high) in _LEVELS.items() if low <= self.rank <= high]
        # Ties can put the very median at a low rank, which only counts if members all have it.
        if own.median == overall.median and (own.p25 < own.p75 or overall.p25 == overall.p75):
            fitting = ["medium"]
        is_absent = own.p75 == 0 == overall.minimum and not _own_words(self.profile, self.words)
        return ["no", *fitting] if is_absent else fitting

    @property
    def is_telling(self) -> bool:
        """Lacking what most customers lack sets nobody apart."""
        return self.level != "medium" and (self.level != "no" or self.rank <= LOW)

    @cached_property
    def level(self) -> str:
        return self.levels()[0].removeprefix("very ")

    @property
    def absent(self) -> str:
        return level_words(self.profile, self.words, "no")

    def repeats(self, other: "Trait") -> bool:
        """Whether the two correlate closely, or sound alike and point the same way."""
        words, others = set(self.words.split()), set(other.words.split())
        sounds_alike = (words <= others or others <= words) and (self.rank > 0.5) == (
            other.rank > 0.5
        )
        return sounds_alike or other.profile.name in self.profile.twins

    @property
    def since(self) -> str | None:
        """What the feature counts the time since, such as `last visit`."""
        found = _SINCE.fullmatch(self.words)
        return found[1] if found else None


def traits_of(profiles: list[MeasureProfile], segment_id: int) -> list[Trait]:
    """A trait for each feature that varies: the most unusual first, passing over repetitions."""
    traits = [
        Trait(profile, segment_id)
        for profile in profiles
        if profile.is_feature
        and segment_id in profile.ranks
        and profile.overall.minimum < profile.overall.maximum
    ]
    traits.sort(key=lambda trait: -trait.strength)
    fresh: list[Trait] = []
    for trait in traits:
        if len(fresh) < LEADING and trait.is_telling and not any(map(trait.repeats, fresh)):
            fresh.append(trait)
    rest = [trait for trait in traits if trait not in fresh]
    return fresh + sorted(rest, key=lambda trait: not trait.is_telling)
