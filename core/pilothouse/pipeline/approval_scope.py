"""Records the pages, controls and files that a prompt showed, and finds how they have changed."""

import json
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import zip_longest
from pathlib import Path
from typing import Self

import anyio
from playwright.async_api import Dialog, Error, Frame, Locator

from pilothouse.base.effects import Effect, Permission
from pilothouse.base.failures import Failure
from pilothouse.base.origins import BLANK, EVERY_ORIGIN
from pilothouse.browser import isolated_world
from pilothouse.browser.errors import answered_within
from pilothouse.browser.scripts import script
from pilothouse.browser.session_browser import OPERATION_MS
from pilothouse.browser.snapshot.container_text import without_ages
from pilothouse.browser.snapshot.containers import Containers
from pilothouse.browser.snapshot.tree import read_tree
from pilothouse.browser.spelled_values import hiding_spelled_values
from pilothouse.browser.tab import Tab
from pilothouse.pipeline.core import Core
from pilothouse.pipeline.uploads import FileContent, read_content
from pilothouse.pipeline.verbs.step import Step
from pilothouse.pipeline.verbs.table import Requires
from pilothouse.pipeline.verbs.targets import locate, locate_if_valid
from pilothouse.redaction.excerpts import excerpt
from pilothouse.sessions.session import Session, Viewer

ACTIVE = ""  # in place of a tab's name
_LONGEST_QUOTE = 200
_ANSWER_SECONDS = 5
_MAX_NAMED = 3


@dataclass(frozen=True)
class ControlState:
    """Describes an element that a step acts on.

    An element that is redrawn unchanged stays equal.
    """

    description: str
    # By their names in a prompt. Their values may be private, and are never shown.
    marks: dict[str, object] = field(default_factory=dict, repr=False)

    def change_since(self, was: "ControlState", quoted: Callable[[str], str]) -> str:
        """Tells the operator how the control differs from `was`. `quoted` masks a page's text."""
        if self.description != was.description:
            return (
                f"The control was {quoted(was.description)}, and is now {quoted(self.description)}"
            )
        changed = [n for n in was.marks | self.marks if was.marks.get(n) != self.marks.get(n)]
        more = f" and {len(changed) - _MAX_NAMED} more" if len(changed) > _MAX_NAMED else ""
        names = ", ".join(map(quoted, changed[:_MAX_NAMED]))
        return f"The control looks the same, but there is a change in {names}{more}."


NO_MATCH = ControlState("no single element")
UNREAD = ControlState("an element of a page that does not answer")


async def controls_of(core: Core, session: Session, step: Step, first: bool) -> list[ControlState]:
    """Describes the elements that the step would act on if it ran now.

    The focus and the pointer count for a `first` step only, since earlier steps move them.
    """
    tab = session.require_tab()
    verb = step.verb
    if not (step.with_role("target") or verb.find_targets or (first and verb.input_goes_to)):
        return []
    try:
        with anyio.fail_after(_ANSWER_SECONDS):
            await tab.ask("() => 0")
        with anyio.fail_after(OPERATION_MS / 1000):  # a large page takes long to read
            async with hiding_spelled_values(tab, session.private):
                targets = await targets_of(core, session, step)
                return [await _describe(tab, each) for each in targets]
    except TimeoutError:
        return [UNREAD]
    except (Error, Failure):
        return [NO_MATCH]


async def targets_of(core: Core, session: Session, step: Step) -> list[Locator | None]:
    """Finds the elements that the step would act on if it ran now."""
    tab, targets = session.require_tab(), step.with_role("target")
    if step.verb.input_goes_to:
        return [await _innermost(tab, step.verb.input_goes_to)]
    if step.verb.find_targets:
        return await step.verb.find_targets(core, session, step)
    first = await locate_if_valid(session, tab, targets[0])
    return [first, *[await locate(session, tab, each) for each in targets[1:]]]


async def _innermost(tab: Tab, state: str) -> Locator | None:
    """Finds the deepest element in a state such as `:focus`, in any frame of the tab."""
    for frame in reversed([each for each in tab.page.frames if each.url]):
        with suppress(Error), anyio.move_on_after(_ANSWER_SECONDS):
            if await frame.locator(state).count():
                return frame.locator(state).last
    return None


async def _describe(tab: Tab, locator: Locator | None) -> ControlState:
    """Describes an element by its role, its name, and the row or heading that it belongs to."""
    if locator is None or await locator.count() != 1:
        return NO_MATCH
    with answered_within(_ANSWER_SECONDS * 1000):
        facts = await isolated_world.evaluate(locator, script("browser/js/identify.js"))
    root = await read_tree(tab.page, mark=locator)
    what, name, row = f"<{facts['tag']}>", facts["text"], without_ages(facts["row"])
    topic, labels = "", []
    if node := next((each for each in root.walk() if each.within), None):
        records = Containers(root, tab.page.url)
        record, topic = records.of(node), " ".join(dict.fromkeys(records.position_of(node).topic))
        row, labels = " ".join(record.words) or row, sorted(record.labels.values())
        if node.interactive:
            what, name = node.role, node.name
    if facts["tag"] in ("iframe", "frame"):
        name = await isolated_world.evaluate(
            locator.content_frame.locator(":root"), "() => location.href"
        )
    name = without_ages(name)
    description = f'{what} "{name}"' if name else what
    if row and row != name:
        description += f' in "{row}"'
    elif topic:
        description += f' under "{topic}"'
    marks = json.loads(facts["marks"]) | {"its heading": topic, "its row's labels": labels}
    return ControlState(description, marks)


@dataclass(frozen=True)
class PageState:
    """Records what one tab shows: its document, selected frame, dialog and controls."""

    tab: Tab | None
    url: str
    document: int = 0
    loading: bool = False
    dialog: Dialog | None = None
    frame: Frame | None = None  # the selected one
    frame_url: str = ""
    # These two are read from the page, and are None if it was not read.
    frame_began: float | None = None
    controls: list[ControlState] | None = field(default=None, repr=False)

    @classmethod
    def of(cls, core: Core, session: Session, name: str) -> Self:
        """Returns what is known of a tab without reading its page. `name` is an id or `ACTIVE`."""
        if not session.browser:
            return cls(None, core.restore.saved_url(session) or BLANK)
        tabs = session.browser.all_tabs
        tab = session.tab if name == ACTIVE else next((t for t in tabs if t.id == name), None)
        if tab is None:
            return cls(None, BLANK)
        frame = None if tab.frame is tab.page.main_frame else tab.frame
        where = (tab.page.url, tab.document, tab.loading, tab.dialog)
        return cls(tab, *where, frame, frame.url if frame else "")

    async def with_details(self, core: Core, session: Session, steps: list[Step]) -> Self:
        """Adds the selected frame's load time, and the controls that `steps` would act on."""
        if self.tab is None or self.dialog or not session.visible_to(Viewer.STORAGE):
            return self
        began, controls = None, []
        if self.frame:
            with suppress(Error), anyio.move_on_after(_ANSWER_SECONDS):
                began = await isolated_world.evaluate(self.frame, "() => performance.timeOrigin")
        for step in steps if self.tab is session.tab else []:
            controls += await controls_of(core, session, step, step is steps[0])
            if UNREAD in controls:
                break
        return replace(self, frame_began=began, controls=controls)

    def changes_since(self, was: "PageState", session: Session) -> list[str]:
        """Tells the operator how the tab differs from `was`, naming only the widest change."""

        def quoted(text: str) -> str:
            return excerpt(session.redactor, text, _LONGEST_QUOTE)

        if was.tab and self.tab is not was.tab:
            now = f"tab {self.tab.id}" if self.tab else "no tab"
            return [f"It was for tab {was.tab.id}, at {quoted(was.url)}, and is now for {now}."]
        if self.url != was.url:
            return [f"The address was {quoted(was.url)} and is now {quoted(self.url)}"]
        if was.tab is None:
            return []
        if self.document != was.document:
            return ["The page was loaded again."]
        if self.loading and not was.loading:
            return ["The page is leaving for another."]
        if (self.frame, self.frame_url) != (was.frame, was.frame_url):
            old, new = (quoted(each.frame_url) or "none" for each in (was, self))
            return [f"The selected frame was {old} and is now {new}"]
        if self.dialog is not was.dialog:
            return ["The page has opened a dialog." if self.dialog else "The dialog has closed."]
        if was.controls is None or self.controls is None:
            return []
        if self.frame_began != was.frame_began:
            return ["The selected frame was loaded again."]
        return [
            new.change_since(old, quoted)
            for old, new in zip_longest(was.controls, self.controls, fillvalue=NO_MATCH)
            if old != new
        ]


@dataclass(frozen=True)
class ApprovalScope:
    """Records the pages and files that a prompt showed. The approval holds only for those."""

    next_step: Step  # once this has run, changes to the pages are the call's own
    effects_by_step: dict[Step, set[Effect]]  # those asked about, by step that depends on a page
    acting: list[Step]  # those whose controls in the active tab matter
    pages: dict[str, PageState]  # by the tab's id, or ACTIVE
    files: dict[Path, FileContent] = field(default_factory=dict)

    @classmethod
    def of(
        cls, core: Core, session: Session, asked: dict[Step, set[Permission]], *, fresh: bool
    ) -> Self:
        """Returns the scope of the pages that the remaining steps depend on, without reading them.

        `asked` maps each remaining step to those of its permissions that need approval.
        """
        effects_by_step: dict[Step, set[Effect]] = {}
        on_active: list[Step] = []
        acting: list[Step] = []
        pages: dict[str, PageState] = {}
        tab = last_tab = None if fresh else ACTIVE
        for step, needs in asked.items():
            tab = _tab_for(session, step, tab, last_tab)
            last_tab = last_tab if tab is None else tab
            if tab == ACTIVE and _acts_on_control(step):
                on_active.append(step)
            if tab is not None and (effects := _page_effects(step, needs)):
                effects_by_step[step], acting = effects, list(on_active)
                if tab not in pages:
                    pages[tab] = PageState.of(core, session, tab)
        return cls(next(iter(asked)), effects_by_step, acting, pages)

    async def with_details(self, core: Core, session: Session, files: list[Path]) -> Self:
        """Adds what takes time to read: the controls, and the content of `files`."""
        pages = {
            name: await page.with_details(core, session, self.acting if name == ACTIVE else [])
            for name, page in self.pages.items()
        }
        return replace(self, pages=pages, files={path: await read_content(path) for path in files})

    def has_moved(self, core: Core, session: Session) -> bool:
        """Whether a tab has changed in a way that shows without reading its page."""
        return any(
            PageState.of(core, session, name).changes_since(was, session)
            for name, was in self.pages.items()
        )

    async def page_changes(self, core: Core, session: Session) -> list[str]:
        """Reads the pages again, and describes each change for the operator."""
        changes = []
        for name, was in self.pages.items():
            now = PageState.of(core, session, name)
            if was.controls is not None and not now.changes_since(was, session):
                seen = await now.with_details(core, session, self.acting if name == ACTIVE else [])
                # The page may have moved on while it was read.
                now = PageState.of(core, session, name)
                now = replace(now, frame_began=seen.frame_began, controls=seen.controls)
            changes += now.changes_since(was, session)
        return changes

    async def changed_files(self, paths: list[Path]) -> list[Path]:
        """Returns those of `paths` whose content is not what the prompt showed."""
        shown = {path: self.files[path] for path in paths if path in self.files}
        return [path for path, was in shown.items() if await read_content(path, was) != was]


def _tab_for(session: Session, step: Step, tab: str | None, last_tab: str | None) -> str | None:
    """Returns the tab whose current page the step acts on, or None if the call opens that page."""
    if step.destination() or step.verb.moves_to == "unknown page":
        return None
    if step.verb.moves_to == "named tab" and step.values["tab"]:
        with suppress(Failure):
            return session.browser.find_tab(step.values["tab"]).id if session.browser else None
        return None
    return last_tab if step.verb.moves_to == "previous page" else tab


def _acts_on_control(step: Step) -> bool:
    return step.verb.effect is Effect.INTERACT or step.verb.selects_frame


def _page_effects(step: Step, needs: set[Permission]) -> set[Effect]:
    """Returns the effect classes among `needs` whose approval depends on the current page."""
    on_page = step.requires is Requires.PAGE or step.verb.on_dialog
    if on_page and step.verb.effect is Effect.INTERACT:
        # This includes `files`, since a file goes to or comes from the page.
        return {permission.effect for permission in needs}
    if on_page or step.with_role("url"):  # a javascript: URL
        return {
            permission.effect for permission in needs if permission.origin not in ("", EVERY_ORIGIN)
        }
    return set()
