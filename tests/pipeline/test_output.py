import json
import re
from pathlib import Path

LONG = "'token=abc123\\n' + 'line\\n'.repeat(60000)"


def test_long_output_spills_redacted_within_a_budget(hub, agent, show):
    show("")
    hub.configure('[policy]\npreset = "open"\n[output]\nspill_megabytes = 0.5\n')
    first = agent("eval", LONG)
    spill = Path(first.details["fullOutputPath"])
    assert len(first.text) < 20_300 and str(spill) in first.text
    assert spill.read_text() == "token=[REDACTED]\n" + "line\n" * 60000
    manifest = agent("eval", LONG).details["artifactManifest"]
    assert (manifest["liveCount"], manifest["evictedCount"], spill.exists()) == (1, 1, False)


def test_output_path_gets_the_whole_redacted_data(agent, show, tmp_path):
    show("")
    path = tmp_path / "new" / "out.json"
    result = agent("eval", "({apiKey: 'abc', n: 1e21})", outputPath=f"@{path}")
    assert json.loads(path.read_text())["result"] == {"apiKey": "[REDACTED]", "n": 1e21}
    assert result.details["outputFile"]["bytes"] == path.stat().st_size
    agent.attempt("eval", "nope", outputPath=str(tmp_path / "no.json")).failed("script-error")
    assert not (tmp_path / "no.json").exists()


def test_a_password_that_the_page_filled_in_is_masked(agent, show, site):
    site.page("Saved", "/save")
    show("""<form method=post action=/save><input id=p name=pw type=password value=Prefill9x>
    <button>Save</button></form><p onclick="p.type = 'text'">Show</p>""")
    commands = ["click p", "snapshot", "eval p.value", "network request r1", "click button"]
    replies = agent("batch", *commands, "network request r2")
    assert b"Prefill9x" in site.hits_on("/save")[0].body and "Prefill9x" not in str(replies)


def test_max_output_and_content_boundaries(agent, show):
    show("<p>0123456789</p>")
    assert agent("--max-output", 4, "get", "text", "p").text.startswith("0123\n[Shortened")
    marked = agent("--content-boundaries", "get", "text", "p").text
    assert re.fullmatch(r"--- PAGE CONTENT (\w+) ---\n0123456789\n--- END \1 ---", marked)


def test_secrets_in_a_url_are_masked_in_every_part_of_a_reply(hub, agent, site):
    url = site.page("<p>Ask for a bearer token: here</p>") + "?q=a+b&access_token=abc123#key=xyz789"
    replies = [agent("open", url), agent("snapshot"), agent("tab"), agent("session", "info")]
    assert "access_token=abc123" in site.hits[0].path
    assert "bearer token: here" in replies[1].text and "q=a+b&" in replies[0].text
    everything = str([replies, hub.journal("--agent", agent.name)])
    assert "abc123" not in everything and "xyz789" not in everything
