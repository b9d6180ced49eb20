"""The summary that an operator sees on coming back."""

import pytest

from pilothouse.protocol.orders import SummarizeAway
from pilothouse_tui.features.timeline import presence
from pilothouse_tui.textual_internals import app_context
from tests.harness.console import GIVE_BACK
from tests.harness.operator import operating
from tests.harness.waiting import eventually

AWAY = "While you were away"
FORM = """<title>Basket</title><form method=post action=/order>
<label>Street <input name=street value="1 Quay Road"></label><button>Pay now</button></form>"""


@pytest.fixture
def empty_hub(new_hub):
    """On a shared hub, an earlier test's waiting call could end, and be counted here."""
    return new_hub.start()


@pytest.fixture(autouse=True)
def quick_ticks(monkeypatch):
    monkeypatch.setattr(presence, "TICK_SECONDS", 0.05)


def unseen(hub):
    """Count the changes, missed requests and failures that no operator has seen."""
    with operating(hub.home) as person:
        away = person.send(SummarizeAway()).away
    return len(away.changes), len(away.missed), len(away.failures)


async def press_on_summary(console, *keys):
    await console.sees(AWAY)
    await console.until(lambda: console.app.screen.takes_keys)
    await console.press(*keys)


async def ticks_pass(console):
    """Wait until the console has had several chances to show a summary or to mark it."""
    ticks = []
    with app_context(console.app):
        timer = console.app.set_interval(presence.TICK_SECONDS, lambda: ticks.append(1))
    await console.until(lambda: len(ticks) > 5)
    timer.stop()


async def test_a_console_opens_on_what_happened_and_no_key_of_that_decides(
    open_console, console_agent, site
):
    hub = console_agent.hub
    site.page("Thank you", "/order")
    console_agent("open", site.page(FORM))
    with operating(hub.home) as person:
        paying = console_agent.begin("click", "button", reason="The rope is needed")
        person.approve()
        paying.result().ok()
    console_agent.attempt("get", "text", "@e99")
    hub.configure("[policy]\nexpire_seconds = 0.2")
    console_agent.attempt("eval", "'too late'")
    eventually(lambda: unseen(hub) == (1, 1, 1))
    hub.configure("")
    console_agent.attempt("eval", "'waits'")

    observer = await open_console(read_only=True, away_summary=True)
    await press_on_summary(observer, "escape")
    await observer.sees("─ Sessions")
    await ticks_pass(observer)
    assert unseen(hub) == (1, 1, 1)

    console = await open_console((80, 30), away_summary=True)
    await console.sees(AWAY, "Δ 1 change · ◇ 1 missed request · ✕ 1 failure", "1 request waits now")
    await console.sees("1 missed request: nobody answered")
    await console.sees('Clicked "Pay now"', "1 Quay Road", "“The rope is needed”", "allowed by")
    assert "denied" not in console.text
    await press_on_summary(console, "y", "n", "down", "enter")
    await console.sees("› Timeline", "◇ missed")
    assert unseen(hub) == (1, 1, 1)
    await console.press("escape")
    await console.sees(AWAY)
    console.burst("escape", "y")
    await console.until(lambda: unseen(hub) == (0, 0, 0))
    assert len(console.app.hub.requests) == 1
    await console.decide("n")
    await console.until(lambda: not console.app.hub.requests)


async def test_a_denial_is_listed_but_is_no_news_and_a_failed_change_is_no_change(
    open_console, console_agent, site
):
    hub = console_agent.hub
    console_agent("open", site.page(FORM))  # nothing answers at /order
    console_agent("fill", "[name=street]", "2 New Quay")
    with operating(hub.home) as person:
        paying = console_agent.begin("click", "button")
        person.deny("Wrong street")
        paying.result()
        observer = await open_console((80, 40), read_only=True, away_summary=True)
        await observer.until(lambda: not observer.app.presence.is_away)
        assert AWAY not in observer.text
        paying = console_agent.begin("click", "button")
        person.approve()
        paying.result()
    eventually(lambda: unseen(hub) == (0, 0, 1))
    await observer.sees("⊖ Click", "✕ change failed: HTTP 404 · allowed by")
    assert "Δ" not in observer.text

    console = await open_console((80, 40), away_summary=True)
    await console.sees(AWAY, "⊖ 1 denial · ✕ 1 failure", "denied by: ", "“Wrong street”")
    await console.sees("not sent: Street: 2 New Quay", "problem: HTTP 404", "tried: Street: 2 New")
    assert console.text.count("allowed by: ") == 1 and "asked: " not in console.text
    await press_on_summary(console, "down", "enter")
    await console.sees("✕ change failed", "allowed, but failed")


async def test_an_idle_console_sums_up_but_not_over_typing_or_the_helm(open_console, monkeypatch):
    console = await open_console(away_summary=True)
    console.skip_frames()
    hub = console.hub
    # A picture that arrives after its row was seen makes that row new again.
    hub.configure("[timeline]\npictures = false")
    await console.open("<title>Basket</title>")
    await console.open("<title>Aside</title>", session="aside")

    async def fail():
        await console.start("get", "text", "@e99", session="aside")

    await fail()
    await ticks_pass(console)
    assert AWAY not in console.text and unseen(hub) == (0, 0, 1)
    await console.press("up")
    await console.until(lambda: unseen(hub) == (0, 0, 0))

    for begin, shown, end in (("slash", "Filter", "escape"), ("t", "THE HELM", GIVE_BACK)):
        monkeypatch.setattr(presence, "AWAY_SECONDS", 300)
        await console.press(begin)
        await console.sees(shown)
        monkeypatch.setattr(presence, "AWAY_SECONDS", 0)
        await ticks_pass(console)
        await fail()
        await ticks_pass(console)
        monkeypatch.setattr(presence, "AWAY_SECONDS", 300)
        await console.press("a")  # the operator is back, but has not seen it yet
        await ticks_pass(console)
        assert AWAY not in console.text and unseen(hub) == (0, 0, 1)
        await console.press(end)
        await console.sees(AWAY, "1 failure")
        await fail()
        await console.sees("2 failures")
        await press_on_summary(console, "escape")
        await console.until(lambda: unseen(hub) == (0, 0, 0))


@pytest.mark.parametrize("by_key", [True, False])
async def test_quitting_marks_only_what_an_operator_was_there_for(
    open_console, monkeypatch, by_key
):
    monkeypatch.setattr(presence, "TICK_SECONDS", 3600)
    console = await open_console(away_summary=True)
    await console.until(lambda: not console.app.presence.is_away)
    await console.start("get", "text", "@e99")
    if by_key:
        await console.quit("q")
    else:  # as when its terminal closes
        await console.leave()
    assert unseen(console.hub) == (0, 0, int(not by_key))
