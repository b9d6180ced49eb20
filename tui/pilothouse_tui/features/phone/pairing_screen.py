"""Pairs a device: shows the QR code, and then asks the operator to confirm who has used it."""

import time

from textual.app import ComposeResult
from textual.content import Content
from textual.geometry import Size
from textual.screen import ModalScreen

from pilothouse.protocol.client.console_connection import OrderRefused
from pilothouse.protocol.events import DeviceList
from pilothouse.protocol.orders import CancelPairing, ConfirmPairing, StartPairing
from pilothouse.protocol.phone import PairingInfo
from pilothouse_tui.features.phone import pairing_words
from pilothouse_tui.features.phone.recipes import REACH, recipes_dialog
from pilothouse_tui.features.requests.review_state import GUARD_SECONDS
from pilothouse_tui.keymap.shared_bindings import QUIT, command
from pilothouse_tui.shell.hub_client import HubClient
from pilothouse_tui.shell.opener import Opener
from pilothouse_tui.shell.status_text import one_line
from pilothouse_tui.widgets.key_bar import Hint, hint_line
from pilothouse_tui.widgets.label import StableLabel
from pilothouse_tui.widgets.qr_code import draw_qr_code

_LEAST_WORD_COLUMNS = 30  # beside the code
_HINTS = {
    "confirm": Hint("{pairing.confirm}", "They match: pair it", "confirm", "$text-warning"),
    "refuse": Hint("{pairing.refuse}", "Refuse it", "refuse"),
    "start": Hint("{phone.pair}", "New code", "start"),
    "copy": Hint("{link.copy}", "Copy the URL", "copy"),
    "open": Hint("{link.open}", "Open it here", "open"),
    "switch": Hint("{pairing.url}", "URL or code", "switch"),
    "invert": Hint("{pairing.invert}", "Invert the code", "invert"),
    "explain_reach": Hint("{phone.reach}", "How to reach it", "explain_reach"),
    "leave": Hint("{screen.back}", "Cancel", "leave"),
}


class PairingScreen(ModalScreen[None]):
    """Follows this console's pairing, which ends when the screen closes.

    The code needs every row of a small terminal, so there is no header and no footer. The screen is
    modal so that the away summary does not cover it.
    """

    help_topic = "Phone"
    OPERATOR_KEYS = ["pairing.*"]
    BINDINGS = [
        command("escape", "leave", "Back", id="screen.back"),
        QUIT,
        command("y", "confirm", "Pair the device that shows these digits", id="pairing.confirm"),
        command("n", "refuse", "Refuse the device", id="pairing.refuse"),
        command("p", "start", "New code", id="phone.pair"),
        command("c", "copy", "Copy", id="link.copy"),
        command("o,enter", "open", "Open", id="link.open"),
        command("u", "switch", "Switch between the code and its URL", id="pairing.url"),
        command("i", "invert", "Invert the code, under NO_COLOR", id="pairing.invert"),
        REACH,
    ]

    def __init__(self, hub: HubClient, opener: Opener) -> None:
        super().__init__()
        self._hub, self._opener = hub, opener
        self._code, self._words = StableLabel(id="code"), StableLabel(id="words")
        self._words.auto_links = False
        self._url = ""
        self._earlier: PairingInfo | None = None  # the hub's latest, when this one was asked for
        self._problem = ""  # why there is no pairing, where the hub's state does not say
        self._was_refused = False  # under the hub's `[web]` settings
        self._status = Content()  # what came of the last key
        self._prefers_url = self._inverted = False
        self._seen: tuple[str, float] | None = None  # the digits on display, and since when

    def compose(self) -> ComposeResult:
        yield self._code
        yield self._words

    def on_mount(self) -> None:
        self._hub.changed.subscribe(self, self._follow_hub)
        self.set_interval(1, self._update)
        self.action_start()

    def on_resize(self) -> None:
        self._update()

    def on_screen_resume(self) -> None:
        self._seen = None  # a dialog may have covered the digits
        self._update()

    @property
    def _pairing(self) -> PairingInfo | None:
        """The hub's latest pairing, once that is no longer one from before this screen's."""
        state = self._hub.latest(DeviceList)
        return state.pairing if state and self._url and state.pairing != self._earlier else None

    def _own(self, state: str) -> PairingInfo | None:
        """Return this console's pairing, if it is in this state."""
        pairing = self._pairing
        is_own = pairing and (pairing.console, pairing.state) == (self._hub.console, state)
        return pairing if is_own else None

    @property
    def _ending(self) -> str:
        """Why there is no pairing under way. It is empty while there is one, or one is awaited."""
        pairing = self._pairing
        if pairing and pairing.console != self._hub.console:
            return "Another console has started a pairing, which ended this one."
        if pairing and pairing.state == "ended":
            return pairing.problem or "The pairing has ended."
        return self._problem

    def _fitting_code(self) -> Content | None:
        width, height = self.app.size
        return draw_qr_code(self._url, Size(width - _LEAST_WORD_COLUMNS, height), self._inverted)

    def _follow_hub(self, _: None) -> None:
        state = self._hub.latest(DeviceList)
        if state is None:
            self._url, self._problem = "", "The hub went away, which ended the pairing."
        elif state.refusal:
            self._was_refused = True
        elif self._was_refused and not self._url:
            self.action_start()  # the operator has mended the settings
        self._update()

    def _update(self) -> None:
        state, code = self._hub.latest(DeviceList), None
        if waiting := self._own("waiting"):
            fitting = self._fitting_code()
            code = None if self._prefers_url else fitting
            words = pairing_words.scan() if code else pairing_words.url(self._url, bool(fitting))
            words += pairing_words.limits(waiting, bool(state and state.local_only))
        elif claimed := self._own("claimed"):
            words = pairing_words.confirmation(claimed)
            self.call_after_refresh(self._note_seen, claimed.check)
        else:
            words = pairing_words.no_code((state and state.refusal) or self._ending)
        self._code.display = code is not None
        self._code.update(code or Content())
        self._words.set_class(waiting is not None and code is None, "-with-url")
        title = pairing_words.title(len(self._hub.requests))
        status = self._status if waiting else Content()
        self._words.update(
            Content("\n\n").join(filter(None, [title, *words, status, self._keys()]))
        )

    def _keys(self) -> Content:
        hints = (hint for action, hint in _HINTS.items() if self.check_action(action, ()))
        return Content("\n").join(filter(None, (hint_line(self, [hint]) for hint in hints)))

    def _note_seen(self, check: str) -> None:
        if self.is_active and (self._seen is None or self._seen[0] != check):
            self._seen = check, time.monotonic()

    @property
    def confirmable(self) -> PairingInfo | None:
        """The claimed pairing, once its digits have been visible for `GUARD_SECONDS`."""
        claimed = self._own("claimed")
        if not (claimed and self._seen and self._seen[0] == claimed.check):
            return None
        return claimed if time.monotonic() - self._seen[1] >= GUARD_SECONDS else None

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        state, is_waiting = self._hub.latest(DeviceList), self._own("waiting") is not None
        match action:
            case "confirm" | "refuse":
                return self._own("claimed") is not None
            case "start":
                return bool(state and not state.refusal and self._ending)
            case "copy" | "open":
                return is_waiting
            case "switch":
                return is_waiting and self._fitting_code() is not None
            case "invert":
                # Without colours, which of the two is dark is up to the terminal.
                has_code = is_waiting and not self._prefers_url and self._fitting_code()
                return self.app.no_color and bool(has_code)
            case "explain_reach":
                return not self._own("claimed")
        return True

    def action_start(self) -> None:
        async def start() -> None:
            try:
                self._url = (await self._hub.send(StartPairing())).url or ""
            except OrderRefused as refusal:
                self._problem = str(refusal)
            self._update()

        state = self._hub.latest(DeviceList)
        self._earlier = state.pairing if state else None
        self._was_refused = bool(state and state.refusal)
        self._url, self._problem, self._status, self._seen = "", "", Content(), None
        self._update()
        self.run_worker(start(), exclusive=True)

    def action_confirm(self) -> None:
        async def confirm(claimed: PairingInfo) -> None:
            try:
                await self._hub.send(ConfirmPairing(check=claimed.check))
            except OrderRefused as refusal:
                self._url, self._problem = "", str(refusal)
                self._update()
            else:
                self.notify(claimed.device, title="Paired")
                self.dismiss()

        if claimed := self.confirmable:
            self._seen = None  # so that a doubled key sends one order
            self.run_worker(confirm(claimed))

    def action_refuse(self) -> None:
        self._hub.post(CancelPairing())

    def action_leave(self) -> None:
        if self._hub.connected:
            self._hub.post(CancelPairing())
        self.dismiss()

    def action_copy(self) -> None:
        self.app.copy_to_clipboard(self._url)
        # A terminal does not say whether it copied the text.
        self._show_status("Sent to your terminal's clipboard.", "$text-success")

    def action_open(self) -> None:
        async def launch() -> None:
            if await self._opener.open_url(self._url):
                self._show_status("Opened in your browser.", "$text-success")
            else:
                self._show_status("No browser opens from here. Copy the URL.", "$text-warning")

        self.run_worker(launch())

    def _show_status(self, status: str, style: str) -> None:
        self._status = Content.styled(one_line(status), style)
        self._update()

    def action_switch(self) -> None:
        self._prefers_url = not self._prefers_url
        self._update()

    def action_invert(self) -> None:
        self._inverted = not self._inverted
        self._update()

    async def action_explain_reach(self) -> None:
        await self.app.push_screen(recipes_dialog())
