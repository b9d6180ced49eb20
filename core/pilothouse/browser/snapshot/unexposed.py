"""Asks Chromium for what a document's scripts cannot see, and passes that to the reader.

That is closed shadow roots, what custom elements state through `ElementInternals`, and listeners.
"""

import asyncio
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Self

from playwright.async_api import Error

from pilothouse.browser.closed_roots import ClosedRoots, adopt_roots, context_of, describe
from pilothouse.browser.isolated_world import IsolatedHandle
from pilothouse.browser.scripts import call_script

_ANSWER_LISTENERS = call_script("browser/snapshot/js/answer-listeners.js", "getEventListeners")


@dataclass
class Unexposed:
    """Serves the reader of one document."""

    reader: IsolatedHandle
    _closed_roots: ClosedRoots

    @classmethod
    async def start(cls, reader: IsolatedHandle) -> Self:
        """Has the page's world answer the reader's questions about listeners."""
        request: dict[str, Any] = {"expression": _ANSWER_LISTENERS, "includeCommandLineAPI": True}
        getting = reader.evaluate_handle("() => document")
        if reader.frame and reader.frame.parent_frame is None:
            document, _ = await asyncio.gather(
                getting, reader.cdp.send("Runtime.evaluate", request)
            )
        else:
            context = await _page_context(document := await getting)
            await reader.cdp.send("Runtime.evaluate", request | {"contextId": context})
        return cls(reader, ClosedRoots(document))

    async def find_closed_roots(self) -> bool:
        """Searches the whole document for new closed roots, and says whether it had any."""
        with suppress(Error):  # the reading reports a document that has gone
            return await self._closed_roots.find_new()
        return False

    async def explain(self) -> bool:
        """Asks about the elements that the last reading was unsure of.

        Says whether that brought anything new, so that the reading must be repeated.
        """
        described = await describe(self.reader, "this.unexplained()")
        adopted = await adopt_roots(self.reader, described)
        answers = await asyncio.gather(*map(self._accessible_node, described))
        return await self.reader.evaluate("(reader, all) => reader.learn(all)", answers) or adopted

    async def _accessible_node(self, element: dict[str, Any]) -> dict[str, Any] | None:
        request = {"backendNodeId": element.get("backendNodeId"), "fetchRelatives": False}
        with suppress(Error):  # the element may have gone
            reply = await self.reader.cdp.send("Accessibility.getPartialAXTree", request)
            return next((node for node in reply["nodes"] if not node["ignored"]), None)
        return None


async def _page_context(document: IsolatedHandle) -> int:
    """Returns the id of the page's own execution context for a document."""
    described = await document.cdp.send("DOM.describeNode", {"objectId": document.object_id})
    request = {"backendNodeId": described["node"]["backendNodeId"]}
    resolved = await document.cdp.send("DOM.resolveNode", request)
    return context_of(IsolatedHandle(document.cdp, resolved["object"]["objectId"]))
