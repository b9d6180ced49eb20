"""The live link's page, with a second Chromium as the person."""

import pytest
from playwright.async_api import async_playwright, expect

from pilothouse.browser.launch.executable import find_browser
from pilothouse.protocol import orders
from tests.harness.viewer import link_of
from tests.harness.waiting import PATIENCE

PHONE = {"viewport": {"width": 390, "height": 780}, "has_touch": True, "is_mobile": True}
# Rows of 50 pixels, so that a test knows where each control is.
ROWS = "<style>body{margin:0;height:3000px}body>*{display:block;height:50px;width:400px;"
ROWS += "box-sizing:border-box;margin:0;border:0}</style>"

expect.set_options(timeout=PATIENCE * 1000)


@pytest.fixture(scope="module")
async def browser(anyio_backend):
    async with async_playwright() as playwright:
        yield await playwright.chromium.launch(executable_path=find_browser())


@pytest.fixture
async def visit(browser):
    """Opens a URL as the person. No test passes if the page had an error or broke its CSP."""
    contexts, errors = [], []

    async def visit(url, **options):
        contexts.append(context := await browser.new_context(**options))
        page = await context.new_page()
        page.on("pageerror", lambda error: errors.append(error.message))
        page.on("console", lambda line: "Policy" in line.text and errors.append(line.text))
        await page.goto(url)
        return page

    yield visit
    for context in contexts:
        await context.close()
    assert not errors


async def press(page, name):
    await page.get_by_role("button", name=name, exact=True).click()


async def take(page):
    await press(page, "Take the helm")
    await expect(page.get_by_role("status")).to_have_text("You have the helm")
    await expect(page.locator("#picture")).to_be_visible()


async def give_back(page):
    await press(page, "Give it back")
    await expect(page.get_by_role("status")).to_have_text("Agent at the helm")


async def spot(page, x, y):
    """Where a point of the agent's page is on the person's screen."""
    box = await page.locator("#picture").bounding_box()
    scale = box["width"] / 1280
    return box["x"] + x * scale, box["y"] + y * scale


async def click_row(page, row):
    await page.mouse.click(*await spot(page, 100, 50 * row + 25))


async def test_a_person_signs_in_and_completes_a_handoff(agent, operator, show, visit, hub):
    show(f"""{ROWS}<input id=user><input id=word type=password>
        <select id=plan><option>Free<option disabled>Gone<option>Pro</select>
        <textarea id=note></textarea>""")
    link = link_of(operator, agent.session)
    page = await visit(link, permissions=["clipboard-read", "clipboard-write"])
    handoff = agent.begin("handoff", "Sign in <b>please</b>")
    await expect(page.locator("#instruction")).to_have_text("Sign in <b>please</b>")
    await take(page)
    assert await page.locator("#picture").evaluate("c => [c.width, c.height]") == [1280, 720]
    await click_row(page, 0)
    await page.keyboard.type("wrong")
    await page.keyboard.press("ControlOrMeta+a")
    await page.keyboard.type("Zoë+1 x")
    await page.keyboard.press("Backspace")
    ime = await page.context.new_cdp_session(page)
    draft = {"text": "にほん", "selectionStart": 3, "selectionEnd": 3}
    await ime.send("Input.imeSetComposition", draft)
    await ime.send("Input.insertText", {"text": "日本"})
    await page.keyboard.press("Tab")
    await page.keyboard.type("correct-horse")
    await click_row(page, 2)
    await page.get_by_role("option", name="Pro").click()
    await expect(page.get_by_role("listbox")).to_be_hidden()
    await click_row(page, 3)
    await page.evaluate("navigator.clipboard.writeText('two\\nlines')")
    await page.keyboard.press("ControlOrMeta+v")
    await page.mouse.move(*await spot(page, 600, 300))
    await page.mouse.wheel(0, 400)
    await expect(page.get_by_role("button", name="word", exact=True)).to_be_disabled()
    await press(page, "Release user")
    await press(page, "Release note")
    await press(page, "I'm done")

    assert handoff.result().ok().data["status"] == "done"
    values = agent.value("[user, word, plan, note].map((field) => field.value)")
    assert values == ["Zoë+1 日本", "[REDACTED]", "Pro", "two\nlines"]
    assert agent.value("word.value.length") == len("correct-horse")
    assert agent.value("scrollY") >= 400
    rows = hub.journal("--session", agent.session)
    assert {(row["kind"], row["outcome"]) for row in rows if "live link" in (row["by"] or "")} == {
        ("helm", "taken"),
        ("helm", "returned"),
        ("request", "done"),
    }
    assert "correct-horse" not in str(rows)


async def test_dialogs_popups_and_framed_selects(agent, operator, show, site, visit):
    popup = site.page(
        f"<title>Popup</title>{ROWS}<button onclick='opener.popped=true;window.close()'>"
    )
    inner = site.page(
        f"{ROWS}<select onchange='parent.postMessage(value, `*`)'><option>A<option>B</select>"
    ).replace(site.origin, site.cross_site)
    show(f"""{ROWS}<button onclick="said = prompt('Your <name>?', 'nobody')"></button>
        <button onclick="window.open('{popup}')"></button><iframe src="{inner}"></iframe>
        <script>onmessage = (event) => (chosen = event.data)</script>""")
    page = await visit(link_of(operator, agent.session))
    await take(page)
    await click_row(page, 0)
    await expect(page.get_by_role("alertdialog")).to_contain_text("Your <name>?")
    await page.get_by_label("Your answer").fill("Ada")
    await page.keyboard.press("Enter")
    await expect(page.get_by_role("alertdialog")).to_be_hidden()
    await click_row(page, 1)
    await expect(page.get_by_role("tab", selected=True)).to_have_text("Popup")
    await expect(page.locator("#address")).to_have_text(popup)
    await click_row(page, 0)
    await expect(page.get_by_role("tablist")).to_be_hidden()
    await click_row(page, 2)
    await page.get_by_role("option", name="B").click()
    await expect(page.get_by_role("listbox")).to_be_hidden()
    await page.reload()
    await expect(page.get_by_role("status")).to_have_text("You have the helm")
    await press(page, "Release Your <name>?")
    await page.keyboard.press("Control+]")
    await expect(page.get_by_role("status")).to_have_text("Agent at the helm")
    assert agent.value("[said, popped, chosen]") == ["Ada", True, "B"]


async def test_the_page_warns_of_an_agents_code_before_any_key(agent, operator, show, visit):
    show(f"{ROWS}<input id=tan autofocus>")
    agent("fill", "#tan", "to ")
    agent("eval", "onkeydown = (event) => (document.title += event.key)")
    page = await visit(link_of(operator, agent.session))
    await take(page)
    await expect(page.get_by_role("alertdialog")).to_contain_text("code has run")
    await click_row(page, 0)
    await expect(page.get_by_text("That was not sent")).to_be_visible()
    await press(page, "Reload it clean")
    await expect(page.get_by_role("alertdialog")).to_be_hidden()
    await click_row(page, 0)
    await page.keyboard.type("Kiel")
    await give_back(page)
    assert agent.value("[document.title, tan.value.length]") == ["Test", 7]


async def test_on_a_phone(agent, operator, show, visit):
    show(f"""{ROWS}<input id=city><input id=code autocomplete=one-time-code inputmode=numeric>""")
    page = await visit(link_of(operator, agent.session), **PHONE)
    phone = await page.context.new_cdp_session(page)
    picture, typing = page.locator("#picture"), page.get_by_label("Type into the page")

    async def swipe(*fingers):
        for step in range(6):
            points = [{"x": x + dx * step, "y": y + dy * step} for x, y, dx, dy in fingers]
            kind = "touchMove" if step else "touchStart"
            await phone.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
        await phone.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})

    await take(page)
    assert await page.evaluate("document.documentElement.scrollWidth") == 390
    await page.touchscreen.tap(*await spot(page, 100, 25))
    await expect(typing).to_be_focused()
    assert (await picture.bounding_box())["width"] > 1000  # zoomed in on the field
    for draft in ("O", "Ols", "Olso"):  # a phone composes each word, and then corrects it
        caret = {"selectionStart": len(draft), "selectionEnd": len(draft)}
        await phone.send("Input.imeSetComposition", {"text": draft, **caret})
    await phone.send("Input.insertText", {"text": "Oslo"})
    await page.get_by_role("button", name="Release city").tap()
    await page.get_by_role("button", name="Tab").tap()
    await expect(typing).to_have_attribute("type", "password")
    await expect(typing).to_have_attribute("inputmode", "numeric")
    await phone.send("Input.insertText", {"text": "4815162"})
    await page.get_by_role("button", name="Backspace").tap()
    await swipe((50, 300, 28, 0), (350, 300, -28, 0))
    assert (await picture.bounding_box())["width"] < 390
    await swipe((*await spot(page, 640, 600), 0, -20))
    await give_back(page)
    assert agent.value("[city.value, code.value.length, scrollY > 200]") == ["Oslo", 6, True]
    assert "481516" not in str(agent("get", "value", "#code"))


async def test_a_framed_link_can_fail_a_handoff(agent, operator, show, other_site, visit):
    show("Hello")
    link = link_of(operator, agent.session)
    host = other_site.page(f'<iframe src="{link}" width=900 height=600></iframe>')
    page = await visit(host.replace(other_site.origin, other_site.cross_site))
    frame = page.frame_locator("iframe")
    handoff = agent.begin("handoff", "Pay")
    await take(frame)
    await press(frame, "I can't do this")
    await frame.get_by_label("Reason").fill("No card")
    await press(frame, "Send")
    handoff.result().failed("policy-blocked", "No card")
    await expect(frame.get_by_role("status")).to_have_text("Agent at the helm")


async def test_the_view_only_page_is_covered_and_ends(agent, operator, show, visit):
    url = show("<body style='background:rgb(0 128 0)'>")
    page = await visit(link_of(operator, agent.session, "view"))
    picture = page.locator("#picture")
    await expect(picture).to_be_visible()
    colour = await picture.evaluate("c => [...c.getContext('2d').getImageData(9, 9, 1, 1).data]")
    assert colour == pytest.approx([0, 128, 0, 255], abs=4)
    await expect(page.get_by_role("button", name="Take the helm")).to_be_hidden()
    operator.send(orders.TakeHelm(session=agent.session))
    await expect(page.get_by_role("heading")).to_have_text("Someone else has the helm")
    assert url not in await page.content()
    operator.send(orders.ReturnHelm(session=agent.session))
    await expect(picture).to_be_visible()
    agent("close")
    await expect(page.get_by_role("heading")).to_have_text("This session has ended")
    assert (await page.reload()).status == 404
    await expect(page.get_by_role("heading")).to_have_text("This link does not work")
