"""Form fields: what they hold, whether that is private, and whether it is what was typed."""

import re
from dataclasses import dataclass

from playwright.async_api import ElementHandle, Locator

from pilothouse.browser.scripts import script
from pilothouse.features.page.actions.controls import Control
from pilothouse.features.page.actions.input_masks import essence, reformats, visible
from pilothouse.pipeline.verbs.context import StepContext
from pilothouse.pipeline.verbs.step import Step
from pilothouse.pipeline.verbs.targets import locate
from pilothouse.redaction import MASK
from pilothouse.redaction.cards import mask_cards
from pilothouse.sessions.session import Session

_FIELD = f"target => ({script('features/page/js/field.js')})(target, ({script('browser/js/asks-for-secret.js')}))"
_CODE = re.compile(r"\d{3} ?(?!000)\d{3}")  # a round number is more likely an amount


@dataclass(frozen=True)
class Field:
    type: str  # an input's type, "textarea", "select", "editor", or "" if it takes no text
    value: str
    private: bool
    names: list[str]
    max_length: int
    focused: bool
    for_secrets: bool = False  # it says that it takes a code or a card
    until_replaced: bool = False  # private only for as long as it holds a person's text
    markup: str = ""  # of an editor
    suggested: str = ""  # the end of the value, if autocompletion put it there

    @property
    def shown(self) -> str:
        return MASK if self.private and self.value else self.value

    def takes_secret(self, text: str) -> bool:
        """Whether `text` is a code or a card when it goes here, by the field or by its shape."""
        return self.for_secrets or bool(_CODE.fullmatch(text.strip())) or mask_cards(text) != text

    @property
    def in_parts(self) -> bool:
        """Whether it takes its keys part by part, in an order that the locale decides."""
        return self.type.startswith(("date", "time", "month", "week"))


async def read_field(element: Locator | ElementHandle | Control) -> Field:
    return Field(**await element.evaluate(_FIELD))


async def read_back(control: Control) -> Field | None:
    found = await control.read_back(script("features/page/js/field.js"))
    return found and Field(**found)


async def focused_element(ctx: StepContext) -> ElementHandle:
    """In whichever frame it is; the body if nothing has the focus."""
    frame = ctx.page.main_frame
    while True:
        element = ctx.handles.hold(
            await frame.evaluate_handle(script("features/page/js/focused.js"))
        ).as_element()
        assert element
        if (inner := await element.content_frame()) is None:
            return element
        frame = inner


async def is_harmless(session: Session, step: Step) -> bool:
    """Whether the text that the step would type goes into a field that is not private."""
    targets = step.with_role("target")
    texts = [each.text for each in step.given if each.kind.privacy == "typed"]
    if not (targets and texts):
        return False
    locator = await locate(session, session.require_tab(), targets[0])
    if await locator.count() != 1:
        return False
    field = await read_field(locator)
    return not (field.private or field.takes_secret(" ".join(texts)))


def holds(field: Field, text: str) -> bool:
    """Whether the field has the text, give or take what an input mask does to it."""
    if field.value.replace("\r\n", "\n") == text.replace("\r\n", "\n"):
        return True
    if field.type == "password":
        return False
    if field.type == "editor":  # whose text is read as drawn, perhaps in capitals
        return visible(field.value).casefold().split() == visible(text).casefold().split()
    return any(reformats(text, field.value.removesuffix(end)) for end in {"", field.suggested})


def appended(before: Field, after: Field, text: str) -> bool:
    """Whether the text went in at the end. A mask may move or replace its own marks."""
    if after.in_parts:
        # Parts typed in the wrong order end up in the year.
        year = after.value.partition("-")[0]
        in_order = after.type == "time" or (len(year) == 4 and year in text)
        return not text or (after.value not in ("", before.value) and in_order)
    kept = before.value
    bare = kept if after.type in ("password", "editor") else essence(kept)
    return holds(after, kept + text) or (after.value != before.value and holds(after, bare + text))


def gained(before: Field, after: Field, text: str) -> bool:
    """Whether the text went in, wherever the caret was and whatever was selected."""
    if holds(after, text) or appended(before, after, text):
        return True
    if not before.value and after.type != "editor":
        return False
    return after.value != before.value and essence(text) in essence(after.value)
