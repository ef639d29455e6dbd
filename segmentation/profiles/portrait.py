"""Everything that is said about a market's segments, as tables whose size no market can inflate."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from segmentry.profiles.breakdowns import breakdown_rows
from segmentry.profiles.descriptions import describe
from segmentry.profiles.examples import example_rows
from segmentry.profiles.maps import map_tables
from segmentry.profiles.names.naming import UNCLUSTERED, name_segments
from segmentry.profiles.names.vocabulary import Vocabulary
from segmentry.profiles.population import AssignedMarket, Identity, Indices
from segmentry.profiles.rules.rule_sets import SegmentRule, write_rules
from segmentry.profiles.statistics import profile_measures, profile_tables
from segmentry.profiles.wording import capital, listed
from segmentry.sql import Row


@dataclass(frozen=True)
class Portrait:
    tables: dict[str, pa.Table]
    """Tables of sql/tables by name, less `run_id` and `market`. Empty ones are left out."""
    outgrown: dict[int, str]
    """For each segment whose kept name has become false of its members, a true and unused one."""


def portray(population: AssignedMarket, kept: Mapping[int, Identity]) -> Portrait:
    """Segments in `kept` keep their names. Every action is true of today's members."""
    members = population.members()
    profiles = profile_measures(population, members)
    reasons = _reasons(population, members[0])
    rules = write_rules(population, members, profiles)
    ruled_by = {id_: rule.features for id_, rule in rules.items()}
    naming = name_segments(Vocabulary(population, members, profiles, ruled_by), kept)

    words: dict[int, Row] = {}
    for id_, identity in sorted(naming.identities.items()):
        rule = rules.get(id_) or SegmentRule(None, 0.0 if len(members[id_]) else None)
        words[id_] = {
            "name": identity.name,
            "description": describe(profiles, id_, rule.features),
            "action": identity.action,
            "rule": rule.text,
            "rule_accuracy": rule.accuracy,
        }
    if reasons:
        words[0] = _unclustered(reasons, kept.get(0))
    sizes = _sizes(population, members)
    tables = {
        "segments": [{"segment_id": id_, **words[id_], **sizes[id_]} for id_ in words],
        "unclustered": reasons,
        **profile_tables(population, profiles),
        **map_tables(population, profiles),
        "example_customers": example_rows(population, members, profiles),
        "breakdowns": breakdown_rows(population, members),
    }
    # A struct array, unlike Table.from_pylist, takes its columns from all rows and not the first.
    arrow = {
        name: pa.Table.from_struct_array(pa.array(rows)) for name, rows in tables.items() if rows
    }
    return Portrait(arrow, naming.outgrown)


def _revenue(population: AssignedMarket, rows: Indices) -> float | None:
    return None if population.spending is None else float(np.nansum(population.spending[rows]))


def _sizes(population: AssignedMarket, members: dict[int, Indices]) -> dict[int, Row]:
    revenues = {id_: _revenue(population, rows) for id_, rows in members.items()}
    total = sum(filter(None, revenues.values()))
    return {
        id_: {
            "customers": len(rows),
            "customer_share": len(rows) / len(population.segment_ids),
            "revenue": revenues[id_],
            "revenue_share": (revenues[id_] or 0.0) / total if total > 0 else None,
        }
        for id_, rows in members.items()
    }


def _reasons(population: AssignedMarket, rows: Indices) -> list[Row]:
    """The rows of `unclustered`, the commonest reason first."""
    encoded = pa.chunked_array(population.reasons.take(rows)).combine_chunks().dictionary_encode()
    codes = encoded.indices.to_numpy()
    reasons = [
        {"reason": reason, "customers": len(own), "revenue": _revenue(population, own)}
        for code, reason in enumerate(encoded.dictionary.to_pylist())
        if len(own := rows[codes == code])
    ]
    return sorted(reasons, key=lambda row: (-row["customers"], row["reason"]))


def _unclustered(reasons: list[Row], kept: Identity | None) -> Row:
    counts = listed([f"{row['reason']} ({row['customers']:,})" for row in reasons])
    if any("inactive" in row["reason"] for row in reasons):
        action = "Send the inactive ones a win-back campaign, and leave the rest out of targeting."
    elif any("missing" in row["reason"] for row in reasons):
        action = "Fill in their missing values at the source, or run with --missing median."
    else:
        action = "Leave them out of targeting, and look into the refunds if there are many."
    return {
        "name": kept.name if kept else UNCLUSTERED,
        "description": f"Customers who cannot be clustered: {counts}.",
        "action": action,
        "rule": capital("; or ".join(row["reason"] for row in reasons)),
        "rule_accuracy": 1.0,
    }
