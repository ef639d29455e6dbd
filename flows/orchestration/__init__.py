"""Everything that imports Prefect. It reads its settings on import, so they come first."""

import os

_TELEMETRY = (
    "PREFECT_SERVER_ANALYTICS_ENABLED",
    "PREFECT_CLOUD_ENABLE_ORCHESTRATION_TELEMETRY",
    "PREFECT_TELEMETRY_ENABLE_RESOURCE_METRICS",
)

# DO_NOT_TRACK outranks the others, so it must not undo a user's choice to turn one on.
if not any(os.environ.get(name, "").lower() in ("1", "true") for name in _TELEMETRY):
    os.environ.setdefault("DO_NOT_TRACK", "1")
for _name in _TELEMETRY:
    os.environ.setdefault(_name, "false")
# In a new Prefect home the first start migrates a database, which can outlast the default 20 s.
os.environ.setdefault("PREFECT_SERVER_EPHEMERAL_STARTUP_TIMEOUT_SECONDS", "120")
