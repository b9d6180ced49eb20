"""Several consoles on one hub: operators, and an observer."""

import asyncio
from contextlib import asynccontextmanager
from typing import Literal, get_args, get_origin

import pytest

from pilothouse.protocol import orders
from pilothouse.protocol.client.console_connection import OrderRefused
from pilothouse_tui.app import Console
from pilothouse_tui.main.screen import MainScreen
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
    orders.ListPastSessions,
    orders.GetPicture,
    orders.FindMoment,
    orders.SummarizeAway,
)
EXAMPLES = {str: "main", bool: True, int: 1, float: 1.0, list: [], dict: {}}
EXAMPLES |= {bytes: b"", tuple: ("name", "password")}


@asynccontextmanager
async def observing(console_agent, site):
    console = ConsoleDriver(Console(console_agent.hub.home, read_only=True), console_agent, site)
    async with console.running((120, 40)):
        yield console


def example(kind):
    """Make a valid value of any type that an order has, so that new orders need nothing here."""
    origin, arguments = get_origin(kind), get_args(kind)
    if (origin or kind) in EXAMPLES:
        return EXAMPLES[origin or kind]
    if arguments:  # a literal, a union or an annotated type
        return arguments[0] if origin is Literal else example(arguments[0])
    required = {name: field for name, field in kind.model_fields.items() if field.is_required()}
    return kind(**{name: example(field.annotation) for name, field in required.items()})


async def test_an_observer_changes_nothing_and_sees_no_take_over(console_agent, site, open_console):
    async with observing(console_agent, site) as observer:
        await observer.open("<title>Ledger</title>Opening balance<input autofocus>")
        await observer.sees("READ-ONLY", "Opening balance")
        unattended = await observer.start("eval", "1")
        unattended.failed("confirmation-required", "no console open")
        assert (
            console_agent.hub.status()["consoles"],
            console_agent.hub.status()["observers"],
        ) == (0, 1)

        await observer.ready()
        observer.burst(*"yntpXl")
        await observer.sees("This console is read-only", "an operator decides")
        await observer.app.run_action("run_key('session.take-helm')")  # as a click on a hint does
        assert isinstance(observer.app.screen, MainScreen)
        for key, ready in {"": "Sessions", "R": "› Rec", "T": "› Tasks", "g": "› Grants"}.items():
            await observer.press(*key)
            await observer.sees(ready)
            for offer in ("Approve ", "Deny", "Take helm", "Pause", "Link", "Record ", "Start"):
                assert offer not in observer.text
            await observer.press("escape")
        for kind in set(get_args(orders.Order)) - set(LOOKING):
            with pytest.raises(OrderRefused, match="read-only"):
                await observer.app.hub.send(example(kind))
        assert len(observer.app.hub.requests) == 1 and not observer.app.hub.is_paused(
            console_agent.name
        )

        operator = await open_console()
        await operator.take_helm()
        await observer.sees("A person has the helm")
        frames = []
        observer.app.hub.frame_received.subscribe(observer.app, frames.append, immediate=True)
        await observer.app.hub.send(orders.Watch(session="main", tiles=["main"]))
        operator.burst(*"private")
        await operator.sees("private")
        with pytest.raises(OrderRefused, match="has the helm"):
            await observer.app.hub.send(orders.TakeScreenshot(session="main"))
        assert not frames and not observer.app.hub.session("main").tabs
        await operator.press(GIVE_BACK)
        await observer.sees("Opening balance")


async def test_two_consoles_agree_on_answers_and_on_the_helm(open_console):
    one, other = await open_console(), await open_console()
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
    if won:
        await holder.press("escape")  # past the warning that code has run
    await holder.press("a", GIVE_BACK)
    assert (await one.call("get", "title")).data["title"] == "a"
