"""Shows the take-over screen, where every key but the helm's own goes to the page.

The screen stays up when the helm is refused or lost, so that the rest of a password is never read
as console commands. Only the operator leaves it.
"""

from collections.abc import Awaitable
from typing import Literal

from textual import on
from textual.app import ComposeResult
from textual.containers import Vertical
from textual.content import Content
from textual.screen import Screen

from pilothouse.protocol.client.console_connection import OrderRefused
from pilothouse.protocol.live_view import KeyPress
from pilothouse.protocol.orders import AnswerDialog, ReturnHelm, SwitchTab, Travel
from pilothouse.protocol.state import TabInfo
from pilothouse_tui.features.helm.address_bar import AddressBar, TabStrip
from pilothouse_tui.features.helm.address_screen import AddressScreen
from pilothouse_tui.features.helm.close_up import HelmCloseUpScreen
from pilothouse_tui.features.helm.hints import HelmHints
from pilothouse_tui.features.helm.pass_screen import PassScreen
from pilothouse_tui.features.helm.prompt_box import PromptBox
from pilothouse_tui.features.helm.prompt_router import PromptRouter
from pilothouse_tui.features.helm.release import ReleaseScreen, typed_summary
from pilothouse_tui.features.helm.takeover import TakeOverClient
from pilothouse_tui.features.notes.form import NoteForm
from pilothouse_tui.keymap.key_labels import format_keys
from pilothouse_tui.keymap.shared_bindings import command
from pilothouse_tui.liveview import LiveView
from pilothouse_tui.liveview.dialog_box import DialogBox
from pilothouse_tui.liveview.pane import LivePane
from pilothouse_tui.shell.hub_client import HubClient
from pilothouse_tui.shell.opener import Opener
from pilothouse_tui.shell.status_text import format_count, one_line
from pilothouse_tui.widgets.fields import wait_for_messages
from pilothouse_tui.widgets.key_bar import KeyBar, hint_line
from pilothouse_tui.widgets.label import StableLabel, set_border_title
from pilothouse_tui.widgets.prompt import PromptScreen

_CODE_RAN = "The agent's code has run in this page, and could read what you type. "
_CODE_CHOICES = {
    "removable": "Press enter to reload it clean, keeping the fields, or esc to go on anyway.",
    "lasting": "A reload would only run it again. Press esc to go on anyway.",
}
_WATCHED_WARNING = Content.assemble(
    ("Watched, not gated. ", "bold"),
    "This agent does NOT wait: it can act on the page now, and it CAN see what you type, "
    "passwords included.",
)


class HelmScreen(Screen[None]):
    """Takes a session's helm when it opens, and turns the live view's gestures into orders."""

    ALLOW_SELECT = False
    help_topic = "At the helm"
    OPERATOR_KEYS = ["session.take-helm", "helm.*"]
    TYPING_KEYS = ["helm.*"]
    BINDINGS = [
        command("f1", "help", "Help", id="helm.help"),
        command("f2", "address", "Address", id="helm.address"),
        command("shift+f2", "sign_in", "Open the site's sign-in prompt", id="helm.sign-in"),
        command("f3", "travel('back')", "Back", id="helm.back"),
        command("f4", "travel('forward')", "Forward", id="helm.forward"),
        command("f5", "travel('reload')", "Reload", id="helm.reload"),
        command("f6", "next_tab", "Next tab", id="helm.next-tab"),
        command("f7", "zoom(False)", "Zoom out", id="helm.zoom-out"),
        command("f8", "zoom(True)", "Zoom in", id="helm.zoom-in"),
        command("shift+f7", "app.switch_pixels", "Pixels or text", id="helm.pixels"),
        command("shift+f8", "close_up", "Close-up of a picture", id="helm.close-up"),
        command("f9", "screenshot", "Screenshot", id="helm.screenshot"),
        command("shift+f10", "quit", "Quit", id="helm.quit"),
        command("f11,ctrl+backslash", "release", "Release a field", id="helm.release"),
        command("f12", "fail", "Deny what the agent asked", id="helm.fail"),
        command("ctrl+t", "note", "Give the helm back with a note", id="helm.give-note"),
        command("ctrl+l", "pass_to_link", "Pass the helm to the live link", id="helm.link"),
    ]

    def __init__(self, hub: HubClient, opener: Opener, session: str) -> None:
        super().__init__()
        self._hub, self._opener, self._session = hub, opener, session
        self._tabs: list[TabInfo] = []
        self._loss: str | None = None  # the last loss of keys that the bell rang for
        self.takeover = TakeOverClient(hub, session)
        self.prompts = PromptRouter(hub, self.takeover, session, self._show_prompt)
        self._prompt_box = PromptBox()
        self.live = LivePane(hub, steering=True)

    def compose(self) -> ComposeResult:
        with Vertical(id="frame"):
            yield StableLabel(id="notice")
            yield TabStrip()
            yield AddressBar()
            yield self.live
            yield self._prompt_box
            yield StableLabel(id="typed")
        yield KeyBar(id="helm-keys")

    def on_mount(self) -> None:
        self.query_one("#typed").auto_links = False
        self._hub.changed.subscribe(self, self._update)
        self.watch(self.live, "has_pictures", lambda: self._update(None), init=False)
        self._update(None)
        self.app.run_worker(self._then_update(self.takeover.take()))

    async def _then_update(self, work: Awaitable[None]) -> None:
        await work
        self.call_later(self._update, None)

    def _update(self, _: None) -> None:
        session, handoff = self._hub.session(self._session), self._hub.handoff(self._session)
        problem = self.takeover.problem()
        self.prompts.follow_hub()
        self._tabs = session.tabs if session else []
        tab = self.live.follow(session)
        self.query_one(AddressBar).show(tab.url if tab else "")
        self.query_one(TabStrip).show(self._tabs)
        if not self.live.dialog_box.dialog or self.takeover.warns_of_code:
            self.set_focus(self.live.view)
        elif not self.live.dialog_box.has_focus_within:
            self.live.dialog_box.take_focus()

        frame, notice = self.query_one("#frame"), self.query_one("#notice", StableLabel)
        frame.set_class(problem is not None and not self.takeover.is_passed_on, "-lost")
        heading, leave = "◉ YOU HAVE THE HELM", "Done" if handoff else "Give back"
        if problem:
            heading, leave = "✕ NOT AT THE HELM", "Leave"
            if self.takeover.is_passed_on:
                heading = "○ PASSED TO THE LIVE LINK"
            how_to_leave = format_keys(self.app, "Keys go nowhere; {helm.give} leaves.")
            notice.update(Content(f"{one_line(problem)} {how_to_leave}"))
        elif self.takeover.taking:
            heading = "○ TAKING THE HELM…"
        if handoff and not problem:
            asker = (f"{one_line(handoff.agent)} asks: ", "bold")
            notice.update(Content.assemble(asker, one_line(handoff.body)))
        watched = self._hub.is_watched(self._session)
        if watched and not problem:
            notice.update(_WATCHED_WARNING)
        if warning := None if problem else self._warning():
            notice.update(warning)
        notice.set_class(bool(warning), "-urgent")
        notice.display = bool(problem or handoff or watched or warning)
        typed = self.query_one("#typed", StableLabel)
        typed.update(typed_summary(self, self.takeover.info.fields))
        typed.display = not (watched or problem)
        set_border_title(frame, Content(f"{heading} · {one_line(self._session)}"))
        others = len(self._hub.requests) - bool(handoff)
        paused = any("helm" in each.paused_by for each in self._hub.capturing(self._session))
        facts = [self.live.view.zoom_level, *(["‖ recording paused"] if paused else [])]
        if others:
            facts.append(f"◆ {others} waiting")
        offer = HelmHints(
            leave,
            bool(handoff),
            self.returns_to_agent,
            self.live.has_pictures,
            bool(self.prompts.waiting_sign_in),
        )
        ending = filter(None, [*map(Content, facts), hint_line(self, offer.in_border())])
        set_border_title(frame, subtitle=Content(" · ").join(ending))
        self.query_one("#helm-keys", KeyBar).show(offer.in_key_bar(self.app, self.takeover))

    def on_live_view_rescaled(self) -> None:
        self._update(None)

    def _show_prompt(self) -> None:
        self._prompt_box.show(self.prompts.prompt)

    def action_prompt_key(self, key: str) -> None:
        self.prompts.steer(KeyPress(key=key))

    def _warning(self) -> Content | None:
        """Return a notice about whatever keeps keys from the page, and ring for newly lost keys."""
        takeover, info = self.takeover, self.takeover.info
        if takeover.reloading:
            return Content("Reloading the page without the agent's code…")
        if takeover.warns_of_code and info.code:
            unsent = f" {format_count(takeover.unsent_keys, 'key')} did not reach the page."
            choices = _CODE_CHOICES[info.code] + (unsent if takeover.unsent_keys else "")
            return Content.assemble((_CODE_RAN, "bold"), choices)
        if info.keys_waiting:
            waiting = format_count(info.keys_waiting, "key")
            return Content(f"The page is not answering. {waiting} will be sent when it does.")
        if info.loss and info.loss != self._loss:
            self.app.bell()  # whoever types may not be looking
        self._loss = info.loss
        return Content(f"{one_line(info.loss)} Check the field.") if info.loss else None

    @on(LiveView.Gestured)
    def _steer(self, message: LiveView.Gestured) -> None:
        key = message.gesture.key if isinstance(message.gesture, KeyPress) else None
        if self.takeover.warns_of_code and key in ("Enter", "Escape"):
            self.action_answer_code(reload=key == "Enter")
            return
        self.prompts.steer(message.gesture)
        if self.takeover.warns_of_code:
            self._update(None)

    def action_answer_code(self, reload: bool) -> None:
        if self.takeover.warns_of_code and not (reload and self.takeover.info.code == "lasting"):
            self.app.run_worker(self._then_update(self.takeover.answer_code_warning(reload)))
            self._update(None)

    async def action_release(self) -> None:
        await self.app.push_screen(ReleaseScreen(self._hub, self.takeover, self._session))

    @on(DialogBox.Answered)
    def _answer_dialog(self, answer: DialogBox.Answered) -> None:
        self.takeover.post(
            AnswerDialog(session=self._session, accept=answer.accept, text=answer.text)
        )

    async def flush_gestures(self) -> None:
        """Wait until the keys typed so far have become gestures and bubbled up to this screen."""
        if isinstance(self.app.screen, HelmCloseUpScreen):
            await self.app.screen.flush_gestures()
        view = self.live.view
        for node in (view, view, self.live, self.query_one("#frame"), self):
            await wait_for_messages(node)

    def action_give_back(
        self, failure_reason: str | None = None, note: str = "", later: bool = False
    ) -> None:
        """Give the helm back and leave.

        The session's hand-off is done, unless a `failure_reason` fails it or it is for `later`,
        or a prompt is left with an answer that the page does not have.
        """
        order = ReturnHelm(
            session=self._session,
            failure_reason=failure_reason,
            leave_handoff_open=later,
            note=note,
        )
        self.takeover.leaving = True
        self.app.run_worker(self.prompts.give_back(order))
        while self in self.app.screen_stack:
            self.app.pop_screen()

    async def action_pass_to_link(self) -> None:
        if self.returns_to_agent:
            await self.app.push_screen(
                PassScreen(self._hub, self._opener, self._session, self.takeover)
            )

    @property
    def returns_to_agent(self) -> bool:
        """Whether giving the helm back reaches an agent, so that a note or a limit can go along."""
        return not (self._hub.is_watched(self._session) or self.takeover.problem())

    def action_give_back_read_only(self) -> None:
        """Make the session read-only, and only then give the helm back, so that no step slips in.

        If the hub refuses, the operator keeps the helm.
        """

        async def restrict() -> None:
            if await self.takeover.keep_read_only() and self in app.screen_stack:
                self.call_later(self.action_give_back)

        app = self.app
        app.run_worker(restrict())

    async def action_note(self) -> None:
        async def give_back(note: str) -> None:
            if problem := self.takeover.problem():
                raise OrderRefused(problem)
            self.action_give_back(note=note)

        if self.returns_to_agent:
            title = f"Note to {self._session}"
            await self.app.push_screen(NoteForm(title, "Send, and give the helm back", give_back))

    async def action_fail(self) -> None:
        if handoff := self._hub.handoff(self._session):
            await self.app.push_screen(
                PromptScreen(f"Tell {handoff.agent} why not", handoff.body, "Deny"),
                lambda reason: self.action_give_back(reason) if reason else None,
            )

    async def action_address(self) -> None:
        url = next((tab.url for tab in self._tabs if tab.active), "")
        await self.app.push_screen(
            AddressScreen(url), lambda url: self.prompts.go_to(url) if url else None
        )

    async def action_sign_in(self) -> None:
        await self.flush_gestures()
        self.prompts.open_sign_in()
        self._update(None)

    def action_travel(self, direction: Literal["back", "forward", "reload"]) -> None:
        self.takeover.post(Travel(session=self._session, direction=direction))

    def action_next_tab(self) -> None:
        self.action_tab(next((i + 1 for i, tab in enumerate(self._tabs) if tab.active), 0))

    def action_tab(self, index: int) -> None:
        if self._tabs:
            tab = self._tabs[index % len(self._tabs)]
            self.takeover.post(SwitchTab(session=self._session, tab=tab.id))

    def action_answer_dialog(self, accept: bool) -> None:
        self.live.dialog_box.action_answer(accept)

    def action_zoom(self, closer: bool) -> None:
        self.live.zoom(closer)

    async def action_close_up(self) -> None:
        await self.flush_gestures()
        await self.app.push_screen(
            HelmCloseUpScreen(self._hub, self.takeover, self.prompts, self._session)
        )

    def action_screenshot(self) -> None:
        self.app.run_worker(self._opener.open_screenshot(self._session))

    async def action_help(self) -> None:
        await self.app.run_action("help")

    def action_quit(self) -> None:
        self.app.exit()
