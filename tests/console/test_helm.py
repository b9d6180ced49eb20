"""The operator takes over a page from the console."""

import os
import re
import stat
from pathlib import Path

from pilothouse.protocol.live_view import Mouse
from pilothouse.protocol.orders import Steer
from tests.console.desk import GIVE_BACK

SIGN_IN = """
<title>Sign in</title>
<form onsubmit="document.title = `${user.value}:${secret.value.length}`; return false">
  <label>User <input id=user autofocus></label>
  <label>Password <input id=secret type=password></label>
  <button>Go</button>
</form>
"""
FORM = """
<form onsubmit="parent.postMessage(`${[...new FormData(this).values()]}`, '*'); return false">
  <p><input name=word type=password placeholder=Secret>
  <p><select name=plan><option>Free<option>Team</select>
  <p><textarea name=note placeholder=Note></textarea>
  <p><button>Send</button>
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


async def test_address_history_and_tabs(desk, site):
    await desk.open("<title>A</title>Page alpha")
    await desk.call("tab", "new", desk.page("<title>B</title>Page beta"))
    await desk.take_helm()
    await desk.sees("Page beta")
    gamma = desk.page("Page gamma")
    desk.burst("f2", *gamma)
    await desk.press("enter")
    await desk.sees("Page gamma")
    await desk.press("f3")
    await desk.sees("Page beta")
    await desk.press("f4")
    await desk.sees("Page gamma")
    site.page("Page delta", gamma.removeprefix(site.origin))
    await desk.press("f5")
    await desk.sees("Page delta")
    await desk.press("f2", *"/x", "enter")
    await desk.sees("is not a whole URL")
    await desk.click_on("F6 Tab")
    await desk.sees("Page alpha")


async def test_a_pages_dialog_is_read_and_answered(desk):
    await desk.open("""<button onclick="this.after(`Got ${prompt('Why [/x]?', 'x')}`)">Ask""")
    await desk.take_helm()
    await desk.sees("Ask")
    await desk.click_on("Ask")
    await desk.sees("Why [/x]?")
    await desk.app.hub.send(Steer(session="main", gesture=Mouse(action="move", x=9, y=9)))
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


async def test_a_popup_with_a_cross_site_form_is_used_and_its_password_stays_private(desk, site):
    form = desk.page(FORM).replace(site.origin, site.cross_site)
    popup = desk.page(
        f"<iframe src='{form}' width=500 height=400></iframe><script>"
        "onmessage = (event) => { opener.report(event.data); close() }</script>"
    )
    await desk.open(
        f"""<button onclick="open('{popup}', '', 'width=600,height=500')">Connect</button>
        <p id=got></p><script>report = (sent) => got.append(`Got ${{sent}}`);
        got.onclick = () => console.log(got.textContent)</script>"""
    )
    await desk.take_helm()
    await desk.click_on("Connect")
    await desk.click_on("Secret")
    desk.burst(*"anchor-2291")
    await desk.sees("•" * 11)
    assert "anchor" not in desk.text
    await desk.click_on("Free")
    await desk.click_on("Team")
    await desk.click_on("Note")
    desk.burst(*"one", "enter", *"two")
    await desk.sees("one", "two")
    await desk.click_on("Send")
    await desk.sees("Got ", "Team")
    await desk.press("f11", "enter", "escape")
    await desk.sees("Released: Note")
    await desk.press(GIVE_BACK)

    told = (await desk.call("get", "text", "#got")).text
    assert "Team,one two" in told
    assert "anchor" not in told
    await desk.call("click", "#got")
    await desk.press("i", "2")
    await desk.sees("Team,one")
    assert "anchor" not in desk.text


async def test_taking_the_helm_ends_a_long_step_and_voids_the_refs(desk):
    await desk.open("<button>Save</button>")
    ref = (await desk.call("snapshot", "-i")).ref("button", "Save")
    slow = desk.start("wait", "--text", "never")
    await desk.sees("working")
    await desk.take_helm()
    assert (await slow).category == "operator-in-control"
    desk.hub.configure("[policy]\nwait_seconds = 0\n")
    assert (await desk.start("screenshot")).category == "operator-in-control"
    await desk.press(GIVE_BACK)
    await desk.sees("idle")
    clicked = await desk.start("click", ref)
    assert clicked.category == "stale-ref"
    assert "A person acted" in clicked.text


async def test_a_script_outlasts_its_own_handoff(desk):
    url = desk.page(SIGN_IN)
    call = desk.start(
        script=f"await browser({{args: ['open', '{url}']}});\n"
        "return (await browser({args: ['handoff', 'Who is there?']})).data.title;"
    )
    await desk.decide("y")
    await desk.sees("Hand-off")
    await desk.take_helm()
    desk.burst(*"ada", "enter")
    await desk.sees("ada")
    await desk.press(GIVE_BACK)
    assert (await call).data == "ada:0"


async def test_zoom_shows_less_of_the_page_and_clicks_still_land(desk):
    await desk.open(
        "<button style='position:fixed;left:0;top:0'>Corner</button>"
        "<button style='position:fixed;left:47%;top:48%' onclick='this.innerText = `Hit`'>Middle"
    )
    await desk.take_helm()
    await desk.sees("Corner", "Middle")
    await desk.press("f8", "f8")
    await desk.until(lambda: "Corner" not in desk.text)
    await desk.click_on("Middle")
    await desk.sees("Hit")
    await desk.press("f7", "f7")
    await desk.sees("Corner")


async def test_a_slow_page_gets_the_latest_mouse_position_and_not_a_backlog(desk):
    await desk.open(
        "<p id=log>Still<script>let moves = 0; onmousemove = (event) => {"
        "for (const end = Date.now() + 50; Date.now() < end;);"
        "moves++; if (event.x == 300) log.innerText = `Moved ${moves}` }</script>"
    )
    await desk.take_helm()
    for x in range(1, 301):
        desk.app.hub.post(Steer(session="main", gesture=Mouse(action="move", x=x, y=9)))
    await desk.sees("Moved")
    assert int(re.search(r"Moved (\d+)", desk.text)[1]) < 150
