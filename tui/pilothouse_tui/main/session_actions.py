"""The keys that act on the selected session, and those that open the other screens."""

from pilothouse.protocol.orders import CancelCall, CloseSession, Pause, PauseSession
from pilothouse_tui.features.grants.screen import GrantsScreen
from pilothouse_tui.features.healing.screen import HealingScreen
from pilothouse_tui.features.helm.screen import HelmScreen
from pilothouse_tui.features.inspector.screen import InspectorScreen
from pilothouse_tui.features.journal.screen import HistoryScreen
from pilothouse_tui.features.links.screen import Form, LinkScreen
from pilothouse_tui.features.recording.screen import RecordingsScreen
from pilothouse_tui.features.requests.decision_keys import DecidingScreen
from pilothouse_tui.features.requests.pane import RequestPane
from pilothouse_tui.features.tasks.screen import TasksScreen
from pilothouse_tui.features.watch.screen import WatchScreen
from pilothouse_tui.main.session_list import SessionList
from pilothouse_tui.shell.hub_client import Hub
from pilothouse_tui.shell.opener import Opener
from pilothouse_tui.widgets.confirm import ConfirmScreen


class TendingScreen(DecidingScreen):
    def __init__(self, hub: Hub, opener: Opener) -> None:
        super().__init__(hub, RequestPane())
        self._opener = opener
        self.sessions = SessionList(hub)

    @property
    def selected(self) -> str | None:
        return self.sessions.current.name if self.sessions.current else None

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        hub, session = self.hub, self.sessions.current
        gated = session if session and session.gated else None
        match action:
            case "take_helm" | "watch":
                return session is not None
            case "screenshot":
                return bool(session and session.tabs)
            case "link" | "inspect" | "close":
                return gated is not None
            case "cancel":
                return bool(gated and (gated.running or hub.task_in(gated.name)))
            case "pause":
                return gated is not None and parameters != (hub.is_held(gated),)
            case "pause_agent":
                return gated is not None and parameters != (hub.is_paused(gated.agent),)
            case "pause_all":
                return hub.controls is not None and parameters != (hub.controls.all_paused,)
        return super().check_action(action, parameters)

    async def action_take_helm(self) -> None:
        if session := self.selected:
            await self.app.push_screen(HelmScreen(self.hub, self._opener, session))

    async def action_link(self, form: Form) -> None:
        if session := self.selected:
            await self.app.push_screen(LinkScreen(self.hub, self._opener, session, form))

    async def action_recordings(self) -> None:
        await self.app.push_screen(RecordingsScreen(self.hub, self._opener, self.selected))

    async def action_tasks(self) -> None:
        await self.app.push_screen(TasksScreen(self.hub, self.selected))

    async def action_watch(self) -> None:
        if session := self.sessions.current:
            tab = self.sessions.picked_tab
            await self.app.push_screen(WatchScreen(self.hub, self._opener, session.name, tab))

    async def action_inspect(self) -> None:
        if session := self.sessions.current:
            await self.app.push_screen(InspectorScreen(self.hub, self._opener, session.name))

    async def action_history(self) -> None:
        await self.app.push_screen(HistoryScreen(self.hub))

    async def action_grants(self) -> None:
        await self.app.push_screen(GrantsScreen(self.hub))

    async def action_healing(self) -> None:
        await self.app.push_screen(HealingScreen(self.hub, self.selected))

    def action_screenshot(self) -> None:
        if session := self.sessions.current:
            self.run_worker(self._opener.open_screenshot(session.name, self.sessions.picked_tab))

    def action_pause(self, paused: bool) -> None:
        if session := self.sessions.current:
            self.hub.post(PauseSession(session=session.name, paused=paused))

    def action_pause_agent(self, paused: bool) -> None:
        if session := self.sessions.current:
            self.hub.post(Pause(agent=session.agent, paused=paused))

    def action_pause_all(self, pausing: bool) -> None:
        self.hub.post(Pause(agent=None, paused=pausing))
        if pausing and self.hub.sessions != self.hub.gated_sessions:
            self.notify("Watched sessions cannot be paused, and go on.", severity="warning")

    def action_cancel(self) -> None:
        if session := self.sessions.current:
            self.hub.post(CancelCall(session=session.name))

    async def action_close(self) -> None:
        if session := self.sessions.current:
            consequence = f"{session.agent} loses the tabs and the sign-ins of {session.name}."
            await self.app.push_screen(
                ConfirmScreen("Close this session?", consequence, "Close it"),
                lambda sure: self.hub.post(CloseSession(session=session.name)) if sure else None,
            )
