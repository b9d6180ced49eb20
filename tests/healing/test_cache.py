"""What is stored, for how long, and what is counted."""

import json
import sqlite3
import time
from contextlib import closing
from pathlib import Path

from hypothesis import given, settings
from hypothesis import strategies as st

from pilothouse.features.healing.trace import MAX_BYTES, HealingTrace
from pilothouse.redaction import MASK, Redactor
from tests.harness.hub import OPEN

ROW = "<tr><td>{}<td><a href=/{} class=go>Zanzibar</a>"
PAGE = "<h2>Quokka</h2><table>" + ROW.format("Marmalade", "yak") + ROW.format("Wombat", "gnu")


def alter(hub, statement, *values):
    with closing(sqlite3.connect(hub.home.intents_database)) as database, database:
        database.execute(statement, values)


def test_the_cache_holds_no_text_outlives_the_hub_and_expires(new_hub, site):
    assert (
        json.loads(new_hub.cli("doctor", "--cache-metrics", "--json").stdout)["data"]["p95Ms"]
        is None
    )
    new_hub.configure(OPEN)
    agent, url = new_hub.agent(session="s"), site.page(PAGE)

    def hover(*target):
        agent("open", url)
        return agent.attempt("hover", *target, "--intent", "it", timeoutMs=3000)

    hover("tr:has-text('Marmalade') >> text=Zanzibar").ok()
    new_hub.stop()
    stored = Path(new_hub.home.intents_database).read_bytes().lower()
    assert b"127.0.0.1" in stored
    assert not any(word in stored for word in (b"zanzibar", b"quokka", b"marmalade", b"yak"))

    alter(new_hub, "UPDATE targets SET used_at = ?", time.time() - 29 * 86400)
    assert hover().ok().details["heal"]["source"] == "cache"
    alter(new_hub, "UPDATE targets SET schema = 99")
    hover().failed("target-unresolved", "schema-version-mismatch")
    alter(new_hub, "UPDATE targets SET schema = 1, used_at = ?", time.time() - 31 * 86400)
    hover().failed("target-unresolved", "nothing is remembered")

    metrics = agent("doctor", "--cache-metrics").data
    counts = [metrics[key] for key in ("lookups", "validHits", "rejectedHits", "misses", "hitRate")]
    assert counts == [4, 1, 1, 2, 0.25] and metrics["p95Ms"] >= metrics["meanMs"] > 0
    assert metrics["sources"] == {"unresolved": 2, "cache": 1, "selector": 1}
    alter(new_hub, "UPDATE lookups SET at = at - 8 * 86400 WHERE source IS NULL")
    assert "unchanged      1 (50%)" in new_hub.cli("doctor", "--cache-metrics").stdout


def test_the_trace_is_masked_and_each_agents_own(flow, hub):
    flow.learn("<button id=a data-is=target>Write to ada@example.com</button>", "click", "#a")
    steps = flow.agent("intent", "trace").data["steps"]
    assert [step["subject"] for step in steps] == [f'button "Write to {MASK}"']
    assert hub.agent("other", flow.agent.session)("intent", "trace").data["steps"] == []


def test_the_trace_keeps_to_its_limits():
    trace = HealingTrace(Redactor())
    for number in range(250):
        trace.add({"number": number})
    assert [step["number"] for step in trace.steps()] == list(range(50, 250))
    for _ in range(12):
        trace.add({"note": "long " * 20_000})
    assert 0.8 * MAX_BYTES < len(json.dumps(trace.steps())) <= MAX_BYTES


SECRETS = st.sampled_from(
    [
        "ada.l+shop@mail.example.org",
        "4111 1111 1111 1111",
        "5500-0000-0000-0004",
        "sk-live_abcDEF1234567890",
        "eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiIxIn0.c2ln",
        "9f86d081884c7d659a2feaa0c55ad015",
    ]
)


@settings(max_examples=60, derandomize=True, deadline=None)
@given(
    SECRETS, st.lists(st.booleans(), max_size=12), st.sampled_from(["{}", 'row "{}" here', "({})"])
)
def test_secrets_are_masked_at_any_depth(secret, nesting, around):
    value = {around.format(secret): around.format(secret), "apiKey": "opensesame"}
    for as_list in nesting:
        value = [value] if as_list else {"inner": value}
    trace = HealingTrace(Redactor())
    trace.add({"step": value, "intent": "checkout.billing-address.line-2"})
    text = json.dumps(trace.steps())
    assert secret[-8:] not in text and "opensesame" not in text and "address.line-2" in text
