"""Reads the name and the place of the control that a step uses."""

from contextlib import suppress
from dataclasses import dataclass, field

import anyio
from playwright.async_api import Error, Page

from pilothouse.base.concurrency import spawn
from pilothouse.browser import isolated_world
from pilothouse.browser.isolated_world import IsolatedHandle
from pilothouse.browser.scripts import script
from pilothouse.redaction import Redactor
from pilothouse.redaction.excerpts import excerpt

Box = tuple[float, float, float, float]  # x, y, width and height in the tab's viewport

_SCRIPT = "features/timeline/js/control.js"
_ANSWER_SECONDS = 2
_LONGEST_NAME = 60


@dataclass(frozen=True)
class UsedControl:
    """Describes a control as it was before the step's input. Call `release` when done with it."""

    description: str  # such as 'button "Delete" in "Invoice 7"'; empty for the page itself
    label: str = field(repr=False)  # the words on the button that the step would press, if any
    is_secret: bool  # a field for a password, a code or the like
    box: Box | None
    layout: str | None  # of the tab's document, if the control is in that one
    element: IsolatedHandle = field(repr=False)

    async def box_now(self) -> Box | None:
        """Returns where the very same element now is, or None if it has gone."""
        with suppress(Error):
            return await _in_viewport(
                self.element, await self.element.evaluate(script(_SCRIPT, "boxOf"))
            )
        return None

    def release(self) -> None:
        spawn(_dispose(self.element))


async def read_used_control(
    element: isolated_world.Element, redactor: Redactor, key: str, *, acts: bool
) -> UsedControl | None:
    """Reads a control, or returns None if the page does not tell."""
    with suppress(Error), anyio.move_on_after(_ANSWER_SECONDS):
        handle = await isolated_world.evaluate_handle(element)
        found = await handle.evaluate(script(_SCRIPT), {"key": key, "acts": acts})
        is_on_top = not (handle.frame and handle.frame.parent_frame)
        box = await _in_viewport(handle, found["box"])
        layout = found["layout"] if is_on_top else None
        is_pressed = key in ("", "Enter", "Space") and found["role"] != "field"
        label = found["submits"] or (found["name"] if is_pressed else "")
        return UsedControl(
            _describe(found, redactor), label, found["is_secret"], box, layout, handle
        )
    return None


async def read_layout(page: Page) -> str:
    """Returns a text that changes when the page's boxes may have moved."""
    return str(await isolated_world.evaluate(page, script(_SCRIPT, "layout")))


def _describe(found: dict[str, str], redactor: Redactor) -> str:
    name, id, row, submits = (
        excerpt(redactor, found[key], _LONGEST_NAME, from_page=True)
        for key in ("name", "id", "row", "submits")
    )
    role = found["role"]
    if role == "page":
        return ""
    what = f'{role} "{name}"' if name else f"an unnamed {role}" + (f" (#{id})" if id else "")
    return what + (f' in "{row}"' if row else "") + (f', for "{submits}"' if submits else "")


async def _in_viewport(element: IsolatedHandle, box: list[float] | None) -> Box | None:
    """Converts a box in the element's own document to the tab's viewport."""
    if box and element.frame and element.frame.parent_frame:
        found = await (await element.locator()).bounding_box(timeout=500)
        return found and (found["x"], found["y"], found["width"], found["height"])
    return (box[0], box[1], box[2], box[3]) if box else None


async def _dispose(element: IsolatedHandle) -> None:
    with suppress(Error):
        await element.dispose()
