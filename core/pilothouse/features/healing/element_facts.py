"""Reads an element from the DOM: whether it can be used, and what identifies it."""

from dataclasses import dataclass

from playwright.async_api import Error, Locator

from pilothouse.browser import isolated_world
from pilothouse.browser.errors import answered_within, is_detached
from pilothouse.browser.scripts import script
from pilothouse.features.healing.attempts import Reason

_TIMEOUT_MS = 3000


@dataclass(frozen=True)
class ElementFacts:
    """Holds what healing knows of an element beyond the accessibility tree."""

    key: str  # stands for one DOM node
    selector: str
    is_target: bool  # False if the selector matched its label, its wrapper or a part of it
    tag: str
    text: str
    visible: bool
    enabled: bool
    editable: bool
    pointer: bool  # as its mouse cursor
    private: bool
    in_form: bool
    in_dialog: bool
    # By type: id; test id; address, which is a link's href or a name that no other field has; and
    # kind, which twins share: an icon, or a field's name less its index.
    traits: dict[str, list[str]]
    hint: str  # the words of its id, name and classes
    twins: int
    identity: str  # what it is, and the text of the row that it is in
    setting: str  # the text around it
    centre: list[int]
    browser: str

    def defect(self, action: str) -> Reason | None:
        """Returns why the element cannot take an action, or None if it can."""
        if not self.visible:
            return Reason.NOT_VISIBLE
        if not self.enabled:
            return Reason.NOT_ENABLED
        return Reason.NOT_EDITABLE if action == "fill" and not self.editable else None


async def read_facts(element: Locator) -> ElementFacts:
    """Reads the facts of an element."""
    with answered_within(_TIMEOUT_MS):
        found = await isolated_world.evaluate(
            element, script("features/healing/js/element-facts.js")
        )
    return ElementFacts(**found)


async def read_facts_of_match(selector: Locator) -> ElementFacts | Reason:
    """Reads the facts of a selector's only match, or says why there is none."""
    if (count := await selector.count()) != 1:
        return Reason.AMBIGUOUS if count else Reason.NOT_FOUND
    try:
        return await read_facts(selector)
    except Error as error:
        if not is_detached(error):
            raise
    return Reason.NOT_FOUND
