"""A CDP connection of one client's own, tunnelled through the pipe that the hub has to Chromium.

So no debugging port is open. A session that is not flattened is a root of its own: the client
has its own flattened sessions inside it, and they all end with it.
"""

import asyncio
import itertools
import json
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from typing import Any

import anyio
from playwright.async_api import CDPSession, Error

from pilothouse.base.concurrency import spawn
from pilothouse.browser.session_browser import SessionBrowser

Message = dict[str, Any]
_DETACH_SECONDS = 5
_ANSWER_SECONDS = 2


class Channel:
    def __init__(self, cdp: CDPSession, id: str) -> None:
        self.numbers = itertools.count(1)  # for commands; the client's own ids could clash
        self._cdp = cdp
        self._id = id
        self._asked: dict[int, asyncio.Future[Message]] = {}

    def listen(self, receive: Callable[[Message], None]) -> None:
        def on_message(event: Message) -> None:
            message = json.loads(event["message"])
            if (asked := self._asked.pop(message.get("id"), None)) is None:
                receive(message)
            elif not asked.done():
                asked.set_result(message.get("result", {}))

        self._cdp.on("Target.receivedMessageFromTarget", on_message)

    async def send(self, command: Message) -> None:
        wrapped = {"sessionId": self._id, "message": json.dumps(command)}
        await self._cdp.send("Target.sendMessageToTarget", wrapped)

    def tell(self, session_id: str | None, method: str, params: Message) -> int:
        """Sends a command in the client's place, and returns its id without waiting."""
        number = next(self.numbers)
        command = {"id": number, "method": method, "params": params}
        spawn(self._send_quietly(command | ({"sessionId": session_id} if session_id else {})))
        return number

    async def ask(self, session_id: str | None, method: str, params: Message) -> Message:
        """As `tell`, but returns the result: an empty one if the command failed or hangs."""
        answer = self._asked[self.tell(session_id, method, params)] = asyncio.Future[Message]()
        with anyio.move_on_after(_ANSWER_SECONDS):
            return await answer
        return {}

    async def drain(self) -> None:
        """Returns once all that Chromium had sent has arrived."""
        await self._cdp.send("Browser.getVersion")

    async def _send_quietly(self, command: Message) -> None:
        with suppress(Error):
            await self.send(command)


@asynccontextmanager
async def open_channel(browser: SessionBrowser) -> AsyncIterator[Channel]:
    assert browser.context.browser
    cdp = await browser.context.browser.new_browser_cdp_session()
    try:
        target = (await cdp.send("Target.getTargetInfo"))["targetInfo"]["targetId"]
        inner = await cdp.send("Target.attachToTarget", {"targetId": target, "flatten": False})
        yield Channel(cdp, inner["sessionId"])
    finally:
        with anyio.move_on_after(_DETACH_SECONDS, shield=True), suppress(Error):
            await cdp.detach()
