"""The wall, with more sessions than a small terminal has room for."""

import pytest
from textual.geometry import Size

from pilothouse.protocol import orders
from pilothouse_tui.app import Console
from pilothouse_tui.main.wall import tiling
from tests.harness.console import GIVE_BACK, READ_COUNTER, ConsoleDriver, is_no_longer_read


async def test_tiles_are_live_in_order_of_need_and_read_only_while_visible(open_console, site):
    console = await open_console((80, 24))
    await console.open("Page one <input type=password value=hunter2>", session="one")
    for name in ("two", "three", "four"):
        await console.open(f"Page {name}", session=name)
    await console.open(READ_COUNTER, session="five")
    await console.press("w")
    await console.sees(
        "Page one", "•••••••", "Page two", "Page three", "Page four", console.agent.name
    )
    assert "hunter2" not in console.text
    await console.until(lambda: len(site.hits_on("/reads")) > 20)
    # The timeline's picture of the opening reads it once.
    reads = {hit.path for hit in site.hits_on("/reads")}
    assert reads <= {"/reads?0", "/reads?1"}, "it was never in sight"

    await console.press("down", "down")
    await console.sees("┏━ ○ idle five", "Tick")
    await console.press("home", "right")
    await console.sees("┏━ ○ idle two", "Page one")
    await console.until(lambda: is_no_longer_read(site))
    await console.open("Moved on", session="two")
    await console.sees("Moved on")

    asked = console.start("ask", "Which plan?", session="four")
    await console.sees("Which plan?", "┏━ ○ idle two", "Show its page")
    await console.press("full_stop")
    await console.sees("Page four", "┏━ ◆ needs you four")
    assert console.text.split("\n")[1].startswith("┏━ ◆ needs you four")
    await console.decide("n")
    assert not (await asked)["success"]

    await console.click_on("Page three")
    await console.sees("┏━ ○ idle three")
    await console.click_on("Page three", times=2)
    await console.sees("› three")
    await console.press("escape", "slash", *"FOUR", "enter")
    await console.sees("┏━ ○ idle four", "Page four", "Clear filter")
    assert "three" not in console.text
    await console.press("escape", "escape")
    await console.sees("─ Sessions ─", "▎four")


async def test_an_observers_tile_hides_what_a_person_types(console, console_agent, site):
    await console.open("Notes <input autofocus>")
    observer = ConsoleDriver(Console(console_agent.hub.home, read_only=True), console_agent, site)
    async with observer.running((80, 24)):
        await observer.press("w")
        await observer.sees("Notes")
        await console.take_helm()
        await observer.sees("A person has the helm")
        frames = []
        observer.app.hub.frame_received.subscribe(observer.app, frames.append, immediate=True)
        await console.press(*"Ada")
        await console.sees("Ada")
        await observer.app.hub.send(orders.SearchJournal())  # all sent before this has arrived
        assert not frames and "Notes" not in observer.text
        await console.press(GIVE_BACK)
        await observer.sees("Ada")


@pytest.mark.parametrize(
    ("count", "room", "columns", "height"),
    [(1, (79, 22), 1, 22), (50, (79, 22), 2, 11), (12, (249, 68), 4, 20), (50, (249, 68), 6, 11)],
)
def test_tiles_are_as_large_as_lets_all_be_seen(count, room, columns, height):
    assert tiling(count, Size(*room)) == (columns, height)
