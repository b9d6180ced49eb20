"""Reads a control's role and state, including those that only the browser knows."""

from typing import Any, Literal

from pilothouse.browser.isolated_world import IsolatedHandle
from pilothouse.browser.scripts import script

Checked = bool | Literal["mixed"]
_STATES: dict[str, Checked] = {"true": True, "false": False, "mixed": "mixed"}


async def read_checked(element: IsolatedHandle) -> Checked | None:
    """Returns the state of a checkbox or the like, or None for any other element."""
    state: Checked | None = await element.evaluate(script("features/page/js/checked.js"))
    if state is not None:
        return state
    properties = (await _accessible_node(element)).get("properties", [])
    values = (
        each["value"]["value"] for each in properties if each["name"] in ("checked", "pressed")
    )
    return _STATES.get(next(values, ""))


async def read_role(element: IsolatedHandle) -> str:
    return str((await _accessible_node(element)).get("role", {}).get("value", ""))


async def _accessible_node(element: IsolatedHandle) -> dict[str, Any]:
    """Asks Chromium's own tree, since no script can read another's `ElementInternals`."""
    request = {"objectId": element.object_id, "fetchRelatives": False}
    nodes = (await element.cdp.send("Accessibility.getPartialAXTree", request))["nodes"]
    return dict(nodes[0]) if nodes else {}
