"""Runs JavaScript among the page's own scripts: an agent's code, and what must see their objects.

It goes through CDP, because Playwright's `evaluate` needs the page's `Map`, `Object` and `eval` to
be the browser's, and returns None if they are not. Arguments and results are JSON, which Chromium
converts without the page's help.
"""

import json
from typing import Any
from weakref import WeakKeyDictionary

from playwright.async_api import CDPSession, Error, Frame, Page

from pilothouse.browser import errors
from pilothouse.browser.handles import Handles
from pilothouse.browser.isolated_world import Element, IsolatedHandle, evaluate_handle, worlds_of

_AS_A_USER = {"awaitPromise": True, "returnByValue": True, "userGesture": True}

# The id that a frame's document has in the page's world, by the frame's isolated world.
_documents = WeakKeyDictionary[IsolatedHandle, str]()


async def evaluate(subject: Page | Frame | Element, function: str, argument: Any = None) -> Any:
    """Calls `function(element, argument)`, or `function(argument)` in a page or a frame."""
    if not isinstance(subject, Page | Frame):
        return await _call_on_element(subject, function, argument)
    frame = subject.main_frame if isinstance(subject, Page) else subject
    worlds = worlds_of(frame.page)
    if frame.parent_frame is None:
        cdp, _ = await worlds.top_target()
        request = {"expression": f"({function})({json.dumps(argument)})", **_AS_A_USER}
        return _value_of(await cdp.send("Runtime.evaluate", request))
    try:
        return await _call_beside(await worlds.of(frame), function, argument)
    except Error as error:
        if not errors.is_of_past_document(error):
            raise
    worlds.forget(frame)
    return await _call_beside(await worlds.of(frame), function, argument)


async def _call_beside(world: IsolatedHandle, function: str, argument: Any) -> Any:
    """Calls a function in the page's world of the document that has this isolated one."""
    if world not in _documents:
        _documents[world] = await _id_in_page(await world.evaluate_handle("() => document"))
    return await _call(world.cdp, _documents[world], f"({function})(given)", argument)


async def _call_on_element(element: Element, function: str, argument: Any) -> Any:
    with Handles() as handles:
        if not isinstance(element, IsolatedHandle):
            element = handles.hold(await evaluate_handle(element))
        object_id = element.id_in_page = element.id_in_page or await _id_in_page(element)
        if function not in element.functions_in_page:
            element.functions_in_page[function] = None
            return await _call(element.cdp, object_id, f"({function})(this, given)", argument)
        kept = await _kept(element, function)
        return await _call(element.cdp, object_id, "$kept()(this, given)", argument, kept)


async def _kept(element: IsolatedHandle, function: str) -> str:
    """Returns the id of a function's maker, so that its source is not sent again for each key."""
    if not (kept := element.functions_in_page[function]):
        request = {
            "objectId": element.id_in_page,
            "functionDeclaration": f"() => () => ({function})",
        }
        reply = await element.cdp.send("Runtime.callFunctionOn", request)
        kept = element.functions_in_page[function] = str(reply["result"]["objectId"])
    return kept


async def _id_in_page(node: IsolatedHandle) -> str:
    described = await node.cdp.send("DOM.describeNode", {"objectId": node.object_id})
    request = {"backendNodeId": described["node"]["backendNodeId"]}
    return str((await node.cdp.send("DOM.resolveNode", request))["object"]["objectId"])


async def _call(
    cdp: CDPSession, object_id: str, expression: str, argument: Any, kept: str | None = None
) -> Any:
    request = {
        "objectId": object_id,
        "functionDeclaration": f"function (given, $kept) {{ return {expression} }}",
        "arguments": [{"value": argument}, *([{"objectId": kept}] if kept else [])],
        **_AS_A_USER,
    }
    return _value_of(await cdp.send("Runtime.callFunctionOn", request))


def _value_of(reply: dict[str, Any]) -> Any:
    result = reply["result"]
    if "exceptionDetails" in reply:
        raise Error(result.get("description", str(result.get("value"))).partition("\n")[0])
    return result.get("value")
