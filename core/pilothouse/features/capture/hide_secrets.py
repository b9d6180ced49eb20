"""Hides private values in the page before a picture is taken, since pixels cannot be redacted."""

from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from typing import Any

import anyio
import anyio.to_thread
from playwright.async_api import Error, Frame

from pilothouse.browser import isolated_world
from pilothouse.browser.isolated_world import IsolatedHandle
from pilothouse.browser.scripts import script
from pilothouse.pipeline.step_context import StepContext
from pilothouse.sessions.session import Session

_RESTORE_SECONDS = 2
_CONTENTS = script("features/capture/js/hide-secrets.js")


@asynccontextmanager
async def hiding_secrets(ctx: StepContext) -> AsyncIterator[None]:
    """Masks the private values in every frame of the active tab, for the length of the block."""
    async with AsyncExitStack() as hidden:
        for frame in ctx.page.frames if ctx.session.private else []:
            if frame.url:  # a frame that has not loaded yet never answers
                try:
                    await _hide(ctx, frame, hidden)
                except Error:
                    if not frame.is_detached():
                        raise
        yield


async def _hide(ctx: StepContext, frame: Frame, hidden: AsyncExitStack) -> None:
    contents = ctx.handles.hold(await isolated_world.evaluate_handle(frame, _CONTENTS))
    hidden.push_async_callback(_restore, contents)
    found = await contents.evaluate("({texts, fields, lines}) => [texts, fields, lines]")
    parts = await anyio.to_thread.run_sync(private_parts, ctx.session, *found)
    await contents.evaluate("(contents, parts) => contents.hide(parts)", parts)


def private_parts(
    session: Session, texts: list[str], fields: list[dict[str, Any]], lines: list[list[int]]
) -> list[Any]:
    """Returns the texts to replace, and the indexes of the fields and lines to draw as dots."""
    masked = session.redactor.data(texts, from_page=True)
    joined = ["".join(masked[piece] for piece in line) for line in lines]
    masked_lines = session.redactor.data(joined, from_page=True)
    return [
        [[index, text] for index, text in enumerate(masked) if text != texts[index]],
        [index for index, field in enumerate(fields) if _is_private(session, field)],
        [index for index, line in enumerate(masked_lines) if line != joined[index]],
    ]


def _is_private(session: Session, field: dict[str, Any]) -> bool:
    masked = session.redactor.text(field["value"], from_page=True)
    return masked != field["value"] or session.private.in_pictured_field(field)


async def _restore(contents: IsolatedHandle) -> None:
    with anyio.move_on_after(_RESTORE_SECONDS, shield=True), suppress(Error):
        await contents.evaluate("contents => contents.restore()")
