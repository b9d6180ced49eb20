"""Shows one request on the whole screen."""

import time
from collections.abc import Callable

from textual import events, on
from textual.app import ComposeResult

from pilothouse_tui.features.close_up import CLOSE_UP
from pilothouse_tui.features.close_up.screen import CloseUpScreen
from pilothouse_tui.features.helm import TAKE_HELM
from pilothouse_tui.features.helm.screen import HelmScreen
from pilothouse_tui.features.links import LIVE_LINK, VIEW_LINK
from pilothouse_tui.features.links.screen import LinkKind, LinkScreen
from pilothouse_tui.features.requests.decision_keys import DecisionKeys
from pilothouse_tui.features.requests.facts import is_commit
from pilothouse_tui.features.requests.pane import RequestPane
from pilothouse_tui.features.requests.review_state import ReviewState
from pilothouse_tui.keymap.shared_bindings import (
    BACK,
    HELP,
    NEXT_REQUEST_KEYS,
    PIXELS,
    QUIT,
    command,
)
from pilothouse_tui.liveview.pane import LivePane, commit_tab
from pilothouse_tui.shell.hub_client import HubClient
from pilothouse_tui.shell.opener import Opener
from pilothouse_tui.widgets.document import DocumentView
from pilothouse_tui.widgets.footer import Footer
from pilothouse_tui.widgets.top_bar import TopBar

_LEAST_LIVE_ROWS = 6
_MISSED = "○ Missed: nobody answered in time"


class ReviewScreen(DecisionKeys):
    """The full view. It stays on its request, even a closed one, until the operator moves on."""

    help_topic = "Requests"
    AUTO_FOCUS = "DocumentView"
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
        TAKE_HELM.binding("take_helm"),
        CLOSE_UP.binding("close_up"),
        LIVE_LINK.binding("link('live')"),
        VIEW_LINK.binding("link('view')"),
        PIXELS,
        HELP,
        QUIT,
    ]

    def __init__(
        self,
        hub: HubClient,
        opener: Opener,
        review: ReviewState,
        go_to: Callable[[str], ReviewState | None],
    ) -> None:
        """`go_to` moves the screen below to a request, so that both guard the same one."""
        super().__init__(hub, RequestPane(full_screen=True))
        self._opener = opener
        self._review = review
        self._go_to = go_to
        self.live = LivePane(hub)

    def compose(self) -> ComposeResult:
        yield TopBar(self.hub, "Review")
        yield self.live.add_class("pane")
        yield self.pane
        yield Footer(self.hub)

    def on_mount(self) -> None:
        self.pane.show(self._review)
        self.hub.changed.subscribe(self, self._update)

    def _update(self, _: None) -> None:
        shown = self._review.request
        is_gone = all(request.id != shown.id for request in self.hub.requests)
        if is_gone and not self.pane.has_class("-closed"):
            self._review.gone = True
            self.pane.add_class("-closed")
            is_missed = time.time() >= shown.expires_at
            self.pane.border_title = _MISSED if is_missed else "○ No longer waiting"
        self._arrange_panes()

    @on(DocumentView.Wrapped)
    @on(events.Resize)
    def _arrange_later(self) -> None:
        self.call_after_refresh(self._arrange_panes)

    def _arrange_panes(self) -> None:
        """Give a commit's page the rows that the request leaves, if those are enough."""
        request = self._review.request
        room = self.size.height - self.query_one(TopBar).outer_size.height - 1
        spare = room - self.pane.fit(room)[0]
        self.live.display = is_commit(request) and spare >= _LEAST_LIVE_ROWS
        self.live.styles.height = max(spare, 0)
        session = self.hub.session(request.session) if self.live.display else None
        commit = self.hub.commit_of(request)
        self.live.follow(session, commit_tab(session, commit), commit)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        if action == "queue":
            return any(each.id != self._review.request.id for each in self.hub.requests)
        return super().check_action(action, parameters)

    def action_queue(self, by: int) -> None:
        requests, shown = self.hub.requests, self._review.request
        index = requests.index(shown) + by if shown in requests else 0
        if review := self._go_to(requests[index % len(requests)].id):
            self._review = review
            review.acknowledge()
            self.pane.remove_class("-closed")
            self.pane.show(review)

    def after_decision(self) -> None:
        if self.is_active:
            self.dismiss()

    async def action_link(self, kind: LinkKind) -> None:
        session = self._review.request.session
        await self.app.push_screen(LinkScreen(self.hub, self._opener, session, kind))

    async def action_close_up(self) -> None:
        request = self._review.request
        tab = commit_tab(self.hub.session(request.session), request.commit)
        await self.app.push_screen(CloseUpScreen.of_tab(self.hub, request.session, tab))

    async def action_take_helm(self) -> None:
        session = self._review.request.session
        self.dismiss()
        await self.app.push_screen(HelmScreen(self.hub, self._opener, session))
