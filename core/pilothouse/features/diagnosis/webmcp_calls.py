"""Calls of a page's WebMCP tools, which may outlast the command that made them."""

import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any
from weakref import WeakSet

import anyio
from playwright.async_api import Error

from pilothouse.browser.tab import Tab

KEPT = 100
_STATUSES = {"Completed": "completed", "Canceled": "canceled", "Error": "failed"}


@dataclass
class Invocation:
    id: str
    tab: Tab
    document: int
    tool: dict[str, Any]
    began: float
    ended: float | None = None
    response: dict[str, Any] | None = None

    @property
    def status(self) -> str:
        if self.response:
            return _STATUSES[self.response["status"]]
        # Chromium never answers for a document that has gone.
        gone = self.tab.document != self.document or self.tab.page.is_closed()
        return "failed" if gone else "pending"

    def settle(self, response: dict[str, Any]) -> None:
        if not self.response:
            self.response, self.ended = response, time.monotonic()

    async def cancel(self) -> None:
        await self.tab.cdp.send("WebMCP.cancelInvocation", {"invocationId": self.id})

    def facts(self) -> dict[str, Any]:
        facts = {
            "invocationId": self.id,
            "toolName": self.tool["name"],
            "frameId": self.tool["frameId"],
            "origin": self.tool["origin"],
            "status": self.status,
            "durationMs": round(((self.ended or time.monotonic()) - self.began) * 1000),
        }
        response = self.response or {"errorText": "its page has gone. It may have had its effect."}
        if self.status == "completed":
            facts["output"] = response.get("output")
        elif self.status != "pending":
            thrown = response.get("exception", {})
            cause = response.get("errorText") or thrown.get("description") or thrown.get("value")
            facts["error"] = str(cause or f"it was {self.status}.")
        return facts | ({"rawStatus": response["status"]} if self.response else {})


@dataclass
class Invocations:
    by_id: dict[str, Invocation] = field(default_factory=dict)
    _heard: WeakSet[Tab] = field(default_factory=WeakSet)
    _early: dict[str, dict[str, Any]] = field(default_factory=dict)

    async def begin(
        self, tab: Tab, tool: dict[str, Any], given: Any, on_change: Callable[[], None]
    ) -> Invocation:
        def on_response(response: dict[str, Any]) -> None:
            if call := self.by_id.get(response["invocationId"]):
                call.settle(response)
                on_change()
            else:
                # A quick tool's answer can be dispatched before `begin` has resumed.
                self._early[response["invocationId"]] = response
                _trim(self._early)

        if tab not in self._heard:
            self._heard.add(tab)
            tab.cdp.on("WebMCP.toolResponded", on_response)
        await tab.cdp.send("WebMCP.enable")
        document, began = tab.document, time.monotonic()
        order = {"frameId": tool["frameId"], "toolName": tool["name"], "input": given}
        id = (await tab.cdp.send("WebMCP.invokeTool", order))["invocationId"]
        call = self.by_id[id] = Invocation(id, tab, document, tool, began)
        _trim(self.by_id)
        if early := self._early.pop(id, None):
            call.settle(early)
        return call

    async def cancel_for_take_over(self) -> None:
        """A tool's result could tell what the person did, so none is kept."""
        running = [call for call in self.by_id.values() if call.status == "pending"]
        for call in running:
            call.settle({"status": "Canceled", "errorText": "a person took the helm."})
        with anyio.move_on_after(1):
            for call in running:
                with suppress(Error):
                    await call.cancel()


def _trim(entries: dict[str, Any]) -> None:
    if len(entries) > KEPT:
        del entries[next(iter(entries))]
