"""Reads an element's role, state and value as a person would take them."""

from typing import Any, Literal

from playwright.async_api import Locator

from pilothouse.browser.fields import FormField
from pilothouse.browser.isolated_world import Element, IsolatedHandle, evaluate
from pilothouse.browser.scripts import script

Checked = bool | Literal["mixed"]
_STATES: dict[str, Checked] = {"true": True, "false": False, "mixed": "mixed"}
_STATE = "features/page/js/element-state.js"
_VALUE = "features/page/js/widget-value.js"
_MOST_MATCHES = 20
_VALUED_ROLES = ("combobox", "meter", "progressbar", "searchbox", "slider", "spinbutton", "textbox")


async def is_seen(element: Element) -> bool:
    return bool(await evaluate(element, script(_STATE, "isVisible")))


async def any_is_seen(matches: Locator) -> bool:
    """Says whether a person could see one of a locator's matches, of which there may be none."""
    if (count := await matches.count()) < 2:
        return bool(count) and await is_seen(matches)
    for each in (await matches.filter(visible=True).all())[:_MOST_MATCHES]:
        if await is_seen(each):
            return True
    return False


async def is_shut_off(element: IsolatedHandle) -> bool:
    """Says whether an element is inert, or a component that is disabled in a way of its own."""
    if await element.evaluate(script(_STATE, "isShutOff")):
        return True
    if not await element.evaluate("(element) => element.localName.includes('-')"):
        return False
    return bool(_properties(await _accessible_node(element)).get("disabled"))


async def read_checked(element: IsolatedHandle) -> Checked | None:
    """Returns the state of a checkbox or the like, or None for any other element."""
    state: Checked | None = await element.evaluate(script("features/page/js/checked.js"))
    if state is not None:
        return state
    properties = _properties(await _accessible_node(element))
    return _STATES.get(properties.get("checked") or properties.get("pressed", ""))


async def read_role(element: IsolatedHandle) -> str:
    return str((await _accessible_node(element)).get("role", {}).get("value", ""))


async def field_inside(element: IsolatedHandle) -> IsolatedHandle | None:
    """Returns the one field of a wrapper or a component, unless that has a value of its own."""
    if await element.evaluate(script(_VALUE, "isWidget")):
        return None
    return await element.find_handle(script("features/page/js/inner-field.js"))


async def read_widget_value(element: IsolatedHandle, field: FormField) -> str | None:
    """Returns what a widget shows as its value, or None if `field` tells all that there is."""
    shown: str | None = await element.evaluate(script(_VALUE))
    if shown is not None or field.type:
        return shown
    node = await _accessible_node(element)
    if node.get("role", {}).get("value") not in _VALUED_ROLES:
        return None
    return str(_properties(node).get("valuetext") or node.get("value", {}).get("value", ""))


async def _accessible_node(element: IsolatedHandle) -> dict[str, Any]:
    """Asks Chromium's own tree, which knows what a component states through `ElementInternals`."""
    request = {"objectId": element.object_id, "fetchRelatives": False}
    nodes = (await element.cdp.send("Accessibility.getPartialAXTree", request))["nodes"]
    return dict(nodes[0]) if nodes else {}


def _properties(node: dict[str, Any]) -> dict[str, Any]:
    return {each["name"]: each["value"].get("value") for each in node.get("properties", [])}
