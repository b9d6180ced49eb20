"""Writes Kitty graphics through tmux.

The image passes tmux by. It shows wherever its placeholder characters are, which tmux treats as
any other text.
"""

import random
from collections.abc import Iterable

from PIL import Image
from textual.geometry import Offset, Region, Size

from pilothouse_tui.graphics.kitty import delete, transmission
from pilothouse_tui.graphics.output import InCellOutput, Piece, move_to, png_of

_PLACEHOLDER = "\U0010eeee"
# The combining marks that stand for the numbers 0 to 255, as the protocol lists them.
_MARK_RANGES = (
    "305 30D-30E 310 312 33D-33F 346 34A-34C 350-352 357 35B 363-36F 483-487 592-595 597-599 "
    "59C-5A1 5A8-5A9 5AB-5AC 5AF 5C4 610-617 657-65B 65D-65E 6D6-6DC 6DF-6E2 6E4 6E7-6E8 6EB-6EC "
    "730 732-733 735-736 73A 73D 73F-741 743 745 747 749-74A 7EB-7F1 7F3 816-819 81B-823 825-827 "
    "829-82D 951 953-954 F82-F83 F86-F87 135D-135F 17DD 193A 1A17 1A75-1A7C 1B6B 1B6D-1B73 "
    "1CD0-1CD2 1CDA-1CDB 1CE0 1DC0-1DC1 1DC3-1DC9 1DCB-1DCC 1DD1-1DE6 1DFE 20D0-20D1 20D4-20D7 "
    "20DB-20DC 20E1 20E7 20E9 20F0 2CEF-2CF1 2DE0-2DFF A66F A67C-A67D A6F0-A6F1 A8E0-A8E5 "
)
_MARKS = [
    chr(code)
    for ends in (each.split("-") for each in _MARK_RANGES.split())
    for code in range(int(ends[0], 16), int(ends[-1], 16) + 1)
]
# An id's low byte is a colour number. tmux would rewrite the first 16 as named colours.
_IDS = [high << 24 | low for high in range(1, 128) for low in range(16, 256)]


class KittyInTmuxOutput(InCellOutput):
    """Gives each piece a new id, so that one which tmux drops is blank and not an older picture."""

    def __init__(self) -> None:
        super().__init__()
        self._turn = random.randrange(len(_IDS))
        self._ids: list[tuple[Piece, int]] = []

    def largest_piece(self, cell: Size) -> Size:
        return Size(len(_MARKS), len(_MARKS))

    def encode(self, image: Image.Image) -> str:
        return png_of(image)

    def draw(self, pieces: list[Piece], visible: list[Region], *, replace: bool) -> str:
        first, last = "", self.remove() if replace else ""
        for piece in pieces:
            self._turn += 1
            id = _IDS[self._turn % len(_IDS)]
            self._ids.append((piece, id))
            keys = f"i={id},U=1,c={piece.region.width},r={piece.region.height}"
            first += _passed_on(transmission(keys, piece.data))
        return first + super().draw(pieces, visible, replace=replace) + last

    def codes_of(self, piece: Piece) -> str:
        id, (width, height) = dict(self._ids)[piece], piece.region.size
        high = _MARKS[id >> 24]
        rows = (
            move_to(Offset(piece.region.x, piece.region.y + y))
            + "".join(_PLACEHOLDER + _MARKS[y] + _MARKS[x] + high for x in range(width))
            for y in range(height)
        )
        return f"\x1b[0;38;5;{id & 255}m{''.join(rows)}\x1b[0m"

    def remove(self) -> str:
        removed, self._ids = self._ids, []
        return super().remove() + _passed_on(delete(id) for _, id in removed)


def _passed_on(commands: Iterable[str]) -> str:
    doubled = (command.replace("\x1b", "\x1b\x1b") for command in commands)
    return "".join(f"\x1bPtmux;{command}\x1b\\" for command in doubled)
