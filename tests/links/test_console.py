"""Managed sessions and the live link, from the console."""

import asyncio
import math
import re

import pytest
from websockets.asyncio.client import connect

from pilothouse_tui.shell.status_text import countdown
from tests.harness.viewer import viewing

pytest_plugins = ["tests.console.fixtures"]


async def test_a_managed_session_shows_its_time_and_its_guests(open_console):
    console = await open_console((80, 24))
    console.hub.configure("[policy]\npreset = 'open'\n")
    await console.sees("policy open")
    made = (await console.call("session", "create", "--idle-minutes", "1"))["data"]
    await console.until(lambda: re.search(r"20m left, \d+s if idle", console.text))

    # The figure runs down with no word from the hub.
    told, shown = console.app.hub.sessions, re.search(r"\d+s if idle", console.text)[0]
    await console.until(lambda: shown not in console.text)
    assert "s if idle" in console.text
    assert console.app.hub.sessions is told

    async with connect(made["cdpUrl"], proxy=None):
        with viewing(made["liveViewUrl"]) as person:
            await console.sees("1 CDP client, 1 viewer")
            assert "if idle" not in console.text
            await asyncio.to_thread(person.order, "take-helm")
            await console.sees("◉ helm via link")
            await asyncio.to_thread(person.order, "return-helm")
    await console.sees("if idle")
    assert "viewer" not in console.text.split("─ Timeline")[0]


async def test_the_link_of_a_hand_off_is_shown_copied_and_opened(open_console, last_opened):
    console = await open_console((80, 24))
    await console.open("<title>Sign in</title>")
    await console.open("<title>Elsewhere</title>", session="other")
    handoff = console.start("handoff", "Please sign in")
    await console.sees("l Live link")
    await console.press("down", "l")
    await console.sees("Live link · other", "[.] Go to its session")
    await console.press("escape")
    console.burst("full_stop", "l", "c")
    await console.sees("Live link · main", "clipboard")
    live = console.app.clipboard
    assert "/live/" in live
    assert live in console.text, "whole, on one row"

    await console.press("L", "o")
    await console.sees("View-only link · main", "Opened in your browser")
    view = last_opened.read_text().strip()
    assert "/view/" in view
    assert view in console.text

    with viewing(live) as person:
        await asyncio.to_thread(person.order, "take-helm")
        await asyncio.to_thread(person.order, "return-helm")
    (await handoff).ok()
    await console.call("close")
    await console.sees("The link has ended")
    journal = str(console.hub.journal())
    assert "Was given the live link" in journal
    assert "Was given the view-only link" in journal
    assert not any(url[-40:] in journal for url in (live, view))


@pytest.mark.parametrize(
    ("seconds", "words", "holds"),
    [
        (1200, "20m", 60),
        (1150, "20m", 10),
        (61, "2m", 1),
        (60, "60s", 1),
        (0.25, "1s", 0.25),
        (-3, "0s", math.inf),
    ],
)
def test_a_countdown_knows_when_it_next_changes(seconds, words, holds):
    assert countdown(seconds) == (words, holds)


async def test_a_hand_off_is_left_open_and_then_passed_to_the_link(open_console):
    console = await open_console((80, 24))
    await console.open("<input autofocus>")
    handoff = console.start("handoff", "Please sign in")
    await console.sees("Please sign in")
    await console.take_helm()
    await console.sees("F10/ctrl+] Done  ctrl+g Finish later  ctrl+l Pass to link  F12 Deny  F1")
    console.burst(*"half-4417", "ctrl+g")
    await console.until(lambda: "left the hand-off open" in str(console.app.hub.feed))
    await console.sees("Please sign in", "Take the helm")
    await console.take_helm()
    console.burst("ctrl+l", "c")
    await console.sees("Pass the helm", "clipboard")
    held = console.start("get", "value", "input")

    with viewing(console.app.clipboard) as person:
        await console.press("escape")
        await console.until(lambda: not person.state["helm_offered"])
        assert await asyncio.to_thread(person.attempt, "take-helm")
        await console.press("ctrl+l")
        await console.until(lambda: person.state["helm_offered"])
        await asyncio.to_thread(person.order, "take-helm")
        await console.sees("PASSED TO THE LIVE LINK")
        await console.press("f10")
        await console.sees("◉ helm via link")
        assert not handoff.done() and not held.done()
        await asyncio.to_thread(person.order, "return-helm")
    assert (await handoff).ok()["data"]["answeredBy"] == "link"
    assert "half-4417" not in (await held).ok().text
