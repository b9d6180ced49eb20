"""Shows a close-up over the helm, where what is typed and clicked goes on to the page."""

from textual import on
from textual.widget import Widget

from pilothouse_tui.features.close_up.base_screen import CloseUpBase
from pilothouse_tui.features.close_up.frames import FullSizeFrames
from pilothouse_tui.features.helm.prompt_router import PromptRouter
from pilothouse_tui.features.helm.takeover import TakeOverClient
from pilothouse_tui.keymap.shared_bindings import command
from pilothouse_tui.liveview import LiveView
from pilothouse_tui.liveview.pane import shown_tab
from pilothouse_tui.shell.hub_client import HubClient
from pilothouse_tui.widgets.fields import wait_for_messages
from pilothouse_tui.widgets.key_bar import Hint

_ACCENT = "$text-accent"


class HelmCloseUpScreen(CloseUpBase):
    """Sends gestures as part of the take-over whose screen is below it.

    It gives way to that screen whenever there is something to read or answer there.
    """

    AUTO_FOCUS = "CloseUpView"
    TYPING_KEYS = ["helm-close-up.*"]
    OPERATOR_KEYS = ["helm-close-up.*"]
    BINDINGS = [
        command("escape", "leave", "Back to the page", id="helm-close-up.back"),
        command("shift+left", "pan(-1, 0)", "Pan left", id="helm-close-up.left"),
        command("shift+right", "pan(1, 0)", "Pan right", id="helm-close-up.right"),
        command("shift+up", "pan(0, -1)", "Pan up", id="helm-close-up.up"),
        command("shift+down", "pan(0, 1)", "Pan down", id="helm-close-up.down"),
        command("shift+f8", "step(1)", "", id="helm.close-up"),
        command("shift+f7", "app.switch_pixels", "", id="helm.pixels"),
        command("f1", "app.help", "", id="helm.help"),
        command("f7", "zoom(False)", "", id="helm.zoom-out"),
        command("f8", "zoom(True)", "", id="helm.zoom-in"),
        command("shift+f10", "at_helm('helm.quit')", "", id="helm.quit"),
        command("f12", "at_helm('helm.fail')", "", id="helm.fail"),
        command("ctrl+t", "at_helm('helm.give-note')", "", id="helm.give-note"),
        command("ctrl+l", "at_helm('helm.link')", "", id="helm.link"),
    ]

    def __init__(
        self, hub: HubClient, takeover: TakeOverClient, prompts: PromptRouter, session: str
    ) -> None:
        super().__init__(hub, FullSizeFrames(hub, session, None))
        self._takeover, self._prompts, self._session = takeover, prompts, session
        self._known_loss = takeover.info.loss
        self.view.steering = True

    def on_mount(self) -> None:
        self.hub.changed.subscribe(self, lambda _: self._give_way())

    def on_screen_resume(self) -> None:
        self._give_way()

    def _give_way(self) -> None:
        takeover, tab = self._takeover, shown_tab(self.hub.session(self._session))
        has_lost_keys = takeover.info.loss and takeover.info.loss != self._known_loss
        self._prompts.follow_hub()
        is_asked = takeover.warns_of_code or self._prompts.prompt or (tab and tab.dialog)
        if takeover.problem() or has_lost_keys or is_asked:
            self.app.run_worker(self.action_leave())

    def hints(self) -> list[Hint]:
        step = Hint("{helm.close-up}", "Next", "step(1)", _ACCENT)
        return [
            Hint("", "◉ Keys go to the page", "", _ACCENT),
            Hint("{helm-close-up.back}", "Back", "leave", _ACCENT),
            *([step] if self.has_other_pictures else []),
            Hint("{helm.zoom-out}", "Zoom−", "zoom(False)", _ACCENT),
            Hint("{helm.zoom-in}", "Zoom+", "zoom(True)", _ACCENT),
            Hint("{helm.help}", "Help", "app.help", _ACCENT),
        ]

    @on(LiveView.Gestured)
    def _pass_on(self, message: LiveView.Gestured) -> None:
        message.stop()
        self._prompts.steer(self.view.page_gesture(message.gesture))

    async def flush_gestures(self) -> None:
        """Wait until the keys typed so far have become gestures and have been passed on."""
        for node in (self.view, *self.view.ancestors_with_self):
            if isinstance(node, Widget):
                await wait_for_messages(node)

    async def action_leave(self) -> None:
        await self.flush_gestures()
        if self.is_active:
            self.dismiss()

    async def action_at_helm(self, id: str) -> None:
        """Go back to the helm's screen, and do there what the key with this id does."""
        await self.action_leave()
        await self.app.run_action(f"run_key({id!r})")
