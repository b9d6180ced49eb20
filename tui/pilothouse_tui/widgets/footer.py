"""Draws the last line of a screen."""

from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import HorizontalGroup
from textual.content import Content
from textual.widget import Widget

from pilothouse_tui.keymap.key_labels import key_label
from pilothouse_tui.shell.hub_client import HubClient
from pilothouse_tui.shell.status_text import one_line
from pilothouse_tui.widgets.fields import OrderedInput, wait_for_messages
from pilothouse_tui.widgets.key_bar import Hint, KeyBar, hint_line
from pilothouse_tui.widgets.label import StableLabel
from pilothouse_tui.widgets.rows import Rows

_AT_THE_END = ("app.help", "history.help", "app.quit")  # these are kept in the narrowest terminal
_FILTER_STYLE = "$text-warning"
_PALETTE_FROM = 130  # columns


class FooterKeys(KeyBar):
    """Lists the screen's active keys that have `show` set, and the filter if there is one."""

    def __init__(self, hub: HubClient) -> None:
        super().__init__()
        self._hub = hub

    def on_mount(self) -> None:
        self._hub.changed.subscribe(self, lambda _: self.show(()))

    def line(self) -> Content:
        if not self.screen.is_current:
            return self.drawn
        hints: dict[str | None, Hint] = {}
        for node, binding, _, _ in self.screen.active_bindings.values():
            if node is self.screen and binding.show:
                hint = Hint(key_label(binding.key), binding.description, binding.action)
                hints.setdefault(binding.id, hint)
        first: list[Hint] = []
        if words := [rows.words for rows in self.screen.walk_children(Rows) if rows.words]:
            hints.pop("list.filter", None)
            hints.pop("screen.back", None)
            first = [
                Hint("{list.filter}", one_line(", ".join(words))[:20], "filter", _FILTER_STYLE),
                Hint("{screen.back}", "Clear filter", "back", _FILTER_STYLE),
            ]
        last = [hints.pop(id) for id in _AT_THE_END if id in hints]
        if self.size.width >= _PALETTE_FROM:
            last.insert(0, Hint("{app.palette}", "Commands", "app.command_palette"))
        end = hint_line(self, last)
        room = self.size.width - end.cell_length
        return hint_line(self, [*first, *hints.values()], room - 2).truncate(room, pad=True) + end


class FilterField(OrderedInput, can_focus=False):
    """The field in which the operator types a filter.

    It can take the focus only while open. Otherwise a screen could send it every key unseen.
    """

    TYPING_KEYS = ["filter.*"]
    BINDINGS = [
        Binding("enter", "leave(True)", show=False, priority=True, id="filter.keep"),
        Binding("escape", "leave(False)", show=False, priority=True, id="filter.clear"),
    ]

    def __init__(self) -> None:
        super().__init__(placeholder="Every word must occur", compact=True, select_on_focus=False)
        self._rows: Rows | None = None
        self._came_from: Widget | None = None

    def open(self, rows: Rows) -> None:
        """Show the field and start filtering `rows`."""
        assert self.parent
        self._rows, self._came_from = rows, self.screen.focused
        self.value, self.cursor_position = rows.words, len(rows.words)
        self.parent.add_class("-filtering")
        self.can_focus = True
        self.screen.set_focus(self)

    def check_consume_key(self, key: str, character: str | None) -> bool:
        """Claim every key but ctrl+q, so that typing can never decide a request."""
        return key != "ctrl+q"

    def on_input_changed(self, changed: OrderedInput.Changed) -> None:
        changed.stop()
        if self._rows:
            self._rows.set_filter(self.value)

    def on_blur(self) -> None:
        if self.app.app_focus and self.screen.focused is not self:
            self._close()

    async def action_leave(self, keep: bool) -> None:
        await wait_for_messages(self)
        if rows := self._rows:
            self._close()
            rows.set_filter(self.value if keep else "")
            self.screen.set_focus(self._came_from)

    def _close(self) -> None:
        assert self.parent
        self._rows, self.can_focus = None, False
        self.parent.remove_class("-filtering")


class Footer(HorizontalGroup):
    """Shows the active keys or, while the operator types a filter, the filter's field."""

    def __init__(self, hub: HubClient) -> None:
        super().__init__()
        self._keys = FooterKeys(hub)
        self.field = FilterField()

    def compose(self) -> ComposeResult:
        yield self._keys
        yield StableLabel(Content.styled("Filter ", "bold $text-primary"))
        yield self.field
        yield KeyBar(
            Hint("{filter.keep}", "Keep", "leave_filter(True)"),
            Hint("{filter.clear}", "Clear", "leave_filter(False)"),
            id="filter-keys",
        )
