"""Watching and controlling sessions from the console."""

import os
import signal
from pathlib import Path

from pilothouse_tui.features.journal import screen
from tests.console.desk import GIVE_BACK, TELLTALE, unread_of_late

HOSTILE = "[/x] [@click=app.quit]quit"


async def test_markup_and_escapes_from_pages_and_agents_stay_text(desk):
    await desk.open(f"<title>{HOSTILE}</title><script>console.log('{HOSTILE}\\x1b[2J')</script>")
    await desk.sees(f"─ {HOSTILE}")
    await desk.click_on("quit ─")
    desk.hub.configure('[[policy.rules]]\neffect = "share"\ndecision = "allow"')
    desk.start("ask", f"{HOSTILE}\x1b[2J", agent="[/y]")
    await desk.sees(f"{HOSTILE}‹U+001B›[2J", "[/y] in session")
    await desk.ready()
    for keys, shown in (
        (["d"], "Tell [/y] why not"),
        (["h"], HOSTILE),
        (["i", "2"], f"{HOSTILE}[2J"),
        (["ctrl+p", *"from"], f"Question from [/y]      {HOSTILE}"),
    ):
        await desk.press(*keys)
        await desk.sees(shown)
        assert "\x1b" not in desk.text
        await desk.press("escape")
    await desk.sees("Sessions")


async def test_p_holds_the_selected_session_whoever_calls_it(desk):
    desk.hub.configure('[policy]\npreset = "open"\nwait_seconds = 0')
    await desk.open("<button>Order</button>")
    await desk.open("<title>Other</title>", session="other")
    await desk.press("p")
    await desk.sees("‖ paused")
    for agent in (desk.crew.name, "another"):
        (await desk.start("click", "button", agent=agent)).failed("operator-in-control", "paused")
    await desk.call("get", "title", session="other")
    await desk.press("p", "A")
    await desk.sees("1 agent paused")
    (await desk.start("get", "title", session="other")).failed("operator-in-control", "paused")


async def test_pause_cancel_and_close(desk):
    await desk.open("<title>Orders</title>")
    await desk.sees("Orders")
    for key, paused in (("p", "1 session paused"), ("A", "1 agent paused"), ("P", "all paused")):
        await desk.press(key)
        await desk.sees(paused, "‖ paused")
        held = desk.start("get", "title")
        await desk.until(lambda: any(e.outcome == "waiting" for e in desk.app.hub.feed.values()))
        await desk.press(key)
        assert (await held)["success"]

    await desk.press("P", "p")
    await desk.sees("All agents are paused")
    await desk.press("P")

    slow = desk.start("wait", "--text", "never")
    await desk.sees("working", "wait --text never")
    await desk.press("x")
    assert (await slow)["details"]["failureCategory"] == "aborted"

    await desk.press("X", "enter")
    await desk.sees("No agent is browsing yet")


async def test_history_is_searched_paged_and_opened(desk, monkeypatch):
    monkeypatch.setattr(screen, "PAGE", 3)
    await desk.open("<p id=a>One</p>")
    await desk.start("get", "text", "@e99")
    for _ in range(5):
        await desk.call("get", "title")
    await desk.press("h")
    await desk.sees("7 found")
    await desk.press(*"E99 get")
    await desk.sees("1 found")
    await desk.press("enter")
    await desk.sees("outcome │ ✕", "what │ get text @e99")


async def test_the_inspector_shows_the_session_and_opens_artifacts(desk, viewer, tmp_path):
    await desk.open("<button>Save</button><script>console.warn('careful'); missing()</script>")
    await desk.call("snapshot", "-i")
    await desk.call("screenshot", str(tmp_path / "page.png"))
    await desk.press("i")
    for shown in ('button "Save" [ref=e', "careful", "missing is not defined", "GET"):
        await desk.sees(shown)
        await desk.press("right")
    await desk.sees("page.png")
    await desk.press("o")
    await desk.sees("Opened")
    assert Path(viewer.read_text().strip()).samefile(tmp_path / "page.png")


async def test_frames_follow_the_selection(desk):
    await desk.open("<title>A</title>Page alpha", session="upper")
    await desk.open("<title>B</title>Page beta", session="lower")
    await desk.call("tab", "new", desk.page("<title>C</title>Page gamma"), session="lower")
    await desk.sees("Page alpha")
    await desk.press("down")
    await desk.sees("Page gamma")
    await desk.press("left", "v")
    await desk.sees("Zoom in", "l Link", "q Quit", "Page beta")
    await desk.press("v", "up")
    await desk.sees("Page alpha")


async def test_a_broken_config_and_an_absent_hub_are_reported(desk):
    Path(desk.hub.home.config_file).write_text("[policy]\nprest = 'open'\n")
    await desk.sees("Config not loaded", "prest")
    Path(desk.hub.home.config_file).write_text("[policy]\npreset = 'open'\n")
    await desk.sees("policy open")

    await desk.stop_hub()
    await desk.sees("The hub is away")
    await desk.open("<title>Back again</title>Hello")
    await desk.sees("Back again", "Hello")
    assert "The hub is away" not in desk.text


async def test_a_page_is_filmed_only_while_someone_looks(desk, site):
    await desk.open(TELLTALE)
    await desk.sees("Tick")
    await desk.press("h")
    await desk.until(lambda: unread_of_late(site))
    await desk.press("escape")
    await desk.until(lambda: not unread_of_late(site))
    await desk.quit("q")
    await desk.until(lambda: unread_of_late(site))


async def test_a_late_console_gets_everything_and_the_helm_has_one_holder(sit_down, crew, site):
    crew("open", site.page("<title>Orders</title>Three open"))
    ticket = crew.attempt("eval", "6 * 7").details["confirmationId"]
    first, second = await sit_down(), await sit_down()
    for desk in (first, second):
        await desk.sees("Three open", "6 * 7", "needs you", "Approval")
    await first.decide("y")
    await second.until(lambda: "Approval" not in second.text)
    assert (await first.call("confirm", ticket)).data["result"] == 42

    await first.take_helm()
    await second.sees("helm taken")
    await second.press("t")
    await second.sees("NOT AT THE HELM", "Another console")
    await second.press(GIVE_BACK)
    await second.sees("helm taken")
    await first.press(GIVE_BACK)
    await second.sees("idle")


async def test_a_console_whose_link_drops_reconnects_and_keeps_the_helm(desk):
    await desk.open("<input autofocus placeholder=Name>")
    await desk.take_helm()
    dropped = desk.app.hub._link
    await dropped._socket.close()
    await desk.until(lambda: desk.app.hub._link not in (None, dropped))
    await desk.sees("YOU HAVE THE HELM", "Name")
    await desk.press(*"Ada")
    await desk.sees("Ada")


async def test_a_lost_browser_is_shown_and_its_session_can_be_closed(desk):
    await desk.open("Afloat")
    await desk.sees("Afloat")
    [browser] = desk.hub.status()["browserPids"]
    os.kill(browser, signal.SIGKILL)
    await desk.sees("✕ lost", "has lost its browser")
    await desk.press("X", "enter")
    await desk.sees("No agent is browsing yet")


async def test_a_script_with_no_browser_can_be_cancelled(desk):
    call = desk.start(script="for (;;);")
    await desk.decide("y")
    await desk.sees("working")
    await desk.press("x")
    assert (await call).category == "aborted"
    await desk.sees("No agent is browsing yet", "cancelled this call")


async def test_half_a_surrogate_pair_anywhere_on_a_page_breaks_nothing(desk):
    await desk.open(
        r"""<p id=text></p><input id=field><button onclick="alert(odd('Alert'))">Ring</button>
        <script>const odd = (word) => `${word}\ud83d!`;
        document.title = odd("Title") + "x".repeat(1e6); text.append(odd("Text"));
        field.value = odd("Value"); console.log(odd("Logged"));
        throw Error(odd("Thrown"))</script>"""
    )
    link = desk.app.hub._link
    await desk.sees("Title", "Text", "Value")
    await desk.press("i", "2")
    await desk.sees("Logged")
    await desk.press("3")
    await desk.sees("Thrown")
    await desk.press("escape")
    await desk.take_helm()
    await desk.click_on("Ring")
    await desk.sees("Alert")
    assert desk.app.hub._link is link
