"""Serving the flow on a schedule."""

import asyncio
from datetime import datetime
from hashlib import sha256
from pathlib import Path
from typing import Any
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from prefect.schedules import Cron, Schedule
from prefect.server.schemas.schedules import CronSchedule
from prefect.types.entrypoint import EntrypointType

from segmentry.errors import InputError
from segmentry.flows.orchestration.flows import segment_customers


def cron_schedule(cron: str, timezone: str) -> Schedule:
    try:
        ZoneInfo(timezone)
    except (ZoneInfoNotFoundError, ValueError, OSError):
        raise InputError(
            f'--timezone "{timezone}" is unknown. Use a name such as Europe/London.'
        ) from None
    try:
        schedule = Cron(cron, timezone=timezone)
        if next_times(schedule):
            return schedule
    except ValueError:
        pass
    raise InputError(f'--cron "{cron}" is not a schedule. "0 6 * * 1" is Mondays at 06:00.')


def next_times(schedule: Schedule, count: int = 3) -> list[datetime]:
    """As the server's own scheduler works them out."""
    dates = CronSchedule(cron=str(schedule.cron), timezone=schedule.timezone).get_dates(n=count)
    return list(asyncio.run(dates))


def serve(schedule: Schedule, out: Path, parameters: dict[str, Any]) -> None:
    """Serve until Ctrl-C, which also pauses the schedule. Each output folder is one deployment."""
    plain = "".join(letter if letter.isalnum() else "-" for letter in out.name)
    segment_customers.serve(
        name=f"{plain}-{sha256(bytes(out)).hexdigest()[:6]}",
        description=f"Segments in {out}",
        schedule=schedule,
        parameters=parameters,
        entrypoint_type=EntrypointType.MODULE_PATH,
        print_starting_message=False,
    )
