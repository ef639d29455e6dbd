"""Changes to the segments that a run suggests and leaves to a person. Each is announced once."""

import shlex
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from segmentry.lineage.matching import Match
from segmentry.model.model import Ids
from segmentry.profiles.wording import counted, listed, percent


@dataclass(frozen=True)
class Proposal:
    """A row of the table `proposals`."""

    kind: Literal["redraw", "rename"]
    subject: int
    message: str
    command: str
    first_run_id: int | None = None
    is_open: bool = True


@dataclass(frozen=True)
class Invocation:
    """A run's source and folder as they would be typed, with no password."""

    sources: tuple[str, ...] = ("SOURCE",)
    out: str = "FOLDER"

    def command(self, *words: object) -> str:
        return shlex.join(["segmentry", *map(str, words), "--out", self.out])


def redraw_proposal(
    why: str,
    match: Match,
    by_old_model: Ids,
    labels: Ids,
    names: Mapping[int, str],
    how: Invocation,
) -> Proposal:
    """`match` pairs the old segments with the new centres, among which `labels` are positions."""
    k = len(match.inherited)
    heirs = np.array([kept or 0 for kept in match.inherited])
    moved = float(np.mean(heirs[labels] != by_old_model))
    effects = []
    for link in match.links:
        old = f'"{names[link.old_id]}"' if link.old_id else ""
        size = counted(link.customers, "customer")
        phrases = {
            "split": f"split {size} off {old}",
            "appeared": f"add a segment of {size}",
            "merged": f"merge {old} into another",
            "ended": f"end {old}",
        }
        effects += [phrases[link.change]] if link.change in phrases else []
    message = (
        f"Other segments would fit better. {why} A redraw would give {counted(k, 'segment')}, "
        f"{listed([*effects, f'move {percent(moved)} of customers'])}."
    )
    return Proposal("redraw", k, message, how.command("run", *how.sources, "--refit", "always"))


def rename_proposal(segment_id: int, old: str, new: str, how: Invocation) -> Proposal:
    message = f'The name "{old}" no longer fits segment {segment_id}. "{new}" would.'
    return Proposal("rename", segment_id, message, how.command("rename", segment_id, new))


def carried_on(
    earlier: Sequence[Proposal], today: Sequence[Proposal], run_id: int
) -> list[Proposal]:
    """Today's proposals, and the earlier ones closed. One that returns is not new again."""
    announced = {(own.kind, own.subject): own.first_run_id for own in earlier}
    merged = {(own.kind, own.subject): replace(own, is_open=False) for own in earlier}
    for own in today:
        first_run_id = announced.get((own.kind, own.subject)) or run_id
        merged[own.kind, own.subject] = replace(own, first_run_id=first_run_id)
    return list(merged.values())
