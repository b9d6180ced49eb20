"""Facts about the page and its elements."""

import json

from playwright.async_api import Locator

from pilothouse.base.effects import Effect
from pilothouse.base.failures import REFRESH_REFS, refused
from pilothouse.browser.private_fields import holds_private
from pilothouse.browser.scripts import script
from pilothouse.features.page.actions.fields import Field, read_field
from pilothouse.pipeline.verbs.context import Stage
from pilothouse.pipeline.verbs.outcome import Outcome
from pilothouse.pipeline.verbs.table import Operand, verb
from pilothouse.pipeline.verbs.targets import TARGET
from pilothouse.redaction import MASK


def _fact(stage: Stage, key: str, value: object) -> Outcome:
    text = value if isinstance(value, str) else json.dumps(value)
    return Outcome({key: value, "origin": stage.tab.frame.url}, text, from_page=True)


async def public_html(locator: Locator, *, outer: bool = False) -> str:
    """Frameworks such as React copy what is typed into the value attribute, passwords too."""
    return str(await locator.evaluate(script("public-html"), [outer, MASK]))


async def public_text(locator: Locator) -> str:
    return str(await locator.evaluate(script("public-text"), MASK))


async def _is_private(stage: Stage, locator: Locator, field: Field) -> bool:
    return field.private or await holds_private(stage.session.private, locator, field.value)


@verb("get text", Effect.OBSERVE, "An element's visible text.", TARGET, repeatable=True)
async def get_text(stage: Stage, target: str | Locator) -> Outcome:
    return _fact(stage, "text", await public_text(await stage.find(target)))


@verb("get html", Effect.OBSERVE, "An element's inner HTML.", TARGET, repeatable=True)
async def get_html(stage: Stage, target: str) -> Outcome:
    return _fact(stage, "html", await public_html(await stage.find(target)))


@verb(
    "get value", Effect.OBSERVE, "A field's value, unless it is private.", TARGET, repeatable=True
)
async def get_value(stage: Stage, target: str) -> Outcome:
    locator = await stage.find(target)
    field = await read_field(locator)
    if not field.type:
        raise refused(f"{target} is not a form field. `get text` reads other elements.")
    hidden = field.value and await _is_private(stage, locator, field)
    return _fact(stage, "value", MASK if hidden else field.value)


@verb("get attr", Effect.OBSERVE, "An attribute's value.", TARGET, Operand("name"), repeatable=True)
async def get_attribute(stage: Stage, target: str, name: str) -> Outcome:
    locator = await stage.find(target)
    value = await locator.get_attribute(name)
    if value and name.lower() in ("value", "aria-valuenow", "aria-valuetext"):
        value = MASK if await _is_private(stage, locator, await read_field(locator)) else value
    return _fact(stage, "value", value)


@verb("get title", Effect.OBSERVE, "The page's title.", repeatable=True)
async def get_title(stage: Stage) -> Outcome:
    title = await stage.page.title()
    return Outcome({"title": title}, title, from_page=True)


@verb("get url", Effect.OBSERVE, "The page's URL.", repeatable=True)
async def get_url(stage: Stage) -> Outcome:
    return Outcome({"url": stage.page.url}, stage.page.url)


@verb("get count", Effect.OBSERVE, "How many elements match.", TARGET, repeatable=True)
async def get_count(stage: Stage, target: str) -> Outcome:
    count = await (await stage.locate(target)).count()
    return Outcome({"count": count, "selector": target}, str(count), from_page=True)


@verb("get box", Effect.OBSERVE, "An element's position and size.", TARGET, repeatable=True)
async def get_box(stage: Stage, target: str) -> Outcome:
    box = await (await stage.find(target)).bounding_box()
    if box is None:
        raise refused(f"{target} is not displayed, so it has no box.")
    return Outcome(dict(box), json.dumps(box), from_page=True)


@verb("get styles", Effect.OBSERVE, "An element's computed styles.", TARGET, repeatable=True)
async def get_styles(stage: Stage, target: str) -> Outcome:
    styles = await (await stage.find(target)).evaluate(script("styles"))
    lines = (f"{name}: {value}" for name, value in styles.items())
    return Outcome({"styles": styles}, "\n".join(lines), from_page=True)


@verb("is visible", Effect.OBSERVE, "Whether an element is visible.", TARGET, repeatable=True)
async def is_visible(stage: Stage, target: str) -> Outcome:
    present = await (await stage.locate(target)).count() > 0
    return _fact(stage, "visible", present and await (await stage.find(target)).is_visible())


@verb("is enabled", Effect.OBSERVE, "Whether an element is enabled.", TARGET, repeatable=True)
async def is_enabled(stage: Stage, target: str) -> Outcome:
    return _fact(stage, "enabled", await (await stage.find(target)).is_enabled())


@verb("is checked", Effect.OBSERVE, "Whether a checkbox is ticked.", TARGET, repeatable=True)
async def is_checked(stage: Stage, target: str) -> Outcome:
    state = await (await stage.find(target)).evaluate(script("checked"))
    if state is None:
        raise refused(f"{target} is not a checkbox, a radio button or a switch.", REFRESH_REFS)
    return _fact(stage, "checked", state is True)
