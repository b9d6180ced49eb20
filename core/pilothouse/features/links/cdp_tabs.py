"""Keeps the session's active tab on the one that its CDP client works in.

The console, the live link and a recording all show the active tab.
"""

from pilothouse.base.concurrency import ChangeSignal
from pilothouse.base.failures import REFRESH_REFS
from pilothouse.browser.cdp_channel import Message
from pilothouse.browser.session_browser import SessionBrowser
from pilothouse.browser.tab import Tab
from pilothouse.sessions.session import Session


class TabFollower:
    """Activates the tab that the client has last created or brought to the front."""

    def __init__(self, session: Session, browser: SessionBrowser, changes: ChangeSignal) -> None:
        self._session = session
        self._browser = browser
        self._changes = changes
        self._targets: dict[str, str] = {}  # by the id of the client's CDP session
        self._wanted_target: str | None = None
        browser.shared_with_client = True

    def note_event(self, method: str, params: Message) -> None:
        if method == "Target.attachedToTarget":
            self._targets[params["sessionId"]] = params["targetInfo"]["targetId"]
        elif method == "Target.detachedFromTarget":
            self._targets.pop(params["sessionId"], None)

    def note_answer(self, method: str, answer: Message) -> None:
        if method == "Target.createTarget":
            self._wanted_target = answer.get("result", {}).get("targetId")
        elif method == "Page.bringToFront":
            self._wanted_target = self._targets.get(answer.get("sessionId", ""))
        else:
            return
        self._changes.notify()

    async def run(self) -> None:
        while True:
            await self._changes.wait_until(self._next_tab)
            tab = self._next_tab()
            assert tab
            self._wanted_target = None
            if tab is not self._browser.active:
                self._browser.activate(tab)
                self._session.notify(f"The CDP client made tab {tab.id} active.", REFRESH_REFS)

    def _next_tab(self) -> Tab | None:
        """Returns the tab to activate, once it exists and nobody has the helm."""
        if self._session.helm:
            return None
        return next(
            (tab for tab in self._browser.tabs if tab.target_id == self._wanted_target), None
        )
