"""An agent asks, and the operator decides in the console."""

import hashlib

import pytest

from pilothouse_tui.features.requests import review_state

LONG_SCRIPT = "".join(f"// line {number}\n" for number in range(80)) + "emit('ran');"


async def test_y_approves_from_any_pane_and_the_title_tells_who_waits(desk):
    await desk.open("<title>Orders</title><h1>Ready</h1>")
    await desk.sees("Orders", "Ready", "idle")
    await desk.press("tab")
    call = desk.start("eval", "document.title + '!'")
    await desk.sees("document.title + '!'", "needs you", "Orders")
    assert desk.app.title.startswith("(1) Needs you")

    await desk.decide("y")
    assert (await call)["data"]["result"] == "Orders!"
    await desk.until(lambda: desk.app.title == "Pilothouse")


async def test_n_denies_at_once_and_d_gives_a_reason(desk):
    await desk.open("<title>Kept</title>")
    call = desk.start("eval", "document.title = 'Changed'")
    await desk.decide("n")
    assert (await call)["details"]["failureCategory"] == "policy-blocked"

    call = desk.start("eval", "document.title = 'Changed again'")
    await desk.sees("Compared with the source that was denied")
    await desk.ready()
    desk.burst("d", *"not yet")
    await desk.sees("not yet")
    await desk.press("enter")
    assert "not yet" in (await call)["text"]
    assert (await desk.call("get", "title"))["data"]["title"] == "Kept"


async def test_a_key_meant_for_one_request_never_lands_on_the_next(desk, monkeypatch):
    await desk.open("<title>Kept</title>")
    first = desk.start("eval", "'first'")
    await desk.ready()
    second = desk.start("eval", "'second'", session="other")
    await desk.sees("2 waiting", "1 of 2")
    desk.burst("y", "y")
    assert (await first)["data"]["result"] == "first"

    with monkeypatch.context() as patch:
        patch.setattr(review_state, "GUARD_SECONDS", 3600)
        await desk.sees("1 waiting", "'second'")
        await desk.press("y")
    await desk.decide("n")
    assert (await second)["details"]["failureCategory"] == "policy-blocked"


@pytest.mark.parametrize("key", ["d", "f"])
async def test_a_prompt_or_full_view_stays_with_its_request(desk, key):
    desk.start("ask", "First?")
    await desk.ready()
    second = desk.start("ask", "Second?", "--choice", "Yes", session="other")
    await desk.sees("2 waiting")
    await desk.press(key)
    await desk.call("deny", desk.app.hub.requests[0].id, session="other")
    await desk.until(lambda: len(desk.app.hub.requests) == 1)
    await desk.press(*(["enter"] if key == "d" else ["n", "escape"]))

    await desk.decide("1")
    await desk.sees("This is another request")
    await desk.decide("1")
    assert "Yes" in (await second)["text"]


async def test_each_long_script_must_be_read_to_its_end(desk):
    call = desk.start(script=LONG_SCRIPT)
    await desk.decide("y")
    await desk.sees("Read to the end first")
    await desk.press("end")
    await desk.sees("emit('ran')", "y Approve")
    await desk.press("y")
    assert (await call)["data"] == "ran"

    call = desk.start(script="/*" + "x" * 60_000 + "*/ emit('wide')")
    await desk.decide("y")
    await desk.press("f", "space", "y")
    await desk.sees("Review", "Read on")
    await desk.press("end")
    await desk.sees("y Approve")
    await desk.press("y")
    assert (await call)["data"] == "wide"


async def test_a_scripts_calls_show_under_it(desk):
    url = desk.page("<title>Inner</title>")
    call = desk.start(script=f"await browser({{args: ['open', '{url}']}});")
    await desk.decide("y")
    assert (await call)["success"]
    await desk.sees("✓ script", "↳ ✓ open")
    assert desk.text.index("✓ script") < desk.text.index("approved") < desk.text.index("↳ ✓ open")


async def test_grants_are_given_listed_and_revoked(desk):
    await desk.open("<title>Orders</title>")
    for keys, span in ((["s"], "this session"), (["a", "enter"], "always")):
        call = desk.start("eval", "1")
        await desk.decide(*keys)
        assert (await call)["success"]
        assert (await desk.call("eval", "2"))["data"]["result"] == 2
        await desk.press("g")
        await desk.sees("code on http://127.0.0.1", span)
        await desk.press("x")
        await desk.sees("No grants")
        await desk.press("escape")
    desk.start("eval", "3")
    await desk.sees("1 waiting")


async def test_questions_are_picked_from_the_queue_and_answered(desk):
    plan = desk.start("ask", "Which plan?", "--choice", "Monthly", "--choice", "Yearly")
    await desk.ready()
    name = desk.start("ask", "Whose name?\nIn full.", session="other")
    await desk.sees("Whose name?↵ In full.")
    await desk.press("full_stop")
    await desk.decide("r", *"Ada", "enter")
    assert "Ada" in (await name)["text"]
    await desk.decide("y", "3", "2")
    assert "Yearly" in (await plan)["text"]


async def test_a_resubmitted_script_shows_its_changes_and_what_hides_in_it(desk):
    source = "const total = 1 + 2;\n// add them up\nemit(total);"
    call = desk.start(script=source)
    await desk.sees(f"{len(source)} bytes", hashlib.sha256(source.encode()).hexdigest()[:12])
    await desk.decide("n")
    assert (await call).category == "policy-blocked"

    call = desk.start(script=source.replace("them up", "\u202ethem up\u2028emit('extra');"))
    await desk.sees("− │ // add them up", "// add ‹U+202E›them up", "│ emit('extra');")
    await desk.press("c")
    await desk.until(lambda: "− │" not in desk.text)
    await desk.decide("y")
    assert (await call).data == ["extra", 3]


async def test_a_read_sends_nothing_until_it_is_approved(desk, site):
    url = desk.page("<h1>Tides</h1><p>High water at noon.")
    call = desk.start("read", url)
    await desk.sees("Read a URL", url)
    await desk.ready()
    assert not site.hits
    await desk.press("y")
    assert "High water" in (await call).text


async def test_a_handoff_is_failed_from_the_queue(desk):
    await desk.open("<title>Sign in</title>")
    call = desk.start("handoff", "Please sign in")
    await desk.decide("y", "d", *"no key", "enter")
    assert not (await call).success
    assert "no key" in (await call).text
