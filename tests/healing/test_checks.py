"""What an action must lead to, and what becomes of a heal that does not."""

T = "data-is=target"
OLD = f"<button id=go {T} onclick=\"location.hash = 'sent'; done.hidden = false\">Send</button>"
DONE = "<p id=done hidden>Sent"


def remembered(flow):
    return [each["intent"] for each in flow.agent("intent", "list").data["intents"]]


def test_expectations_hold_or_fail_with_the_cause(agent, flow):
    flow.show(OLD + DONE)
    agent("click", "#go", "--expect-url-change", "--expect-visible", "#done")
    unmet = {
        "URL did not change": ["--expect-url-change"],
        "#no did not": ["--expect-visible", "#no"],
    }
    for words, flags in unmet.items():
        agent.attempt("click", "#go", *flags, timeoutMs=3000).failed("upstream-error", words)


def test_an_expectation_is_vetted_before_the_action(agent, flow):
    flow.show(OLD + DONE)
    agent.attempt("click", "#go", "--expect-visible", "p[").failed("selector-unsupported")
    agent.attempt("click", "#go", "--expect-visible", "@e1").failed("validation-error")
    assert flow.touched == []


def test_a_failed_action_teaches_nothing(agent, flow):
    flow.show(f"<button id=go {T}>Send</button>")
    result = agent.attempt("click", "#go", "--intent", "it", "--expect-url-change", timeoutMs=3000)
    assert result.details["heal"]["outcome"] == "failed" and remembered(flow) == []


def test_a_false_heal_is_reported_counted_and_evicted(agent, flow, hub):
    before = agent("doctor", "--cache-metrics").data["falseHeals"]
    flow.learn(OLD + DONE, "click", "#go", "--expect-visible", "#done")
    result = flow.repeat(f"<button>Send now</button>{DONE}", ms=3000)
    heal = result.failed("upstream-error", "false-heal").details["heal"]
    assert heal["outcome"] == "false-heal" and remembered(flow) == []

    flow.learn(f"<input id=a aria-label=Code {T}>", "fill", "#a", "12345")
    flow.repeat("<input aria-label=Code oninput=\"value = ''\">").failed(
        "upstream-error", "false-heal"
    )
    assert remembered(flow) == []
    assert agent("doctor", "--cache-metrics").data["falseHeals"] == before + 2
    assert len(hub.journal("--session", agent.session, "--outcome", "false-heal")) == 2


def test_a_stale_selector_is_not_trusted_after_a_false_heal(agent, flow):
    flow.learn(OLD + DONE, "click", "#go", "--expect-visible", "#done")
    page = f"<button id=go data-is=x>Delete</button><button>Send</button>{DONE}"
    flow.repeat(page, ms=3000).failed("upstream-error", "false-heal")
    assert "stale-role-name" in flow.refuses(page)
    assert flow.finds(OLD + DONE)["source"] == "selector" and remembered(flow) == ["it"]


def test_what_came_about_before_the_action_is_no_evidence(agent, flow):
    flow.learn(OLD + DONE, "click", "#go")
    assert "proves nothing" in agent("click", "#go", "--expect-visible", "#done").text
    flow.show("<i id=slot></i>")
    draw = "location.hash = 'a'; slot.innerHTML = '<button id=go>Send</button>'"
    agent("eval", f"setTimeout(() => {{ {draw} }}, 300)")
    result = agent.attempt("click", "#go", "--intent", "it", "--expect-url-change", timeoutMs=3000)
    result.failed("upstream-error", "URL did not change")


def test_a_dialog_ends_the_step_but_not_the_learning(agent, flow):
    flow.show("<button id=go onclick=\"confirm('Sure?')\">Send</button>")
    unchecked = agent.attempt("click", "#go", "--intent", "it", "--expect-url-change")
    unchecked.failed("upstream-error", "dialog")
    agent("dialog", "dismiss")
    assert agent("click", "#go", "--intent", "it").details["heal"]["outcome"] == "done"
    agent("dialog", "dismiss")
    assert remembered(flow) == ["it"]


def test_a_page_that_may_not_be_seen_is_not_looked_at(agent, flow, hub, other_site):
    flow.show(f"<a id=go href={other_site.page('<p id=done>Hi')}>Go</a>")
    rule = f'[[policy.rules]]\neffect="observe"\norigin="{other_site.origin}"\ndecision="ask"'
    hub.configure(f'[policy]\npreset="open"\n{rule}')
    agent.attempt("click", "#go", "--expect-visible", "#done").failed("policy-blocked", "was done")
    hub.configure('[policy]\npreset="open"')
