"""Reads the control that gets an action's input."""

from contextlib import suppress
from dataclasses import dataclass, field
from typing import Literal
from urllib.parse import urlencode, urlsplit

import anyio
from playwright.async_api import Error, Locator
from pydantic import TypeAdapter, ValidationError

from pilothouse.base.origins import origin_of
from pilothouse.browser import isolated_world
from pilothouse.browser.handles import Handles
from pilothouse.browser.isolated_world import IsolatedHandle
from pilothouse.browser.scripts import script
from pilothouse.browser.tab import Tab
from pilothouse.features.commits.payload import Payload

_ANSWER_SECONDS = 5
_LONGEST_LABEL = 40
_LEAST_OVERLAP = 0.8  # a control may give way a little as it is pressed or pointed at


@dataclass(frozen=True)
class ControlField:
    """Describes a field of the control's form, or one that stands near it."""

    name: str
    value: str = field(repr=False)
    kind: Literal["hidden", "password", "text", "choice"]
    label: str = ""
    shown: str | None = None  # what a person sees, where that is not the value
    was: str = field(default="", repr=False)  # what it showed as the page drew it
    is_private: bool = False
    is_new_password: bool = False
    is_current_password: bool = False
    is_search: bool = False
    is_visible: bool = False
    is_changed: bool = False  # since the page drew it


@dataclass(frozen=True)
class ControlFacts:
    """Describes a control as it was before the input. With the defaults, it is unknown."""

    role: str = ""
    name: str = ""
    place: str = ""  # tells it from other controls of that name
    page_url: str = ""  # of its frame
    box: tuple[float, float, float, float] | None = None
    is_on_top: bool = False  # it is neither hidden nor covered
    context: tuple[str, ...] = ()
    drawn_context: tuple[str, ...] = ()  # with what style sheets add; it is shown, never judged
    fields: tuple[ControlField, ...] = ()
    unticked: tuple[str, ...] = ()  # the labels of boxes that were cleared, which send nothing
    # These two say what the input would send if no script stepped in, and are empty if nothing.
    method: str = ""
    url: str = ""
    options: dict[str, str] = field(default_factory=dict)  # a select's labels, by their values
    submits_as: str = ""  # a submit button's own name and value
    has_rival: bool = False  # its form has another submit button
    is_link: bool = False
    is_editable: bool = False
    is_search: bool = False  # a search box, part of a search form, or a field that suggests
    is_paging: bool = False  # a column's header, a tab or part of a pager
    unfolds: bool = False  # it opens a menu or a panel
    is_code: bool = False  # its text is a name from a program, as in a manual
    in_consent_banner: bool = False
    page_has_tokens: bool = False  # against request forgery; only read for a link

    def __str__(self) -> str:
        return f'{self.role} "{self.name}"' if self.name else ""

    @property
    def label(self) -> str:
        """What it says of its effect. A field's name says nothing, nor does a whole menu's text."""
        is_text = self.role == "element" and len(self.name) > _LONGEST_LABEL
        return "" if (self.is_editable and self.role != "button") or is_text else self.name

    def stands_as(self, was: "ControlFacts") -> bool:
        """Says whether it is still seen in the box that it had, for the same record."""
        if not (self.box and was.box) or (was.is_on_top and not self.is_on_top):
            return False
        (x, y, width, height), (old_x, old_y, old_width, old_height) = self.box, was.box
        across = min(x + width, old_x + old_width) - max(x, old_x)
        down = min(y + height, old_y + old_height) - max(y, old_y)
        fills_box = across > _LEAST_OVERLAP * old_width and down > _LEAST_OVERLAP * old_height
        return fills_box and self._record == was._record

    @property
    def _record(self) -> list[str]:
        """What tells it from its like, but for its own name, which may say that it is busy."""
        return [self.place, *(line.replace(self.name, "") for line in self.context)]

    @property
    def origin(self) -> str:
        return origin_of(self.page_url)

    @property
    def payload(self) -> Payload | None:
        """What the control and its form show would be sent."""
        if not self.method:
            return None
        named = tuple((each.name, each.value) for each in self.fields if each.name)
        if self.method == "GET" and not self.is_link:
            query = urlencode(named, errors="replace")
            return Payload("GET", urlsplit(self.url)._replace(query=query).geturl())
        return Payload(self.method, self.url, named)


_CONTROL = TypeAdapter(ControlFacts)


async def read_control(
    element: isolated_world.Element, *, key: str = "", presses: bool = False
) -> ControlFacts:
    """Reads a control. If the page does not tell, it is unknown, and its requests decide alone."""
    with suppress(Error, ValidationError), anyio.move_on_after(_ANSWER_SECONDS):
        found = await isolated_world.evaluate(
            element, script("features/commits/js/control.js"), {"key": key, "presses": presses}
        )
        if not found["box"]:  # it lies in a frame
            shown = await element.locator() if isinstance(element, IsolatedHandle) else element
            if box := await shown.bounding_box():
                found["box"] = box["x"], box["y"], box["width"], box["height"]
        return _CONTROL.validate_python(found)
    return ControlFacts()


async def read_control_if_there(element: Locator) -> ControlFacts:
    """Reads a control some time after its input, without waiting for one that has gone."""
    with suppress(Error), anyio.move_on_after(_ANSWER_SECONDS):
        if await element.count() == 1:
            return await read_control(element)
    return ControlFacts()


async def read_control_in_state(
    tab: Tab, state: str, key: str = "", *, presses: bool = False
) -> ControlFacts:
    """Reads the control that is in the state `:focus` or `:hover`, in whichever frame it is."""
    with Handles() as handles, suppress(Error), anyio.move_on_after(_ANSWER_SECONDS):
        element = await element_in_state(tab, state, handles)
        return await read_control(element, key=key, presses=presses)
    return ControlFacts()


async def element_in_state(tab: Tab, state: str, handles: Handles) -> IsolatedHandle:
    """Finds the deepest element that is in the state `:focus` or `:hover`, in any frame."""
    frame = tab.page.main_frame
    while True:
        element = handles.hold(
            await isolated_world.evaluate_handle(
                frame, script("features/commits/js/deepest.js"), state
            )
        )
        if not (inner := await element.content_frame()):
            return element
        frame = inner
