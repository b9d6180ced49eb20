"""Several consoles on one hub: operators, and an observer."""

import asyncio
from contextlib import asynccontextmanager
from typing import get_args

import pytest

from pilothouse.protocol import orders
from pilothouse.protocol.client.console_connection import OrderRefused
from pilothouse.protocol.live_view import KeyPress
from pilothouse_tui.app import Console
from tests.harness.console import GIVE_BACK, ConsoleDriver

pytestmark = pytest.mark.anyio

LOOKING = (
    orders.Watch,
    orders.NextFrame,
    orders.TakeScreenshot,
    orders.CheckVideo,
    orders.Inspect,
    orders.ReviewHealing,
    orders.SearchJournal,
)
FIELDS = {
    **dict.fromkeys(("request", "text", "url", "tab", "path", "recording", "task"), "x"),
    **dict.fromkeys(("instructions", "grant", "agent", "field"), "x"),
    "session": "main",
    "gesture": KeyPress(key="a"),
    "direction": "back",
    "action": "pause",
    **dict.fromkeys(("accept", "paused", "reload", "released"), True),
}


@asynccontextmanager
async def observing(crew, site):
    console = ConsoleDriver(Console(crew.hub.home, read_only=True), crew, site)
    async with console.running((120, 40)):
        yield console


def example(kind):
    required = (name for name, field in kind.model_fields.items() if field.is_required())
    return kind(**{name: FIELDS[name] for name in required})


async def test_an_observer_changes_nothing_and_sees_no_take_over(crew, site, sit_down):
    async with observing(crew, site) as observer:
        await observer.open("<title>Ledger</title>Opening balance<input autofocus>")
        await observer.sees("READ-ONLY", "Opening balance")
        unattended = await observer.start("eval", "1")
        unattended.failed("confirmation-required", "no console open")
        assert (crew.hub.status()["consoles"], crew.hub.status()["observers"]) == (0, 1)

        await observer.ready()
        observer.burst(*"yntpXl")
        await observer.sees("This console is read-only", "an operator decides")
        assert not await observer.app.screen.run_action("take_helm")
        for key, ready in {"": "Sessions", "R": "› Rec", "T": "› Tasks", "g": "› Grants"}.items():
            await observer.press(*key)
            await observer.sees(ready)
            for offer in ("Approve ", "Deny", "Take helm", "Pause", "Link", "Record ", "Start"):
                assert offer not in observer.text
            await observer.press("escape")
        for kind in set(get_args(orders.Order)) - set(LOOKING):
            with pytest.raises(OrderRefused, match="read-only"):
                await observer.app.hub.send(example(kind))
        assert len(observer.app.hub.requests) == 1 and not observer.app.hub.is_paused(crew.name)

        operator = await sit_down()
        await operator.take_helm()
        await observer.sees("A person has the helm")
        frames = []
        observer.app.hub.framed.subscribe(observer.app, frames.append, immediate=True)
        await observer.app.hub.send(orders.Watch(session="main", tiles=["main"]))
        operator.burst(*"private")
        await operator.sees("private")
        with pytest.raises(OrderRefused, match="has the helm"):
            await observer.app.hub.send(orders.TakeScreenshot(session="main"))
        assert not frames and not observer.app.hub.session("main").tabs
        await operator.press(GIVE_BACK)
        await observer.sees("Opening balance")


async def test_two_consoles_agree_on_answers_and_on_the_helm(sit_down):
    one, other = await sit_down(), await sit_down()
    await one.open("<input autofocus oninput='document.title = value'>")
    first = one.start("eval", "window.runs = (window.runs ?? 0) + 1")
    await asyncio.gather(one.ready(), other.ready())
    one.burst("y")
    other.burst("n")
    won = (await first)["success"]
    winner, loser = (one, other) if won else (other, one)
    await loser.sees(f"{'Approved' if won else 'Denied'} by", f"(console {winner.app.hub.console})")
    assert "(console" not in winner.text

    # The request that the other was reading goes, and another takes its place.
    second = one.start("ask", "Second?", "--choice", "Yes")
    await other.sees("Second?")
    third = one.start("ask", "Third?", "--choice", "Yes", session="aside")
    await other.sees("2 waiting")
    await one.decide("1")
    await second
    await other.until(lambda: "Third?" in other.text and "2 waiting" not in other.text)
    await other.ready()
    other.burst("n", "n")
    await other.sees("This is another request")
    await other.decide("1")
    assert "Yes" in (await third).ok().text

    for console in (one, other):
        await console.until(lambda console=console: not console.app.hub.requests)
        console.app.screen.sessions.select("main")
    one.burst("t")
    other.burst("t")
    await one.until(lambda: one.app.hub.session("main").helm)
    holder, second = (
        (one, other) if one.app.hub.holds_helm(one.app.hub.session("main")) else (other, one)
    )
    await holder.sees("YOU HAVE THE HELM")
    await second.sees("Another console has the helm")
    await second.press("x", GIVE_BACK)
    await second.sees("helm taken")
    await holder.press(*["escape"] * won, "a", GIVE_BACK)  # past the warning that code has run
    assert (await one.call("get", "title")).data["title"] == "a"
