"""Lists the sessions, each with its agent, folder, goal, state and tabs, and what else applies."""

import math
import time
from collections.abc import Sequence

from textual.binding import Binding
from textual.content import Content
from textual.timer import Timer

from pilothouse.protocol.state import WATCHED_PREFIX, SessionInfo, TabInfo
from pilothouse_tui.shell.hub_client import HubClient
from pilothouse_tui.shell.purpose import FOLDER, claim_line, folder_name, wrap
from pilothouse_tui.shell.status_text import (
    FAINT,
    MUTED,
    READ_ONLY,
    countdown,
    format_count,
    format_duration,
    justify,
    note_status,
    one_line,
    recording_status,
    session_status,
    short_name,
    tab_title,
    task_status,
)
from pilothouse_tui.widgets.row_list import RowList

_SOON_SECONDS = 60
_ROOMY_ROWS = 5  # with so many for each session, a goal may take a second row


class SessionList(RowList[SessionInfo]):
    """The list of sessions. It also holds which tab the operator picked to look at."""

    BORDER_TITLE = "Sessions"
    BINDINGS = [
        Binding("left", "cycle_tab(-1)", show=False, priority=True, id="sessions.previous-tab"),
        Binding("right", "cycle_tab(1)", show=False, priority=True, id="sessions.next-tab"),
    ]

    def __init__(self, hub: HubClient) -> None:
        super().__init__()
        self._hub = hub
        self._picked: tuple[str, str] | None = None
        self._countdown_timer: Timer | None = None

    @property
    def picked_tab(self) -> str | None:
        """The tab that the operator picked in the selected session. None means the active tab."""
        session = self.current
        tabs = session.tabs if session else []
        return next((t.id for t in tabs if session and (session.name, t.id) == self._picked), None)

    def action_cycle_tab(self, by: int) -> None:
        if (session := self.current) and session.tabs:
            index = next((i for i, tab in enumerate(session.tabs) if self._is_shown(tab)), 0)
            self._pick(session, session.tabs[(index + by) % len(session.tabs)])

    def clicked(self, line: int) -> None:
        if (session := self.current) and (from_end := self.height_of(session) - line) <= len(
            session.tabs
        ):
            self._pick(session, session.tabs[-from_end])

    def look_at(self, session: str, tab: str | None) -> None:
        """Pick a tab, or with None the active one, without posting `Moved`."""
        self._picked = (session, tab) if tab else None
        self.redraw()

    def _pick(self, session: SessionInfo, tab: TabInfo) -> None:
        self.look_at(session.name, None if tab.active else tab.id)
        self.action_move(0)

    def show(self, items: Sequence[SessionInfo]) -> None:
        super().show(items)
        self._schedule_countdown()

    def on_resize(self) -> None:
        self.show(self._all)  # a goal may wrap differently

    def folder_of(self, session: SessionInfo) -> str:
        """Return a session's folder, as briefly as tells it from those of the others."""
        return folder_name(session.folder, frozenset(each.folder for each in self._all))

    def _schedule_countdown(self) -> None:
        """Set a timer for when a time left next reads differently, if any session has one."""
        if self._countdown_timer:
            self._countdown_timer.stop()
        waits = (countdown(left)[1] for item in self.items for left, _ in _times_left(item))
        wait = min(waits, default=math.inf)
        self._countdown_timer = (
            self.set_timer(wait, self._on_countdown_step) if wait < math.inf else None
        )

    def _on_countdown_step(self) -> None:
        self._schedule_countdown()
        self.redraw()

    def identify(self, item: SessionInfo) -> str:
        return item.name

    def text_of(self, item: SessionInfo) -> str:
        pages = (f"{tab.label or ''} {tab.title} {tab.url}" for tab in item.tabs)
        state = session_status(item, self._hub.console).word
        marks = [row.plain for row in self._read_only_row(item)]
        who = [item.name, item.agent, item.folder and f"{item.folder}/", item.goal]
        return " ".join([*who, state, item.place or "", *marks, *pages])

    def height_of(self, item: SessionInfo) -> int:
        return 2 + len(self._extra_rows(item)) + len(item.tabs)

    def draw(self, item: SessionInfo, width: int) -> list[Content]:
        state = session_status(item, self._hub.console).label
        doing = f" · {one_line(item.running)}" if item.running else ""
        folder = Content.styled(self.folder_of(item), FOLDER)
        is_named_above = folder and item.name.startswith(f"{item.agent}-")
        who = Content.styled("" if is_named_above else one_line(item.agent), "$text-secondary")
        agent = Content(" ").join(filter(None, [folder, who])) + Content.styled(doing, FAINT)
        if recordings := self._hub.capturing(item.name):
            length = Content.styled(f" {format_duration(recordings[0].elapsed)}", MUTED)
            agent = justify(agent, recording_status(recordings).label + length, width)
        if not item.gated:
            agent = justify(agent, Content.styled("not gated", "$text-warning"), width)
        name = short_name(item.name.removeprefix(WATCHED_PREFIX), width - state.cell_length - 1)
        title = justify(Content.styled(name, "bold"), state, width)
        rows = [title, agent, *self._extra_rows(item)]
        shown_style = "underline" if len(item.tabs) > 1 else ""
        for tab in item.tabs:
            shown = item is self.current and self._is_shown(tab)
            rows.append(
                Content.assemble(
                    ("▸ " if tab.active else "· ", MUTED),
                    ("dialog " if tab.dialog else "", "$text-warning"),
                    (f"{one_line(tab.label)}: " if tab.label else "", MUTED),
                    (tab_title(tab), shown_style if shown else MUTED),
                )
            )
        return [row.truncate(width, ellipsis=True) for row in rows]

    def _extra_rows(self, session: SessionInfo) -> list[Content]:
        return [
            *self._goal_rows(session),
            *_note_row(session),
            *self._read_only_row(session),
            *self._task_row(session),
            *_fact_rows(session),
        ]

    def _goal_rows(self, session: SessionInfo) -> list[Content]:
        if not session.goal:
            return []
        most = 2 if self.size.height >= _ROOMY_ROWS * len(self._all) else 1
        return wrap(claim_line(session.goal), self.row_width - 2, most)

    def _read_only_row(self, session: SessionInfo) -> list[Content]:
        return [READ_ONLY.label] if self._hub.is_kept_read_only(session.name) else []

    def _task_row(self, session: SessionInfo) -> list[Content]:
        if not (task := self._hub.task_in(session.name)):
            return []
        status = task_status(task)._replace(word=f"TASK {task.steps}/{task.max_steps}")
        return [status.label + Content.styled(f" {one_line(task.instructions)}", MUTED)]

    def _is_shown(self, tab: TabInfo) -> bool:
        return tab.id == self.picked_tab if self.picked_tab else tab.active


def _note_row(session: SessionInfo) -> list[Content]:
    if not (note := session.note):
        return []
    return [note_status(note).label + Content.styled(f" {one_line(note.text)}", MUTED)]


def _times_left(session: SessionInfo) -> list[tuple[float, str]]:
    if session.expires_at is None:
        return []
    deadlines = [(session.expires_at, "left")]
    if session.idle_deadline and session.idle_deadline < session.expires_at:
        deadlines.append((session.idle_deadline, "if idle"))
    return [(at - time.time(), words) for at, words in deadlines]


def _fact_rows(session: SessionInfo) -> list[Content]:
    """Return a row each for the remote browser, the time left and the clients, if any."""
    places = [Content.styled(f"↗ {one_line(session.place)}", MUTED)] if session.place else []
    times = [
        Content.styled(
            f"{countdown(left)[0]} {words}", MUTED if left > _SOON_SECONDS else "$text-warning"
        )
        for left, words in _times_left(session)
    ]
    clients = [
        Content.styled(format_count(number, noun), "$text-accent")
        for number, noun in ((session.cdp_clients, "CDP client"), (session.viewers, "viewer"))
        if number
    ]
    return [Content.styled(", ", MUTED).join(facts) for facts in (places, times, clients) if facts]
