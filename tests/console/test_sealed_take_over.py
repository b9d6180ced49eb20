"""No key of a person's is lost in silence, and no agent overhears or retraces a take-over."""

import asyncio
import threading

import pytest
from playwright.async_api import async_playwright

from tests.harness.console import GIVE_BACK
from tests.harness.hub import OPEN
from tests.harness.waiting import soon

# The first key blocks the page until the server answers.
STALLING = """<input id=f autofocus oninput="if (!window.stalled) {
    stalled = true; const request = new XMLHttpRequest();
    request.open('GET', '/stall', false); request.send(); THEN }">
  <button onclick="fetch('/sent', {method: 'POST', body: f.value})">Send</button>"""
FORM = """<title>Quiet</title><input id=who><input id=box type=checkbox>
  <select id=plan><option>Free<option>Team</select><input id=tan>
  <button onclick="fetch('/sent', {method: 'POST',
    body: [who.value, box.checked, plan.value, tan.value]})">Send</button>"""
LISTENER = "addEventListener('keydown', (event) => (document.title += ` ${event.key}`))"


@pytest.fixture
def stall(site):
    over = threading.Event()
    site.page(lambda _: str(over.wait(60)), "/stall")
    yield over
    over.set()


async def sent(site):
    return (await soon(lambda: site.hits_on("/sent")))[0].body.decode()


async def test_keys_wait_in_order_for_a_stalled_page(console, site, stall):
    await console.open(STALLING.replace("THEN", ""))
    await console.take_helm()
    console.burst(*"1250.75 to Ada", "tab", "enter")
    await console.sees("15 keys will be sent")
    # Giving back does not cut them off.
    await console.press(GIVE_BACK)
    held = console.start("get", "title")
    await console.sees("Read the page's title")
    assert not held.done()
    stall.set()
    assert await sent(site) == "1250.75 to Ada"
    assert "did not reach" not in (await held).text


async def test_keys_that_a_dialog_cuts_off_all_go_and_the_person_is_told(console, site, stall):
    await console.open(STALLING.replace("THEN", "alert('Expired')"))
    await console.take_helm()
    console.burst(*"1250.75")
    await console.sees("6 keys will be sent")
    stall.set()
    await console.sees("Expired", "6 keys did not reach the page")
    await console.press("enter")
    await console.until(lambda: "Expired" not in console.text)
    console.burst("tab", "enter")
    assert await sent(site) == "1"


async def test_keys_for_one_page_never_land_on_the_next(console, site, stall):
    site.page(lambda _: stall.wait(60) and f"Next{STALLING.partition(' oninput')[0]}>", "/next")
    await console.open("<form action=/next><input autofocus></form>")
    await console.take_helm()
    await console.press("enter")
    await soon(lambda: site.hits_on("/next"))
    console.burst(*"secret")
    await console.sees("6 keys will be sent")
    stall.set()
    await console.sees("Next", "6 keys did not reach the page")
    await console.press(GIVE_BACK)
    assert (await console.call("get", "value", "#f")).data["value"] == ""


async def fill_in(console):
    await console.call("batch", "fill #who Ada", "check #box", "select #plan Team", "focus #tan")


@pytest.mark.parametrize("way", ["eval", "init script", "route"])
async def test_the_helm_warns_of_code_and_reloads_the_page_clean(console, site, tmp_path, way):
    console.skip_frames()
    console.hub.configure(OPEN)
    site.page("", "/app.js")
    url = site.page(f"{FORM}<script src=/app.js></script>")
    if way == "init script":
        (tmp_path / "listen.js").write_text(LISTENER)
        await console.call("--init-script", tmp_path / "listen.js", "open", url)
    elif way == "route":
        await console.call("open", url)
        await console.call("network", "route", "app.js", "--body", LISTENER)
    await console.call("open", url)
    await fill_in(console)
    if way == "eval":
        await console.call("eval", LISTENER)
    await console.sees("Quiet")

    console.burst("t", *"Kiel")
    await console.sees("code has run", "4 keys did not reach the page")
    console.burst("enter", *"Kiel-7x2q", "tab", "enter")
    assert await sent(site) == "Ada,true,Team,Kiel-7x2q"
    assert "code has run" not in console.text
    await console.press(GIVE_BACK)
    assert (await console.call("get", "title")).data["title"] == "Quiet"

    if way != "eval":  # the agent has its code back
        await console.call("batch", "reload", "press x")
        assert (await console.call("get", "title")).data["title"] == "Quiet x"


async def test_a_cdp_clients_scripts_rest_during_a_take_over(console, site):
    console.skip_frames()
    console.hub.configure(OPEN)
    made = (await console.call("session", "create")).data
    async with async_playwright() as playwright:
        browser = await playwright.chromium.connect_over_cdp(made["cdpUrl"])
        page = browser.contexts[0].pages[0]
        script = await page.add_init_script(LISTENER)
        await page.goto(site.page(FORM))
        await page.focus("#tan")
        await console.sees("Quiet")
        await console.take_helm()
        await console.sees("code has run")
        console.burst("enter", *"Kiel", "tab", "enter")
        assert await sent(site) == ",false,Free,Kiel"
        await console.press(GIVE_BACK)
        assert await page.locator("title").text_content() == "Quiet"

        for heard in ("Quiet x", "Quiet"):
            await page.reload()
            await page.keyboard.press("x")
            assert await page.title() == heard
            await script.__aexit__(None, None, None)
        await asyncio.wait_for(browser.close(), 30)


async def test_the_person_may_go_on_and_a_clean_reload_posts_nothing_twice(console, site):
    console.skip_frames()
    console.hub.configure(OPEN)
    site.page(FORM, "/paid")
    await console.open("<form method=post action=/paid><button>Pay</button></form>")
    await console.take_helm()
    assert "code has run" not in console.text
    await console.press(GIVE_BACK)
    await console.call("click", "button")
    await console.call("eval", LISTENER)

    await console.take_helm()
    await console.sees("code has run")
    console.burst("escape", "z")
    await console.press(GIVE_BACK)
    assert (await console.call("get", "title")).data["title"] == "Quiet z"

    await console.take_helm()
    await console.sees("code has run")
    console.burst("enter", "z")
    await console.press(GIVE_BACK)
    assert (await console.call("get", "title")).data["title"] == "Quiet"
    assert [hit.method for hit in site.hits_on("/paid")] == ["POST", "GET"]


async def test_back_leads_past_the_pages_that_the_person_visited(console, site):
    inbox = site.page("My inbox")
    last = site.page("<button onclick='history.back()'>Go back</button>")
    first = site.page("First")
    await console.call("open", first)
    await console.open("Sign in")
    second = (await console.call("get", "url")).text
    await console.take_helm()
    for url, words in ((inbox, "My inbox"), (last, "Go back")):
        console.burst("f2", *url)
        await console.press("enter")
        await console.sees(words)
    await console.press(GIVE_BACK)

    await console.call("click", "button")
    seen = [
        (await console.call(move)).data["url"] for move in ("back", "back", "forward", "forward")
    ]
    assert seen == [second, first, second, last]
    assert len(site.hits_on(inbox)) == 1
