"""One element as the DOM has it: whether it can be used, and what marks it."""

from dataclasses import dataclass

from playwright.async_api import Locator

from pilothouse.browser.scripts import script
from pilothouse.features.healing.attempts import Reason

_PATIENCE_MS = 3000


@dataclass(frozen=True)
class ElementFacts:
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
    # By sort: id; test id; address, which is a link's href or a name that no other field has; and
    # kind, which twins share: an icon, or a field's name less its index.
    traits: dict[str, list[str]]
    hint: str  # the words of its id, name and classes
    twins: int
    seal: str  # what it is, and the record that it stands for
    setting: str  # the text around it
    centre: list[int]
    browser: str

    def defect(self, action: str) -> Reason | None:
        if not self.visible:
            return Reason.NOT_VISIBLE
        if not self.enabled:
            return Reason.NOT_ENABLED
        return Reason.NOT_EDITABLE if action == "fill" and not self.editable else None


async def look_at(element: Locator) -> ElementFacts:
    return ElementFacts(
        **await element.evaluate(
            script("features/healing/js/element-facts.js"), timeout=_PATIENCE_MS
        )
    )


async def look_for(selector: Locator) -> ElementFacts | Reason:
    """At the selector's only match, in one trip to the page. It does not work for a ref."""
    found = await selector.evaluate_all(
        script("features/healing/js/element-facts.js", "factsOfOnlyMatch")
    )
    if isinstance(found, dict):
        return ElementFacts(**found)
    return Reason.AMBIGUOUS if found else Reason.NOT_FOUND
