"""Continues, holds and drops the requests that the navigation guard has paused.

When a CDP session ends, Chromium sends every request that it had paused. So a request that must
wait is continued at once, to an address that leads nowhere, and a second session pauses it there.
Only that session gives it back its real address. If the hub dies, the request simply fails.
"""

import asyncio
import base64
import secrets
from contextlib import suppress

import anyio
from playwright.async_api import CDPSession, Error

from pilothouse.browser.cdp_channel import Channel, Message
from pilothouse.browser.outgoing import Delivery, Outgoing

NOWHERE = "http://0.0.0.0:0/"  # Chromium refuses port 0 without connecting
_ARRIVAL_SECONDS = 10
_ANSWER_SECONDS = 5


class HeldRequests:
    """Pauses the requests that were sent nowhere, and later their responses.

    Its session must be older than the guard's, on the same target, since Chromium passes a request
    from the newest session to the oldest.
    """

    def __init__(self, cdp: CDPSession) -> None:
        self.cdp = cdp
        self._prefix = f"{NOWHERE}{secrets.token_hex(8)}/"
        self._awaited: dict[str, asyncio.Future[Message]] = {}  # by URL, or by a response's id

    async def start(self) -> None:
        """Starts to listen. It only reaches the documents that are loaded from now on."""
        self.cdp.on("Fetch.requestPaused", self._on_paused)
        await self.cdp.send("Fetch.enable", {"patterns": [{"urlPattern": f"{self._prefix}*"}]})

    def new_address(self) -> str:
        return self._prefix + secrets.token_hex(8)

    def expect(self, key: str) -> asyncio.Future[Message]:
        """Returns a future for the next pause of this address, or of this request's response."""
        future = self._awaited[key] = asyncio.Future()
        future.add_done_callback(lambda _: self._awaited.pop(key, None))
        return future

    async def _on_paused(self, event: Message) -> None:
        future = self._awaited.get(event["requestId"]) or self._awaited.get(event["request"]["url"])
        if is_awaited := bool(future and not future.done()):
            assert future
            future.set_result(event)
        if is_response(event) or not is_awaited:  # the latter goes on to nowhere
            with suppress(Error):
                await self.cdp.send("Fetch.continueRequest", {"requestId": event["requestId"]})


def is_response(event: Message) -> bool:
    """Says whether a `Fetch.requestPaused` event is about a response, and not a request."""
    return bool(event.keys() & {"responseStatusCode", "responseErrorReason"})


class PausedRequest(Outgoing):
    """Wraps one `Fetch.requestPaused` event of the guard's channel."""

    def __init__(self, channel: Channel, held: HeldRequests, event: Message) -> None:
        request = event["request"]
        parts = request.get("postDataEntries", [])
        super().__init__(
            request["method"],
            request["url"],
            b"".join(base64.b64decode(part.get("bytes", "")) for part in parts),
            {name.lower(): value for name, value in request["headers"].items()},
            event.get("frameId", ""),
            event["resourceType"] == "Document",
        )
        self.changes: Message = {}  # further parameters for `Fetch.continueRequest`
        self.is_settled = False
        self._channel = channel
        self._held = held
        self._id = {"requestId": event["requestId"]}
        self._is_held = False

    async def hold(self) -> None:
        if self._is_held or self.is_settled:
            return
        self._is_held, address = True, self._held.new_address()
        arrival = self._held.expect(address)
        with suppress(Error), anyio.move_on_after(_ARRIVAL_SECONDS):
            await self._channel.call("Fetch.continueRequest", self._id | {"url": address})
            self._id = {"requestId": (await arrival)["requestId"]}
            return
        arrival.cancel()
        await self.drop()

    async def send(self) -> Delivery:
        if self.is_settled:
            return Delivery(False)
        self.is_settled = True
        try:
            if self._is_held:
                return await self._release()
            await self._channel.call("Fetch.continueRequest", self._id | self.changes)
        except Error:  # the page has aborted it, or has gone
            return Delivery(False)
        return Delivery(True)

    async def drop(self) -> None:
        if self.is_settled:
            return
        self.is_settled = True
        # Unlike the other reasons, "Aborted" leaves the current page in place.
        reason = {"errorReason": "Aborted" if self.is_document else "BlockedByClient"}
        send = self._held.cdp.send if self._is_held else self._channel.call
        with suppress(Error):
            await send("Fetch.failRequest", self._id | reason)

    async def _release(self) -> Delivery:
        # The detour loses the Referer. Cookies are left to Chromium, since they may have changed.
        listed = [{"name": name, "value": value} for name, value in self.headers.items()]
        headers = [h for h in self.changes.get("headers", listed) if h["name"].lower() != "cookie"]
        restored = {"url": self.url, "headers": headers, "interceptResponse": True}
        response = self._held.expect(self._id["requestId"])
        try:
            await self._held.cdp.send("Fetch.continueRequest", self._id | restored)
            with anyio.move_on_after(_ANSWER_SECONDS):
                event = await response
                if status := event.get("responseStatusCode"):
                    return Delivery(True, f"HTTP {status}")
                return Delivery(True, f"no answer: {event['responseErrorReason']}")
        finally:
            response.cancel()
        return Delivery(True)
