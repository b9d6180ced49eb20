"""Plays the part of a terminal that shows pictures, after the protocols' own documents.

It answers the console's questions, and keeps the text of each cell and the pictures on screen.
"""

import base64
import io
import re
import threading
import time
from dataclasses import dataclass

from PIL import Image
from rich.cells import cell_len
from textual.geometry import Region

CELL = (8, 16)
_NAMES = {"kitty": "kitty(0.41.1)", "sixel": "XTerm(379)", "iterm2": "iTerm2 3.5.0", None: "plain"}
_TOKEN = re.compile(
    rb"\x1b\[([ -?]*)([@-~])|\x1b([_P])([^\x1b]*)\x1b\\|\x1b\]([^\x07\x1b]*)(?:\x07|\x1b\\)"
    rb"|\x1b[^\[\]_P]|([^\x1b]+)(?=\x1b)"
)
_SIXEL = re.compile(r"#(\d+)(?:;2;(\d+);(\d+);(\d+))?|(?:!(\d+))?([?-~])|([$-])")


@dataclass
class Drawn:
    """A picture as it came, which is only decoded when somebody looks."""

    at: float  # by `time.perf_counter`
    data: str
    is_sixel: bool = False

    def image(self):
        if self.is_sixel:
            return decode_sixel(self.data)
        return Image.open(io.BytesIO(base64.b64decode(self.data))).convert("RGB")


@dataclass
class Placement:
    drawn: Drawn
    region: Region
    cells: set  # those that still show it
    source: tuple | None = None
    id: int | None = None  # only Kitty's have one, and only they outlast text


class PictureTerminal:
    """A terminal with `protocol`: "kitty", "sixel", "iterm2", or None for one without pictures."""

    def __init__(self, protocol, size):
        self.protocol, self.size = protocol, size
        self.pictures = []  # all that ever came
        self.is_alternate = False
        self.scrolled = False
        self._placements = []
        self._images = {}
        self._text = {}
        self._cursor = (0, 0)
        self._unread = bytearray()
        self._transmission = None
        self._lock = threading.Lock()

    def covered(self):
        """Return the cells in which a picture shows."""
        with self._lock:
            cells = {cell for each in self._placements for cell in each.cells}
        return {(x, y) for x, y in cells if x < self.size[0] and y < self.size[1]}

    def lines(self):
        """Return the text that can be read, which a picture above it hides."""
        hidden, (columns, rows) = self.covered(), self.size
        text = {cell: each for cell, each in self._text.copy().items() if cell not in hidden}
        return ["".join(text.get((x, y), " ") for x in range(columns)) for y in range(rows)]

    def shows(self, words):
        return any(words in line for line in self.lines())

    def hidden_text(self):
        """Return the characters that a picture is drawn over."""
        return "".join(self._text.get(cell, "") for cell in sorted(self.covered())).strip()

    def screen(self):
        """Return the pictures as they are on screen, on black."""
        screen = Image.new("RGB", (self.size[0] * CELL[0], self.size[1] * CELL[1]))
        with self._lock:
            placed = [(each, set(each.cells)) for each in self._placements]
        for each, cells in sorted(placed, key=lambda pair: pair[0].id or 0):
            image, (x, y, width, height) = each.drawn.image(), each.region
            if not each.drawn.is_sixel:
                image = image.resize((width * CELL[0], height * CELL[1]), box=each.source)
            mask = Image.new("1", (width, height))
            for column, row in cells:
                mask.putpixel((column - x, row - y), 1)
            mask = mask.resize((width * CELL[0], height * CELL[1])).crop((0, 0, *image.size))
            screen.paste(image, (x * CELL[0], y * CELL[1]), mask)
        return screen

    def feed(self, data):
        """Take in output, and return the answers."""
        self._unread += data
        answers, read = "", 0
        with self._lock:
            while token := _TOKEN.match(self._unread, read):
                read = token.end()
                parts = (each.decode(errors="replace") if each else "" for each in token.groups())
                answers += self._act(*parts) or ""
        del self._unread[:read]
        return answers

    def _act(self, arguments, final, kind, string, command, text):
        if final:
            return self._control(arguments, final)
        if kind == "_" and self.protocol == "kitty":
            return self._kitty(*string[1:].partition(";")[::2])
        if kind == "P" and self.protocol == "sixel":
            data = string.partition("q")[2]
            width, height = map(int, re.match(r'"1;1;(\d+);(\d+)', data).groups())
            self._place(self._came(data, True), -(-width // CELL[0]), -(-height // CELL[1]))
        elif command.startswith("1337;File=") and self.protocol == "iterm2":
            keys, _, data = command.removeprefix("1337;File=").partition(":")
            keys = dict(each.split("=") for each in keys.split(";"))
            self._place(self._came(data), int(keys["width"]), int(keys["height"]))
        elif text:
            self._print(text)
        return None

    def _control(self, arguments, final):
        if final == "H":
            row, column = map(int, (arguments or "1;1").split(";"))
            self._cursor = column - 1, row - 1
        elif arguments == "?1049":
            self.is_alternate, self._text = final == "h", {}
            # Kitty's are kept, to see that the console deletes them.
            self._placements = [each for each in self._placements if each.id]
        return {
            "c": "\x1b[?62;4;22c" if self.protocol == "sixel" else "\x1b[?62;22c",
            ">q": f"\x1bP>|{_NAMES[self.protocol]}\x1b\\",
            "16t": f"\x1b[6;{CELL[1]};{CELL[0]}t",
            "?1;1;0S": "\x1b[?1;0;256S",
            "?2;1;0S": "\x1b[?2;0;1000;1000S",
        }.get(arguments + final)

    def _print(self, text):
        (x, y), written = self._cursor, set()
        for character in text:
            if character == "\n":
                x, y = 0, y + 1
            elif width := cell_len(character):
                self._text[x, y] = character
                written.add((x, y))
                x += width
        self._cursor = x, y
        for each in self._placements:
            if not each.id:
                each.cells -= written
        self._placements = [each for each in self._placements if each.cells]

    def _came(self, data, is_sixel=False):
        self.pictures.append(Drawn(time.perf_counter(), data, is_sixel))
        return self.pictures[-1]

    def _place(self, drawn, width, height, source=None, id=None):
        region = Region(*self._cursor, width, height)
        self.scrolled |= not id and region.bottom >= self.size[1]
        cells = {(x, y) for x in region.column_range for y in region.line_range}
        self._placements.append(Placement(drawn, region, cells, source, id))

    def _kitty(self, keys, data):
        keys = dict(each.split("=") for each in keys.split(","))
        assert len(data) <= 4096
        first, chunks = self._transmission or (keys, [])
        self._transmission = (first, [*chunks, data]) if keys.get("m") == "1" else None
        if self._transmission:
            return None
        action, id = first["a"], int(first.get("i", 0))
        if action == "q":
            return f"\x1b_Gi={id};OK\x1b\\"
        if action == "d":
            everything = first["d"] == "A"
            self._placements = [p for p in self._placements if not (everything or p.id == id)]
            if first["d"] == "I":
                self._images.pop(id, None)
            return None
        if action == "T":
            self._images[id] = self._came("".join([*chunks, data]))
        if first.get("U"):
            return None  # placeholder characters show it
        x, y, width, height, columns, rows = (int(first[key]) for key in "xywhcr")
        self._place(self._images[id], columns, rows, (x, y, x + width, y + height), id)
        return None


def decode_sixel(data):
    """Return the image of Sixel data that starts with its size."""
    head = re.match(r'"1;1;(\d+);(\d+)', data)
    width, height = map(int, head.groups())
    pixels, palette = bytearray(width * (height + 6)), [0] * 768
    x = y = colour = 0
    for number, red, green, blue, count, character, move in _SIXEL.findall(data, head.end()):
        if number:
            colour = int(number)
            if red:
                shares = (red, green, blue)
                palette[3 * colour : 3 * colour + 3] = [round(int(n) * 2.55) for n in shares]
        elif move:
            x, y = 0, y + 6 * (move == "-")
        else:
            bits, count = ord(character) - 63, int(count or 1)
            for row in (row for row in range(6) if bits >> row & 1) if bits else ():
                start = (y + row) * width + x
                pixels[start : start + count] = bytes([colour]) * count
            x += count
    image = Image.frombytes("P", (width, height), bytes(pixels[: width * height]))
    image.putpalette(palette)
    return image.convert("RGB")
