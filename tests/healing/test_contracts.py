import json

import pytest

from pilothouse.config.loader import ConfigProblem
from pilothouse.features.healing.contracts import read_contract

T = "data-is=target"
SEND = """
[intents.it]
roles = ["button"]
names = ["send( .*)?"]
exclude_names = ["later"]
css_fallbacks = ["#send", "p["]
required = true
"""
LATER = "<button id=send data-is=x>Send later</button>"
PAGE = f"{LATER}<a href=# data-is=x>Send</a><button {T}>Send it</button>"


def test_a_contract_alone_finds_the_target(flow, contract):
    contract(SEND)
    heal = flow.finds(PAGE, "click")
    assert heal["source"] == "snapshot" and heal["confidence"] >= 0.6
    assert flow.finds(PAGE, "click")["source"] == "cache"
    assert "stale-role-name" in flow.refuses(LATER, "click")


def test_it_overrules_a_selector_at_the_first_use(flow, contract):
    contract(SEND)
    assert flow.finds(PAGE, "click", "#send")["healed"]


def test_a_fallback_decides_between_equals(flow, contract):
    contract(SEND)
    twin = "<button data-is=x>Send</button>"
    assert "ambiguous-selector" in flow.refuses(twin * 2, "click")
    assert (
        flow.finds(f"{twin}<button id=send {T}>Send</button>", "click")["source"] == "css-fallback"
    )


def test_a_fallback_alone_is_not_enough(flow, contract):
    contract('[intents.it]\ncss_fallbacks = ["#send"]')
    assert "insufficient-semantic-contract" in flow.refuses(LATER, "click")


def test_a_change_applies_at_once_and_a_broken_one_does_not(flow, contract, hub):
    page = f"<button data-is=x>Send</button><button {T}>Post</button>"
    contract(SEND)
    flow.repeat(page, "click").ok()
    path = contract(SEND.replace("send( .*)?", "post"))
    assert flow.finds(page, "click")["attempts"][0]["reason"] == "contract-version-mismatch"
    contract("[intents.it]\nnamez = 1")
    assert flow.finds(page, "click")["source"] == "cache"
    assert f"{path}, line 3" in flow.repeat("", "click", ms=3000).error
    flow.agent.attempt("screenshot", path.with_name("new.toml")).failed("policy-blocked")


def test_a_contract_reads_the_same_however_it_was_saved(tmp_path):
    clean = (
        'hosts = ["a.example"]\n[intents."composer.send"]\nroles = ["button"]\nnames = ["Send"]\n'
    )
    typed = '\ufeff\nhosts = "A.example"\n\n[intents.Composer.Send]\nroles="Button"\nnames="Send"'
    typed = typed.replace("\n", "\r\n")
    for name, text in (("clean", clean), ("typed", typed)):
        (tmp_path / name).write_bytes(text.encode())
    assert read_contract(tmp_path / "clean") == read_contract(tmp_path / "typed")


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (
            '[intents."a.b"]\n\nnames = ["*later*"]',
            "line 4: intents.a.b.names: '*later*' is not a reg",
        ),
        ('[intents.a]\nnames = ["a)|(b"]', "is not a regular expression"),
        ("[intents.a]\nexclude = []", "line 3: intents.a.exclude: unknown key"),
        ("[intents.a]\nversion = '2'", "unknown key"),
        ("[intents.a]\n[intents.A]", "twice"),
        ('[intents."a b"]', "up to 64"),
        ("format = 2\n[intents.a]", "line 2: format"),
        ("intents = 3", "intents"),
        ("", "intents"),
        ("#" * 300_000, "256 KiB"),
    ],
    ids=lambda value: value[:20],
)
def test_a_bad_contract_is_refused_with_its_cause(tmp_path, text, words):
    (tmp_path / "bad").write_text('hosts = ["a.example"]\n' + text)
    with pytest.raises(ConfigProblem) as problem:
        read_contract(tmp_path / "bad")
    assert words in str(problem.value)


AUDITED = (
    SEND + '[intents.help]\nnames = ["help"]\n[intents.edit]\nnames = ["edit"]\nroles = ["link"]'
)


def test_an_audit_reports_drift_per_intent(agent, site, contract, hub):
    path = contract(AUDITED)
    drifting = site.page(PAGE + "<a href=#>Edit</a>" * 2)
    report = agent("audit", "site", drifting).data
    assert [each["status"] for each in report["intents"]] == ["ok", "absent", "warning"]
    assert [each["selector"] for each in report["intents"][0]["staleFallbacks"]] == ["#send", "p["]
    assert agent("audit", path).data == report

    agent("open", site.page(LATER))
    failed = agent.attempt("audit", "site", timeoutMs=3000).failed("qa-failure", "error    it")
    assert (failed.data["passed"], failed.data["errors"]) == (False, 1)
    for url in ([], [site.page("Down", status=503)]):
        assert agent("audit", "site", *url, "--alert-only", timeoutMs=3000).data["errors"] == 1
    assert len(hub.journal("--session", agent.session, "--outcome", "drift")) == 2


def test_an_audit_in_ci_needs_no_approval_and_sets_the_exit_status(agent, site, hub, tmp_path):
    hub.configure("")
    (tmp_path / "site.toml").write_text('hosts = ["127.0.0.1"]' + SEND)

    def audit(*args):
        return hub.cli("--session", agent.session, "audit", *args, cwd=tmp_path)

    passed = audit("site.toml", site.page(PAGE), "--json")
    assert passed.returncode == 0 and json.loads(passed.stdout)["data"]["passed"]
    assert audit("site.toml", site.page("", status=404)).returncode == 1
    assert "is not a file" in audit("typo.toml", "--alert-only").stderr
    assert "out of bounds" in audit(hub.home.config_file).stderr
