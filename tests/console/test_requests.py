"""An agent asks, and the operator decides in the console."""

import asyncio
import hashlib
from types import SimpleNamespace

import pytest

from pilothouse_tui.features.requests import review_state

LONG_SCRIPT = "".join(f"// line {number}\n" for number in range(80)) + "emit('ran');"


async def test_y_approves_from_any_pane_and_the_title_tells_who_waits(console):
    await console.open("<title>Orders</title><h1>Ready</h1>")
    await console.sees("Orders", "Ready", "idle")
    await console.press("tab")
    call = console.start("eval", "document.title + '!'")
    await console.sees("document.title + '!'", "needs you", "Orders")
    assert console.app.title.startswith("(1) Needs you")

    await console.decide("y")
    assert (await call)["data"]["result"] == "Orders!"
    await console.until(lambda: console.app.title == "Pilothouse")


async def test_n_denies_at_once_and_d_gives_a_reason(console):
    console.skip_frames()
    await console.open("<title>Kept</title>")
    call = console.start("eval", "document.title = 'Changed'")
    await console.decide("n")
    assert (await call)["details"]["failureCategory"] == "policy-blocked"

    call = console.start("eval", "document.title = 'Changed again'")
    await console.sees("Compared with the source that was denied")
    await console.ready()
    console.burst("d", *"not yet")
    await console.sees("not yet")
    await console.press("enter")
    assert "not yet" in (await call)["text"]
    assert (await console.call("get", "title"))["data"]["title"] == "Kept"


async def test_a_key_meant_for_one_request_never_lands_on_the_next(console, monkeypatch):
    console.skip_frames()
    await console.open("<title>Kept</title>")
    first = console.start("eval", "'first'")
    await console.ready()
    second = console.start("eval", "'second'", session="other")
    await console.sees("2 waiting", "1 of 2")
    console.burst("y", "y")
    assert (await first)["data"]["result"] == "first"

    with monkeypatch.context() as patch:
        patch.setattr(review_state, "GUARD_SECONDS", 3600)
        await console.sees("1 waiting", "'second'")
        await console.press("y")
    await console.decide("n")
    assert (await second)["details"]["failureCategory"] == "policy-blocked"


@pytest.mark.parametrize("key", ["d", "f"])
async def test_a_prompt_or_full_view_stays_with_its_request(console, key):
    console.start("ask", "First?")
    await console.ready()
    second = console.start("ask", "Second?", "--choice", "Yes", session="other")
    await console.sees("2 waiting")
    main = console.app.screen
    await console.press(key)
    # Screens hear of a change in no fixed order. Here the main screen is the last.
    may_hear = asyncio.Event()
    main.call_later(may_hear.wait)
    try:
        await console.call("deny", console.app.hub.requests[0].id, session="other")
        await console.until(lambda: len(console.app.hub.requests) == 1)
        if key == "f":
            await console.sees("No longer waiting")
    finally:
        may_hear.set()
    await console.press(*(["enter"] if key == "d" else ["n", "escape"]))

    await console.decide("1")
    await console.sees("This is another request")
    await console.decide("1")
    assert "Yes" in (await second)["text"]


async def two_questions(console):
    """Let two questions wait, and return the first's id and both calls."""
    console.skip_frames()
    first = console.start("ask", "First?", "--choice", "One")
    await console.ready()
    second = console.start("ask", "Second?", "--choice", "Two", session="other")
    await console.sees("2 waiting")
    return console.app.hub.requests[0].id, first, second


@pytest.mark.parametrize("key", ["d", "r"])
async def test_words_for_a_request_that_has_gone_are_not_taken_for_keys(console, monkeypatch, key):
    id, _, second = await two_questions(console)
    await console.call("deny", id, session="other")
    await console.sees("1 waiting")
    await console.ready()
    monkeypatch.setattr(review_state, "GUARD_SECONDS", 0)  # as for the slowest of typists
    await console.press(key, *"no")
    await console.sees("What you type goes nowhere")
    await console.press("enter", "1")
    assert "Two" in (await second)["text"]


async def test_no_key_of_a_run_decides_a_new_request(console, monkeypatch):
    clock = SimpleNamespace(now=1.0, monotonic=lambda: clock.now)
    monkeypatch.setattr(review_state, "time", clock)
    call = console.start("ask", "Which?", "--choice", "One", "--choice", "Two")
    await console.sees("Which?", "Two")
    for _ in range(4):
        clock.now += 0.3
        await console.press("1")
    clock.now += 1
    await console.decide("2")
    assert "Two" in (await call)["text"]


async def test_the_main_screen_guards_what_the_full_view_has_moved_to(console):
    _, first, _ = await two_questions(console)
    await console.press("f", "full_stop")
    await console.sees("Second?")
    await console.call("deny", console.app.hub.requests[1].id)
    await console.sees("No longer waiting")
    await console.press("escape")
    await console.decide("n")
    await console.sees("This is another request")
    await console.decide("1")
    assert "One" in (await first)["text"]


async def test_each_long_script_must_be_read_to_its_end(console):
    call = console.start(script=LONG_SCRIPT)
    await console.decide("y")
    await console.sees("Read to the end first")
    await console.press("end")
    await console.sees("emit('ran')", "y Approve")
    await console.press("y")
    assert (await call)["data"] == "ran"

    call = console.start(script="/*" + "x" * 60_000 + "*/ emit('wide')")
    await console.decide("y")
    await console.press("f", "space", "y")
    await console.sees("Review", "Read on")
    await console.press("end")
    await console.sees("y Approve")
    await console.press("y")
    assert (await call)["data"] == "wide"


async def test_a_scripts_calls_show_under_it(console):
    console.skip_frames()
    url = console.page("<title>Inner</title>")
    call = console.start(script=f"await browser({{args: ['open', '{url}']}});")
    await console.decide("y")
    assert (await call)["success"]
    await console.sees("✓ Ran a script", "↳ ✓ Opened")
    assert console.text.index("✓ Ran a script") < console.text.index("↳ ✓ Opened")


async def test_grants_are_given_listed_and_revoked(console):
    console.skip_frames()
    await console.open("<title>Orders</title>")
    for keys, span in ((["s"], "this session"), (["a", "enter"], "always")):
        call = console.start("eval", "1")
        await console.decide(*keys)
        assert (await call)["success"]
        assert (await console.call("eval", "2"))["data"]["result"] == 2
        await console.press("g")
        await console.sees("run JavaScript on http://127.0.0.1", span)
        await console.press("x")
        await console.sees("No grants")
        await console.press("escape")
    console.start("eval", "3")
    await console.sees("1 waiting")


async def test_questions_are_picked_from_the_queue_and_answered(console):
    plan = console.start("ask", "Which plan?", "--choice", "Monthly", "--choice", "Yearly")
    await console.ready()
    name = console.start("ask", "Whose name?\nIn full.", session="other")
    await console.sees("Whose name?↵ In full.")
    await console.press("full_stop")
    await console.decide("r", *"Ada", "enter")
    assert "Ada" in (await name)["text"]
    await console.decide("y", "3", "2")
    assert "Yearly" in (await plan)["text"]


async def test_a_resubmitted_script_shows_its_changes_and_what_hides_in_it(console):
    source = "const total = 1 + 2;\n// add them up\nemit(total);"
    call = console.start(script=source)
    await console.sees(f"{len(source)} bytes", hashlib.sha256(source.encode()).hexdigest()[:12])
    await console.decide("n")
    assert (await call).category == "policy-blocked"

    call = console.start(script=source.replace("them up", "\u202ethem up\u2028emit('extra');"))
    await console.sees("− │ // add them up", "// add ‹U+202E›them up", "│ emit('extra');")
    await console.press("c")
    await console.until(lambda: "− │" not in console.text)
    await console.decide("y")
    assert (await call).data == ["extra", 3]


async def test_a_read_sends_nothing_until_it_is_approved(console, site):
    url = console.page("<h1>Tides</h1><p>High water at noon.")
    call = console.start("read", url)
    await console.sees("Read a URL", url)
    await console.ready()
    assert not site.hits
    await console.press("y")
    assert "High water" in (await call).text


async def test_a_handoff_is_failed_from_the_queue(console):
    console.skip_frames()
    await console.open("<title>Sign in</title>")
    call = console.start("handoff", "Please sign in")
    await console.decide("y", "d", *"no key", "enter")
    assert not (await call).success
    assert "no key" in (await call).text
