"""Runs regular maintenance. A job that fails keeps no other from running."""

import inspect
import logging
from collections.abc import Callable

import anyio

from pilothouse.browser.errors import as_failure

SWEEP_SECONDS = 0.5
PRUNE_SECONDS = 60


async def repeat(seconds: float, *jobs: Callable[[], object]) -> None:
    """Runs the jobs in turn, about every `seconds`, until it is cancelled."""
    logged: dict[object, type[Exception]] = {}
    while True:
        for job in jobs:
            try:
                if inspect.isawaitable(work := job()):
                    await work
                logged.pop(job, None)
            except Exception as error:  # or it would end the hub, and every session with it
                if logged.get(job) is not type(error):  # once, not until the log fills the disk
                    logged[job] = type(error)
                    message = as_failure(error).message
                    logging.getLogger(__name__).error("Housekeeping failed: %s", message)
        # To a whole multiple of the pause, so that an idle hub wakes once for all of its jobs.
        await anyio.sleep(seconds - anyio.current_time() % min(seconds, SWEEP_SECONDS))
