"""Finds a document's closed shadow roots, and hands them to our scripts."""

import asyncio
from dataclasses import dataclass
from typing import Any

from pilothouse.browser.isolated_world import IsolatedHandle
from pilothouse.browser.scripts import script

_SCRIPT = "browser/js/closed-roots.js"
_MARKUP = '<template shadowrootmode="closed"'


@dataclass
class ClosedRoots:
    """Keeps up with the closed roots of one document."""

    document: IsolatedHandle
    _only_quoted: int = 0  # roots that the markup has only within a script or a template

    async def find_new(self) -> bool:
        """Adopts the roots that are not known yet, and says whether there were any.

        No script can tell that an element has one. Chromium's markup of the document gives their
        number cheaply, so the elements are searched only if some are missing.
        """
        request = {"objectId": self.document.object_id, "includeShadowDOM": True}
        markup = (await self.document.cdp.send("DOM.getOuterHTML", request))["outerHTML"]
        if not (written := markup.count(_MARKUP)):
            return False
        known = at_first = await self._count_known()
        while known + self._only_quoted != written:
            if known >= written or not (await self._search(True) or await self._search(False)):
                self._only_quoted = written - known
            else:
                known = await self._count_known()
        return known > at_first

    async def _count_known(self) -> int:
        return int(await self.document.evaluate(script(_SCRIPT, "countKnown")))

    async def _search(self, likely: bool) -> bool:
        hosts = f"({script(_SCRIPT, 'possibleHosts')})({str(likely).lower()})"
        return await adopt_roots(self.document, await describe(self.document, hosts))


async def describe(handle: IsolatedHandle, elements: str) -> list[dict[str, Any]]:
    """Returns Chromium's description of some elements, with their ids and their shadow roots.

    `elements` is an expression for a list of them, in which `this` is the handle's object.
    """
    request = {
        "objectId": handle.object_id,
        "functionDeclaration": f"function () {{ return {elements} }}",
        "serializationOptions": {"serialization": "deep"},
    }
    result = (await handle.cdp.send("Runtime.callFunctionOn", request))["result"]
    await IsolatedHandle(handle.cdp, result["objectId"]).dispose()
    return [each["value"] for each in result["deepSerializedValue"].get("value", [])]


async def adopt_roots(handle: IsolatedHandle, described: list[dict[str, Any]]) -> bool:
    """Adopts the closed roots of described elements, and says whether they had any."""

    async def adopt(root: dict[str, Any]) -> None:
        request = {"backendNodeId": root["backendNodeId"], "executionContextId": context_of(handle)}
        resolved = await handle.cdp.send("DOM.resolveNode", request)
        found = IsolatedHandle(handle.cdp, resolved["object"]["objectId"])
        await asyncio.gather(found.evaluate(script(_SCRIPT, "adopt")), found.dispose())

    roots = [each["shadowRoot"]["value"] for each in described if each.get("shadowRoot")]
    closed = [root for root in roots if root.get("mode") == "closed"]
    await asyncio.gather(*map(adopt, closed))
    return bool(closed)


def context_of(handle: IsolatedHandle) -> int:
    """Returns the id of an object's execution context, which is the middle part of its own id."""
    return int(handle.object_id.split(".")[1])
