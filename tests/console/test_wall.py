"""The wall, with more sessions than a small terminal has room for."""

import pytest
from textual.geometry import Size

from pilothouse.protocol import orders
from pilothouse_tui.app import Console
from pilothouse_tui.main.wall import tiling
from tests.console.desk import GIVE_BACK, TELLTALE, Desk, unread_of_late


async def test_tiles_are_live_in_order_of_need_and_filmed_only_in_sight(sit_down, site):
    desk = await sit_down((80, 24))
    await desk.open("Page one <input type=password value=hunter2>", session="one")
    for name in ("two", "three", "four"):
        await desk.open(f"Page {name}", session=name)
    await desk.open(TELLTALE, session="five")
    await desk.press("w")
    await desk.sees("Page one", "•••••••", "Page two", "Page three", "Page four", desk.crew.name)
    assert "hunter2" not in desk.text
    await desk.until(lambda: len(site.hits_on("/reads")) > 20)
    assert {hit.path for hit in site.hits_on("/reads")} == {"/reads?0"}, "it was never in sight"

    await desk.press("down", "down")
    await desk.sees("┏━ ○ idle five", "Tick")
    await desk.press("home", "right")
    await desk.sees("┏━ ○ idle two", "Page one")
    await desk.until(lambda: unread_of_late(site))
    await desk.open("Moved on", session="two")
    await desk.sees("Moved on")

    asked = desk.start("ask", "Which plan?", session="four")
    await desk.sees("Which plan?", "┏━ ○ idle two", "Show its page")
    await desk.press("full_stop")
    await desk.sees("Page four", "┏━ ◆ needs you four")
    assert desk.text.split("\n")[1].startswith("┏━ ◆ needs you four")
    await desk.decide("n")
    assert not (await asked)["success"]

    await desk.click_on("Page three")
    await desk.sees("┏━ ○ idle three")
    await desk.click_on("Page three", times=2)
    await desk.sees("› three")
    await desk.press("escape", "slash", *"FOUR", "enter")
    await desk.sees("┏━ ○ idle four", "Page four", "Clear filter")
    assert "three" not in desk.text
    await desk.press("escape", "escape")
    await desk.sees("─ Sessions ─", "▎four")


async def test_an_observers_tile_hides_what_a_person_types(desk, crew, site):
    await desk.open("Notes <input autofocus>")
    observer = Desk(Console(crew.hub.home, read_only=True), crew, site)
    async with observer.running((80, 24)):
        await observer.press("w")
        await observer.sees("Notes")
        await desk.take_helm()
        await observer.sees("A person has the helm")
        frames = []
        observer.app.hub.framed.subscribe(observer.app, frames.append, immediate=True)
        await desk.press(*"Ada")
        await desk.sees("Ada")
        await observer.app.hub.send(orders.SearchJournal())  # all sent before this has arrived
        assert not frames and "Notes" not in observer.text
        await desk.press(GIVE_BACK)
        await observer.sees("Ada")


@pytest.mark.parametrize(
    ("count", "room", "columns", "height"),
    [(1, (79, 22), 1, 22), (50, (79, 22), 2, 11), (12, (249, 68), 4, 20), (50, (249, 68), 6, 11)],
)
def test_tiles_are_as_large_as_lets_all_be_seen(count, room, columns, height):
    assert tiling(count, Size(*room)) == (columns, height)
