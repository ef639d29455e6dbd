"""What a run knows of the runs before it."""

from dataclasses import dataclass, field, replace

from segmentry.lineage.drift import Baseline
from segmentry.model.model import Ids, Model
from segmentry.profiles.population import Identity
from segmentry.settings.run import Settings
from segmentry.sql import Row

ABSENT = -1


@dataclass(frozen=True)
class StoredModel:
    """A market's model as a run left it."""

    model: Model
    model_run_id: int
    baseline: Baseline
    identities: dict[int, Identity]
    stability: dict[int, float | None]
    colours: dict[int, int]
    """Of the lineage's ended segments too, those seen last first."""
    settings: Settings


@dataclass(frozen=True)
class PreviousRun:
    """A market in the run that this one is compared with."""

    segment_ids: Ids
    """Where it had each of today's customers, or ABSENT."""
    sizes: dict[int, int]
    stored: StoredModel | None


@dataclass(frozen=True)
class History:
    """Where a run stands among the stored ones. The defaults describe a first run."""

    run_id: int = 1
    fingerprint: str = ""
    lineage: int = 1
    is_repeat: bool = False
    """The same input and settings are stored already, as `run_id`."""
    is_backdated: bool = False
    previous_run_id: int | None = None
    last_segment_id: int = 0
    models: dict[str | None, StoredModel] = field(default_factory=dict)
    previous: dict[str | None, PreviousRun] = field(default_factory=dict)
    notices: list[Row] = field(default_factory=list)
    """What to say about how this run differs from the current one."""

    def without_names(self) -> "History":
        models = {name: replace(stored, identities={}) for name, stored in self.models.items()}
        return replace(self, models=models)
