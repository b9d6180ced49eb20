"""The console on a terminal that shows pictures, with the real hub and Chromium."""

import os
import shutil
import signal
import subprocess

import pytest
from PIL import ImageChops
from textual.geometry import Region

from pilothouse.protocol import orders
from tests.harness.hub import OPEN
from tests.harness.operator import operating
from tests.harness.terminal import on_terminal
from tests.harness.terminal_pictures import CELL
from tests.harness.waiting import eventually

RED, GREEN, BLUE, GREY, MARK = (200, 0, 0), (0, 160, 0), (0, 0, 200), (128,) * 3, (230, 0, 150)
ESCAPE, GIVE_BACK = "\x1b[27u", "\x1d"
COLOURS = """
<title>Colours</title>
<style>body { background: rgb(200 0 0) } body > * { position: absolute; margin: 0 }</style>
<p style="left: 100px; top: 40px">Harbour dues</p>
<a style="left: 903px; top: 411px; width: 9px; height: 9px; background: rgb(0 0 200)" href="#"
  onclick="document.body.style.background = 'rgb(0 160 0)'"></a>
"""
PROTOCOLS = pytest.mark.parametrize("protocol", ["kitty", "sixel", "iterm2"])


def cells_of(terminal, colour):
    """Return the cells around all that has about this colour on screen, or None."""
    screen = terminal.screen.screen()
    bands = (
        band.point(lambda value, wanted=wanted: 255 * (abs(value - wanted) < 40))
        for band, wanted in zip(screen.split(), colour, strict=True)
    )
    if box := ImageChops.darker(next(bands), ImageChops.darker(*bands)).getbbox():
        left, top, right, bottom = box
        corners = left // CELL[0], top // CELL[1], -(-right // CELL[0]), -(-bottom // CELL[1])
        return Region.from_corners(*corners)
    return None


def whole(terminal, colour, wider_than=0):
    """Wait until a page of this colour is drawn whole, in its own shape, and over no text."""

    def drawn():
        cells, screen = cells_of(terminal, colour), terminal.screen
        is_whole = cells and len(screen.covered()) == cells.area and cells.width > wider_than
        in_shape = cells and abs(cells.width * CELL[0] / cells.height / CELL[1] - 16 / 9) < 0.1
        return cells if is_whole and in_shape and not screen.hidden_text() else None

    return eventually(drawn)


def click(terminal, x, y):
    terminal.type(f"\x1b[<0;{x + 1};{y + 1}M\x1b[<0;{x + 1};{y + 1}m")


@PROTOCOLS
def test_a_picture_follows_its_pane_and_leaves_nothing_behind(console_agent, site, protocol):
    console_agent.hub.configure(OPEN)
    console_agent("open", site.page(COLOURS))
    with on_terminal(console_agent.hub.env, size=(120, 36), graphics=protocol) as terminal:
        screen = terminal.screen
        small = whole(terminal, RED)
        assert not screen.shows("Harbour dues")

        terminal.type("\x03")  # a toast, which the picture goes around
        eventually(lambda: screen.shows("Press q to quit") and not screen.hidden_text())
        eventually(lambda: cells_of(terminal, RED) == small)
        terminal.type("?")
        eventually(lambda: screen.shows("Topic") and not screen.covered())
        terminal.type(ESCAPE)
        eventually(lambda: cells_of(terminal, RED))
        terminal.type("g")
        eventually(lambda: screen.shows("Grants") and not screen.covered())
        terminal.type(ESCAPE)
        eventually(lambda: cells_of(terminal, RED))

        terminal.type("v")
        large = whole(terminal, RED, wider_than=small.width)
        terminal.resize(90, 28)
        eventually(lambda: whole(terminal, RED).width < large.width)
        terminal.type("I")
        eventually(lambda: screen.shows("Harbour dues") and not screen.covered())
        terminal.type("I")
        whole(terminal, RED)
        terminal.type("+")
        eventually(lambda: screen.shows("Zoom 1.5×") and not screen.hidden_text())

        console_agent.begin("eval", "alert('Mind the gap')")
        eventually(lambda: screen.shows("Mind the gap") and cells_of(terminal, RED))
        assert not screen.hidden_text()
        terminal.type("q")
        assert terminal.process.wait(30) == 0
        eventually(lambda: not (screen.is_alternate or screen.covered()))
        assert not screen.scrolled


@PROTOCOLS
def test_a_click_lands_on_a_control_smaller_than_a_cell_and_a_signal_leaves_nothing(
    console_agent, site, protocol
):
    console_agent("open", site.page(COLOURS))
    with on_terminal(console_agent.hub.env, size=(80, 24), graphics=protocol) as terminal:
        small = whole(terminal, RED)
        terminal.type("t")
        page = whole(terminal, RED, wider_than=small.width)
        click(
            terminal,
            page.x + int(907.5 / 1280 * page.width),
            page.y + int(415.5 / 720 * page.height),
        )
        whole(terminal, GREEN)
        terminal.process.send_signal(signal.SIGTERM if protocol == "sixel" else signal.SIGKILL)
        eventually(lambda: not (terminal.screen.is_alternate or terminal.screen.covered()))


def test_a_click_lands_on_a_wide_page_that_an_emulated_phone_shrinks(console_agent, site):
    console_agent("open", site.page(COLOURS.replace("9px", "70px")))
    console_agent("set", "device", "iPhone 14")
    console_agent("reload")
    with on_terminal(console_agent.hub.env, size=(100, 50), graphics="kitty") as terminal:
        small = eventually(lambda: cells_of(terminal, RED))
        terminal.type("t")
        eventually(lambda: (page := cells_of(terminal, RED)) and page.height > small.height)
        click(terminal, *map(int, eventually(lambda: cells_of(terminal, BLUE)).center))
        eventually(lambda: cells_of(terminal, GREEN))


@pytest.mark.parametrize("protocol", ["kitty", "sixel"])
def test_prompts_and_the_timeline_mark_the_control(console_agent, site, protocol):
    form = "<form method=post style='left: 700px; top: 600px'><button>Pay now</button></form>"
    console_agent("open", site.page(COLOURS + form))
    with on_terminal(console_agent.hub.env, size=(120, 40), graphics=protocol) as terminal:
        screen = terminal.screen
        whole(terminal, RED)
        paying = console_agent.begin("click", "button")
        for keys, words in (("", "y Approve"), ("f", "Review")):
            terminal.type(keys)
            eventually(lambda words=words: screen.shows(words) and cells_of(terminal, MARK))
            assert not screen.hidden_text()
        with operating(console_agent.hub.home) as person:
            person.send(orders.Deny(request=person.request().id))
        assert not paying.result().success
        console_agent("hover", "button")
        eventually(lambda: console_agent.hub.journal()[-1]["picture"])
        terminal.type(ESCAPE)
        eventually(lambda: screen.shows("Sessions") and not cells_of(terminal, MARK))
        terminal.type("h")
        eventually(lambda: screen.shows("Details") and cells_of(terminal, MARK))
        assert cells_of(terminal, RED) and not screen.hidden_text()


def test_a_password_that_the_page_reveals_is_in_no_picture(console_agent, site):
    page = """<title>Sign in</title><body style="background: rgb(200 0 0)">
      <input autofocus type=password style="font-size: 80px; color: rgb(0 0 200)"
        onkeydown="if (event.key == 'Enter') { type = 'text'; style.color = 'rgb(0 160 0)' }">"""
    console_agent("open", site.page(page))
    with on_terminal(console_agent.hub.env, graphics="kitty") as terminal:
        small = whole(terminal, RED)
        terminal.type("t")
        whole(terminal, RED, wider_than=small.width)
        terminal.type("MWMWMW")
        eventually(lambda: cells_of(terminal, BLUE))
        terminal.type("\r")
        eventually(lambda: not cells_of(terminal, BLUE) and cells_of(terminal, GREY).area > 50)
        for drawn in terminal.screen.pictures:
            colours = [colour for _, colour in drawn.image().getcolors(1 << 24)]
            assert not [each for each in colours if each[1] > 120 and each[0] + each[2] < 60]


def test_a_slow_link_gets_the_page_at_rest_and_small_changes_alone(console_agent, site):
    page = """<title>Noise</title><body style="margin: 0"><canvas width=1280 height=720></canvas>
      <input style="position: absolute; left: 99px; top: 99px; background: white"><script>
      const pen = document.querySelector("canvas").getContext("2d");
      function scatter() {
        for (let n = 0; n < 4000; n++) {
          pen.fillStyle = `rgb(${150 + Math.random() * 99} 150 ${150 + Math.random() * 99})`;
          pen.fillRect(Math.random() * 1280, Math.random() * 720, 20, 20);
        }
      }
      const field = document.querySelector("input");
      field.oninput = () => (field.style.background = field.value[1] ? "#0000c8" : "#00a000");
      const moving = setInterval(scatter, 30);
      field.onfocus = () => clearInterval(moving);</script>"""
    console_agent("open", site.page(page))
    with on_terminal(console_agent.hub.env, graphics="kitty") as terminal:
        screen, terminal.bytes_a_second = terminal.screen, 400_000
        eventually(lambda: len(screen.pictures) > 4)
        console_agent("focus", "input")
        terminal.type("t")
        eventually(lambda: screen.shows("YOU HAVE THE HELM") and screen.covered())
        terminal.type("a")
        eventually(lambda: cells_of(terminal, GREEN))
        before = len(screen.pictures)
        terminal.type("b")
        eventually(lambda: cells_of(terminal, BLUE))
        assert sum(len(each.data) for each in screen.pictures[before:]) < 30_000
        terminal.type(GIVE_BACK + "q")
        assert terminal.process.wait(30) == 0


@pytest.mark.parametrize(
    ("protocol", "config", "why_not"),
    [(None, "", "has not said"), ("kitty", '[console]\nlive_view = "Text"\n', None)],
)
def test_text_is_shown_without_pictures_or_by_choice(
    console_agent, site, protocol, config, why_not
):
    console_agent.hub.configure(config)
    console_agent("open", site.page(COLOURS))
    with on_terminal(console_agent.hub.env, graphics=protocol) as terminal:
        eventually(lambda: terminal.screen.shows("Harbour dues"))
        assert not terminal.screen.pictures
        terminal.type("I")
        if why_not:
            eventually(lambda: terminal.screen.shows(why_not))
        else:
            whole(terminal, RED)


@pytest.mark.parametrize("passthrough", ["on", "off"])
def test_tmux_passes_pictures_on_only_if_it_is_allowed_to(
    console_agent, site, tmp_path, passthrough
):
    assert shutil.which("tmux"), "These tests need tmux."
    (tmp_path / "tmux.conf").write_text(f"set -g allow-passthrough {passthrough}\n")
    tmux = ["tmux", "-u", "-L", f"pilothouse-test-{os.getpid()}", "-f", tmp_path / "tmux.conf"]
    console_agent("open", site.page(COLOURS))
    with on_terminal(console_agent.hub.env, graphics="kitty", within=[*tmux, "new"]) as terminal:
        try:
            if passthrough == "on":
                drawn = eventually(lambda: terminal.screen.pictures)[-1].image()
                assert drawn.getpixel((drawn.width // 2, 5)) == RED
                terminal.printed("\U0010eeee")
            else:
                terminal.printed("Harbour dues")
                eventually(lambda: terminal.type("I") or b"allow-passthrough" in terminal.output)
                assert not terminal.screen.pictures
        finally:
            subprocess.run([*tmux, "kill-server"], check=True)
