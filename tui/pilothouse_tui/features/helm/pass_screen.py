"""Offers the helm to the live link, for as long as a dialog shows that link."""

from pilothouse.protocol.orders import OfferHelm
from pilothouse_tui.features.helm.takeover import TakeOverClient
from pilothouse_tui.features.links.screen import LinkKind, LinkScreen
from pilothouse_tui.shell.hub_client import HubClient
from pilothouse_tui.shell.opener import Opener
from pilothouse_tui.widgets.key_bar import Hint

_ABOUT = (
    "Open this link and press “Take the helm” there. Until then the helm is yours. "
    "The agent waits throughout, and its request stays open."
)


class PassScreen(LinkScreen):
    """Shows the live link, whose viewer may take the helm straight from this console."""

    def __init__(
        self, hub: HubClient, opener: Opener, session: str, takeover: TakeOverClient
    ) -> None:
        super().__init__(hub, opener, session, "live")
        self._takeover = takeover

    def on_mount(self) -> None:
        self._takeover.post(OfferHelm(session=self._session, offered=True))

    def on_unmount(self) -> None:
        self._takeover.withdraw_offer()

    def wording(self, kind: LinkKind) -> tuple[str, str]:
        return "Pass the helm to the live link", _ABOUT

    def hints(self, url: str | None) -> list[Hint]:
        uses = [Hint("{link.copy}", "Copy", "copy"), Hint("{link.open}", "Open", "open")]
        return [*(uses if url else []), Hint("{screen.back}", "Keep the helm", "dismiss")]

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        return action != "link"

    def follow_session(self, _: None) -> None:
        super().follow_session(None)
        if self._takeover.is_passed_on and self.is_active:
            self.dismiss()
