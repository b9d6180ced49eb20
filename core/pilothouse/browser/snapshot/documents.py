"""Runs the snapshot reader in each document of a page, in a world that the page cannot change."""

import asyncio
import json
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from playwright.async_api import CDPSession, Error, Frame, Page

from pilothouse.base.concurrency import spawn
from pilothouse.browser import errors
from pilothouse.browser.isolated_world import isolated_context, result_of
from pilothouse.browser.scripts import call_script
from pilothouse.browser.snapshot.node import CONTROLS
from pilothouse.redaction import MASK

# Depth, role, name, text, key, and the rest of a node's fields by name.
Row = tuple[int, str, str, str, str | None, dict[str, Any]]
_NEW_READER = call_script(
    "browser/snapshot/js/reader.js", json.dumps(MASK), json.dumps(sorted(CONTROLS))
)
# A document keeps its one reader, so that keys last. Only our isolated world has this global.
_READER = f"globalThis[Symbol.for('reader')] ??= {_NEW_READER}"


@dataclass
class DocumentReader:
    """Calls the reader object of one document."""

    cdp: CDPSession
    reader: str  # the id of an object, which ends with its document

    async def call(self, method: str, argument: Any) -> dict[str, Any]:
        request = {
            "objectId": self.reader,
            "functionDeclaration": f"function (given) {{ return this.{method}(given) }}",
            "arguments": [{"value": argument}],
            "awaitPromise": True,
        }
        return result_of(await self.cdp.send("Runtime.callFunctionOn", request))

    async def frame_id(self, key: str) -> str | None:
        """Returns the id of the frame with this key, or None if it has no document yet."""
        if not (element := (await self.call("frame", key)).get("objectId")):
            return None
        described = await self.cdp.send("DOM.describeNode", {"objectId": element})
        await self.cdp.send("Runtime.releaseObject", {"objectId": element})
        frame_id: str | None = described["node"].get("frameId")
        return frame_id


@dataclass
class FrameSlot:
    """Keeps the reader of the page or of one frame, as one document follows another there."""

    document: DocumentReader | None = None
    frames: dict[str, "FrameSlot"] = field(default_factory=dict)  # by the key of the iframe

    async def read(
        self, enter: Callable[[], Awaitable[DocumentReader | None]], options: Any
    ) -> list[Row]:
        """Reads the current document, and calls `enter` for a reader if that document is new.

        If there is none to read, it returns no rows and `document` is None.
        """
        while True:
            known = self.document
            try:
                self.document = known or await enter()
                if self.document is None:
                    return []
                return list(json.loads((await self.document.call("read", options))["value"]))
            except Error as error:
                self.document = None
                if not (known or errors.is_navigation(error)):
                    raise


class Documents:
    """Keeps the readers and the CDP sessions of one page."""

    def __init__(self) -> None:
        self.top = FrameSlot()
        # A page is a target, and so is each frame that another process draws. By the frame's id.
        self._targets: dict[str, CDPSession] = {}
        self._top: tuple[CDPSession, str] | None = None
        self._attaching = asyncio.Lock()

    async def enter_top(self, page: Page) -> DocumentReader:
        """Returns the reader of the page's own document."""
        async with self._attaching:
            self._top = self._top or await _attach(page.main_frame)
        return await _enter(*self._top)

    async def enter_frame(
        self, page: Page, parent: DocumentReader, key: str
    ) -> DocumentReader | None:
        """Returns the reader of the iframe with this key, in whichever process draws it."""
        if not (frame_id := await parent.frame_id(key)):
            return None
        with suppress(Error):
            return await _enter(parent.cdp, frame_id)
        async with self._attaching:
            if frame_id not in self._targets:
                await asyncio.gather(*map(self._attach_if_target, page.frames[1:]))
        cdp = self._targets.get(frame_id)
        return await _enter(cdp, frame_id) if cdp else None

    async def _attach_if_target(self, frame: Frame) -> None:
        with suppress(Error):  # most frames are no target
            cdp, frame_id = await _attach(frame)
            if self._targets.setdefault(frame_id, cdp) is cdp:
                cdp.on("close", lambda _: self._forget(frame_id))
            else:
                spawn(cdp.detach())  # which waits for a frame that hangs

    def _forget(self, frame_id: str) -> None:
        self._targets.pop(frame_id, None)


def documents_of(page: Page) -> Documents:
    """Returns a page's readers.

    They are kept on the page: a CDP session refers back to it, so a weak table would never free
    them.
    """
    documents: Documents = vars(page).setdefault("pilothouse_documents", Documents())
    return documents


async def _attach(frame: Frame) -> tuple[CDPSession, str]:
    cdp = await frame.page.context.new_cdp_session(frame)
    return cdp, (await cdp.send("Target.getTargetInfo"))["targetInfo"]["targetId"]


async def _enter(cdp: CDPSession, frame_id: str) -> DocumentReader:
    request = {"contextId": await isolated_context(cdp, frame_id), "expression": _READER}
    return DocumentReader(cdp, result_of(await cdp.send("Runtime.evaluate", request))["objectId"])
