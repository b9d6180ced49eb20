"""Writes pictures in Kitty's protocol: https://sw.kovidgoyal.net/kitty/graphics-protocol/."""

import random
from collections.abc import Iterator

from PIL import Image
from textual.geometry import Region

from pilothouse_tui.graphics.output import Output, Piece, move_to, png_of

QUERY = "\x1b_Gi=31,s=1,v=1,a=q,t=d,f=24;AAAA\x1b\\"
REMOVE_ALL = "\x1b_Ga=d,d=A,q=2\x1b\\"
_CHUNK = 4096


class KittyOutput(Output):
    """Places images over the cells, where they stay until they are deleted."""

    is_live = True

    def __init__(self) -> None:
        # Ids only grow, since the greater of two that overlap is on top.
        self._next_id = random.randrange(1 << 16, 1 << 30)
        self._pieces: dict[int, Piece] = {}

    def encode(self, image: Image.Image) -> str:
        return png_of(image)

    def draw(self, pieces: list[Piece], visible: list[Region], *, replace: bool) -> str:
        # The earlier ones go last, so that no moment is without a picture.
        codes, last = [], self.remove() if replace else ""
        for piece in pieces:
            id, self._next_id = self._next_id, self._next_id + 1
            self._pieces[id] = piece
            for index, (move, keys) in enumerate(_placements(id, piece, visible)):
                codes += [move, command(f"a=p,{keys}") if index else transmit(keys, piece.data)]
        return "".join(codes) + last

    def restore(self) -> str:
        return ""

    def clip(self, visible: list[Region]) -> str:
        codes = []
        for id, piece in self._pieces.items():
            codes.append(command(f"a=d,d=i,i={id}"))
            codes += [at + command(f"a=p,{keys}") for at, keys in _placements(id, piece, visible)]
        return "".join(codes)

    def remove(self) -> str:
        removed, self._pieces = self._pieces, {}
        return "".join(map(delete, removed))


def command(keys: str, data: str = "") -> str:
    """Return one graphics command, to which the terminal will not reply."""
    return f"\x1b_G{keys},q=2{';' if data else ''}{data}\x1b\\"


def delete(id: int) -> str:
    return command(f"a=d,d=I,i={id}")


def transmit(keys: str, png: str) -> str:
    return "".join(transmission(keys, png))


def transmission(keys: str, png: str) -> Iterator[str]:
    """Yield the commands that send a PNG file in base64 and place it as `keys` say."""
    for start in range(0, len(png), _CHUNK):
        more = f"m={int(start + _CHUNK < len(png))}"
        yield command(more if start else f"a=T,f=100,{keys},{more}", png[start : start + _CHUNK])


def _placements(id: int, piece: Piece, visible: list[Region]) -> Iterator[tuple[str, str]]:
    """Yield the cursor's move and the keys for each visible part of a piece."""
    left, top, right, bottom = piece.source
    across, down = (right - left) / piece.region.width, (bottom - top) / piece.region.height
    for part in filter(None, map(piece.region.intersection, visible)):
        x, y = part.offset - piece.region.offset
        width, height = max(round(part.width * across), 1), max(round(part.height * down), 1)
        source = f"x={left + round(x * across)},y={top + round(y * down)},w={width},h={height}"
        yield move_to(part.offset), f"i={id},{source},c={part.width},r={part.height},C=1"
