"""One request on the whole screen. It stays that request, until the operator picks another."""

from textual.app import ComposeResult

from pilothouse_tui.features.helm.screen import HelmScreen
from pilothouse_tui.features.links.screen import Form, LinkScreen
from pilothouse_tui.features.requests.decision_keys import DecidingScreen
from pilothouse_tui.features.requests.pane import RequestPane
from pilothouse_tui.features.requests.review_state import Reading
from pilothouse_tui.keymap.shared_bindings import (
    BACK,
    HELP,
    LINK,
    NEXT_REQUEST_KEYS,
    QUIT,
    TAKE_HELM,
    VIEW_LINK,
    command,
)
from pilothouse_tui.shell.hub_client import Hub
from pilothouse_tui.shell.opener import Opener
from pilothouse_tui.widgets.footer import Footer
from pilothouse_tui.widgets.top_bar import TopBar


class ReviewScreen(DecidingScreen):
    help_topic = "Requests"
    AUTO_FOCUS = "Document"
    BINDINGS = [
        BACK,
        command("f", "dismiss", "Back", "Leave the full view", id="review.back"),
        command(
            NEXT_REQUEST_KEYS,
            "queue(1)",
            "Next request",
            "Show the next that waits",
            id="queue.next",
            show=True,
        ),
        command("comma", "queue(-1)", "Previous request", id="queue.previous"),
        TAKE_HELM,
        LINK,
        VIEW_LINK,
        HELP,
        QUIT,
    ]

    def __init__(self, hub: Hub, opener: Opener, reading: Reading) -> None:
        super().__init__(hub, RequestPane(full_screen=True))
        self._opener = opener
        self._reading = reading

    def compose(self) -> ComposeResult:
        yield TopBar(self.hub, "Review")
        yield self.pane
        yield Footer(self.hub)

    def on_mount(self) -> None:
        self.pane.show(self._reading)
        self.hub.changed.subscribe(self, self._update)

    def _update(self, _: None) -> None:
        if all(request.id != self._reading.request.id for request in self.hub.requests):
            self._reading.closed = True
            self.pane.add_class("-closed")
            self.pane.border_title = "○ No longer waiting"

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        if action == "queue":
            return any(each.id != self._reading.request.id for each in self.hub.requests)
        return super().check_action(action, parameters)

    def action_queue(self, by: int) -> None:
        requests, shown = self.hub.requests, self._reading.request
        index = requests.index(shown) + by if shown in requests else 0
        self._reading = Reading(requests[index % len(requests)])
        self.pane.remove_class("-closed")
        self.pane.show(self._reading)

    def decided(self) -> None:
        if self.is_active:
            self.dismiss()

    async def action_link(self, form: Form) -> None:
        session = self._reading.request.session
        await self.app.push_screen(LinkScreen(self.hub, self._opener, session, form))

    async def action_take_helm(self) -> None:
        session = self._reading.request.session
        self.dismiss()
        await self.app.push_screen(HelmScreen(self.hub, self._opener, session))
