"""Shows the fields typed into at the helm, and lets the operator release one to the agent."""

from textual import on
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import VerticalGroup
from textual.content import Content
from textual.widget import Widget
from textual.widgets import Static

from pilothouse.protocol.orders import ReleaseField
from pilothouse.protocol.state import TypedField
from pilothouse_tui.features.helm.takeover import TakeOverClient
from pilothouse_tui.shell.hub_client import HubClient
from pilothouse_tui.shell.status_text import MUTED, justify, one_line
from pilothouse_tui.widgets.dialog import Popup
from pilothouse_tui.widgets.key_bar import Hint, KeyBar, hint_line
from pilothouse_tui.widgets.row_list import RowList

_ABOUT = "What you type is hidden from the agent. It can read a field that you release."


def typed_summary(widget: Widget, fields: list[TypedField]) -> Content:
    """Return one line that lists the hidden and the released fields, latest first."""
    if not fields:
        return Content.styled("All that you type is hidden from the agent.", MUTED)
    parts = [hint_line(widget, [Hint("{helm.release}", "Release", "release", "$text-accent")])]
    for released, heading in ((False, "Hidden from the agent: "), (True, "Released: ")):
        if labels := [one_line(each.label) for each in fields[::-1] if each.released == released]:
            style = "$text-warning" if released else ""
            parts.append(Content.assemble((heading, MUTED), (", ".join(labels), style)))
    return Content("  ").join(parts)


class TypedFieldList(RowList[TypedField]):
    """Draws each field's label, and whether the field is hidden or released."""

    FOLLOWS_TAIL = True

    def identify(self, item: TypedField) -> str:
        return item.id

    def draw(self, item: TypedField, width: int) -> list[Content]:
        state = Content.styled("hidden" if item.releasable else "always hidden", MUTED)
        if item.released:
            state = Content.styled("released", "bold $text-warning")
        return [justify(Content(one_line(item.label)), state, width)]


class ReleaseScreen(Popup):
    """A dialog that releases a typed field, or hides it again."""

    BINDINGS = [Binding("escape", "dismiss", priority=True, id="screen.back")]

    def __init__(self, hub: HubClient, takeover: TakeOverClient, session: str) -> None:
        super().__init__()
        self._hub, self._takeover, self._session = hub, takeover, session
        self._fields = TypedFieldList("You have typed nothing yet.")

    def compose(self) -> ComposeResult:
        with VerticalGroup(classes="dialog") as dialog:
            dialog.border_title = Content("Release a field")
            yield Static(Content(_ABOUT))
            yield self._fields
            yield KeyBar(
                Hint("{list.choose}", "Release, or hide again", "toggle_field"),
                Hint("{screen.back}", "Back to the page", "dismiss"),
            )

    def on_mount(self) -> None:
        self._hub.changed.subscribe(self, self._update)
        self._update(None)
        self._fields.focus()

    def _update(self, _: None) -> None:
        self._fields.show(self._takeover.info.fields)

    @on(RowList.Chosen)
    def action_toggle_field(self) -> None:
        if field := self._fields.current:
            order = ReleaseField(session=self._session, field=field.id, released=not field.released)
            self._takeover.post(order)
