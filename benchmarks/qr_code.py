"""Scans QR codes of 200 characters from the screen of the real console, in text and pixel mode.

Each code is on a page in Chromium. The console runs on a pseudo-terminal, and its output is painted
as a terminal would paint it, then read by zxing-cpp.
"""

import argparse
import os
import re
import sys
import tempfile
import time
from pathlib import Path

from PIL import ImageChops
from rich.console import Console
from rich.segment import Segment
from rich.text import Text

from tests.harness.hub import Hub
from tests.harness.qr_makes import MAKES, secret
from tests.harness.screen_picture import codes_in, paint_rows
from tests.harness.site import serving
from tests.harness.terminal import on_terminal
from tests.harness.waiting import eventually

MODES = {"Text": None, "Pixels": "kitty"}
PATIENCE_SECONDS = 10
_MOVE = re.compile(r"\x1b\[(\d+);(\d+)H")
_NOT_TEXT = re.compile(r"\x1b[_P\]].*?(?:\x07|\x1b\\)|\x1b\[[ -?]*[@-GI-ln-~]|\r", re.DOTALL)


def grab(terminal, start):
    """Paint what the console has written since the offset `start`, with its pictures."""
    columns, rows = size = terminal.screen.size
    cells, styles = {}, Console()
    output = _NOT_TEXT.sub("", terminal.output[start:].decode(errors="replace"))
    parts = _MOVE.split(output)[1:]
    for row, column, written in zip(parts[0::3], parts[1::3], parts[2::3], strict=True):
        for y, line in enumerate(Text.from_ansi(written).split(), int(row) - 1):
            letters = (Segment(c, part.style) for part in line.render(styles) for c in part.text)
            cells |= {(x, y): each for x, each in enumerate(letters, int(column) - 1)}
    for cell in terminal.screen.covered():
        cells.pop(cell, None)
    lines = [[cells.get((x, y), Segment(" ")) for x in range(columns)] for y in range(rows)]
    return ImageChops.add(paint_rows(lines, size), terminal.screen.screen())


def scans(terminal, text):
    """Press the key, and return whether the screen comes to hold a code of this text."""
    start, deadline = len(terminal.output), time.monotonic() + PATIENCE_SECONDS
    terminal.type("z")
    while not (found := [code.text for code in codes_in(grab(terminal, start))] == [text]):
        if time.monotonic() > deadline:
            break
        time.sleep(0.2)
    terminal.type("z")
    return found


def scan_makes(hub, site, size, graphics):
    """Return, for each make of code, whether it scanned."""
    results = {}
    with on_terminal(hub.env, size=size, graphics=graphics) as terminal:
        for name, make in MAKES.items():
            text = secret(name)
            hub.agent()("open", site.page(f"<title>Make {len(results)}</title>{make(text)}")).ok()
            eventually(lambda: terminal.screen.shows(f"─ Make {len(results)}"))
            if graphics:
                eventually(terminal.screen.covered)  # the console is in pixel mode
            results[name] = scans(terminal, text)
    return results


def main():
    parser = argparse.ArgumentParser("python -m benchmarks.qr_code", description=__doc__)
    parser.add_argument("--size", type=int, nargs=2, default=(120, 36), metavar=("COLUMNS", "ROWS"))
    size, results = tuple(parser.parse_args().size), {}
    with serving() as site:
        for mode, graphics in MODES.items():
            with tempfile.TemporaryDirectory() as folder:
                # Or the hub would find the user's own agent-browser sessions.
                for name in ("AGENT_BROWSER_SOCKET_DIR", "PI_AGENT_BROWSER_SOCKET_DIR"):
                    os.environ[name] = folder
                hub = Hub(Path(folder))
                try:
                    results[mode] = scan_makes(hub.start(), site, size, graphics)
                finally:
                    hub.stop()
    print(f"{f'At {size[0]}x{size[1]}':16}" + "".join(f"{mode:>8}" for mode in MODES))
    for name in MAKES:
        words = ("scans" if results[mode][name] else "FAILS" for mode in MODES)
        print(f"{name:16}" + "".join(f"{word:>8}" for word in words))
    return int(not all(all(each.values()) for each in results.values()))


if __name__ == "__main__":
    sys.exit(main())
