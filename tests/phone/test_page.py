"""The phone page in a second Chromium with touch, through a real nginx with TLS."""

import io
import json
import re

import anyio
import pytest
from PIL import Image
from playwright.async_api import expect

from pilothouse.protocol import orders
from tests.harness.hub import Hub
from tests.harness.operator import operating
from tests.harness.phone import PHONE, pair_page, tap
from tests.harness.proxy import tls_proxy
from tests.harness.waiting import PATIENCE, soon

FORM = """<form method=post action=/orders><h1>Order 7</h1>
<label>Note <input name=note value="<img src=x onerror=alert(1)>"></label>
<button style="position:absolute;left:600px;top:300px;width:200px;height:80px;background:#00f;
color:#00f">Pay now</button></form>"""

expect.set_options(timeout=PATIENCE * 1000)


@pytest.fixture(scope="module")
def proxied(tmp_path_factory):
    with tls_proxy() as (url, web):
        hub = Hub(tmp_path_factory.mktemp("home"))
        yield hub, url, web
        hub.stop()


@pytest.fixture
def hub(proxied, without_devices_afterwards):
    with without_devices_afterwards(proxied[0], proxied[2]) as hub:
        yield hub


@pytest.fixture
async def page(visit):
    """A phone's browser, in which no text of a page or an agent may open a dialog."""
    page, dialogs = await visit("about:blank", **PHONE), []
    page.on("dialog", lambda dialog: dialogs.append(dialog.message))
    yield page
    assert not dialogs


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


async def open_request(page):
    await page.locator("#requests a").first.tap()
    await expect(page.locator("#request")).to_be_visible()


async def centre(locator):
    box = await locator.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


async def read_to_the_end(page):
    await page.locator("#end").scroll_into_view_if_needed()


async def test_a_commit_is_shown_with_its_picture_and_approved(
    page, operator, agent, show, site, proxied
):
    loaded = []
    page.on("request", lambda request: loaded.append(request.url))
    await pair_page(page, operator)
    await expect(page.get_by_role("heading", name="Nothing is waiting")).to_be_visible()
    assert "pair=" not in page.url
    show(FORM)
    call = agent.begin("click", "button", "--reason", "It is <b>due</b>")
    await open_request(page)
    await expect(page.locator("#facts")).to_contain_text("Note: <img src=x onerror=alert(1)>")
    await expect(page.locator("#claims")).to_contain_text("It is <b>due</b>")
    for _ in ("whole", "zoomed"):
        await expect(page.locator("#mark")).to_be_in_viewport()
        inside = Image.open(io.BytesIO(await page.locator("#mark").screenshot())).convert("RGB")
        for share in (0.15, 0.85):
            red, _, blue = inside.getpixel((int(inside.width * share), int(inside.height * share)))
            assert blue > 200 and red < 60
        await page.touchscreen.tap(*await centre(page.locator("#mark")))

    assert not site.hits_on("/orders")
    await read_to_the_end(page)
    await tap(page, "Approve")
    await expect(page.locator("#outcome")).to_have_text("Approved.")
    await soon(call.done)
    assert len(site.hits_on("/orders")) == 1
    assert all(url.startswith((proxied[1], "data:")) for url in loaded)


async def test_with_no_console_a_notice_leads_to_the_request(
    page, hub, agent, show, other_site, proxied
):
    with operating(hub.home) as operator:
        await pair_page(page, operator)
    await page.goto("about:blank")
    hook = other_site.page("").replace("http", "json", 1)
    hub.configure(f'{proxied[2]}[notifications]\nurls = ["{hook}"]')
    show("")
    call = agent.begin("eval", "document.title")
    notice = json.loads((await soon(lambda: other_site.hits))[0].body)["message"]
    await page.goto(notice.split()[-1])
    await expect(page.locator("#source")).to_have_text("document.title")
    await read_to_the_end(page)
    await tap(page, "Approve")
    await soon(call.done)
    assert call.result().ok().data["result"] == "Test"  # so the call had waited


async def test_a_script_is_approved_only_after_its_end_was_on_the_screen(
    page, operator, agent, show
):
    await pair_page(page, operator)
    show("")
    source = (
        "const a = 'x\u200b\u202e';\n" + "// more\n" * 80 + f"1;{' ' * 600}'hidden' + {'9' * 200}"
    )
    call = agent.begin("eval", source)
    await open_request(page)
    await expect(page.locator("#source .invisible")).to_have_text(["‹U+200B›", "‹U+202E›"])
    assert await page.evaluate("reading.scrollWidth <= reading.clientWidth && innerWidth == 390")
    while await page.locator("#read-on").is_visible():
        await expect(button(page, "Approve")).to_be_disabled()
        await page.touchscreen.tap(*await centre(page.locator("#read-on")))
        await page.evaluate("new Promise(r => requestAnimationFrame(() => setTimeout(r, 50)))")
    await expect(page.locator("#footnote")).to_be_in_viewport()
    await tap(page, "Approve")
    await soon(call.done)
    assert call.result().ok().data["result"].startswith("hidden")


async def test_no_tap_lands_on_what_it_was_not_meant_for(page, operator, agent, hub):
    await pair_page(page, operator)
    question = ("ask", "Which?", *(word for n in "ABC" for word in ("--choice", n)))
    first = agent.begin(*question)
    await open_request(page)
    spot = await centre(button(page, "A"))

    # The second tap of a double tap on the list, where a choice then stands.
    await page.locator("#back").tap()
    await page.evaluate(
        """new Promise((done) => {
          document.querySelector("#requests a").click();
          new MutationObserver(() => {
            if (request.hidden) return;
            choices.firstChild.click();
            done();
          }).observe(request, { attributes: true });
        })"""
    )
    await expect(button(page, "A")).to_be_enabled()
    assert operator.requests

    # The request ends, and another comes, while the finger is down.
    touch = await page.context.new_cdp_session(page)
    points = [{"x": spot[0], "y": spot[1]}]
    await touch.send("Input.dispatchTouchEvent", {"type": "touchStart", "touchPoints": points})
    operator.deny()
    await soon(first.done)
    second = agent.begin(*question)
    await expect(page.locator("#outcome")).to_contain_text("already been denied")
    await expect(page.locator("#others")).to_have_text("1")
    await touch.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
    await page.touchscreen.tap(*spot)

    await tap(page, "Back to requests")
    await open_request(page)
    await tap(page, "B")
    await soon(second.done)
    assert second.result().data["answer"] == "B"


async def test_denying_answering_and_pausing(page, operator, agent, hub, secret):
    url = await pair_page(page, operator)
    call = agent.begin("ask", "Go on?")
    await soon(lambda: operator.requests)
    await page.goto(f"{url}#{operator.request().id}")  # as from a notice
    await tap(page, "Deny…")
    await page.keyboard.type("Not today")
    await tap(page, "Deny")
    await soon(call.done)
    call.result().failed("policy-blocked", "Reason: Not today")

    call = agent.begin("ask", "The code?")
    await page.reload()  # a notice that is opened late
    await expect(page.locator("#message-text")).to_contain_text("already been denied")
    await page.get_by_role("link", name="See what is waiting (1)").tap()
    await open_request(page)
    await tap(page, "Pause agent")
    await soon(lambda: agent.name in operator.latest["controls"].paused_agents)
    await tap(page, "Resume agent")
    await tap(page, "Reply…")
    await expect(page.locator("#words")).to_be_empty()
    await page.keyboard.type(secret[:4])
    # The person looks at another app, and comes back to what they had typed.
    for hidden in (True, False):
        await page.evaluate(
            """(value) => {
              Object.defineProperty(document, "hidden", { value, configurable: true });
              document.dispatchEvent(new Event("visibilitychange"));
            }""",
            hidden,
        )
        await soon(lambda h=hidden: operator.latest["devices"].devices[0].connected != h)
    await page.keyboard.type(secret[4:])
    await tap(page, "Send")
    await soon(call.done)
    assert call.result().data["answer"] == secret
    rows = hub.journal("--agent", agent.name)
    assert secret not in str(rows)
    assert next(r for r in rows if r["summary"].startswith("Paused"))["by"].endswith("iPhone)")


async def test_a_handoff_leads_through_the_live_link_and_back(page, operator, agent, show):
    await pair_page(page, operator)
    show("<input autofocus>")
    call = agent.begin("handoff", "Please sign in")
    await open_request(page)
    await tap(page, "Open its page")
    await tap(page, "Take the helm")
    await tap(page, "I'm done")
    await soon(call.done)
    assert call.result().ok().data["answeredBy"] == "operator"
    await page.get_by_role("link", name="Back to requests").tap()
    await expect(page.get_by_role("heading", name="Nothing is waiting")).to_be_visible()


async def test_a_link_shows_nothing_without_a_pairing(page, browser, operator, agent, secret):
    url = await pair_page(page, operator)
    call = agent.begin("ask", secret)
    await open_request(page)
    async with await browser.new_context(**PHONE) as context:
        stranger = await context.new_page()
        await stranger.goto(page.url)
        await expect(stranger.get_by_role("heading")).to_have_text("Not paired")
        await stranger.goto(f"{url}#pair=phlink0123456789")
        await tap(stranger, "Pair")
        await expect(stranger.locator("#message-text")).to_contain_text("no longer valid")
        assert secret not in await stranger.content()

    assert secret in await page.content()
    operator.send(orders.RevokeDevice(device=operator.latest["devices"].devices[0].id))
    await expect(page.get_by_role("heading")).to_have_text("Not paired")
    assert secret not in await page.content()
    operator.deny()
    await soon(call.done)


async def test_other_sites_and_agents_cannot_reach_the_page(page, operator, agent, site, proxied):
    url = await pair_page(page, operator)
    other = await page.context.new_page()
    async with other.expect_console_message(lambda line: "frame-ancestors" in line.text):
        await other.goto(site.page(f'<iframe src="{url}"></iframe>'))
    await other.evaluate("(url) => void (window.opened = open(url))", url)
    await other.wait_for_function("opened.closed", polling=50)  # the opener has lost its hold

    local = "http://127.0.0.1:" + re.search(r"port = (\d+)", proxied[2])[1]
    for address in (url, f"{local}/phone/"):
        agent.attempt("open", address).failed("policy-blocked", "Pilothouse's own address")


async def test_values_and_prose_read_as_they_were_written(page, operator, agent, show):
    await pair_page(page, operator)
    show("<form method=post><label>חשבון <input name=n value='12 345'></label><button>Pay</button>")
    call = agent.begin("click", "button", "--reason", "✔\ufe0f due\u202e")
    await open_request(page)
    await expect(page.locator("#claims .invisible")).to_have_text(["‹U+202E›"])
    lefts = await page.locator("#facts .strong", has_text="345").evaluate(
        """(value) => [0, 3].map((at) => {
          const range = new Range();
          range.setStart(value.firstChild, at);
          range.setEnd(value.firstChild, at + 1);
          return range.getBoundingClientRect().left;
        })"""
    )
    assert lefts[0] < lefts[1]
    operator.deny()
    await soon(call.done)


async def test_a_connection_that_falls_silent_turns_the_buttons_off(page, operator, agent):
    stalled = []

    def relay(socket):
        hub = socket.connect_to_server()
        hub.on_message(lambda message: stalled or socket.send(message))

    await pair_page(page, operator)
    await page.clock.install()
    await page.route_web_socket(re.compile("socket"), relay)
    await page.reload()
    call = agent.begin("ask", "Go on?", "--choice", "Yes")
    await open_request(page)
    await expect(button(page, "Yes")).to_be_enabled()
    stalled.append(True)
    await page.clock.run_for(13_000)
    await expect(page.locator("#offline")).to_be_visible()
    await expect(button(page, "Yes")).to_have_attribute("disabled", "")
    operator.deny()
    await soon(call.done)


async def test_the_page_says_when_the_hub_is_gone_and_comes_back_with_it(page, hub):
    with operating(hub.home) as operator:
        await pair_page(page, operator)
        hub.agent("asker").begin("ask", "Still there?", "--choice", "Yes")
        await open_request(page)
    await anyio.to_thread.run_sync(hub.stop)
    await expect(page.locator("#offline")).to_be_visible()
    await expect(button(page, "Yes")).to_be_disabled()
    hub.start()
    await expect(page.locator("#outcome")).to_contain_text("That request has already")
    await expect(page.locator("#offline")).to_be_hidden()
