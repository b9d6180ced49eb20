"""Pixels cannot be redacted afterwards, so private values are hidden in the page beforehand."""

from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from typing import Any

import anyio
import anyio.to_thread
from playwright.async_api import Error, Frame, JSHandle

from pilothouse.browser.scripts import script
from pilothouse.commands.stage import Stage
from pilothouse.sessions.session import Session

_RESTORE_SECONDS = 2


@asynccontextmanager
async def concealing(stage: Stage) -> AsyncIterator[None]:
    async with AsyncExitStack() as hidden:
        for frame in stage.page.frames if stage.session.private else []:
            if frame.url:  # a frame that has not loaded yet never answers
                try:
                    await _conceal(stage, frame, hidden)
                except Error:
                    if not frame.is_detached():
                        raise
        yield


async def _conceal(stage: Stage, frame: Frame, hidden: AsyncExitStack) -> None:
    session = stage.session
    contents = stage.handles.hold(await frame.evaluate_handle(script("conceal")))
    hidden.push_async_callback(_restore, contents)
    texts, fields = await contents.evaluate("({texts, fields}) => [texts, fields]")
    masked = await anyio.to_thread.run_sync(lambda: session.redactor.data(texts, from_page=True))
    replacements = [[index, text] for index, text in enumerate(masked) if text != texts[index]]
    private = [index for index, field in enumerate(fields) if _is_private(session, field)]
    await contents.evaluate("(contents, parts) => contents.hide(parts)", [replacements, private])


def _is_private(session: Session, field: dict[str, Any]) -> bool:
    masked = session.redactor.text(field["value"], from_page=True)
    return masked != field["value"] or session.private.in_pictured_field(field)


async def _restore(contents: JSHandle) -> None:
    with anyio.move_on_after(_RESTORE_SECONDS, shield=True), suppress(Error):
        await contents.evaluate("contents => contents.restore()")
