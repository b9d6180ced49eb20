# ruff: noqa: F811
import anyio
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from rich.cells import cell_len
from textual import events
from textual.app import App
from textual.geometry import Size

from pilothouse.browser.live.input import InputForwarder
from pilothouse.browser.live.view_stream import TextStream
from pilothouse.protocol.live_view import PageView, TextBlock, TextLayer, TextRun
from pilothouse_tui.liveview import LiveView
from pilothouse_tui.liveview.painting import strip_of
from pilothouse_tui.liveview.text_scene import TextScene
from pilothouse_tui.shell.safe_text import safe_text
from tests.live.browser_fixtures import (  # noqa: F401
    chromium,
    publish,
    visit,
)

FORM = """<form onsubmit="document.body.innerText = 'Sent ' + [...new FormData(this).values()]">
<p><input name=user placeholder=Email><p><input name=word type=password>
<p><select name=plan><option>Free<option>Team</select><p><textarea name=note></textarea>
<p><button>Enter</button></form>"""


class LiveViewApp(App):
    def __init__(self, page):
        super().__init__()
        self.private, self.shown = [], 0
        self.stream = TextStream(page)
        self.forwarder = InputForwarder(
            page, "take-over", lambda entry: self.private.append(entry.value)
        )
        self.live = LiveView()

    def compose(self):
        yield self.live

    def on_mount(self):
        self.live.styles.height = "1fr"
        self.live.steering = True
        self.run_worker(self.show_frames())

    async def show_frames(self):
        async with self.stream.watch() as subscriber:
            while True:
                self.live.show(await subscriber.next())

    def on_live_view_painted(self):
        self.shown += 1

    async def on_live_view_gestured(self, message):
        await self.forwarder.apply(message.gesture)
        self.stream.refresh_layer()

    def find(self, text):
        for y, strip in enumerate(self.live.render_lines(self.live.size.region)):
            if text in strip.text:
                return cell_len(strip.text.partition(text)[0]) + 1, y
        return None

    async def wait_for_text(self, text):
        with anyio.fail_after(20):
            while not (cell := self.find(text)):
                await anyio.sleep(0.02)
        return cell


@pytest.mark.parametrize("size", [(50, 14), (120, 36)])
async def test_signing_in_through_a_cross_site_frame(visit, publish, size):
    frame = f"<iframe src='{publish(FORM, 'localhost')}' width=400 height=300></iframe>"
    app = LiveViewApp(await visit(f"<h1>[/x] \x1b[2J日本</h1><center>{frame}</center>"))
    async with app.run_test(size=size) as pilot:
        await app.wait_for_text("[/x] [2J日本")
        await pilot.click(LiveView, await app.wait_for_text("Email"))
        await pilot.press("A", "é", "tab", "p", "!")
        await app.wait_for_text("••")
        await pilot.click(LiveView, await app.wait_for_text("Free"))
        await pilot.click(LiveView, await app.wait_for_text("Team"))
        await pilot.press("tab")
        app.post_message(events.Paste("one\rtwo"))
        await app.wait_for_text("two")
        await pilot.click(LiveView, await app.wait_for_text("Enter"))
        await app.wait_for_text("Sent Aé,p!,Team,one")
    assert {"Aé", "p!", "one\ntwo"} <= set(app.private)
    assert app.shown


async def test_the_wheel_pans_to_the_end_before_it_scrolls_the_page(visit):
    page = await visit("".join(f"<div>line {number}.</div>" for number in range(200)))
    app = LiveViewApp(page)
    async with app.run_test(size=(50, 14)) as pilot:
        await app.wait_for_text("line 0.")
        wheel = [app.live, 5, 5, 0, 0, 0, False, False, False]
        app.live.post_message(events.MouseScrollDown(*wheel))
        await pilot.pause()
        assert not app.find("line 0.")
        assert await page.evaluate("scrollY") == 0
        app.live.pan(0, 999)
        app.live.post_message(events.MouseScrollDown(*wheel))
        await page.wait_for_function("scrollY > 0")
        await visit("".join(f"<div>other {number}.</div>" for number in range(200)))
        await app.wait_for_text("other 0.")


async def test_zoom_follows_the_focus_and_only_reserved_keys_are_kept_back(visit):
    page = await visit("""<input placeholder=near><script>keys = []
        onkeydown = e => e.key == "Control" || keys.push((e.ctrlKey ? "^" : "") + e.key)</script>
        <input placeholder=distant style="position:fixed;right:0;bottom:0">""")
    app = LiveViewApp(page)
    async with app.run_test(size=(60, 16)) as pilot:
        app.live.zoom = 3
        await app.wait_for_text("near")
        assert not app.find("distant")
        await pilot.press("ctrl+q", "ctrl+p", "ctrl+c", "f2", "ctrl+right_square_bracket")
        await pilot.press("escape", "left", "tab", "tab")
        await app.wait_for_text("distant")
    assert await page.evaluate("keys") == ["^q", "^p", "^c", "Escape", "ArrowLeft", "Tab", "Tab"]


@st.composite
def passages(draw):
    x, y, width = (draw(st.integers(*span)) for span in ((-50, 700), (-20, 420), (0, 600)))
    text, caret = draw(st.text(max_size=60)), draw(st.none() | st.integers(0, 60))
    run = TextRun(text=text, x=x, y=y, width=width, height=18, caret=caret)
    kind = draw(st.sampled_from(["text", "input", "textarea", "select"]))
    return TextBlock(kind=kind, lines=[[run]], left=x, right=x + width, focused=caret is not None)


@settings(derandomize=True, database=None, max_examples=60, deadline=None)
@given(st.lists(passages(), max_size=6), st.integers(1, 90), st.sampled_from([1, 2]))
def test_any_text_fills_rows_exactly_and_holds_no_control_codes(found, width, zoom):
    view = PageView(picture="", width=640, height=400, layer=TextLayer(passages=found))
    scene = TextScene(view, Size(width, 12), zoom, None)
    for cells in scene.cells():
        strip = strip_of(cells)
        assert safe_text(strip.text) == strip.text
        assert cell_len(strip.text) == scene.window.width


def test_plain_text_is_one_safe_line():
    assert safe_text("a\r\nb\tc\x1b\x9b\u202e\ud800[/x]") == "a b c[/x]"
