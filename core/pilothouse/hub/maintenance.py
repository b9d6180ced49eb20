"""The core's regular maintenance: expiring, saving and pruning."""

from functools import partial

import anyio

from pilothouse.hub.problems import review
from pilothouse.pipeline.core import Core
from pilothouse.pipeline.dispatcher import Dispatcher
from pilothouse.pipeline.periodic import PRUNE_SECONDS, SWEEP_SECONDS, repeat
from pilothouse.sessions.page_marks import PageMarks


async def run_maintenance(core: Core, dispatcher: Dispatcher) -> None:
    def prune_journal() -> None:
        core.journal.prune(core.config.settings.journal, core.clock)

    marks = PageMarks(core.home)
    catching_up = (core.journal.catch_up, core.grants.catch_up)
    close_idle = partial(core.sessions.close_idle, core.helm.is_paused)
    pruning = (prune_journal, marks.prune)
    async with anyio.create_task_group() as group:
        group.start_soon(repeat, SWEEP_SECONDS, dispatcher.sweep)
        group.start_soon(repeat, SWEEP_SECONDS, *catching_up, close_idle)
        group.start_soon(repeat, SWEEP_SECONDS, partial(review, core))
        group.start_soon(repeat, SWEEP_SECONDS, core.sessions.save_as_they_go)
        group.start_soon(repeat, PRUNE_SECONDS, *pruning)
