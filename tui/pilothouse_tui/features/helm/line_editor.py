"""Edits one line of text with the keys that the live view has translated for the browser."""

import re

from rich.cells import cell_len
from textual.content import Content

from pilothouse.protocol.live_view import KeyPress, Paste
from pilothouse_tui.shell.safe_text import safe_text

_LONGEST = 20_000
_LAST_WORD = re.compile(r"[^\s/]*[\s/]*\Z")


class LineEditor:
    """Holds a line and its cursor. A first text is selected, so that typing replaces it."""

    def __init__(self, label: str, text: str = "", *, hidden: bool = False) -> None:
        self.label = label
        self.text = text
        self._cursor = len(text)
        self._hidden = hidden
        self._selected = bool(text)

    def replace(self, text: str) -> None:
        self.text, self._cursor, self._selected = text, len(text), False

    def edit(self, gesture: KeyPress | Paste) -> None:
        before, after = self.text[: self._cursor], self.text[self._cursor :]
        key = gesture.key if isinstance(gesture, KeyPress) else ""
        typed = gesture.text.strip("\n") if isinstance(gesture, Paste) else key * (len(key) == 1)
        if self._selected and (typed or key in ("Backspace", "Delete")):
            before = after = ""
        match key:
            case "Backspace":
                before = before[:-1]
            case "Delete":
                after = after[1:]
            case "ArrowLeft":
                before, after = before[:-1], before[-1:] + after
            case "ArrowRight":
                before, after = before + after[:1], after[1:]
            case "Home" | "Control+a":
                before, after = "", before + after
            case "End" | "Control+e":
                before, after = before + after, ""
            case "Control+u":
                before = ""
            case "Control+k":
                after = ""
            case "Control+w" | "Alt+Backspace" | "Control+Backspace":
                before = _LAST_WORD.sub("", before, count=1)
            case _:
                before += typed[: max(_LONGEST - len(before + after), 0)]
        self.text, self._cursor, self._selected = before + after, len(before), False

    def draw(self, width: int, *, focused: bool) -> Content:
        """Draw the line, or as much of it around the cursor as fits."""
        shown = ["•" if self._hidden else safe_text(each) or "?" for each in self.text] + [" "]
        start, room = self._cursor, width - 2
        while start and room >= cell_len(shown[start - 1]):
            start -= 1
            room -= cell_len(shown[start])
        before = "…" * bool(start) + "".join(shown[start : self._cursor])
        line = Content.assemble(
            (before, "reverse" if self._selected else ""),
            (shown[self._cursor], "reverse" if focused else ""),
            "".join(shown[self._cursor + 1 : self._cursor + width]),
        )
        return line.truncate(width, ellipsis=True, pad=True).stylize_before("on $foreground 10%")
