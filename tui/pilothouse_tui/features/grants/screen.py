"""Lists what agents may do without asking, and revokes a grant."""

from textual.app import ComposeResult
from textual.content import Content

from pilothouse.protocol.orders import RevokeGrant
from pilothouse.protocol.state import GrantInfo
from pilothouse_tui.keymap.shared_bindings import (
    FILTER,
    HELP,
    LIST_BACK,
    NEXT_REQUEST,
    QUIT,
    command,
)
from pilothouse_tui.shell.hub_client import HubClient
from pilothouse_tui.shell.status_text import FAINT, MUTED, format_datetime, justify, one_line
from pilothouse_tui.widgets.footer import Footer
from pilothouse_tui.widgets.list_screen import ListScreen
from pilothouse_tui.widgets.row_list import RowList
from pilothouse_tui.widgets.top_bar import TopBar

_NONE = (
    "No grants. On a request, {request.session} allows for the session and {request.always} always."
)


class GrantList(RowList[GrantInfo]):
    """Draws each grant with its effect class, origin, agent and duration."""

    BORDER_TITLE = "Allowed without asking"

    def height_of(self, item: GrantInfo) -> int:
        return 2

    def draw(self, item: GrantInfo, width: int) -> list[Content]:
        what = Content.assemble(
            (one_line(item.effect), "bold"),
            (" on " if item.origin else "", MUTED),
            one_line(item.origin),
        )
        who = Content.assemble(
            (one_line(item.agent), "$text-secondary"),
            (f" in session {one_line(item.session)}" if item.session else "", MUTED),
        )
        span = ("always", "$text-warning") if item.session is None else ("this session", MUTED)
        return [
            justify(what, Content.styled(*span), width),
            justify(who, Content.styled(format_datetime(item.created_at), FAINT), width),
        ]


class GrantsScreen(ListScreen):
    """Shows the grants, with a key that revokes the selected one."""

    help_topic = "Grants"
    OPERATOR_KEYS = ["grant.revoke"]
    BINDINGS = [
        LIST_BACK,
        NEXT_REQUEST,
        command(
            "x,delete",
            "revoke",
            "Revoke",
            "Ask for this again from now on",
            id="grant.revoke",
            show=True,
        ),
        FILTER,
        HELP,
        QUIT,
    ]

    def __init__(self, hub: HubClient) -> None:
        super().__init__()
        self._hub = hub
        self.grants = GrantList(_NONE)

    def compose(self) -> ComposeResult:
        yield TopBar(self._hub, "Grants")
        yield self.grants.add_class("pane")
        yield Footer(self._hub)

    def on_mount(self) -> None:
        self._hub.changed.subscribe(self, self._update)
        self._update(None)

    def _update(self, _: None) -> None:
        self.grants.show(self._hub.controls.grants if self._hub.controls else [])

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        return action != "revoke" or self.grants.current is not None

    def action_revoke(self) -> None:
        if grant := self.grants.current:
            self._hub.post(RevokeGrant(grant=grant.id))
