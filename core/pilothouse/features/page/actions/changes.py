"""Watches what an action that has no one target does to the page, in any of its frames."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

import anyio
from playwright.async_api import Error

from pilothouse.browser import isolated_world
from pilothouse.browser.isolated_world import IsolatedHandle
from pilothouse.browser.scripts import script
from pilothouse.features.page.actions.reaction import reacting
from pilothouse.pipeline.step_context import StepContext
from pilothouse.pipeline.verbs.outcome import Outcome

ANY_CHANGE = ("content", "focus", "scroll", "selectionchange")
_FRAME_LIMIT = 10


@asynccontextmanager
async def watching(
    ctx: StepContext, outcome: Outcome, awaited: tuple[str, ...] = ANY_CHANGE, timeout_ms: int = 60
) -> AsyncIterator[set[str]]:
    """Works as `reacting` does, and yields a set that afterwards has the kinds of change seen.

    It waits up to `timeout_ms` for one of the `awaited` kinds, or longer while the action's timers
    run.
    """
    watches: list[IsolatedHandle] = []
    seen: set[str] = set()

    async def end(watch: IsolatedHandle) -> None:
        with suppress(Error):  # its document may have gone
            seen.update(await watch.evaluate("(w, how) => w.end(how)", [awaited, timeout_ms]))

    # A frame that has not loaded yet never answers.
    for frame in [each for each in ctx.page.frames if each.url][:_FRAME_LIMIT]:
        with suppress(Error):
            watches.append(
                ctx.handles.hold(
                    await isolated_world.evaluate_handle(
                        frame, script("features/page/js/watch-changes.js", "watchChanges")
                    )
                )
            )
    async with reacting(ctx, outcome) as reaction:
        yield seen
        with ctx.busy.move_on_after(2):
            async with anyio.create_task_group() as ending:
                for watch in [] if ctx.tab.loading else watches:
                    ending.start_soon(end, watch)
        reaction.changed = not seen.isdisjoint(awaited)
