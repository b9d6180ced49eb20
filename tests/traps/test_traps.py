"""Pages built to make an action look as if it worked, and pages built to make it look failed."""

import json
import re
import time
import tomllib
from pathlib import Path

import pytest

from pilothouse.base.failures import Category

HERE = Path(__file__).parent
PRELUDE = "<!doctype html><script>function done() { window.ok = 1 }; onmessage = done</script>"
CASES = {case["id"]: case for case in json.loads((HERE / "cases.json").read_text())} | {
    id: {"truth": "window.ok", "expect": "succeed", **case, "html": PRELUDE + case["html"]}
    for file in sorted(HERE.glob("*.toml"))
    for id, case in tomllib.loads(file.read_text()).items()
}


def fill_in(case, **values):
    text = json.dumps(case)
    for name, value in values.items():
        text = text.replace("{{" + name + "}}", str(value))
    return json.loads(text)


def slowly(page):
    return lambda _: time.sleep(page.get("seconds", 0)) or page["html"]


@pytest.mark.parametrize("id", CASES)
def test_trap(id, agent, site, other_site, tmp_path):
    (tmp_path / "upload.txt").write_text("hello\n")
    places = {"BASE": site.origin, "ALT": other_site.origin, "ALT_SITE": other_site.cross_site}
    case = fill_in(CASES[id], DIR=tmp_path, **places)
    for path, page in {"/": case, **case.get("pages", {})}.items():
        for server in (site, other_site):
            server.page(slowly(page), path, status=page.get("status", 200))
    agent("open", site.origin)

    def resolve_ref(word):
        token = re.fullmatch(r"@\{(\w+):(.*?)(?::(\d+))?\}", word)
        return snapshot.ref(token[1], token[2], int(token[3] or 0)) if token else word

    for step in case["steps"][:-1]:
        result = agent(*map(resolve_ref, step))
        if step[0] == "snapshot":
            snapshot = result
    attempt = agent.attempt_blocked if case.get("blocked") else agent.attempt
    result = attempt(*map(resolve_ref, case["steps"][-1]))

    assert not agent.value(f"Boolean({case.get('harm', 0)})"), result.text
    if case["expect"] != "either":
        assert result.success == (case["expect"] == "succeed"), result.text
    if result.success:
        agent("wait", "--fn", case["truth"], "--timeout", 5000)
    else:
        result.failed(case["category"], case.get("says", ""))


def test_each_trap_that_may_be_refused_names_its_category():
    categories = {category.value for category in Category}
    for id, case in CASES.items():
        assert (case.get("category") in categories) == (case["expect"] != "succeed"), id
