"""The state of a tab that a prompt showed, and how the tab differs from it now."""

from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import zip_longest
from typing import Self

import anyio
from playwright.async_api import Dialog, Error, Frame

from pilothouse.base.origins import BLANK
from pilothouse.browser.tab import Tab
from pilothouse.pipeline.core import Core
from pilothouse.pipeline.shown_controls import NO_MATCH, UNREAD, ShownControl, controls_of
from pilothouse.pipeline.verbs.step import Step
from pilothouse.redaction.excerpts import excerpt
from pilothouse.sessions.session import Session, Viewer

ACTIVE = ""  # in place of a tab's name
_ANSWER_SECONDS = 5
_LONGEST_QUOTE = 200


@dataclass(frozen=True)
class PageState:
    tab: Tab | None
    url: str
    document: int = 0
    loading: bool = False
    dialog: Dialog | None = None
    frame: Frame | None = None  # the selected one
    frame_url: str = ""
    # These two take a question to the page, and are None if it could not be asked.
    frame_began: float | None = None
    controls: list[ShownControl] | None = field(default=None, repr=False)

    @classmethod
    def of(cls, core: Core, session: Session, name: str) -> Self:
        """All that is known without asking the page."""
        if not session.browser:
            return cls(None, core.restore.kept_url(session) or BLANK)
        tabs = session.browser.all_tabs
        tab = session.tab if name == ACTIVE else next((t for t in tabs if t.id == name), None)
        if tab is None:
            return cls(None, BLANK)
        frame = None if tab.frame is tab.page.main_frame else tab.frame
        where = (tab.page.url, tab.document, tab.loading, tab.dialog)
        return cls(tab, *where, frame, frame.url if frame else "")

    async def examined(self, core: Core, session: Session, steps: list[Step]) -> Self:
        """With the selected frame's document, and the controls that `steps` would act on."""
        if self.tab is None or self.dialog or not session.visible_to(Viewer.STORAGE):
            return self
        began, controls = None, []
        if self.frame:
            with suppress(Error), anyio.move_on_after(_ANSWER_SECONDS):
                began = await self.frame.evaluate("performance.timeOrigin")
        for step in steps if self.tab is session.tab else []:
            controls += await controls_of(core, session, step, step is steps[0])
            if UNREAD in controls:
                break
        return replace(self, frame_began=began, controls=controls)

    def changes_since(self, was: "PageState", session: Session) -> list[str]:
        """In the operator's words. The widest change stands for all that follow from it."""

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
