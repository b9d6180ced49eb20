"""Every task, live, and the keys that start, pause and cancel one."""

from typing import Literal

from textual import on
from textual.app import ComposeResult

from pilothouse.protocol.orders import ControlTask
from pilothouse.protocol.state import TaskInfo
from pilothouse_tui.features.tasks.form import TaskForm
from pilothouse_tui.features.tasks.list import TaskList, particulars
from pilothouse_tui.keymap.shared_bindings import (
    FILTER,
    HELP,
    LIST_BACK,
    NEXT_REQUEST,
    QUIT,
    command,
)
from pilothouse_tui.shell.hub_client import Hub
from pilothouse_tui.shell.status_text import one_line
from pilothouse_tui.widgets.confirm import ConfirmScreen
from pilothouse_tui.widgets.detail import DetailScreen
from pilothouse_tui.widgets.document import Document
from pilothouse_tui.widgets.footer import Footer
from pilothouse_tui.widgets.key_bar import Hint, hint_line
from pilothouse_tui.widgets.label import entitle
from pilothouse_tui.widgets.list_screen import ListScreen
from pilothouse_tui.widgets.row_list import RowList
from pilothouse_tui.widgets.top_bar import TopBar

_NONE = "No tasks. {task.start} starts one, and agents use `task start`."
_NO_MODEL = "Tasks need a model: set `model` under [tasks] in config.toml."
_CHOICES = (
    ("s", "start", "Start", "Give a model instructions"),
    ("p", "control('pause')", "Pause", "Pause this task once its step has ended"),
    ("p", "control('resume')", "Resume", "Let this task go on"),
    ("x", "control('cancel')", "Cancel", "End this task now"),
)


def _offers(task: TaskInfo | None) -> set[str]:
    if task is None or task.ended:
        return set()
    return {"resume" if task.paused_by else "pause", "cancel"}


class TasksScreen(ListScreen):
    help_topic = "Tasks"
    BINDINGS = [
        LIST_BACK,
        NEXT_REQUEST,
        command("T", "dismiss", "Back", id="tasks.back"),
        *(command(*each, id=f"task.{each[2].lower()}", show=True) for each in _CHOICES),
        command("left", "turn(-1)", "Previous session", id="tasks.previous-session"),
        command("right", "turn(1)", "Next session", id="tasks.next-session"),
        FILTER,
        HELP,
        QUIT,
    ]

    def __init__(self, hub: Hub, session: str | None) -> None:
        super().__init__()
        self._hub = hub
        self._session = session  # the one that `s` starts a task in; None: a new one
        self.tasks = TaskList()
        self.details = Document()
        self.details.border_title = "Details"

    def compose(self) -> ComposeResult:
        yield TopBar(self._hub, "Tasks")
        yield self.tasks.add_class("pane")
        yield self.details.add_class("pane")
        yield Footer(self._hub)

    def on_mount(self) -> None:
        task = self._hub.task_in(self._session)
        self._hub.changed.subscribe(self, self._update)
        self._select(task.id if task else None)

    def _select(self, id: str | None) -> None:
        self._update(None)
        self.tasks.select(id)
        self._show_selection()

    def _update(self, _: None) -> None:
        hub = self._hub
        empty = _NONE if hub.model else _NO_MODEL
        self.tasks.empty = empty if hub.connected else "The hub keeps the list."
        # By age alone, so that a row does not move away as its status changes.
        self.tasks.show(hub.tasks[::-1])
        self.action_turn(0)

    def action_turn(self, by: int) -> None:
        free = (each for each in self._hub.gated_sessions if each.tabs and each.kind != "script")
        names = [None, *(each.name for each in free if not self._hub.task_in(each.name))]
        index = names.index(self._session) + by if self._session in names else 0
        self._session = names[index % len(names)]
        hints = [
            Hint("{task.start}", f"Start in {one_line(self._session or 'a new session')}", "start")
        ]
        hints += [
            Hint("{tasks.previous-session}{tasks.next-session}", "Another session", "turn(1)")
        ] * (len(names) > 1)
        entitle(self.tasks, subtitle=hint_line(self, hints))
        self._show_selection()

    @on(RowList.Moved)
    def _show_selection(self) -> None:
        task = self.tasks.current
        self.details.display = task is not None
        self.details.show(particulars(task) if task else [])
        self.refresh_bindings()

    @on(RowList.Chosen)
    async def _show_in_full(self) -> None:
        if task := self.tasks.current:
            await self.app.push_screen(DetailScreen(task.id, particulars(task)))

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        return action != "control" or parameters[0] in _offers(self.tasks.current)

    async def action_start(self) -> None:
        await self.app.push_screen(TaskForm(self._hub, self._session), self._select)

    async def action_control(self, action: Literal["pause", "resume", "cancel"]) -> None:
        if not (task := self.tasks.current):
            return
        order = ControlTask(task=task.id, action=action)
        if action == "cancel":
            consequence = f"It ends at once, and {task.session} stays as it is then."
            await self.app.push_screen(
                ConfirmScreen("Cancel this task?", consequence, "End it"),
                lambda sure: self._hub.post(order) if sure else None,
            )
        else:
            self._hub.post(order)
