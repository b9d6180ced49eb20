"""What a commit's prompt shows, and which orders its keys send, on a hub with fixed events."""

import asyncio

import pytest

from pilothouse.protocol import orders
from pilothouse.protocol.client.console_connection import OrderRefused
from pilothouse.protocol.events import Requests
from pilothouse_tui.demo.screen_reader import screen_rows
from tests.console.fixed_hub import SESSIONS, SHOP, commit_request, request, session
from tests.harness.console import GIVE_BACK

FACTS = [
    "claude-code in session orders",
    f"{SHOP}/orders  Open orders",
    'control │ button "Refund"',
    "Refund € 48.50 to Alan Kay?",
    "Reason: Damaged in transit",
    f"POST {SHOP}/orders/1043/refund",
]
MARKED = "▶Refund◀"


def sent(console, *kinds):
    return [order for order in console.link.orders if isinstance(order, kinds)]


def decisions(console):
    return sent(console, orders.Approve, orders.Deny)


def watched(console):
    return [(order.session, order.tab) for order in sent(console, orders.Watch)][-1]


@pytest.mark.parametrize("size", [(80, 24), (120, 40), (160, 48)])
async def test_the_facts_the_marked_page_and_the_feed_are_in_sight_together(show, size):
    console = await show(commit_request(), size=size)
    keys = ["let claude-code make changes", "S Trust the whole site"]
    await console.sees(*FACTS, *keys, MARKED, "wait --text Done", "y Approve", "Nothing has been")
    assert "sha256" not in console.text and "bytes ·" not in console.text
    await console.press("f")
    await console.sees("› Review", *FACTS, MARKED)


async def test_a_held_request_says_that_the_page_has_acted(show):
    console = await show(commit_request(held=True, note="It covers later drafts.", more_values=2))
    await console.sees("its request is held, not sent", "and 2 more", "It covers later drafts.")


async def test_the_mark_needs_no_colour(show, monkeypatch):
    monkeypatch.setenv("NO_COLOR", "1")
    console = await show(commit_request())
    await console.sees(MARKED)
    segments = [each for row in screen_rows(console.app) for each in row if MARKED in each.text]
    assert [each.style.reverse for each in segments] == [True]


@pytest.mark.parametrize("keys", ["", "f", "v"])
async def test_the_mark_goes_when_its_control_does_and_the_request_stays(show, keys):
    console = await show(asked := commit_request(held=True))
    await console.ready()
    await console.press(*keys)
    await console.sees(MARKED)
    console.link.publish(Requests(requests=[asked], unmarked=[asked.id]))
    await console.until(lambda: "▶" not in console.text)
    await console.press(*["escape"] * len(keys))
    await console.decide("y")
    await console.until(lambda: decisions(console))


async def test_a_control_outside_the_viewport_is_said_to_be_so(show):
    console = await show(commit_request(box=(70, 2000, 90, 40)))
    await console.sees("scrolled out of view")
    assert "▶" not in console.text


async def test_a_long_commit_must_be_read_to_its_end_and_keeps_its_page(show):
    console = await show(commit_request(values=[(f"Field {n}", "x") for n in range(30)]))
    await console.sees("Read on to approve", MARKED, "wait --text Done")
    await console.decide("S", "y")
    await console.sees("Read to the end first")
    assert not decisions(console)
    await console.press("end")
    await console.sees("Field 29", "y Approve")
    await console.press("y")
    await console.until(lambda: decisions(console) == [orders.Approve(request="c1")])


async def test_a_pages_text_cannot_pass_for_another_fact(show):
    console = await show(commit_request(values=[("[b]To", "a\u202eb\n  sends │ nothing")]))
    await console.sees("values │ [b]To: a‹U+202E›b↵   sends │ nothing")


async def test_the_other_steps_of_a_batch_are_shown(show):
    commit = commit_request()
    more = {"needs": [*commit.needs, f"interact on {SHOP}"], "body": "Facts\n\nfill @e1 Ada"}
    more["effects"] = [*commit.effects, f"click, type and scroll on {SHOP}"]
    console = await show(commit.model_copy(update=more), size=(160, 48))
    await console.sees(*FACTS, f"asks to │ click, type and scroll on {SHOP}", "fill @e1 Ada")
    assert "Facts" not in console.text


@pytest.mark.parametrize(
    ("keys", "order"),
    [
        (["s"], orders.Approve(request="c1", scope="session")),
        (["a", "enter"], orders.Approve(request="c1", scope="always")),
        (["S", "enter"], orders.Approve(request="c1", scope="site")),
        (["D"], orders.Deny(request="c1", scope="always")),
        (["K"], orders.Deny(request="c1", scope="read-only")),
    ],
)
async def test_each_key_sends_its_scope(show, keys, order):
    console = await show(commit_request(), size=(120, 40))
    await console.sees(f'a Always: let claude-code make changes on {SHOP}: button "Refund"')
    await console.decide(*keys)
    await console.until(lambda: decisions(console) == [order])


async def test_a_request_with_no_grant_offers_only_read_only(show):
    console = await show(request("r1", "emit(1)", grant=""))
    await console.sees("K Keep session read-only")
    assert not any(key in console.text for key in ("Always", "Trust", "Never"))
    await console.decide("s", "a", "S", "D", "K")
    await console.until(
        lambda: decisions(console) == [orders.Deny(request="r1", scope="read-only")]
    )


async def test_an_observer_sees_the_facts_and_has_none_of_the_keys(show):
    console = await show(commit_request(), read_only=True)
    await console.sees(*FACTS, MARKED, "an operator decides")
    await console.decide("s", "a", "S", "D", "K")
    assert not any(key in console.text for key in ("Always", "Trust", "Never", "Keep"))
    assert not decisions(console)


async def test_the_live_view_follows_the_request_on_display(show):
    console = await show(size=(160, 48), sessions=[*SESSIONS[1:], session()])
    await console.sees("Ada Byron")
    assert watched(console) == ("docs", None)
    later = request("r2", "emit(1)", session="prices")
    console.link.publish(Requests(requests=[commit_request(tab="t2"), later]))
    await console.sees(MARKED, "─ Invoice 1042")
    assert watched(console) == ("orders", "t2")

    await console.press("full_stop")
    await console.until(lambda: watched(console) == ("prices", None) and MARKED not in console.text)
    await console.press("comma")
    await console.until(lambda: watched(console) == ("orders", "t2"))
    console.link.publish(Requests(requests=[later]))
    await console.until(lambda: watched(console) == ("prices", None))


async def test_a_commit_is_never_read_or_decided_under_another_sessions_page(show):
    console = await show(commit_request(), size=(160, 48))
    await console.decide("down")
    await console.sees("Show it, with its page", "─ Guide")
    assert 'button "Refund"' not in console.text and MARKED not in console.text
    await console.press("y")
    await console.sees(*FACTS, MARKED)
    assert not decisions(console)


AT_THE_HELM = [session("docs", "codex", "helm", helm="me"), session()]


async def test_a_commit_leaves_the_helms_page_alone(show):
    console = await show(sessions=AT_THE_HELM)
    await console.take_helm()
    console.link.publish(Requests(requests=[commit_request()]))
    await console.sees("1 waiting", "Ada Byron")
    assert watched(console) == ("docs", None) and MARKED not in console.text
    await console.press(GIVE_BACK)
    await console.sees(*FACTS, MARKED)


@pytest.mark.parametrize("refused", [False, True])
async def test_the_helm_goes_back_only_once_the_session_is_read_only(show, refused):
    console = await show(sessions=AT_THE_HELM)
    await console.take_helm()
    await console.sees("Give back, read-only")
    send, may_reply = console.link.send, asyncio.Event()

    async def send_slowly(order):
        reply = await send(order)
        await may_reply.wait()
        if refused:
            raise OrderRefused("The disk is full.")
        return reply

    console.link.send = send_slowly
    await console.press("ctrl+o")
    await console.until(lambda: sent(console, orders.KeepReadOnly))
    assert not sent(console, orders.ReturnHelm)
    may_reply.set()
    if refused:
        await console.sees("The disk is full.", "Give back, read-only")
        assert not sent(console, orders.ReturnHelm)
    else:
        await console.until(lambda: sent(console, orders.ReturnHelm))


async def test_one_screen_lists_what_is_in_force_and_revokes_only_grants(show):
    console = await show()
    await console.sees("⊘ read-only")
    await console.press("g")
    never = f'never     make changes on {SHOP}: button "Delete shop"'
    await console.sees(never, "every agent in session prices", "rule 2 (commit)")
    await console.press("end", "x")
    await console.sees("set preset under [policy] in config.toml")
    await console.press("up", "x")
    await console.sees("edit [[policy.rules]] in config.toml")
    await console.press("up", "up", "x")
    assert sent(console, orders.RevokeGrant) == [orders.RevokeGrant(grant="g5")]
