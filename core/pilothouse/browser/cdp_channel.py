"""Gives one client a CDP connection of its own, through the hub's pipe to Chromium.

So no debugging port is open. A session that is not flattened is a root of its own: the client has
its own flattened sessions inside it, and they all end with it.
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
    """Carries raw CDP messages between one client and the browser."""

    def __init__(self, cdp: CDPSession, id: str) -> None:
        self.numbers = itertools.count(1)  # for commands; the client's own ids could clash
        self._cdp = cdp
        self._id = id
        self._pending: dict[int, asyncio.Future[Message]] = {}

    def listen(self, receive: Callable[[Message], None]) -> None:
        """Passes `receive` each of the browser's messages, except answers to `ask` and `call`."""

        def on_message(event: Message) -> None:
            message = json.loads(event["message"])
            if (pending := self._pending.pop(message.get("id"), None)) is None:
                receive(message)
            elif not pending.done():
                pending.set_result(message)

        self._cdp.on("Target.receivedMessageFromTarget", on_message)

    async def send(self, command: Message) -> None:
        """Sends a command that already has its id, without waiting for the answer."""
        wrapped = {"sessionId": self._id, "message": json.dumps(command)}
        await self._cdp.send("Target.sendMessageToTarget", wrapped)

    def tell(self, session_id: str | None, method: str, params: Message) -> int:
        """Sends a command in the client's place, and returns its id without waiting."""
        number = next(self.numbers)
        command = {"id": number, "method": method, "params": params}
        spawn(self._send_quietly(command | ({"sessionId": session_id} if session_id else {})))
        return number

    async def ask(self, session_id: str | None, method: str, params: Message) -> Message:
        """Sends a command as `tell` does, and returns its result: empty if it failed or hangs."""
        answer = self._pending[self.tell(session_id, method, params)] = asyncio.Future[Message]()
        with anyio.move_on_after(_ANSWER_SECONDS):
            return dict((await answer).get("result", {}))
        return {}

    async def call(self, method: str, params: Message) -> Message:
        """Sends a command to the browser, and returns its result. Raises `Error` if it fails."""
        answer = self._pending[number := next(self.numbers)] = asyncio.Future[Message]()
        try:
            await self.send({"id": number, "method": method, "params": params})
            reply = await answer
        finally:
            self._pending.pop(number, None)
        if "error" in reply:
            raise Error(f"{method}: {reply['error'].get('message')}")
        return dict(reply["result"])

    def end(self) -> None:
        """Fails the commands that wait for an answer, because the browser has gone."""
        for answer in self._pending.values():
            if not answer.done():
                answer.set_result({"error": {"message": "Target closed"}})

    async def drain(self) -> None:
        """Returns once all that Chromium had sent has arrived."""
        await self._cdp.send("Browser.getVersion")

    async def _send_quietly(self, command: Message) -> None:
        with suppress(Error):
            await self.send(command)


async def attach_channel(cdp: CDPSession) -> Channel:
    """Attaches a second session to the target of a browser's CDP session, and ends with that."""
    target = (await cdp.send("Target.getTargetInfo"))["targetInfo"]["targetId"]
    inner = await cdp.send("Target.attachToTarget", {"targetId": target, "flatten": False})
    return Channel(cdp, inner["sessionId"])


@asynccontextmanager
async def open_channel(browser: SessionBrowser) -> AsyncIterator[Channel]:
    """Opens a channel to the session's Chromium. All that was set up through it ends with it."""
    assert browser.context.browser
    cdp = await browser.context.browser.new_browser_cdp_session()
    try:
        yield await attach_channel(cdp)
    finally:
        with anyio.move_on_after(_DETACH_SECONDS, shield=True), suppress(Error):
            await cdp.detach()
