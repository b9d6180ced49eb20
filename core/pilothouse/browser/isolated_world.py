"""Runs our JavaScript where the page's own scripts can neither see nor change it."""

from typing import Any

from playwright.async_api import CDPSession

from pilothouse.base.failures import upstream_error
from pilothouse.browser.tab import Tab


async def isolated_context(cdp: CDPSession, frame_id: str) -> Any:
    """Returns the id of the execution context of our isolated world in a frame."""
    world = await cdp.send(
        "Page.createIsolatedWorld", {"frameId": frame_id, "worldName": "pilothouse"}
    )
    return world["executionContextId"]


async def evaluate_isolated(tab: Tab, frame_id: str, function: str, argument: Any = None) -> Any:
    """Calls a JavaScript function in a frame's isolated world, and returns its result."""
    reply = await tab.cdp.send(
        "Runtime.callFunctionOn",
        {
            "executionContextId": await isolated_context(tab.cdp, frame_id),
            "functionDeclaration": function,
            "arguments": [{"value": argument}],
            "awaitPromise": True,
            "returnByValue": True,
        },
    )
    return result_of(reply).get("value")


def result_of(reply: dict[str, Any]) -> dict[str, Any]:
    """Returns the remote object in a `Runtime` reply. Raises a failure if the script threw."""
    if "exceptionDetails" in reply:
        cause = reply["result"].get("description", "").partition("\n")[0]
        raise upstream_error(f"The page could not be examined: {cause}")
    return dict(reply["result"])
