"""Asks for the value of a date, time or colour field, or for one of a field's suggestions."""

from pilothouse.protocol.live_view import KeyPress, Paste
from pilothouse.protocol.orders import AnswerPicker, Order
from pilothouse.protocol.state import PickerInfo
from pilothouse_tui.features.helm.line_editor import LineEditor
from pilothouse_tui.features.helm.prompt import HelmPrompt, OrderSender, step_of

_KINDS = {
    "date": ("Date", "YYYY-MM-DD"),
    "time": ("Time", "HH:MM"),
    "datetime-local": ("Date and time", "YYYY-MM-DD HH:MM"),
    "month": ("Month", "YYYY-MM"),
    "week": ("Week", "YYYY-Www, such as 2031-W07"),
    "color": ("Colour", "#rrggbb, or a name such as teal"),
}


class PickerPrompt(HelmPrompt):
    """Takes a value as text. The page's own field judges it."""

    verb = "Set"

    def __init__(self, session: str, info: PickerInfo) -> None:
        name, form = _KINDS.get(info.type, ("Value", ""))
        is_moment = info.type == "datetime-local"
        value, low, high = (
            each.replace("T", " ") if is_moment else each
            for each in (info.value, info.min, info.max)
        )
        super().__init__(session, info.id, info.label or name, LineEditor(name, value))
        limits = f", from {low}" * bool(low) + f", up to {high}" * bool(high)
        self.about = f"Write it as {form}{limits}." if form else "Choose a suggestion, or type."
        self.problem = info.problem
        self.candidates = self._suggestions = info.suggestions
        self.tab_label = "Next suggestion" if info.suggestions else ""

    def handle(self, gesture: KeyPress | Paste) -> bool:
        [field] = self.fields
        if (step := step_of(gesture)) and self.candidates:
            field.replace(self.candidates[self.step(step)])
            return False
        if super().handle(gesture):
            return True
        typed = field.text.casefold()
        self.candidates = [each for each in self._suggestions if typed in each.casefold()]
        self.chosen = None
        return False

    async def answer(self, send: OrderSender) -> None:
        await send(AnswerPicker(session=self.session, picker=self.id, value=self.fields[0].text))

    def cancellation(self) -> Order:
        return AnswerPicker(session=self.session, picker=self.id, value=None)
