"""Filters, the way to the next request, the palette, help and the mouse."""

from pilothouse_tui.main.help import TOPICS
from tests.harness.console import GIVE_BACK


async def test_a_filter_narrows_its_pane_and_no_letter_of_it_decides(open_console):
    console = await open_console((140, 24))
    await console.open("<title>Navy yard</title>", session="docks")
    await console.open(
        "<title>Prices</title><button>Save</button><a href=/>Leave</a>", session="shop"
    )
    await console.call("snapshot", "-i", session="shop")
    call = console.start("eval", "6 * 7", session="shop")
    await console.ready()
    console.burst("slash", *"NAVX", "backspace", *"Y", "space", "y")
    await console.sees("1 of 2 /NAVY y")
    # A request that takes the whole screen must not take the keys from the filter.
    await console.resize(140, 14)
    await console.until(lambda: "Sessions" not in console.text)
    await console.press(*"ard")
    await console.sees("NAVY yard")
    await console.resize(140, 24)
    await console.press("enter")
    await console.sees("1 of 2", "Clear filter", "Navy yard")
    assert not call.done()

    await console.press("full_stop")  # its session is one that the filter hides
    await console.sees("─ Sessions ─", "▎shop")
    await console.press("tab", "slash", *"snapshot", "enter")
    await console.sees("Timeline 1 of")
    await console.press("i", "slash", *"save", "enter")
    await console.sees('button "Save"')
    assert "Leave" not in console.text
    await console.press("escape")
    await console.sees('link "Leave"')


async def test_the_next_request_is_one_key_away_and_leads_back(console):
    await console.open("<title>Orders</title>")
    first = console.start("ask", "Which plan?", "--choice", "Monthly", "--choice", "Yearly")
    await console.sees("Which plan?")
    second = console.start("ask", "Which boat?", session="other")
    await console.sees("2 waiting")
    await console.press("h", "slash", *"plan", "enter", "ctrl+n")
    await console.sees("› Review", "Which plan?")
    await console.press("full_stop")
    await console.sees("Which boat?")
    await console.decide("n")
    assert not (await second)["success"]
    await console.sees("› Timeline", "/plan")

    await console.press("escape", "escape", "g")
    await console.click_on("[.] Request")
    await console.sees("› Review")
    await console.ready()
    await console.click_on("Yearly", times=2)
    assert "Yearly" in (await first).text
    await console.sees("› Grants")


async def test_sessions_of_one_client_are_told_apart_and_the_page_follows_the_queue(open_console):
    console = await open_console((80, 24))
    names = [f"claude-code-{end}" for end in ("a1a1a1", "b2b2b2", "c3c3c3")]
    for name in names:
        await console.open(f"Page of {name}", session=name)
    await console.sees("…a1a1a1", "…b2b2b2", "…c3c3c3", "✓ Opened")
    for waiting, name in enumerate(reversed(names), 1):
        console.start("eval", "1 +\n2 +\n3 +\n4", session=name)
        await console.sees(f"{waiting} waiting")
    # The previews give way, so a script of this length leaves room for the page.
    await console.sees("y Approve", "1 of 3", "…1a1a1 ◆ needs you", f"Page of {names[0]}")
    await console.click_on("[.] Show its page")
    await console.sees(f"Page of {names[2]}", "1 of 3", "[.] Next")
    await console.decide("n")
    await console.sees(f"Page of {names[1]}", "1 of 2")

    await console.press("down")  # an operator who has turned to another session stays there
    await console.decide("n")
    await console.sees("1 waiting", "Show its page", f"Page of {names[2]}")


async def test_the_palette_help_and_mouse_follow_what_is_selected(console):
    await console.open("<title>First tab</title>Page alpha")
    await console.call("tab", "new", console.page("<title>Second tab</title>Page beta"))
    await console.open("<title>[/x] Elsewhere</title>Page gamma", session="other")
    await console.click_on("First tab")
    await console.sees("Page alpha")

    await console.press("ctrl+p")
    await console.sees("Take helm", "Pause all", "Go to other", "· [/x] Elsewhere")
    assert not any(text in console.text for text in ("Cancel call", "Approve", "Resume"))
    await console.press(*"elsewhere")
    await console.until(lambda: "Go to other" in console.text and "Pause all" not in console.text)
    await console.press("enter")
    await console.sees("Page gamma")
    await console.click_on("p Pause")
    await console.sees("p Resume")
    await console.click_on("p Resume")

    for keys, topic in ((["tab"], "Timeline"), (["g"], "Grants"), (["escape", "v"], "Large view")):
        await console.press(*keys, "question_mark")
        await console.sees(f"▎{topic}", TOPICS[topic].about[:30])
        await console.click_on("Pilothouse")  # beside the dialog
        await console.until(lambda: "─ Help" not in console.text)
    await console.take_helm()
    await console.press("f1")
    await console.sees("▎At the helm", "ctrl+]")
    await console.press("home")
    for topic in TOPICS:  # each key that it names must exist
        await console.sees(f"▎{topic}", TOPICS[topic].about[:30])
        await console.press("down")
    await console.press(GIVE_BACK)
