"""The operator writes to an agent."""

from textual.events import Paste

from pilothouse.protocol import orders
from pilothouse.protocol.client.console_connection import OrderRefused
from pilothouse.protocol.events import Sessions
from tests.console.fixed_hub import SESSIONS, request, session


def with_notes(console):
    return [order for order in console.link.orders if getattr(order, "note", "")]


async def test_each_key_of_the_form_sends_the_note_with_its_order(show):
    console = await show(request("r", "1"), sessions=SESSIONS[1:], paused_sessions=["docs"])
    await console.ready()
    for keys, order in (
        (["enter", "enter"], orders.SendNote(session="docs", note="yn")),
        (["f2"], orders.PauseSession(session="docs", paused=False, note="yn")),
        (["f3"], orders.Pause(agent="codex", paused=True, note="yn")),
        (["f4"], orders.Pause(agent=None, paused=True, note="yn")),
        (["f5"], orders.CancelCall(session="docs", note="yn")),
        (["f6", "escape", "f6", "enter"], orders.CloseSession(session="docs", note="yn")),
    ):
        console.link.orders.clear()
        console.burst("m", *"yn")
        await console.sees("Note to docs", "F2 Resume session", "says: Check the guide's links")
        await console.press(*keys)
        await console.until(lambda: "Note to" not in console.text)
        assert with_notes(console) == [order]
        assert not any(isinstance(e, orders.Approve | orders.Deny) for e in console.link.orders)
        await console.press("escape")


async def test_a_note_that_is_too_long_or_refused_is_kept(show):
    console = await show()
    text = "First line\n" + "x" * (orders.NOTE_LIMIT - 11)
    await console.press("m", "enter")
    await console.sees("Write the note first")
    console.burst(Paste(text + "!"))
    await console.sees("Too long by 1.")
    await console.press("enter", "f2", "backspace")
    send = console.link.send

    async def refuse(order):
        raise OrderRefused("The disk is full.")

    console.link.send = refuse
    await console.press("enter")
    await console.sees("✕ The disk is full.")
    console.link.send = send
    await console.press("enter")
    await console.until(lambda: with_notes(console))
    assert with_notes(console) == [orders.SendNote(session="orders", note=text)]


async def test_the_helm_goes_back_with_a_note_unless_it_is_lost(show):
    held = [session(state="helm", helm="me")]
    console = await show(sessions=held)
    await console.take_helm()
    await console.click_on("ctrl+t Give back, with a note")
    await console.sees("Note to orders")
    console.link.publish(Sessions(sessions=[session()]))
    await console.press(*"ok", "enter")
    await console.sees("✕ This console no longer has the helm.")
    console.link.publish(Sessions(sessions=held))
    await console.press("enter")
    await console.until(lambda: with_notes(console))
    assert with_notes(console) == [
        orders.ReturnHelm(session="orders", note="ok", collects_keys=True)
    ]
    assert not any(isinstance(order, orders.Steer) for order in console.link.orders)


async def test_an_observer_and_a_watched_session_have_no_note_key(show):
    watched = session("watched:a", state="watched").model_copy(update={"kind": "watched"})
    for state in ({"read_only": True}, {"sessions": [watched]}):
        console = await show(**state)
        for keys, ready in (([], "Sessions"), (["v"], "Zoom in")):
            await console.press(*keys, "m")
            await console.sees(ready)
            assert "Note" not in console.text


async def test_a_note_shows_as_arrived_once_the_agent_has_had_it(console):
    console.skip_frames()
    await console.open("<title>Orders</title>")
    await console.call("goal", "Refund order 7")
    await console.sees("says: Refund order 7")
    console.burst("m", *"Use 8", "enter")
    await console.sees("○ note not arrived Use 8")
    assert "Use 8" in (await console.call("get", "title")).text
    await console.sees("✓ note arrived Use 8")

    waiting = console.start("wait", "--text", "Never")
    await console.sees("● working")
    console.burst("m", *"Give up", "f5")
    assert "Give up" in (await waiting).text
