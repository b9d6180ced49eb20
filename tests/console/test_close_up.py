"""The operator enlarges a page's picture, and scans its QR code from the screen."""

import base64
import io
import math
from contextlib import suppress

import pytest
from PIL import Image, ImageDraw
from textual import events
from textual.geometry import Size

from pilothouse.protocol.live_view import Box, PageView, TextLayer
from pilothouse_tui.demo.screen_reader import screen_rows
from pilothouse_tui.features.close_up.blocks import block_cells
from pilothouse_tui.features.close_up.pictures import PagePictures
from pilothouse_tui.features.close_up.redrawing import code_image, encode
from pilothouse_tui.liveview import LiveView
from pilothouse_tui.liveview.painting import strip_of
from tests.harness import qr_makes
from tests.harness.console import GIVE_BACK
from tests.harness.screen_picture import CELL_HEIGHT, CELL_WIDTH, paint_rows, pixels, scan

RED, GREEN, BLUE = (255, 0, 0), (0, 128, 0), (0, 0, 255)
PICTURES = """<style>svg { position: absolute }</style>Three pictures
<svg id=icon style="left: 200px; top: 0; background: orange" width=24 height=24></svg>
<svg id=large style="left: 20px; top: 60px; background: red" width=500 height=400></svg>
<svg id=small style="left: 700px; top: 60px; background: blue" width=300 height=300></svg>
<p style="margin-top: 600px">
<button id=move onclick="small.style = 'left: 900px; top: 400px; background: green'">Move</button>
<button id=away onclick="small.remove()">Away</button>
"""
CAPTCHA = """<svg style="background: red" width=600 height=300></svg>
<form style="margin-top: 250px"
  onsubmit="document.title = answer.value == 'qzy=n?t' + '-7'.repeat(20); return false">
<svg style="background: blue" width=200 height=70 onmousedown="event.preventDefault()"
  onclick="document.title = [event.offsetX / 50, event.offsetY / 35].map(Math.floor)"></svg>
<input id=answer autofocus onkeydown="return event.key != '!' || !!alert('Try again')"></form>
"""


def colour_at(console, down=0.5):
    width, height = console.app.size
    row = screen_rows(console.app)[int(height * down)]
    return paint_rows([row.crop(width // 2)], (1, 1)).getpixel((0, 0))


async def shows(console, colour):
    await console.until(lambda: math.dist(colour_at(console), colour) < 12)  # a step's is lossy


async def scans(console, text):
    def is_drawn():
        # The note that came before it may take a moment longer to go.
        with suppress(AssertionError, ValueError):
            return "redrawn" in console.text and scan(pixels(console)) == text

    await console.until(is_drawn)
    assert "otpauth" not in console.text


def click(console, x, y):
    for kind in (events.MouseDown, events.MouseUp):
        console.app.post_message(kind(None, x, y, 0, 0, 1, False, False, False))


@pytest.mark.parametrize("no_color", ["", "1"])
async def test_a_qr_code_of_200_characters_scans(open_console, monkeypatch, no_color):
    monkeypatch.setenv("NO_COLOR", no_color)
    console = await open_console((120, 36))
    first, second = qr_makes.secret("first"), qr_makes.secret("zwölf-二番目")
    await console.open("<svg width=900 height=200></svg>" + qr_makes.table(first))
    await console.press("z")
    await console.sees("QR code 1 of 2")
    await scans(console, first)
    await console.open(qr_makes.MAKES["inverted"](second))
    await scans(console, second)

    await console.resize(80, 24)
    await console.sees("needs a terminal of 61x31")
    await console.resize(120, 36)
    await console.press("escape")
    await console.take_helm()
    await console.sees("shift+F8 Close-up")
    await console.press("shift+f8")
    await scans(console, second)


async def test_a_click_opens_that_picture_and_follows_it_until_it_goes(open_console):
    console = await open_console((120, 36))
    await console.open(PICTURES)
    await console.sees("Three pictures", "z Close-up")
    image = pixels(console)
    cells = ((x, y) for y in range(36) for x in range(120))
    blue = [at for at in cells if image.getpixel((at[0] * CELL_WIDTH, at[1] * CELL_HEIGHT)) == BLUE]
    click(console, *blue[len(blue) // 2 + 3])
    await console.sees("Picture 2 of 2 · 1×")
    await shows(console, BLUE)
    await console.call("click", "#move")
    await shows(console, GREEN)
    await console.press("plus")
    await console.sees("1.5×")
    await console.call("click", "#away")
    await console.sees("The picture has gone")

    # No key decides a request, and a page that someone else has taken over is not shown.
    onlooker = await open_console(read_only=True)
    await onlooker.sees("Three pictures")
    await onlooker.press("z")
    await shows(onlooker, RED)
    question = console.start("ask", "Ship it?", "--choice", "Yes", session="main")
    await console.sees("1 waiting")
    await console.press("1", "y", "n", "tab")
    await shows(console, RED)
    await console.press("escape")
    await console.ready()
    assert not question.done()
    await console.press("n")
    await question
    await console.take_helm()
    await onlooker.until(lambda: colour_at(onlooker, down=0.3) != RED)

    await console.press(GIVE_BACK, "h", "left")
    await console.until(lambda: console.app.screen.query_one(LiveView).page)
    await console.press("z")
    await console.sees("Picture 1 of")
    await shows(console, RED)


async def test_a_captcha_is_read_clicked_and_typed_at_the_helm(open_console):
    console = await open_console((120, 36))
    await console.open(CAPTCHA)
    handoff = console.start("handoff", "Please solve it")
    await console.sees("Please solve it")
    await console.take_helm()
    console.burst("q", "shift+f8", *"zy=x")
    await console.sees("Picture 1 of 2", "Keys go to the page")
    await shows(console, BLUE)
    click(console, 100, 22)
    await console.until(lambda: console.app.hub.session("main").tabs[0].title == "3,1")
    await console.press("exclamation_mark")
    await console.sees("YOU HAVE THE HELM", "Try again")
    await console.press("enter")
    await console.until(lambda: not console.app.hub.session("main").tabs[0].dialog)
    console.burst("shift+f8", "backspace", *"n?", "escape", "t", "shift+f8", *"-7" * 20)
    console.burst("enter", GIVE_BACK)
    assert (await handoff)["success"]
    assert (await console.call("get", "title"))["data"]["title"] == "true"


@pytest.mark.parametrize("contents", [b"0123", "あいうえ".encode(), b"\x93\x5f\xe4\xaa", b"\0\xff"])
def test_a_code_keeps_its_bytes_and_a_revealed_password_is_covered(contents):
    image, file = Image.new("RGB", (400, 300), RED), io.BytesIO()
    image.paste(code_image(encode(contents)))
    image.save(file, "PNG")
    layer = TextLayer(revealed=[Box(x=300, y=250, width=80, height=20)])
    picture = base64.b64encode(file.getvalue()).decode()
    page = PagePictures(PageView(picture=picture, width=400, height=300, layer=layer))
    assert [each.code for each in page.pictures] == [contents]
    assert encode(contents).mode != "kanji"
    assert RED not in {colour for _, colour in page.image.crop((300, 250, 380, 270)).getcolors()}


def test_edges_are_drawn_to_an_eighth_of_a_cell():
    image = Image.new("RGB", (32, 16), BLUE)
    for box in ((0, 0, 2, 7), (8, 3, 15, 7), (20, 0, 23, 3), (16, 4, 19, 7), (28, 12, 31, 15)):
        ImageDraw.Draw(image).rectangle(box, RED)
    drawn = paint_rows(map(strip_of, block_cells(image, Size(4, 2))), (4, 2))
    assert drawn == image.resize(drawn.size, Image.Resampling.NEAREST)


def test_a_faded_code_is_shown_as_the_page_has_it():
    code, file = code_image(encode(b"expired")), io.BytesIO()
    Image.blend(Image.new("RGB", code.size, "white"), code, 0.25).save(file, "PNG")
    picture = base64.b64encode(file.getvalue()).decode()
    page = PagePictures(PageView(picture=picture, width=code.width, height=code.height))
    assert [each.code for each in page.pictures] == [None]
