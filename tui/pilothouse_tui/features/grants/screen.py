"""Lists the grants, rules and preset that are in force, and revokes a grant."""

from textual import on
from textual.app import ComposeResult
from textual.content import Content

from pilothouse.protocol.orders import RevokeGrant
from pilothouse_tui.features.grants.rows import PolicyRow, policy_rows
from pilothouse_tui.keymap.key_labels import format_keys
from pilothouse_tui.keymap.shared_bindings import (
    FILTER,
    HELP,
    LIST_BACK,
    NEXT_REQUEST,
    QUIT,
    command,
)
from pilothouse_tui.shell.hub_client import HubClient
from pilothouse_tui.shell.status_text import FAINT, MUTED, justify, one_line
from pilothouse_tui.widgets.footer import Footer
from pilothouse_tui.widgets.label import StableLabel
from pilothouse_tui.widgets.list_screen import ListScreen
from pilothouse_tui.widgets.row_list import RowList
from pilothouse_tui.widgets.top_bar import TopBar

_DECISION_COLUMNS = 12
_NONE = (
    "No grants. On a request, {request.session} makes one for the session "
    "and {request.always} for always."
)
_FROM_PROMPT = "Decided at a prompt or at the helm. {grant.revoke} revokes it."
_RULE = "To change it, edit [[policy.rules]] in config.toml. The first match decides."
_PRESET = "To change it, set preset under [policy] in config.toml."


class PolicyList(RowList[PolicyRow]):
    """Draws each row with its decision, what it is about, whom it is for and where it is from."""

    BORDER_TITLE = "In force"

    def identify(self, item: PolicyRow) -> str:
        return item.id

    def height_of(self, item: PolicyRow) -> int:
        return 2

    def draw(self, item: PolicyRow, width: int) -> list[Content]:
        decision = item.decision.label.truncate(_DECISION_COLUMNS, pad=True)
        what = decision + Content.styled(one_line(item.what), "bold")
        who = Content.assemble(" " * _DECISION_COLUMNS, (one_line(item.who), "$text-secondary"))
        style = "$text-warning" if item.grant and not item.grant.session else MUTED
        origin = Content.assemble((item.source, style), (item.since and f" · {item.since}", FAINT))
        return [what, justify(who, origin, width)]


class GrantsScreen(ListScreen):
    """Shows what is in force, and under it the selected row in full, with how to change it."""

    help_topic = "Grants"
    OPERATOR_KEYS = ["grant.revoke"]
    BINDINGS = [
        LIST_BACK,
        NEXT_REQUEST,
        command(
            "x,delete",
            "revoke",
            "Revoke",
            "End this grant, denial or read-only mode",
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
        self.rows = PolicyList()

    def compose(self) -> ComposeResult:
        yield TopBar(self._hub, "Grants")
        yield self.rows.add_class("pane")
        yield StableLabel(id="advice")
        yield Footer(self._hub)

    def on_mount(self) -> None:
        self._hub.changed.subscribe(self, self._update)
        self._update(None)

    def _update(self, _: None) -> None:
        self.rows.show(policy_rows(self._hub.controls) if self._hub.controls else [])
        self._show_advice()

    @on(RowList.Moved)
    def _show_advice(self) -> None:
        lines, controls = [], self._hub.controls
        if row := self.rows.current:
            advice = _FROM_PROMPT if row.grant else _PRESET if row.id == "preset" else _RULE
            lines.append(Content(one_line(f"{row.decision.word}: {row.what} · {row.who}")))
            lines.append(Content.styled(format_keys(self.app, advice), MUTED))
        if controls and not controls.grants:
            lines.append(Content.styled(format_keys(self.app, _NONE), MUTED))
        self.query_one("#advice", StableLabel).update(Content("\n").join(lines))
        self.refresh_bindings()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        return action != "revoke" or bool(self.rows.current and self.rows.current.grant)

    def action_revoke(self) -> None:
        if (row := self.rows.current) and row.grant:
            self._hub.post(RevokeGrant(grant=row.grant.id))
