"""A session of the real agent-browser, in the real console."""

import asyncio
from pathlib import Path

from pilothouse_tui.app import Console
from tests.harness.console import GIVE_BACK, ConsoleDriver
from tests.watching.conftest import NAME

SIGN_IN = """<p>Members only</p><input id=theirs type=password><input id=ours type=password
onkeydown="if (event.key == 'Enter') location.hash = document.title = `Sent ${value}`">"""


async def test_it_is_labelled_seen_and_typed_into(hub, theirs, site, titled):
    console = ConsoleDriver(Console(hub.home), hub.agent(), site)
    async with console.running((80, 24)):
        await asyncio.to_thread(theirs, "open", titled("[b]Sign in", SIGN_IN))
        await console.until(lambda: console.app.hub.session(NAME))
        await console.press("end")
        await console.sees("◌ watched", "agent-browser not gated", "1 not gated", "Members only")
        await console.sees("Watched, not gated · [b]Sign in")
        await console.until(lambda: "Link" not in console.text and "Pause" not in console.text)
        await asyncio.to_thread(theirs, "fill", "#theirs", "their-secret")
        await asyncio.to_thread(theirs, "focus", "#ours")

        await console.take_helm()
        await console.sees("does NOT wait", "CAN see")
        console.burst(*"our-secret", "enter")
        await console.until(lambda: "Sent" in console.app.hub.session(NAME).tabs[0].url)
        assert await asyncio.to_thread(theirs.value, "ours.value") == "our-secret"
        await console.press(GIVE_BACK)
        await console.sees("Gave the helm back", "▸ Sent")
        assert "-secret" not in console.text + str(console.app.hub.sessions)

    rows = hub.journal("--session", NAME)[-2:]
    assert [row["outcome"] for row in rows] == ["taken", "returned"]
    assert "not held" in rows[0]["summary"] and rows[0]["by"]
    for file in (*Path(hub.home.state_folder).glob("pilothouse.db*"), Path(hub.home.hub_log)):
        assert b"our-secret" not in file.read_bytes() and b"their-secret" not in file.read_bytes()
