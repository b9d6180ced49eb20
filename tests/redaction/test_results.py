"""What the verbs give of a real page: ordinary values as they are, and no token."""

import json
from base64 import b64decode, b64encode
from pathlib import Path

from pilothouse.redaction import MASK

JWT = "eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiJhZGEifQ.Xk3-v9_Qm2LrT8wYb5NcZ0aHs7dJf4GpE1uKo6iRqVx"
OPAQUE = "q8Zr2LmX0vTb7NcY4sKd"
ORDINARY = {"pass": 3, "token": "ETH", "nextPageToken": OPAQUE, "credentials": ["MD"]}


def test_ordinary_values_come_back_whole(agent, show, site, tmp_path):
    link = site.page("Rates", "/rates") + "?code=USD&key=price"
    show(f"<a href='{link}'>Rates</a><script>console.log('pass=41')</script>")
    source, path = f"({json.dumps(ORDINARY)})", tmp_path / "out.json"
    assert agent("eval", source).data["result"] == json.loads(agent("eval", source).text)
    agent("eval", source, outputPath=str(path))
    assert json.loads(path.read_text())["result"] == ORDINARY
    assert agent.call({"script": f"emit({source})"}).ok().data == ORDINARY
    assert "pass=41" in agent("console").text
    for command in (("get", "attr", "a", "href"), ("snapshot", "--urls"), ("read",)):
        assert link in agent(*command).text
    agent("click", "a")
    assert agent("get", "url").text == link


def test_a_token_reaches_no_reply_file_or_journal(hub, agent, show, site):
    issued = {"access": JWT, "refresh": OPAQUE, "anything": JWT, "name": "Ada"}
    site.page(json.dumps(issued), "/api", headers={"X-Next": JWT})
    site.page(b"GIF89a\0\xff" + JWT.encode(), "/dot.gif", headers={"Content-Type": "image/gif"})
    agent("network", "har", "start", "--content", "all")
    show(f"<p>Your token is {JWT}</p>")
    agent.value(f"""(async () => {{
        const headers = {{"X-Auth": "{OPAQUE}", "X-Who": btoa("{JWT}")}};
        console.log(await (await fetch("/api", {{method: "POST", body: "{JWT}", headers}})).text());
        await (await fetch("/dot.gif")).arrayBuffer();
        await (await fetch("/callback?code=4821")).text();
    }})()""")
    request = agent("network", "request", "r2")
    assert json.loads(request.data["responseBody"]) == dict.fromkeys(issued, MASK) | {"name": "Ada"}
    har = json.loads(Path(agent("network", "har", "stop").data["path"]).read_text())
    *_, picture, callback = har["log"]["entries"]
    assert JWT.encode() not in b64decode(picture["response"]["content"].get("text", ""))
    assert callback["request"]["queryString"] == [{"name": "code", "value": MASK}]
    replies = [request, agent("console"), agent("snapshot"), agent("get", "text", "p")]
    everything = json.dumps([replies, har])
    assert OPAQUE not in everything and b64encode(JWT.encode()).decode() not in everything
    assert JWT[-20:] not in everything + json.dumps(hub.journal("--session", agent.session))
