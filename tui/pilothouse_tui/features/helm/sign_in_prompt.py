"""Asks for the name and password of a site that wants HTTP authentication."""

from pilothouse.protocol.live_view import KeyPress, Paste
from pilothouse.protocol.orders import AnswerSignIn, Order
from pilothouse.protocol.state import SignInInfo
from pilothouse_tui.features.helm.line_editor import LineEditor
from pilothouse_tui.features.helm.prompt import HelmPrompt, OrderSender, step_of


class SignInPrompt(HelmPrompt):
    """Takes a name and a hidden password. The origin comes before the site's own words."""

    verb = "Sign in"
    tab_label = "Other field"
    progress = "Signing in…"

    def __init__(self, session: str, info: SignInInfo) -> None:
        fields = LineEditor("Name"), LineEditor("Password", hidden=True)
        super().__init__(session, info.id, "Sign in", *fields)
        realm = f" It says: “{info.realm}”" if info.realm else ""
        self.about = f"{info.origin} asks for a name and a password.{realm}"
        self.warning = "The password is sent unencrypted." if info.in_the_clear else ""

    def handle(self, gesture: KeyPress | Paste) -> bool:
        if step_of(gesture):
            self.focus = 1 - self.focus
        elif super().handle(gesture):
            is_whole, self.focus = self.focus == 1 or bool(self.fields[1].text), 1
            return is_whole
        return False

    async def answer(self, send: OrderSender) -> None:
        name, password = self.fields
        credentials = name.text, password.text
        password.replace("")  # for the next try
        await send(AnswerSignIn(session=self.session, sign_in=self.id, credentials=credentials))

    def cancellation(self) -> Order:
        return AnswerSignIn(session=self.session, sign_in=self.id, credentials=None)
