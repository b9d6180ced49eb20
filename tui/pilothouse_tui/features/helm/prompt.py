"""Defines what the helm's prompts share. Each stands in for one of the browser's own windows."""

from abc import ABC, abstractmethod
from collections.abc import Awaitable, Callable

from pilothouse.protocol.live_view import KeyPress, Paste
from pilothouse.protocol.orders import Order
from pilothouse_tui.features.helm.line_editor import LineEditor

OrderSender = Callable[[Order], Awaitable[object]]


class HelmPrompt(ABC):
    """Holds a prompt's words and fields, and turns its answer into orders."""

    verb = "OK"  # what enter does
    tab_label = ""  # what tab does, if anything
    progress = "Waiting for the page…"  # while the answer is on its way

    def __init__(self, session: str, id: str, title: str, *fields: LineEditor) -> None:
        self.session, self.id, self.title, self.fields = session, id, title, fields
        self.about = ""
        self.warning = ""
        self.problem = ""
        self.focus = 0
        self.candidates: list[str] = []
        self.chosen: int | None = None  # among the candidates
        self.waiting = False  # for the hub to take the answer
        self.touched = False

    def handle(self, gesture: KeyPress | Paste) -> bool:
        """Take a key or a paste. Returns True if it gives the answer."""
        if isinstance(gesture, KeyPress) and gesture.key == "Enter":
            return True
        if self.fields:
            self.fields[self.focus].edit(gesture)
        return False

    def step(self, by: int) -> int:
        """Choose the next or the previous candidate, and return its index."""
        start = self.chosen if self.chosen is not None else -1 if by > 0 else 0
        self.chosen = (start + by) % len(self.candidates)
        return self.chosen

    @abstractmethod
    async def answer(self, send: OrderSender) -> None:
        """Send the answer. Raises `OrderRefused` with the reason if the prompt is to stay open."""

    @abstractmethod
    def cancellation(self) -> Order:
        """Return the order that closes the prompt with no answer."""


def step_of(gesture: KeyPress | Paste) -> int:
    """Return 1 for a key that goes to the next candidate or field, -1 for the previous, else 0."""
    steps = {"Tab": 1, "ArrowDown": 1, "Shift+Tab": -1, "ArrowUp": -1}
    return steps.get(gesture.key, 0) if isinstance(gesture, KeyPress) else 0
