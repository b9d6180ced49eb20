"""Watching and controlling sessions from the console."""

import os
import signal
from pathlib import Path

from tests.harness.console import GIVE_BACK, READ_COUNTER, is_no_longer_read

HOSTILE = "[/x] [@click=app.quit]quit"


async def test_markup_and_escapes_from_pages_and_agents_stay_text(console):
    await console.open(f"<title>{HOSTILE}</title><script>console.log('{HOSTILE}\\x1b[2J')</script>")
    await console.sees(f"─ {HOSTILE}")
    await console.click_on("quit ─")
    console.hub.configure('[[policy.rules]]\neffect = "share"\ndecision = "allow"')
    console.start("ask", f"{HOSTILE}\x1b[2J", agent="[/y]")
    await console.sees(f"{HOSTILE}‹U+001B›[2J", "[/y] in session")
    await console.ready()
    for keys, shown in (
        (["d"], "Tell [/y] why not"),
        (["h"], HOSTILE),
        (["i", "2"], f"{HOSTILE}[2J"),
        (["ctrl+p", *"question"], f"/ · {HOSTILE}"),
    ):
        await console.press(*keys)
        await console.sees(shown)
        assert "\x1b" not in console.text
        await console.press("escape")
    await console.sees("Sessions")


async def test_p_holds_the_selected_session_whoever_calls_it(console):
    console.skip_frames()
    console.hub.configure('[policy]\npreset = "open"\nwait_seconds = 0')
    await console.open("<button>Order</button>")
    await console.open("<title>Other</title>", session="other")
    await console.press("p")
    await console.sees("‖ paused")
    for agent in (console.agent.name, "another"):
        (await console.start("click", "button", agent=agent)).failed(
            "operator-in-control", "paused"
        )
    await console.call("get", "title", session="other")
    await console.press("p", "A")
    await console.sees("1 agent paused")
    (await console.start("get", "title", session="other")).failed("operator-in-control", "paused")


async def test_pause_cancel_and_close(console):
    console.skip_frames()
    await console.open("<title>Orders</title>")
    await console.sees("Orders")
    for key, paused in (("p", "1 session paused"), ("A", "1 agent paused"), ("P", "all paused")):
        await console.press(key)
        await console.sees(paused, "‖ paused")
        held = console.start("get", "title")
        await console.until(
            lambda: any(e.outcome == "waiting" for e in console.app.hub.feed.values())
        )
        await console.press(key)
        assert (await held)["success"]
        await console.until(lambda: "‖" not in console.text.split("\n")[0])

    await console.press("P")
    await console.sees("all paused")
    await console.press("p")
    await console.sees("All agents are paused")
    await console.press("P")

    slow = console.start("wait", "--text", "never")
    await console.sees("working", 'Wait for the page to show "never"')
    await console.press("x")
    assert (await slow)["details"]["failureCategory"] == "aborted"

    await console.press("X", "enter")
    await console.sees("No agent is browsing yet")


async def test_the_inspector_shows_the_session_and_opens_artifacts(console, last_opened, tmp_path):
    console.skip_frames()
    await console.open("<button>Save</button><script>console.warn('careful'); missing()</script>")
    await console.call("snapshot", "-i")
    await console.call("screenshot", str(tmp_path / "page.png"))
    await console.press("i")
    for shown in ('button "Save" [ref=e', "careful", "missing is not defined", "GET"):
        await console.sees(shown)
        await console.press("right")
    await console.sees("page.png")
    await console.press("o")
    await console.sees("Opened")
    assert Path(last_opened.read_text().strip()).samefile(tmp_path / "page.png")


async def test_frames_follow_the_selection(console):
    await console.open("<title>A</title>Page alpha", session="upper")
    await console.open("<title>B</title>Page beta", session="lower")
    await console.call("tab", "new", console.page("<title>C</title>Page gamma"), session="lower")
    await console.sees("Page alpha")
    await console.press("down")
    await console.sees("Page gamma")
    await console.press("left", "v")
    await console.sees("Zoom in", "l Link", "q Quit", "Page beta")
    await console.press("v", "up")
    await console.sees("Page alpha")


async def test_a_broken_config_and_an_absent_hub_are_reported(console):
    Path(console.hub.home.config_file).write_text("[policy]\nprest = 'open'\n")
    await console.sees("Config not loaded", "prest")
    Path(console.hub.home.config_file).write_text("[policy]\npreset = 'open'\n")
    await console.sees("policy open")

    await console.stop_hub()
    await console.sees("The hub is away")
    await console.open("<title>Back again</title>Hello")
    await console.sees("Back again", "Hello")
    assert "The hub is away" not in console.text


async def test_a_page_is_read_only_while_it_is_on_screen(console, site):
    await console.open(READ_COUNTER)
    await console.sees("Tick")
    await console.press("h")
    await console.until(lambda: is_no_longer_read(site))
    await console.press("escape")
    await console.until(lambda: not is_no_longer_read(site))
    await console.quit("q")
    await console.until(lambda: is_no_longer_read(site))


async def test_a_late_console_gets_everything_and_the_helm_has_one_holder(
    open_console, console_agent, site
):
    console_agent("open", site.page("<title>Orders</title>Three open"))
    request_id = console_agent.attempt("eval", "6 * 7").details["confirmationId"]
    first, second = await open_console(), await open_console()
    for console in (first, second):
        await console.sees("Three open", "6 * 7", "needs you", "Approval")
    await first.decide("y")
    await second.until(lambda: "Approval" not in second.text)
    assert (await first.call("confirm", request_id)).data["result"] == 42

    await first.take_helm()
    await second.sees("helm taken")
    await second.press("t")
    await second.sees("NOT AT THE HELM", "Another console")
    await second.press(GIVE_BACK)
    await second.sees("helm taken")
    await first.press(GIVE_BACK)
    await second.sees("idle")


async def test_a_console_whose_link_drops_reconnects_and_keeps_the_helm(console):
    await console.open("<input autofocus placeholder=Name>")
    await console.take_helm()
    dropped = console.app.hub._connection
    await dropped._socket.close()
    await console.until(lambda: console.app.hub._connection not in (None, dropped))
    await console.sees("YOU HAVE THE HELM", "Name")
    await console.press(*"Ada")
    await console.sees("Ada")


async def test_a_lost_browser_is_shown_and_its_session_can_be_closed(console):
    await console.open("Afloat")
    await console.sees("Afloat")
    [browser] = console.hub.status()["browserPids"]
    os.kill(browser, signal.SIGKILL)
    await console.sees("✕ lost", "has lost its browser")
    await console.press("X", "enter")
    await console.sees("No agent is browsing yet")


async def test_a_script_with_no_browser_can_be_cancelled(console):
    call = console.start(script="for (;;);")
    await console.decide("y")
    await console.sees("working")
    await console.press("x")
    assert (await call).category == "aborted"
    await console.sees("No agent is browsing yet", "cancelled this call")


async def test_half_a_surrogate_pair_anywhere_on_a_page_breaks_nothing(console):
    await console.open(
        r"""<p id=text></p><input id=field><button onclick="alert(odd('Alert'))">Ring</button>
        <script>const odd = (word) => `${word}\ud83d!`;
        document.title = odd("Title") + "x".repeat(1e6); text.append(odd("Text"));
        field.value = odd("Value"); console.log(odd("Logged"));
        throw Error(odd("Thrown"))</script>"""
    )
    link = console.app.hub._connection
    await console.sees("Title", "Text", "Value")
    await console.press("i", "2")
    await console.sees("Logged")
    await console.press("3")
    await console.sees("Thrown")
    await console.press("escape")
    await console.take_helm()
    await console.click_on("Ring")
    await console.sees("Alert")
    assert console.app.hub._connection is link
