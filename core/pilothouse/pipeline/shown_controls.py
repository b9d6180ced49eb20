"""The controls that a step would act on if it ran now, as a prompt describes them."""

import json
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field

import anyio
from playwright.async_api import Error, Locator

from pilothouse.base.failures import Failure
from pilothouse.browser.scripts import script
from pilothouse.browser.session_browser import OPERATION_MS
from pilothouse.browser.snapshot.container_text import ageless
from pilothouse.browser.snapshot.containers import Containers
from pilothouse.browser.snapshot.tree import read_tree
from pilothouse.browser.spelled_values import hiding_spelled_values
from pilothouse.browser.tab import Tab
from pilothouse.pipeline.core import Core
from pilothouse.pipeline.verbs.step import Step
from pilothouse.pipeline.verbs.targets import locate, locate_if_valid
from pilothouse.sessions.session import Session

_ANSWER_SECONDS = 5
_MOST_NAMED = 3


@dataclass(frozen=True)
class ShownControl:
    """Equal for an element that the page has drawn again just as it was."""

    description: str
    # By their names in a prompt. Their values may be private, and are never shown.
    marks: dict[str, object] = field(default_factory=dict, repr=False)

    def change_since(self, was: "ShownControl", quoted: Callable[[str], str]) -> str:
        if self.description != was.description:
            return (
                f"The control was {quoted(was.description)}, and is now {quoted(self.description)}"
            )
        changed = [n for n in was.marks | self.marks if was.marks.get(n) != self.marks.get(n)]
        more = f" and {len(changed) - _MOST_NAMED} more" * (len(changed) > _MOST_NAMED)
        names = ", ".join(map(quoted, changed[:_MOST_NAMED]))
        return f"The control looks the same, but there is a change in {names}{more}."


NO_MATCH = ShownControl("no single element")
UNREAD = ShownControl("an element of a page that does not answer")


async def controls_of(core: Core, session: Session, step: Step, first: bool) -> list[ShownControl]:
    """The focus and the pointer count for a `first` step only, since earlier steps move them."""
    tab = session.require_tab()
    verb = step.verb
    if not (step.with_role("target") or verb.find_targets or (first and verb.input_goes_to)):
        return []
    try:
        with anyio.fail_after(_ANSWER_SECONDS):
            await tab.ask("() => 0")
        with anyio.fail_after(OPERATION_MS / 1000):  # a large page takes long to read
            async with hiding_spelled_values(tab, session.private):
                targets = await _targets(core, session, step)
                return [await _describe(tab, each) for each in targets]
    except TimeoutError:
        return [UNREAD]
    except (Error, Failure):
        return [NO_MATCH]


async def _targets(core: Core, session: Session, step: Step) -> list[Locator | None]:
    tab, targets = session.require_tab(), step.with_role("target")
    if step.verb.input_goes_to:
        return [await _innermost(tab, step.verb.input_goes_to)]
    if step.verb.find_targets:
        return await step.verb.find_targets(core, session, step)
    first = await locate_if_valid(session, tab, targets[0])
    return [first, *[await locate(session, tab, each) for each in targets[1:]]]


async def _innermost(tab: Tab, state: str) -> Locator | None:
    for frame in reversed([each for each in tab.page.frames if each.url]):
        with suppress(Error), anyio.move_on_after(_ANSWER_SECONDS):
            if await frame.locator(state).count():
                return frame.locator(state).last
    return None


async def _describe(tab: Tab, locator: Locator | None) -> ShownControl:
    if locator is None or await locator.count() != 1:
        return NO_MATCH
    facts = await locator.evaluate(script("browser/js/identify.js"), timeout=_ANSWER_SECONDS * 1000)
    root = await read_tree(tab.page, mark=locator)
    what, name, row = f"<{facts['tag']}>", facts["text"], ageless(facts["row"])
    topic, labels = "", []
    if node := next((each for each in root.walk() if each.within), None):
        records = Containers(root, tab.page.url)
        record, topic = records.of(node), " ".join(dict.fromkeys(records.place_of(node).topic))
        row, labels = " ".join(record.words) or row, sorted(record.labels.values())
        if node.interactive:
            what, name = node.role, node.name
    if facts["tag"] in ("iframe", "frame"):
        name = await locator.content_frame.locator(":root").evaluate("() => location.href")
    name = ageless(name)
    where = f' in "{row}"' if row and row != name else f' under "{topic}"' * bool(topic)
    marks = json.loads(facts["marks"]) | {"its heading": topic, "its row's labels": labels}
    return ShownControl(what + f' "{name}"' * bool(name) + where, marks)
