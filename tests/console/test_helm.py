"""The operator takes over a page from the console."""

import os
import stat
from pathlib import Path

GIVE_BACK = "ctrl+right_square_bracket"
SIGN_IN = """
<title>Sign in</title>
<form onsubmit="document.title = `${user.value}:${secret.value.length}`; return false">
  <label>User <input id=user autofocus></label>
  <label>Password <input id=secret type=password></label>
  <button>Go</button>
</form>
"""
KEY_LOG = """
<title>Keys</title>
<body onkeydown="if (event.key != 'Control') log.append(`${event.ctrlKey ? '^' : ''}${event.key} `);
                 event.preventDefault()"><p id=log>
"""


async def test_a_handoff_is_completed_by_signing_in(desk):
    await desk.open("<title>Elsewhere</title>", session="first")
    await desk.open(SIGN_IN)
    call = desk.start("handoff", "Please sign in")
    await desk.sees("Please sign in", "Take the helm")
    # All at once, so that the keys arrive before the helm does and the last before it is returned.
    desk.burst("t", *"qyn", "tab", *"hunter2?", "enter", GIVE_BACK)
    assert (await call)["success"]
    assert (await desk.call("get", "title"))["data"]["title"] == "qyn:8"
    assert "hunter2" not in str(desk.app.hub.feed)


async def test_the_consoles_own_keys_reach_the_page_and_agents_are_held(desk):
    await desk.open(KEY_LOG)
    await desk.take_helm()
    held = desk.start("get", "text", "#log")
    await desk.press("q", "question_mark", "tab", "escape", "ctrl+c", "ctrl+q", "ctrl+p")
    await desk.sees("q ? Tab Escape ^c ^q ^p")
    assert not held.done()
    await desk.press(GIVE_BACK)
    assert "q ? Tab Escape ^c ^q ^p" in (await held)["text"]


async def test_a_handoff_can_be_failed_from_the_helm_and_quitting_is_not_done(desk):
    await desk.open(SIGN_IN)
    call = desk.start("handoff", "Please sign in")
    await desk.sees("Please sign in")
    await desk.take_helm()
    await desk.press("f12", *"locked", "enter")
    result = await call
    assert not result["success"]
    assert "locked" in result["text"]

    call = desk.start("handoff", "Please try again")
    await desk.sees("Please try again")
    await desk.take_helm()
    await desk.quit("f10")
    assert "The operator quit" in (await call)["text"]
    assert (await desk.call("get", "title"))["success"]


async def test_address_history_and_tabs(desk):
    await desk.open("<title>A</title>Page alpha")
    await desk.call("tab", "new", desk.page("<title>B</title>Page beta"))
    await desk.take_helm()
    await desk.sees("Page beta")
    desk.burst("f2", *desk.page("Page gamma"))
    await desk.press("enter")
    await desk.sees("Page gamma")
    await desk.press("f3")
    await desk.sees("Page beta")
    await desk.click_on("F6 Tab")
    await desk.sees("Page alpha")


async def test_a_pages_dialog_is_read_and_answered(desk):
    await desk.open("""<button onclick="this.after(`Got ${prompt('Why [/x]?', 'x')}`)">Ask""")
    await desk.take_helm()
    await desk.sees("Ask")
    await desk.click_on("Ask")
    await desk.sees("Why [/x]?")
    await desk.press(*"quay", "enter")
    await desk.sees("Got quay")


async def test_keys_go_nowhere_once_the_helm_is_lost(desk):
    await desk.open(SIGN_IN)
    await desk.take_helm()
    await desk.stop_hub()
    await desk.sees("NOT AT THE HELM")
    await desk.press("q", "h", "escape")
    await desk.sees("NOT AT THE HELM")
    await desk.press(GIVE_BACK)
    await desk.sees("No agent is browsing yet")


async def test_the_real_screenshot_is_private_and_removed_on_exit(desk, viewer):
    await desk.open("<h1>Code</h1>")
    await desk.sees("Code")
    await desk.press("o")
    await desk.sees("Opened")
    picture = Path(viewer.read_text().strip())
    assert picture.read_bytes().startswith(b"\x89PNG")
    assert stat.S_IMODE(os.stat(picture).st_mode) == 0o600
    await desk.quit("q")
    assert not picture.parent.exists()
