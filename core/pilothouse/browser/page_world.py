"""Runs JavaScript among the page's own scripts, as an agent's code must.

It goes through CDP, because Playwright's `evaluate` needs the page's `Map`, `Object` and `eval` to
be the browser's. The function must not rely on a global either.
"""

import json
from typing import Any

from playwright.async_api import Error, Frame

from pilothouse.browser.handles import Handles
from pilothouse.browser.isolated_world import Element, IsolatedHandle, evaluate_handle
from pilothouse.browser.tab import Tab

_AS_A_USER = {"awaitPromise": True, "returnByValue": True, "userGesture": True}


async def call_in_frame(tab: Tab, frame: Frame, function: str, argument: Any = None) -> Any:
    """Calls `function(argument)` in a frame of the tab, and returns its result."""
    if frame.parent_frame is None:
        request = {"expression": f"({function})({json.dumps(argument)})", **_AS_A_USER}
        return _value_of(await tab.cdp.send("Runtime.evaluate", request))
    with Handles() as handles:
        document = handles.hold(await evaluate_handle(frame, "() => document"))
        return await call_on_element(document, f"(_, given) => ({function})(given)", argument)


async def call_on_element(element: Element, function: str, argument: Any = None) -> Any:
    """Calls `function(element, argument)`, and returns its result."""
    with Handles() as handles:
        isolated = handles.hold(await evaluate_handle(element))
        cdp = isolated.cdp
        node = (await cdp.send("DOM.describeNode", {"objectId": isolated.object_id}))["node"]
        found = await cdp.send("DOM.resolveNode", {"backendNodeId": node["backendNodeId"]})
        request = {
            "objectId": handles.hold(IsolatedHandle(cdp, found["object"]["objectId"])).object_id,
            "functionDeclaration": f"function (given) {{ return ({function})(this, given) }}",
            "arguments": [{"value": argument}],
            **_AS_A_USER,
        }
        return _value_of(await cdp.send("Runtime.callFunctionOn", request))


def _value_of(reply: dict[str, Any]) -> Any:
    result = reply["result"]
    if "exceptionDetails" in reply:
        raise Error(result.get("description", str(result.get("value"))).partition("\n")[0])
    return result.get("value")
