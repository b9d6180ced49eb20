"""Script mode through the hub. The sandbox's own limits are tested beside it."""

import json

import pytest

from pilothouse.protocol import orders
from tests.harness.waiting import eventually


def calling(*rows):
    return "".join(f"emit(await browser({{args: {json.dumps(row)}}}));\n" for row in rows)


def script_sessions(hub):
    return [each for each in hub.status()["sessions"] if each["name"].startswith("script-")]


def test_one_approval_covers_the_calls_in_a_throwaway_session(hub, agent, operator, site, policy):
    url = site.page(
        "<script>document.title = document.cookie || 'clean'; document.cookie = 'a=1'</script>"
    )
    agent("open", url)
    source = calling(["open", url], ["eval", "document.title"], ["get", "value", "html"])
    call = agent.begin(script=source)
    assert operator.request().body == source and len(site.hits_on(url)) == 1
    mentions = operator.request().mentions
    assert (mentions.sites, mentions.verbs) == ([site.origin], ["open", "eval", "get value"])
    operator.approve()
    result = call.result().ok()
    _, title, failed = result.data
    assert title["data"]["result"] == "clean"
    assert (failed["ok"], failed["failureCategory"]) == (False, "upstream-error")
    assert result.details["scriptRun"] == {
        "callCount": 3,
        "emitCount": 3,
        "successfulCallCount": 2,
        "failedCallCount": 1,
        "preDispatchRejectedCallCount": 0,
    }
    assert result.details["scriptSession"]["cleanup"] == "closed" and not script_sessions(hub)
    rows = hub.journal("--session", result.details["sessionName"])
    calls = [row for row in rows if row["kind"] == "call"]
    assert [row["parent"] for row in calls] == [None] + [calls[0]["id"]] * 3


def test_an_inner_call_gives_its_own_reason(hub, agent):
    source = 'await browser({args: ["get", "url"], reason: "Where am I?"})'
    session = agent.call({"script": source, "reason": "Look around"}).details["sessionName"]
    rows = hub.journal("--session", session)
    assert [row["reason"] for row in rows] == ["Look around", "Where am I?"]


def test_a_rule_still_denies_an_inner_call(agent, site, policy):
    policy("open", {"effect": "fetch", "decision": "deny"})
    agent.call({"script": calling(["read", site.origin])}).failed("policy-blocked", "Rule 1")
    assert not site.hits


@pytest.mark.parametrize(
    "row",
    [
        ["close"],
        ["batch", "open"],
        ["script", "1"],
        ["session", "list"],
        ["state", "save", "a.json"],
        ["auth", "login", "a"],
        ["confirm", "c_1"],
        ["connect", "9222"],
        ["--session", "other", "open"],
        ["--profile", "p", "open"],
        ["--cdp", "9222", "open"],
        ["--allow-file-access", "open"],
    ],
)
def test_what_a_script_may_not_call(agent, row):
    agent.call({"script": calling(row)}).failed("policy-blocked")


def test_a_syntax_error_is_reported_before_anyone_is_asked(hub, agent, policy):
    result = agent.call({"script": "emit(1);\nconst = 2;"})
    result.failed("script-error", "Line 2")
    assert hub.status()["pendingRequests"] == 0


def test_a_runaway_ends_while_others_carry_on(hub, agent, show):
    url = show("")
    runaway = agent.begin(script=calling(["open", url]) + "for (;;);", timeoutMs=4000)
    eventually(lambda: script_sessions(hub))
    assert agent("get", "title").text == "Test"
    runaway.result().failed("timeout")
    assert not script_sessions(hub)


def test_cancelling_closes_the_session(hub, agent, operator):
    call = agent.begin(script=calling(["wait", "60000"]))
    (session,) = eventually(lambda: script_sessions(hub))
    operator.send(orders.CancelCall(session=session["name"]))
    call.result().failed("aborted")
    assert not script_sessions(hub)


def test_a_resubmitted_script_comes_with_the_denied_one(agent, operator, policy):
    call = agent.begin(script="return 1")
    operator.deny()
    call.result().failed("policy-blocked")
    call = agent.begin(script="return {token: 'abc123', n: 2}")
    assert operator.approve().denied_body == "return 1"
    assert call.result().ok().data == {"token": "[REDACTED]", "n": 2}
