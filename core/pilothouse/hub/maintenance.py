"""The hub's regular chores. One that fails keeps no other from being done."""

import inspect
import logging
from collections.abc import Callable
from functools import partial

import anyio

from pilothouse.hub.problems import review
from pilothouse.pipeline.core import Core
from pilothouse.pipeline.dispatcher import Dispatcher
from pilothouse.pipeline.run_step import as_failure
from pilothouse.sessions.page_marks import PageMarks

_SWEEP_SECONDS = 0.5
_PRUNE_SECONDS = 60


async def run_maintenance(core: Core, dispatcher: Dispatcher) -> None:
    def prune_journal() -> None:
        core.journal.prune(core.config.settings.journal, core.clock)

    marks = PageMarks(core.home)
    catching_up = (core.journal.catch_up, core.grants.catch_up)
    close_idle = partial(core.sessions.close_idle, core.helm.is_paused)
    pruning = (prune_journal, core.intents.prune, core.tasks.prune, marks.prune)
    async with anyio.create_task_group() as group:
        group.start_soon(_repeat, _SWEEP_SECONDS, dispatcher.sweep, core.managed.sweep)
        group.start_soon(_repeat, _SWEEP_SECONDS, *catching_up, close_idle)
        group.start_soon(_repeat, _SWEEP_SECONDS, partial(review, core))
        group.start_soon(_repeat, _SWEEP_SECONDS, core.sessions.save_as_they_go)
        group.start_soon(_repeat, _PRUNE_SECONDS, *pruning)


async def _repeat(seconds: float, *chores: Callable[[], object]) -> None:
    logged: dict[object, type[Exception]] = {}
    while True:
        for chore in chores:
            try:
                if inspect.isawaitable(work := chore()):
                    await work
                logged.pop(chore, None)
            except Exception as error:  # or it would end the hub, and every session with it
                if logged.get(chore) is not type(error):  # once, not until the log fills the disk
                    logged[chore] = type(error)
                    message = as_failure(error).message
                    logging.getLogger(__name__).error("Housekeeping failed: %s", message)
        await anyio.sleep(seconds)
