"""Reads a form field: what it holds, and whether that is private."""

import re
from dataclasses import dataclass
from typing import Any

from pilothouse.browser import isolated_world, page_world
from pilothouse.browser.scripts import script
from pilothouse.redaction import MASK
from pilothouse.redaction.cards import mask_cards

_CODE = re.compile(r"\d{3} ?(?!000)\d{3}")  # a round number is more likely an amount


@dataclass(frozen=True)
class FormField:
    """Describes a form field as it was when it was read."""

    type: str  # an input's type, "textarea", "select", "editor", or "" if it takes no text
    value: str
    private: bool
    names: list[str]
    max_length: int
    focused: bool
    for_secrets: bool = False  # it says that it takes a code or a card
    until_replaced: bool = False  # private only for as long as it holds a person's text
    is_helper: bool = False  # nobody sees it: it takes the keys for a code editor or a terminal
    suggested: str = ""  # the end of the value, if autocompletion put it there

    @property
    def shown(self) -> str:
        """Returns the value as a reply may quote it: masked, if the field is private."""
        return MASK if self.private and self.value else self.value

    def takes_secret(self, text: str) -> bool:
        """Says whether `text` is a code or a card here, by the field or by the text's shape."""
        return self.for_secrets or bool(_CODE.fullmatch(text.strip())) or mask_cards(text) != text

    @property
    def is_editor(self) -> bool:
        """Says whether the text is the page's to draw, so that `value` does not tell it."""
        return self.type == "editor" or self.is_helper

    @property
    def in_parts(self) -> bool:
        """Says whether the field takes its keys part by part, in an order set by the locale."""
        return self.type.startswith(("date", "time", "month", "week"))


async def read_field(element: isolated_world.Element) -> FormField:
    """Reads the field that an element is, or that it labels."""
    found = await isolated_world.evaluate(element, script("browser/js/field.js"))
    return await field_from(found, element)


async def field_from(found: dict[str, Any], element: isolated_world.Element) -> FormField:
    """Completes what `field.js` has read of an element."""
    if not found.pop("mark_is_known"):
        mark = await page_world.evaluate(element, script("browser/js/field.js", "markInPage"))
        found |= {"private": bool(mark), "until_replaced": mark == "typed"}
    return FormField(**found)
