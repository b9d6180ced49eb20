"""Works out from a terminal's answers which graphics protocols it has."""

import os
import struct
import termios
from dataclasses import dataclass, replace
from fcntl import ioctl

from textual.geometry import Size

from pilothouse_tui.graphics import kitty
from pilothouse_tui.graphics.answers import is_attributes
from pilothouse_tui.graphics.output import UNLIMITED

ASK_CELL_SIZE = "\x1b[16t"
ASK_SIXEL_LIMITS = "\x1b[?1;1;0S\x1b[?2;1;0S"  # a terminal without Sixel may scroll for these
_ASK_NAME = "\x1b[>q"
_SIXEL_ATTRIBUTE = 4
_HAVE_ITERM2_PROTOCOL = ("iterm2", "wezterm", "mintty")  # there is no query for it
# They claim Sixel whether or not the terminal around them has it.
_MULTIPLEXERS = ("tmux", "zellij")


@dataclass(frozen=True)
class Support:
    """What a terminal has said of itself."""

    name: str = ""
    kitty: bool = False
    sixel: bool = False
    cell: Size | None = None  # in pixels
    sixel_colours: int = 256
    largest_sixel: Size = UNLIMITED

    @property
    def multiplexer(self) -> str | None:
        return next(filter(self.name.startswith, _MULTIPLEXERS), None)

    @property
    def best_protocol(self) -> str | None:
        """The protocol to use, if no multiplexer is in between."""
        if self.kitty:
            return "kitty"
        if self.name.startswith(_HAVE_ITERM2_PROTOCOL):
            return "iterm2"
        return "sixel" if self.sixel and self.cell else None

    def with_answer(self, answer: str) -> "Support":
        if answer.startswith("\x1b_G"):
            return replace(self, kitty=self.kitty or "i=31;OK" in answer)
        if answer.startswith("\x1bP"):
            return replace(self, name=answer[4:-2].lower())
        numbers = [int(each or 0) for each in answer[2:-1].lstrip("?").split(";")]
        if is_attributes(answer):
            return replace(self, sixel=_SIXEL_ATTRIBUTE in numbers[1:])
        match answer[-1], numbers:
            case "t", [6, height, width]:
                return replace(self, cell=_plausible_cell(width, height) or self.cell)
            case "S", [1, 0, colours]:
                return replace(self, sixel_colours=colours)
            case "S", [2, 0, width, height] if width and height:
                return replace(self, largest_sixel=Size(width, height))
        return self


def first_questions() -> str:
    # tmux and screen would take Kitty's query for a title.
    is_nested = "TMUX" in os.environ or "STY" in os.environ
    return ("" if is_nested else kitty.QUERY) + _ASK_NAME + ASK_CELL_SIZE


def reported_cell() -> Size | None:
    """Return the size of a cell as the terminal's device has it, which SSH passes on too."""
    try:
        rows, columns, width, height = struct.unpack("4H", ioctl(0, termios.TIOCGWINSZ, bytes(8)))
    except OSError:
        return None
    return _plausible_cell(width // max(columns, 1), height // max(rows, 1))


def _plausible_cell(width: int, height: int) -> Size | None:
    return Size(width, height) if 3 <= width <= 100 and 6 <= height <= 200 else None
