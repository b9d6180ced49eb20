"""An agent makes a commit in a real page, and the operator decides it in the console."""

import asyncio

import pytest

from tests.harness.operator import operating
from tests.harness.waiting import eventually

FORM = """<title>Basket</title><form method=post action=/order><h1>Your order</h1><p>Total: € 48.50
<p><label>Street <input name=street value="1 Quay Road"></label>
<p><button id=pay>Pay now</button> <button id=gift formaction=/order?gift>Send as a gift</button>
</form>"""
SCRIPTED = """<title>Basket</title><p>Total: € 48.50 <button type=button id=pay
onclick="fetch('/order', {method: 'POST', body: 'street=Quay'})">Onward</button>"""
SELECT = """<title>Basket</title><body style="background: #ddeeff"><form method=post action=/order>
<h1>Your order</h1><label>State <select name=state onchange="this.form.submit()">
<option>open<option>paid</select></label></form>"""


@pytest.fixture
def received(site):
    """Give a function that counts the orders which the site has received."""
    site.page("Thank you", "/order")
    return lambda: len(site.hits_on("/order"))


async def test_a_submit_button_is_shown_on_its_page_before_it_is_pressed(
    open_console, site, received
):
    console = await open_console((80, 24))
    await console.open("<h1>Another page</h1>", session="first")
    await console.open(FORM)
    await console.sees("Another page")
    call = console.start("click", "#pay")
    await console.sees("▶Pay now◀", "Total: € 48.50", "Street: 1 Quay Road", "Nothing has been")
    await console.sees(f"POST {site.origin}/order", "─ Timeline", "y Approve")
    await console.ready()
    assert "Another page" not in console.text and not received()
    await console.press("y")
    (await call).ok()
    assert received() == 1


async def test_a_scripts_request_is_shown_as_held(console, received):
    await console.open(SCRIPTED)
    call = console.start("click", "#pay")
    await console.sees("▶Onward◀", "street: Quay", "its request is held, not sent")
    await console.decide("n")
    assert (await call).category == "policy-blocked" and not received()


async def test_a_console_that_opens_while_a_navigation_is_held_shows_the_page(
    open_console, console_agent, site, received
):
    console_agent("open", site.page(SELECT))
    call = console_agent.begin("select", "select", "paid")
    with operating(console_agent.hub.home) as person:
        eventually(lambda: person.requests)
    console = await open_console()
    await console.sees('select "State"', ": paid", "its request is held", "Picture only", "▶", "◀")
    await console.decide("y")
    await console.sees("Thank you")
    (await asyncio.wrap_future(call)).ok()
    assert received() == 1


async def test_s_allows_one_control_and_trusting_the_site_allows_the_others(console, received):
    console.skip_frames()
    for control, keys in (("#pay", ["s"]), ("#gift", ["S", "enter"])):
        await console.open(FORM)
        call = console.start("click", control)
        await console.decide(*keys)
        (await call).ok()
        await console.open(FORM)
        await console.call("click", control)
    await console.open(SCRIPTED, session="second")
    await console.call("click", "#pay", session="second")
    await console.until(lambda: received() == 5)
    await console.press("g")
    await console.sees(': button "Pay now"', "make changes on http://127.0.0.1")


@pytest.mark.parametrize(
    ("key", "row"), [("D", "✕ never     make changes on http"), ("K", "⊘ read-only make no change")]
)
async def test_a_lasting_refusal_holds_until_it_is_revoked(console, received, key, row):
    console.skip_frames()
    await console.open(FORM)
    call = console.start("click", "#pay")
    await console.decide(key)
    assert (await call).category == "policy-blocked"
    assert (await console.start("click", "#pay")).category == "policy-blocked"
    await console.press("g")
    await console.sees(row)
    await console.press("x")
    await console.sees("No grants")
    await console.press("escape")
    call = console.start("click", "#pay")
    await console.ready()
    assert not received()
    await console.press("y")
    (await call).ok()
    assert received() == 1


async def test_a_step_that_waited_for_the_helm_finds_the_session_read_only(console, received):
    console.hub.configure('[policy]\npreset = "open"')
    await console.open(FORM)
    await console.sees("policy open")
    await console.take_helm()
    call = console.start("click", "#pay")
    await console.until(lambda: any("#pay" in row.summary for row in console.app.hub.feed.values()))
    await console.press("ctrl+o")
    await console.sees("⊘ read-only")
    assert (await call).category == "policy-blocked" and not received()


async def test_the_config_files_rules_are_listed(console):
    console.hub.configure('[[policy.rules]]\neffect = "commit"\nagent = "ada"\ndecision = "deny"')
    await console.press("g")
    await console.sees("✕ deny      make changes on every site", "ada", "rule 1", "○ preset")
