"""What a prompt showed of the pages and files that a call acts on. Its approval holds for that."""

from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Self

from pilothouse.base.effects import Effect, Permission
from pilothouse.base.failures import Failure
from pilothouse.base.origins import EVERY
from pilothouse.pipeline.core import Core
from pilothouse.pipeline.shown_pages import ACTIVE, PageState
from pilothouse.pipeline.uploads import Content, read_content
from pilothouse.pipeline.verbs.step import Step
from pilothouse.pipeline.verbs.table import Requires
from pilothouse.sessions.session import Session


@dataclass(frozen=True)
class Shown:
    next_step: Step  # once this has run, the pages are as the call itself has made them
    classes: dict[Step, set[Effect]]  # asked about, for each step that depends on a page
    acting: list[Step]  # those whose controls in the active tab matter
    pages: dict[str, PageState]  # by the tab's id, or ACTIVE
    files: dict[Path, Content] = field(default_factory=dict)

    @classmethod
    def of(
        cls, core: Core, session: Session, asked: dict[Step, set[Permission]], *, fresh: bool
    ) -> Self:
        """`asked` has each remaining step, with those of its needs that take a person's word."""
        classes: dict[Step, set[Effect]] = {}
        on_active: list[Step] = []
        acting: list[Step] = []
        pages: dict[str, PageState] = {}
        tab = last_tab = None if fresh else ACTIVE
        for step, needs in asked.items():
            tab = _tab_for(session, step, tab, last_tab)
            last_tab = last_tab if tab is None else tab
            on_active += [step] * (tab == ACTIVE and _aims(step))
            if tab is not None and (effects := _about_page(step, needs)):
                classes[step], acting = effects, list(on_active)
                if tab not in pages:
                    pages[tab] = PageState.of(core, session, tab)
        return cls(next(iter(asked)), classes, acting, pages)

    async def examined(self, core: Core, session: Session, files: list[Path]) -> Self:
        """With what takes time to find out: the controls, and the content of `files`."""
        pages = {
            name: await page.examined(core, session, self.acting * (name == ACTIVE))
            for name, page in self.pages.items()
        }
        return replace(self, pages=pages, files={path: await read_content(path) for path in files})

    def has_moved(self, core: Core, session: Session) -> bool:
        """Whether a change shows without asking the pages."""
        return any(
            PageState.of(core, session, name).changes_since(was, session)
            for name, was in self.pages.items()
        )

    async def page_changes(self, core: Core, session: Session) -> list[str]:
        changes = []
        for name, was in self.pages.items():
            now = PageState.of(core, session, name)
            if was.controls is not None and not now.changes_since(was, session):
                seen = await now.examined(core, session, self.acting * (name == ACTIVE))
                # The page may have moved on while it was read.
                now = PageState.of(core, session, name)
                now = replace(now, frame_began=seen.frame_began, controls=seen.controls)
            changes += now.changes_since(was, session)
        return changes

    async def changed_files(self, paths: list[Path]) -> list[Path]:
        shown = {path: self.files[path] for path in paths if path in self.files}
        return [path for path, was in shown.items() if await read_content(path, was) != was]


def _tab_for(session: Session, step: Step, tab: str | None, last_tab: str | None) -> str | None:
    """The tab whose present page decides what the step does. None: a page that the call names."""
    if step.destination() or step.verb.moves_to == "unknown page":
        return None
    if step.verb.moves_to == "named tab" and step.values["tab"]:
        with suppress(Failure):
            return session.browser.find_tab(step.values["tab"]).id if session.browser else None
        return None
    return last_tab if step.verb.moves_to == "previous page" else tab


def _aims(step: Step) -> bool:
    return step.verb.effect is Effect.INTERACT or step.verb.selects_frame


def _about_page(step: Step, needs: set[Permission]) -> set[Effect]:
    on_page = step.requires is Requires.PAGE or step.verb.on_dialog
    if on_page and step.verb.effect is Effect.INTERACT:
        return {
            permission.effect for permission in needs
        }  # also a file, which goes to or comes from the page
    if on_page or step.with_role("url"):  # a javascript: URL
        return {permission.effect for permission in needs if permission.origin not in ("", EVERY)}
    return set()
