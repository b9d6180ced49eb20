"""The timeline in the console: the latest rows, and the screen that steps through all of them."""

import json
import re
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

import pytest
from PIL import Image

from pilothouse_tui.features.timeline import window

REFUND = """<title>Orders</title><h1>Order 1042</h1><form method=post action=/refund>
<label>Amount <input name=amount value="48.50"></label>
<button id=b1 style="position: absolute; left: 1000px; top: 600px">Refund</button></form>"""
MARK = (176, 0, 120)


@pytest.fixture
def empty_hub(new_hub):
    """On a shared hub, an earlier test's waiting call could end, and be counted here."""
    return new_hub.start()


def current(console):
    return console.app.screen.steps.current


async def test_a_change_is_told_pictured_found_exported_and_its_pictures_deleted(
    open_console, site, last_opened, tmp_path
):
    site.page("<title>Done</title><p role=status>Order 1042 was refunded.</p>", "/refund")
    console = await open_console((100, 30))
    console.skip_frames()
    await console.open("<title>Elsewhere</title>", session="other")
    await console.open(REFUND)
    await console.call("goal", "Refund damaged orders")
    call = console.start("click", "#b1", reason="[b]It broke")
    await console.decide("y")
    (await call).ok()
    await console.sees('Clicked "Refund" · says “[b]It broke”', "Δ change sent · allowed by")
    rows = console.app.hub.feed.values()
    assert [len(row.requests) for row in rows if row.requests or row.kind == "request"] == [1]

    # The pane is too small for the page, and the button is in the page's far corner.
    await console.press("tab", "enter")
    await console.sees("Session main", "▶Refund◀", "Amount: 48.50", "goal “Refund damaged orders”")
    await console.resize(100, 60)
    await console.press("enter")
    me = f"(console {console.app.hub.console})"
    await console.sees("Order 1042 was refunded.", f"POST {site.origin}/refund", "click '#b1'")
    assert re.search(rf"✓ approved by \S+ {re.escape(me)}, \d{{4}}-", console.text)
    await console.press("escape", "o")
    await console.sees("Opened")
    with Image.open(last_opened.read_text().strip()) as picture:
        x, y, _, height = current(console).box
        assert picture.getpixel((x - 4, y + height / 2)) == MARK

    await console.call("close")
    await console.press("s")
    await console.sees("· closed", "Δ 1 change", "goal “Refund damaged orders”", "other ·")
    await console.press("home", "enter", "c")
    await console.sees("All sessions · changes only · 1 row")
    await console.press("c", "slash", *"48.50 AMOUNT", "enter")
    await console.sees("1 found")
    await console.press("end", "escape")
    await console.sees("All sessions · 5 rows")
    assert current(console).changes
    await console.press("up")  # the goal's row, whose details take the picture's place
    await console.sees("No picture: it used no page")
    assert "╮╭" not in console.text
    await console.press("down")
    await console.sees("▶Refund◀")

    await console.press("s", "enter", "e", "ctrl+u", *"out.txt", "enter")
    await console.sees("Export session main", "✕ ")
    console.burst("end", "ctrl+u", *str(tmp_path / "out.json"), "enter")
    await console.sees("Exported 4 rows")
    assert "It broke" in json.dumps(json.loads((tmp_path / "out.json").read_text()))

    observer = await open_console(read_only=True)
    await observer.press("h", "left", "e", "X")
    await observer.sees("▶Refund◀", "This console is read-only")
    assert "e Export" not in observer.text and len(observer.app.screen_stack) == 2

    await console.press("X", "enter")
    await console.sees("The picture has been deleted")


async def test_a_long_session_is_stepped_through_while_its_rows_come_and_move(console, monkeypatch):
    console.skip_frames()
    monkeypatch.setattr(window, "PAGE", 2)  # so that it holds 10 rows at a time
    monkeypatch.setattr("pilothouse_tui.features.timeline.step_list._MARGIN", 2)
    await console.resize(120, 16)
    await console.open("<title>Long</title>")
    await console.open("<title>Aside</title>", session="aside")
    asking = console.start("eval", "6 * 7", session="aside")
    await console.sees("1 waiting")
    await console.call("batch", *(f"wait {n}" for n in range(1, 21)))
    await console.press("h")
    await console.sees("↳ ✓", "+ rows")
    for n in range(20, 0, -1):
        await console.until(lambda n=n: current(console).summary == f"wait {n}")
        await console.until(lambda: console.app.screen.steps.cursor)
        await console.press("up")
    assert len(console.app.screen.steps.items) <= 10

    await console.press("home")
    await console.sees("needs you")
    first = current(console)
    await console.press("full_stop")
    await console.decide("y")
    (await asking).ok()
    await console.until(lambda: "› Timeline" in console.text and "needs you" not in console.text)
    assert current(console).id == first.id == min(console.app.hub.feed)

    await console.press("end")
    await console.until(lambda: current(console).summary == "eval '6 * 7'")
    await console.start("get", "text", "@e99")
    await console.until(lambda: current(console).summary == "get text @e99")


async def test_a_row_leads_to_its_moment_in_a_recording(console, last_opened, tmp_path):
    console.skip_frames()
    video = tmp_path / 'a "run" #1.webm'
    await console.open("<button>Wave</button>")
    await console.press("h")
    await console.sees("1 row")
    await console.press("r")
    await console.sees("This row is in no recording")
    await console.call("record", "start", str(video))
    await console.call("click", "button")
    await console.until(lambda: current(console).what == 'Clicked "Wave"')
    await console.press("r")
    await console.sees("Its video is not finished")
    await console.call("record", "stop")
    await console.press("slash", *"wave", "enter")
    await console.sees("1 found")
    await console.press("r")
    await console.until(lambda: last_opened.exists() and last_opened.read_text())
    page = Path(url2pathname(urlsplit(last_opened.read_text().strip()).path))
    assert re.search(rf'src="{re.escape(video.as_uri())}#t=\d+\.\d\d"', page.read_text())
    assert page.stat().st_mode & 0o077 == 0
