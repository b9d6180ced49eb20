import json
from pathlib import Path

BUSY = """<script>
function crunch() { for (const end = performance.now() + 100; performance.now() < end; ); }
crunch(); performance.mark("crunched"); fetch("/api?token=hush-query")</script>"""


def test_a_trace_holds_its_own_tab_and_no_secret(hub, agent, site, tmp_path):
    neighbour = hub.agent(agent.name, f"{agent.session}-neighbour")
    neighbour("open")
    assert agent.attempt("trace", "stop").category == "validation-error"
    assert agent("trace", "start").details["successCategory"] == "artifact-pending"
    assert agent.attempt("profiler", "start").category == "validation-error"
    assert "one at a time" in neighbour.attempt("trace", "start").error
    agent("open", site.page(BUSY, headers={"Set-Cookie": "sid=hush-cookie"}))
    neighbour("open", site.page("<script>performance.mark('neighbour')</script>", "/neighbour"))
    (tmp_path / "file").touch()
    assert not agent.attempt("trace", "stop", tmp_path / "file" / "trace.json").success
    saved = agent("trace", "stop", tmp_path / "trace.json")
    text = (tmp_path / "trace.json").read_text()
    events = json.loads(text)["traceEvents"]
    assert saved.data["eventCount"] == len(events)
    assert {"crunched", "TracingStartedInBrowser"} <= {event["name"] for event in events}
    assert "/api?token=" in text
    assert "hush" not in text
    assert "neighbour" not in text


def test_a_profile_names_the_busy_function(agent, site):
    for categories in ("*", "disabled-by-default-devtools.screenshot"):
        refusal = agent.attempt("profiler", "start", "--categories", categories)
        assert refusal.category == "validation-error"
    agent("open", site.page(BUSY))
    agent("profiler", "start")
    agent.value("crunch()")
    saved = agent("profiler", "stop")
    assert saved.details["artifacts"][0]["kind"] == "profile"
    assert '"functionName": "crunch"' in Path(saved.data["path"]).read_text()


def test_a_lost_or_forbidden_trace_fails_and_frees_the_tracer(agent, site, other_site, rule):
    agent("tab", "new", site.page("Page"))
    agent("trace", "start")
    agent("tab", "close")
    assert agent.attempt("trace", "stop").category == "tab-gone"
    rule("observe", other_site.origin, "deny")
    agent("open", site.page("Page"))
    agent("trace", "start")
    agent("open", other_site.page("Private"))
    agent("open", site.page("Page"))
    assert agent.attempt("trace", "stop").category == "policy-blocked"
    assert agent.attempt("trace", "stop").category == "validation-error"
