"""The live link's page, with a second Chromium as the person."""

import pytest
from playwright.async_api import expect

from pilothouse.protocol import orders
from tests.harness.hub import OPEN
from tests.harness.operator import operating
from tests.harness.phone import PHONE, pair_page, tap
from tests.harness.viewer import link_of
from tests.links.link_page import ROWS, click_row, give_back, middle_of, press, spot, take, tap_row

# Taps the same spot as soon as the page has changed, so that no machine is too slow for the test.
TAP_AGAIN = """(button, [x, y]) => new Promise((resolve) => {
    const where = { bubbles: true, clientX: x, clientY: y, pointerType: "touch", detail: 1 };
    new MutationObserver((_, observer) => {
        if (button.checkVisibility()) return;
        observer.disconnect();
        const target = document.elementFromPoint(x, y);
        for (const type of ["pointerdown", "pointerup", "click"])
            target.dispatchEvent(new PointerEvent(type, where));
        resolve(target.id);
    }).observe(document.body, { subtree: true, attributes: true });
    button.dispatchEvent(new PointerEvent("pointerdown", where));
    button.click();
})"""


async def test_a_person_signs_in_and_completes_a_handoff(agent, operator, show, visit, hub):
    show(f"""{ROWS}<input id=user><input id=word type=password>
        <select id=plan><option>Free<optgroup label=Old><option disabled>Pro</optgroup>
        <optgroup label=New><option>Pro</optgroup></select>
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
    await expect(page.get_by_role("listbox")).to_have_text("FreeOldProNewPro")
    await page.get_by_role("group", name="New").get_by_role("option").click()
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
    await page.keyboard.type("Ada")  # in place of the default
    await expect(page.get_by_role("button", name="OK")).to_be_enabled()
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
    page = await visit("about:blank")
    await page.add_init_script("Object.defineProperty(window, 'sessionStorage', {get() {throw 0}})")
    await page.goto(host.replace(other_site.origin, other_site.cross_site))
    frame = page.frame_locator("iframe")
    handoff = agent.begin("handoff", "Pay")
    await take(frame)
    async with page.expect_event("framenavigated"):
        await page.frames[1].evaluate("location.reload()")
    await expect(frame.get_by_role("status")).to_have_text("You have the helm")
    await press(frame, "I can't do this")
    await frame.get_by_label("Reason").fill("No card")
    await press(frame, "Send")
    handoff.result().failed("policy-blocked", "No card")
    await expect(frame.get_by_role("status")).to_have_text("Agent at the helm")


async def test_the_view_only_page_is_covered_and_ends(agent, operator, show, visit):
    url = show("<body style='background:rgb(0 128 0)'>")
    page = await visit(link_of(operator, agent.session, "view") + "/")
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
    await expect(page.get_by_role("link")).to_be_hidden()  # only a paired phone has a way back
    assert (await page.reload()).status == 404
    await expect(page.get_by_role("heading")).to_have_text("This link does not work")


async def test_no_tap_lands_on_what_has_taken_a_buttons_place(agent, operator, show, visit, hub):
    show(f"""{ROWS}<button onclick="said = confirm('Sure?')"></button>
        <script>clicks = 0; onclick = () => clicks++</script>""")
    page = await visit(link_of(operator, agent.session), **PHONE)
    handoff = agent.begin("handoff", "Sign in")
    await expect(page.locator("#handoff")).to_be_visible()

    async def double_tap(id):
        return await page.locator(id).evaluate(TAP_AGAIN, await middle_of(page.locator(id)))

    assert await double_tap("#take") == "give"
    await press(page, "Zoom")  # so that the picture is behind every card
    await expect(page.locator("#picture")).to_be_visible()
    await tap_row(page, 0)
    await expect(page.get_by_role("alertdialog")).to_be_visible()
    assert await double_tap("#accept") == "picture"
    # A press that began before the layout changed decides nothing, however long it lasts.
    await page.mouse.move(*await middle_of(done := page.locator("#done")))
    await page.mouse.down()
    await page.set_viewport_size({"width": 394, "height": 780})
    await expect(done).to_be_disabled()
    await expect(done).to_be_enabled()
    await page.mouse.up()

    assert await double_tap("#give") == "take"
    await expect(page.locator("#take")).to_be_enabled()
    assert operator.request() and not handoff.done()
    rows = [row["summary"] for row in hub.journal("--session", agent.session)]
    assert sorted(row for row in rows if "through the live link" in row) == [
        "Gave the helm back through the live link, and left the hand-off open",
        "Took the helm through the live link",
    ]
    await take(page)
    await press(page, "I'm done")
    handoff.result().ok()
    assert agent.value("[said, clicks]") == [True, 1]


async def test_a_button_that_a_card_has_covered_is_held(agent, operator, show, visit):
    show(f"""{ROWS}<button onclick="alert('Wrong code')"></button>""")
    page = await visit(link_of(operator, agent.session), **PHONE)
    handoff = agent.begin("handoff", "Sign in")
    await take(page)
    await tap_row(page, 0)
    await expect(page.locator("#accept")).to_be_enabled()
    await expect(page.locator("#done")).to_be_enabled()
    await page.evaluate(
        """new Promise((resolve) => {
          const tapAgain = () => dialog.hidden && resolve(done.click());
          new MutationObserver(tapAgain).observe(dialog, {attributes: true});
          accept.click();
        })"""
    )
    await press(page, "I can't do this")
    await press(page, "Send")
    handoff.result().failed("policy-blocked")


async def test_a_phones_bar_types_letters_with_marks(agent, operator, show, visit):
    show(f"{ROWS}<input id=word>")
    page = await visit(link_of(operator, agent.session), **PHONE)
    await take(page)
    await tap_row(page, 0)
    await expect(page.get_by_label("Type into the page")).to_be_focused()
    await page.keyboard.type("नमस्ते น้ำ कि")
    await page.keyboard.press("Backspace")
    await page.keyboard.type("👍🏽")
    await page.keyboard.press("Backspace")
    await give_back(page)
    assert agent.value("word.value.length") == len("नमस्ते น้ำ क")


async def test_a_phones_bar_and_zoom_follow_the_page(agent, operator, show, site, visit):
    popup = site.page("""<input autofocus style='margin:600px 0 0 900px'
        onkeydown='event.key == `Enter` && window.close()'>""")
    show(f"""{ROWS}<input id=word type=password oninput="value.length > 5 && first.focus()">
        <input id=first><input id=last><button onclick="window.open('{popup}')"></button>""")
    page = await visit(link_of(operator, agent.session), **PHONE)
    typing, picture = page.get_by_label("Type into the page"), page.locator("#picture")
    await take(page)
    await tap_row(page, 0)
    await expect(typing).to_have_attribute("type", "password")
    await page.keyboard.type("secre")
    assert await typing.input_value() == ""
    await page.keyboard.type("t")
    await expect(typing).to_have_attribute("type", "text")
    assert await typing.input_value() == ""
    # Nor is other text shown, since the page may have moved on to a password field meanwhile.
    await page.keyboard.type("Ada")
    await expect(page.locator("#dots")).to_have_text("•••")
    await expect(typing).to_have_css("color", "rgba(0, 0, 0, 0)")
    for row in (1, 2):  # the same field, and the next of the same width
        await typing.blur()
        assert await typing.input_value() == ""
        await tap_row(page, row)
        await expect(typing).to_be_focused()
    await tap_row(page, 3)
    await page.wait_for_function("() => document.getElementById('viewport').scrollLeft > 500")
    await tap(page, "Enter")
    await expect(page.get_by_role("tablist")).to_be_hidden()
    await expect(picture).to_be_in_viewport(ratio=0.99)
    await give_back(page)
    assert agent.value("[word.value.length, first.value.length]") == [6, 3]


async def test_keys_reach_the_page_and_the_buttons(agent, operator, show, visit):
    show(f"{ROWS}<input id=word autofocus>")
    page = await visit(link_of(operator, agent.session))
    handoff = agent.begin("handoff", "Pay")
    await expect(decline := page.locator("#decline")).to_be_visible()
    await take(page)
    await page.locator("#address").click()
    await page.keyboard.type("abx")
    await page.locator("#instruction").click()
    await page.keyboard.press("Backspace")
    await press(page, "I can't do this")
    await page.keyboard.press("Escape")
    await page.keyboard.type(" c")
    await page.keyboard.press("F6")
    await expect(decline).to_be_focused()
    await page.keyboard.press("F6")
    await page.keyboard.type("d")
    await press(page, "Release word")
    await page.keyboard.press("F6")
    for reason in ("No card", "No time"):
        await expect(decline).to_be_enabled()
        await page.keyboard.press("Enter")
        await page.keyboard.type(reason)
        await expect(page.locator("#send-reason")).to_be_enabled()
        await page.keyboard.press("Enter")
        handoff.result().failed("policy-blocked", f"Reason: {reason}")
        await expect(decline).to_be_hidden()
        if reason == "No card":
            handoff = agent.begin("handoff", "Pay")
            await expect(decline).to_be_visible()
            await decline.focus()
    assert agent.value("word.value") == "ab cd"


async def test_a_paired_phone_sees_all_of_a_handoff_and_can_go_back(new_hub, site, visit):
    new_hub.configure(OPEN)
    agent = new_hub.agent()
    agent("open", site.page("Hello"))
    page = await visit("about:blank", **PHONE)
    back = page.get_by_role("link", name="Back to requests")
    with operating(new_hub.home) as operator:
        phone_page = await pair_page(page, operator)
        agent.begin("handoff", ("Sign in as the manager, and confirm the code. " * 5)[:230])
        await page.goto(f"{phone_page}#{operator.request().id}")
        await tap(page, "Open its page")
        await expect(back).to_be_visible()
        assert await back.evaluate("link => link.href") == phone_page
        await take(page)
        await expect(back).to_be_hidden()
        for width, height in ((390, 844), (844, 390)):
            await page.set_viewport_size({"width": width, "height": height})
            await press(page, "I can't do this")
            for id in ("instruction", "done", "reason", "go-on", "send-reason"):
                await expect(page.locator(f"#{id}")).to_be_in_viewport(ratio=0.99)
            await press(page, "Go back")
        operator.send(orders.RevokeDevice(device=operator.latest["devices"].devices[0].id))
        await expect(page.get_by_role("heading")).to_have_text("This session has ended")
        await expect(back).to_be_visible()


async def test_a_passed_helm_signs_in_picks_a_date_and_copies(agent, operator, site, visit):
    page_text = f"{ROWS}<input type=date onchange='next.value = `Due ${{value}}`'><input id=next>"
    agent.attempt("open", site.locked_page(page_text, "ada", "kelp-7781"))
    operator.send(orders.TakeHelm(session=agent.session))
    operator.send(orders.OfferHelm(session=agent.session, offered=True))
    link = link_of(operator, agent.session)
    page = await visit(link, permissions=["clipboard-read", "clipboard-write"])
    await expect(page.locator("#cover-title")).to_have_text("The operator is passing you the helm")
    await take(page)
    await expect(page.locator("#sign-in")).to_contain_text(site.origin)
    await page.locator("#sign-in-name").fill("ada")
    await page.locator("#sign-in-password").fill("kelp-7781")
    await press(page, "Sign in")
    await expect(page.locator("#sign-in")).to_be_hidden()
    await page.mouse.click(*await spot(page, 390, 25))
    await page.locator("#picker-value").fill("2031-12-24")
    await press(page, "Set")
    await expect(page.locator("#picker")).to_be_hidden()
    await click_row(page, 1)
    await page.keyboard.press("Control+a")
    await page.keyboard.press("Control+c")
    await expect(page.locator("#toast")).to_have_text("Copied 14 characters.")
    assert await page.evaluate("navigator.clipboard.readText()") == "Due 2031-12-24"
