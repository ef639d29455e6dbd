"""Whether the user has pointed Prefect at a server, found without the second it takes to import."""

import os
import tomllib
from pathlib import Path


def has_prefect_server() -> bool:
    """By PREFECT_API_URL, or else by the active profile, where `prefect cloud login` puts it."""
    if "PREFECT_API_URL" in os.environ:
        return bool(os.environ["PREFECT_API_URL"])
    home = os.environ.get("PREFECT_HOME") or "~/.prefect"
    path = os.environ.get("PREFECT_PROFILES_PATH") or Path(home, "profiles.toml")
    try:
        table = tomllib.loads(Path(path).expanduser().read_text(encoding="utf-8"))
    except (OSError, ValueError, RuntimeError):
        return False
    active = os.environ.get("PREFECT_PROFILE") or table.get("active")
    return bool(table.get("profiles", {}).get(active, {}).get("PREFECT_API_URL"))
