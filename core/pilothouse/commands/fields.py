"""Form fields: what they hold, whether that is private, and whether it is what was typed."""

import re
from dataclasses import dataclass
from decimal import Decimal, InvalidOperation

from playwright.async_api import ElementHandle, Locator

from pilothouse.browser.scripts import script
from pilothouse.browser.tab import Tab
from pilothouse.commands.step import Step
from pilothouse.commands.targets import locate
from pilothouse.redaction import MASK
from pilothouse.sessions.session import Session


@dataclass(frozen=True)
class Field:
    type: str  # an input's type, "textarea", "select", "editor", or "" if it takes no text
    value: str
    private: bool
    names: list[str]
    max_length: int
    focused: bool

    @property
    def shown(self) -> str:
        return MASK if self.private and self.value else self.value

    def shows(self, keys: str) -> bool:
        """Enter and Tab may submit or leave a field, and date fields take their keys in parts."""
        return keys.isprintable() and not self.type.startswith(("date", "time", "month", "week"))


async def read_field(element: Locator | ElementHandle) -> Field:
    return Field(**await element.evaluate(script("field")))


async def focused_element(tab: Tab) -> ElementHandle:
    """In whichever frame it is; the body if nothing has the focus."""
    frame = tab.page.main_frame
    while True:
        element = (await frame.evaluate_handle(script("focused"))).as_element()
        assert element
        if (inner := await element.content_frame()) is None:
            return element
        frame = inner


async def is_harmless(session: Session, step: Step) -> bool:
    """Whether the text that the step would type goes into a field that is not private."""
    targets = step.with_role("target")
    if not targets or not any(each.kind.privacy == "typed" for each in step.given):
        return False
    locator = await locate(session.refs, session.require_tab(), targets[0])
    return await locator.count() == 1 and not (await read_field(locator)).private


def holds(field: Field, text: str) -> bool:
    """Whether the field has the text, give or take what an input mask does to it."""
    if field.value.replace("\r\n", "\n") == text.replace("\r\n", "\n"):
        return True
    if field.type == "password":
        return False
    if field.type == "editor":
        return field.value.split() == text.split()
    wanted, found = _number(text), _number(field.value)
    if wanted is not None and wanted == found:
        return True
    # A mask adds punctuation or swaps separators. One that only drops it has changed the meaning.
    lost = (set(text) - set(field.value)) & set(".@" if wanted is None else ".-")
    reformatted = bool(_essence(text)) and _essence(field.value) == _essence(text)
    if wanted is not None and found is not None and "." in text + field.value:
        return False
    prefixed = re.fullmatch(r"\+\d{1,3}\b(.*)", field.value)  # a phone mask's country code
    return not lost and (reformatted or bool(prefixed and _essence(prefixed[1]) == _essence(text)))


def gained(before: Field, after: Field, text: str) -> bool:
    """Whether the text went in, wherever the caret was and whatever was selected."""
    if holds(after, text):
        return True
    return after.value != before.value and _essence(text) in _essence(after.value)


def _essence(text: str) -> str:
    return re.sub(r"[\s!-/:-@\[-`{-~€£¥]", "", text).casefold()


def _number(text: str) -> Decimal | None:
    if not re.fullmatch(r"[$€£¥]?\s?-?(\d[\d,]*)?\.?\d+\s?[€%]?", text.strip()):
        return None
    digits = re.sub(r"[^\d.-]", "", text)
    if re.match(r"0\d", digits):
        return None  # a code, in which leading zeros count
    try:
        return Decimal(digits)
    except InvalidOperation:
        return None
