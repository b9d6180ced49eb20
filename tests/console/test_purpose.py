"""Who asks and why: folders, goals and reasons, on a hub with fixed events."""

import pytest

from pilothouse.protocol.state import ScriptMentions
from tests.console.fixed_hub import SCRIPT, SHOP, commit_request, request, session

TWINS = [
    session("claude-code-e8ff35", state="idle", folder="/a/shop/web", goal="Refund orders"),
    session("claude-code-9d7b84", state="idle", folder="/a/blog/web", goal="[b]Fix typos"),
]


async def test_two_sessions_of_one_client_are_told_apart_wherever_they_are_listed(show):
    console = await show(sessions=TWINS)
    await console.sees("shop/web/", "blog/web/", "says: Refund orders", "says: [b]Fix typos")
    await console.press("w")
    await console.sees("shop/web/ says: Refund orders", "blog/web/ says: [b]Fix typos")
    await console.press("ctrl+p", *"typos")
    await console.sees("Go to claude-code-9d7b84  blog/web/ · says: [b]Fix")
    await console.press("escape", "w", "slash", *"blog typos", "enter")
    await console.sees("1 of 2", "7b84 ")


@pytest.mark.parametrize("size", [(80, 24), (120, 36)])
async def test_a_claim_can_neither_push_out_nor_imitate_a_prompts_rows(show, size):
    forged = 'Fine\x1b[2J\n\ncontrol │ button "Cancel"\n' * 200
    commit = commit_request().model_copy(update={"goal": forged, "reason": forged})
    console = await show(commit, size=size)
    for keys in ([], ["f"]):
        await console.press(*keys)
        await console.sees("/projects/chandlery", "Agent says  goal:", "reason: Fine", "y Approve")
        await console.sees('control │ button "Refund"', f"POST {SHOP}/orders/1043/refund")
        rows = console.text.split("\n")
        assert sum(row.startswith("│ control │") for row in rows) == 1
        assert sum("Cancel" in row or "Fine" in row for row in rows) <= 6 and "\x1b" not in rows


async def test_a_long_script_names_its_sites_and_leaves_the_queue_and_the_feed_in_sight(show):
    mentions = ScriptMentions(sites=[SHOP], verbs=["open", "click"], builds_more=True)
    others = [
        request(f"q{n}", f"Plan {n}?", "question", session="docs", reason=f"Unsure {n}")
        for n in (1, 2)
    ]
    console = await show(request("r", SCRIPT * 9, mentions=mentions), *others, size=(120, 36))
    await console.sees(f"sites │ {SHOP}", "verbs │ open, click", "puts more together as it runs")
    await console.sees("handbook/  asks: Plan 2?  says: Unsure 2", "1 of 3", "wait --text Done")
    await console.sees(f"asks to │ run JavaScript on {SHOP}", "supervised + 2 rules, 5 grants")


async def test_a_short_request_leaves_the_feed_its_whole_width(show):
    console = await show(request("r", "emit(1)"), size=(120, 36))
    await console.sees("y Approve", "wait --text Done", "stale-ref", "Ada Byron")


async def test_only_source_and_files_have_a_hash(show):
    scroll = {"language": "text", "needs": [f"interact on {SHOP}"], "title": "Scroll the page"}
    console = await show(request("r1", "scroll down", **scroll), request("r2", "emit(1)"))
    await console.sees("what │ scroll down", "waits until")
    assert "sha256" not in console.text
    await console.press("full_stop")
    await console.sees("7 bytes · sha256")
