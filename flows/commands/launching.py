"""Running a flow from the command line."""

import logging
import os
from typing import Any

from segmentry.flows.progress import progress
from segmentry.settings.job import Job


def run_flow(name: str, job: Job, **parameters: object) -> Any:
    # The server gets every log. Here they would bury the one message that an error should be.
    os.environ.setdefault("PREFECT_LOGGING_HANDLERS_CONSOLE_LEVEL", "CRITICAL")
    # That silences the root logger too, and Segmentry's own warnings must still show.
    logging.getLogger("segmentry").handlers = [logging.StreamHandler()]
    from segmentry.flows.orchestration.server import prefect_server

    with prefect_server(), progress("Run the Prefect flow"):
        from segmentry.flows.orchestration import flows

        flow = getattr(flows, name)
        options = job.settings.given()
        if job.has_config and name != "score_customers":  # The flow is not handed the file.
            options["reset"] = ["all"]
        return flow(list(job.sources), out=str(job.folder), **parameters, **options)
