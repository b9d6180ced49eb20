"""Watching changes nothing for agent-browser, and gives Pilothouse's own agents nothing."""

import asyncio
import json
from urllib.parse import urlsplit

import pytest
from playwright.async_api import async_playwright
from websockets.sync.client import connect

from pilothouse.features.watching.cdp_relay import CdpRelay
from pilothouse.protocol import orders
from pilothouse.protocol.client.console_connection import OrderRefused
from tests.harness.external_browsers import Chromium
from tests.harness.hub import OPEN
from tests.harness.operator import operating
from tests.harness.waiting import eventually
from tests.watching.conftest import NAME, shows, watched

ASKING = "<button onclick=\"document.title = confirm('Sure?')\">Ask</button>"
EMULATED = """fetch('/').then(() => 'online', () => 'offline').then((line) =>
[innerWidth, devicePixelRatio, line, matchMedia('(prefers-color-scheme: dark)').matches].join())"""


def dialog(operator):
    return operator.session(NAME).tabs[0].dialog


def test_a_hub_comes_and_goes_without_a_trace(new_hub, titled, monkeypatch, agent_browser):
    with agent_browser() as theirs:
        monkeypatch.setenv("AGENT_BROWSER_SOCKET_DIR", str(theirs.folder))
        theirs("open", titled("One", ASKING))
        for setting in (("viewport", 700, 500, 2), ("media", "dark"), ("offline", "on")):
            theirs("set", *setting)
        daemon = theirs.daemon()
        theirs("click", "button")

        with operating(new_hub.home) as operator:
            eventually(lambda: watched(operator))
            assert "dialog" in operator.session(NAME).unseen
            assert "watched and not gated: 1" in new_hub.cli("status").stdout
            theirs("dialog", "accept")
            shows(operator, ">true")

            operator.send(orders.Watch(session=NAME))
            assert eventually(lambda: operator.latest.get("frame")).view.width == 700
            assert operator.send(orders.TakeScreenshot(session=NAME)).png
            theirs("click", "button")
            assert eventually(lambda: dialog(operator)).message == "Sure?"
            theirs("dialog", "dismiss")
            shows(operator, ">false")
            assert not dialog(operator)
            new_hub.stop()

        assert theirs.value(EMULATED) == "700,2,offline,true"
        assert len(theirs("tab")["tabs"]) == 1 and theirs.daemon() == daemon
        assert [row["summary"] for row in new_hub.journal()] == ["Stopped the hub"]


async def test_playwright_cannot_interfere_through_the_relay(tmp_path, titled):
    chromium = Chromium(tmp_path / "profile")
    try:
        tab, relay = chromium.show_only(titled("One")), CdpRelay(lambda: False, lambda: None)
        async with async_playwright() as playwright, relay.connected_to(int(chromium.port)):
            [page] = (await playwright.chromium.connect_over_cdp(relay.url)).contexts[0].pages
            await page.goto(titled("Two"))
            await page.keyboard.press("a")
            assert not await page.evaluate("navigator.userActivation.hasBeenActive")

            # Playwright dismisses a dialog that nobody listens for, as while it connects.
            with connect(
                f"ws://127.0.0.1:{chromium.port}/devtools/page/{tab}", proxy=None
            ) as owner:
                owner.send(json.dumps({"id": 1, "method": "Page.enable"}))
                owner.recv()
                cdp, opened = await page.context.new_cdp_session(page), asyncio.Event()
                cdp.on("Page.javascriptDialogOpening", lambda _: opened.set())
                await cdp.send("Page.enable")
                answer = asyncio.create_task(page.evaluate("confirm('Sure?')"))
                await opened.wait()
                await cdp.send("Target.getTargetInfo")  # by now Playwright has had its say
                accept = {"method": "Page.handleJavaScriptDialog", "params": {"accept": True}}
                owner.send(json.dumps({"id": 2, **accept}))
                assert await answer is True
    finally:
        chromium.kill()


def test_its_idle_timeout_runs_out_under_the_operators_eyes(theirs, operator, titled):
    theirs("--idle-timeout", "2s", "open", titled("One", "<marquee>Moving</marquee>"))
    operator.send(orders.Watch(session=NAME))
    eventually(lambda: not (theirs.folder / "default.pid").exists() and not watched(operator))


def test_keys_stay_in_their_tab_while_the_agent_goes_on(theirs, operator, titled):
    theirs("open", titled("One", "<input autofocus oninput='document.title = value'>" + ASKING))
    shows(operator, ">One")
    operator.send(orders.TakeHelm(session=NAME))
    operator.press(NAME, "a")
    theirs("tab", "new", titled("Two", "<input autofocus>"))
    shows(operator, ">a", "Two")
    operator.press(NAME, "b", "Tab", "Enter")
    eventually(lambda: dialog(operator))
    operator.send(orders.AnswerDialog(session=NAME, accept=True))
    shows(operator, ">true", "Two")
    operator.send(orders.ReturnHelm(session=NAME))
    shows(operator, "true", ">Two")

    # An alert that agent-browser answers at once must not be left on display.
    theirs("tab", "new", titled("", "<script>alert(1); document.title = 'Three'</script>"))
    shows(operator, "true", "Two", ">Three")
    eventually(lambda: not operator.session(NAME).tabs[2].dialog)


def test_no_agent_and_no_other_order_reaches_it(hub, agent, theirs, operator, titled, tmp_path):
    theirs("open", titled("Theirs"))
    shows(operator, ">Theirs")
    url = theirs("get", "cdp-url")["cdpUrl"]
    port, stream = urlsplit(url).port, (theirs.folder / "default.stream").read_text()

    hub.agent(agent.name, NAME).attempt("get", "title").failed("validation-error")
    for args in (
        ("connect", port),
        ("--cdp", url, "get", "title"),
        ("open", f"http://localhost:{port}/json/list"),
        ("read", f"http://127.0.0.1:{port}/json/list"),
        ("open", f"http://127.0.0.1:{stream}/"),
    ):
        agent.attempt(*args).failed("policy-blocked", "agent-browser")
    assert "watched" not in agent("session", "list").text and NAME not in str(hub.status())
    agent("close", "--all")

    for order in (
        orders.GetLink(session=NAME, kind="view"),
        orders.StartTask(session=NAME, instructions="Look"),
        orders.StartRecording(session=NAME, path=str(tmp_path / "a.mp4")),
        orders.Inspect(session=NAME),
        orders.CancelCall(session=NAME),
        orders.CloseSession(session=NAME),
    ):
        with pytest.raises(OrderRefused, match="only watched"):
            operator.send(order)
    hub.configure(OPEN)
    eventually(lambda: not watched(operator))
    assert theirs("get", "title")["title"] == "Theirs"
