"""Filters, the way to the next request, the palette, help and the mouse."""

from pilothouse_tui.features.help.topics import TOPICS
from tests.console.desk import GIVE_BACK


async def test_a_filter_narrows_its_pane_and_no_letter_of_it_decides(sit_down):
    desk = await sit_down((140, 24))
    await desk.open("<title>Navy yard</title>", session="docks")
    await desk.open("<title>Prices</title><button>Save</button><a href=/>Leave</a>", session="shop")
    await desk.call("snapshot", "-i", session="shop")
    call = desk.start("eval", "6 * 7", session="shop")
    await desk.ready()
    desk.burst("slash", *"NAVX", "backspace", *"Y", "space", "y")
    await desk.sees("1 of 2 /NAVY y")
    # A request that takes the whole screen must not take the keys from the filter.
    await desk.resize(140, 14)
    await desk.until(lambda: "Sessions" not in desk.text)
    await desk.press(*"ard")
    await desk.sees("NAVY yard")
    await desk.resize(140, 24)
    await desk.press("enter")
    await desk.sees("1 of 2", "Clear filter", "Navy yard")
    assert not call.done()

    await desk.press("full_stop")  # its session is one that the filter hides
    await desk.sees("─ Sessions ─", "▎shop")
    await desk.press("tab", "slash", *"snapshot", "enter")
    await desk.sees("Activity 1 of")
    await desk.press("i", "slash", *"save", "enter")
    await desk.sees('button "Save"')
    assert "Leave" not in desk.text
    await desk.press("escape")
    await desk.sees('link "Leave"')


async def test_the_next_request_is_one_key_away_and_leads_back(desk):
    await desk.open("<title>Orders</title>")
    first = desk.start("ask", "Which plan?", "--choice", "Monthly", "--choice", "Yearly")
    await desk.sees("Which plan?")
    second = desk.start("ask", "Which boat?", session="other")
    await desk.sees("2 waiting")
    await desk.press("h", *"plan.", "ctrl+n")
    await desk.sees("› Review", "Which plan?")
    await desk.press("full_stop")
    await desk.sees("Which boat?")
    await desk.decide("n")
    assert not (await second)["success"]
    await desk.sees("› History", "plan.")

    await desk.press("escape", "g")
    await desk.click_on(". Request")
    await desk.sees("› Review")
    await desk.ready()
    await desk.click_on("Yearly", times=2)
    assert "Yearly" in (await first).text
    await desk.sees("› Grants")


async def test_sessions_of_one_client_are_told_apart_and_the_page_follows_the_queue(sit_down):
    desk = await sit_down((80, 24))
    names = [f"claude-code-{end}" for end in ("a1a1a1", "b2b2b2", "c3c3c3")]
    for name in names:
        await desk.open(f"Page of {name}", session=name)
    await desk.sees("…c3c3c3 ✓ open")
    for waiting, name in enumerate(reversed(names), 1):
        desk.start("eval", "1 +\n2 +\n3 +\n4", session=name)
        await desk.sees(f"{waiting} waiting")
    # The previews give way, so a script of this length leaves room for the page.
    await desk.sees("y Approve", "1 of 3", "…1a1a1 ◆ needs you", f"Page of {names[0]}")
    await desk.click_on(". Show its page")
    await desk.sees(f"Page of {names[2]}", "1 of 3", ". Next")
    await desk.decide("n")
    await desk.sees(f"Page of {names[1]}", "1 of 2")

    await desk.press("down")  # an operator who has turned to another session stays there
    await desk.decide("n")
    await desk.sees("1 waiting", "Show its page", f"Page of {names[2]}")


async def test_the_palette_help_and_mouse_follow_what_is_selected(desk):
    await desk.open("<title>First tab</title>Page alpha")
    await desk.call("tab", "new", desk.page("<title>Second tab</title>Page beta"))
    await desk.open("<title>[/x] Elsewhere</title>Page gamma", session="other")
    await desk.click_on("First tab")
    await desk.sees("Page alpha")

    await desk.press("ctrl+p")
    await desk.sees("Take helm", "Pause all", "Go to other", "· [/x] Elsewhere")
    assert not any(text in desk.text for text in ("Cancel call", "Approve", "Resume"))
    await desk.press(*"elsewhere")
    await desk.until(lambda: "Go to other" in desk.text and "Pause all" not in desk.text)
    await desk.press("enter")
    await desk.sees("Page gamma")
    await desk.click_on("p Pause")
    await desk.sees("p Resume")
    await desk.click_on("p Resume")

    for keys, topic in ((["tab"], "Activity"), (["g"], "Grants"), (["escape", "v"], "Large view")):
        await desk.press(*keys, "question_mark")
        await desk.sees(f"▎{topic}", TOPICS[topic].about[:30])
        await desk.click_on("Pilothouse")  # beside the dialog
        await desk.until(lambda: "─ Help" not in desk.text)
    await desk.take_helm()
    await desk.press("f1")
    await desk.sees("▎At the helm", "ctrl+]")
    await desk.press("home")
    for topic in TOPICS:  # each key that it names must exist
        await desk.sees(f"▎{topic}", TOPICS[topic].about[:30])
        await desk.press("down")
    await desk.press(GIVE_BACK)
