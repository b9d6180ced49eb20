import json
from pathlib import Path

import pytest

from tests.harness.cdp_client import cdp_client

PASSWORD = "tide-table-42"
DATABASE = """new Promise(done => {
  const opening = indexedDB.open('log');
  opening.onupgradeneeded = () => opening.result.createObjectStore('rows');
  opening.onsuccess = () => {
    const rows = opening.result.transaction('rows', 'readwrite').objectStore('rows');
    const request = rows.%s;
    rows.transaction.oncomplete = () => (opening.result.close(), done(request.result));
  };
})"""
FORM = """<form method=%s action=/in><input name=user>
<input type=password name=pw oninput="console.log(value)"><button>Go</button></form>"""
HIDING = "<script>onsubmit = event => (event.preventDefault(), event.target.hidden = true)</script>"


def test_a_profile_carries_cookies_and_storage(hub, agent, show, create):
    agent.attempt("profile", "save").failed("tab-gone")
    url = show("")
    agent.value("document.cookie = 'a=biscuit'; localStorage.b = 'rope'; sessionStorage.c = 'tar'")
    agent.value(DATABASE % "put('anchor', 1)")
    saved = agent("profile", "save", "--name", "shop").data
    id = saved["profileId"]
    assert (saved["cookieCount"], saved["name"]) == (1, "shop")
    assert agent("profile", "get", id).data == saved
    assert saved in agent("profile", "list").data["profiles"]
    stored = Path(hub.home.state_folder, "vault/profiles", f"{id}.enc").read_text()
    assert "biscuit" not in stored + json.dumps(saved)

    user = create("--profile-id", id)
    user("open", url)
    held = user.value("[document.cookie, localStorage.b, sessionStorage.length]")
    assert held == ["a=biscuit", "rope", 0]
    assert user.value(DATABASE % "get(1)") == "anchor"

    hub.configure('[[policy.rules]]\neffect = "credentials"\ndecision = "deny"\n')
    for args in (["session", "create", "--profile-id", id], ["profile", "save"]):
        agent.attempt(*args).failed("policy-blocked", "credentials")
    hub.configure('[policy]\npreset = "open"\n')
    agent("profile", "delete", id)
    for verb in ("get", "delete"):
        agent.attempt("profile", verb, id).failed("validation-error", "no saved profile")


def save_login(agent, url):
    agent("auth", "save", agent.name, "--url", url, "--username", "ada", "--password", PASSWORD)


@pytest.mark.parametrize(
    "form", [FORM % "post", FORM % "get", FORM % "post" + HIDING], ids=["post", "get", "hidden"]
)
def test_an_identity_signs_in_and_leaves_a_client_no_trace(agent, create, site, form):
    site.page("Welcome", "/in", headers={"Set-Cookie": "sid=1"})
    site.page("Home", "/")
    save_login(agent, site.page(form))
    user = create("--identity", agent.name)
    if HIDING not in form:
        (hit,) = site.hits_on("/in")
        assert PASSWORD in hit.path + hit.body.decode()
        assert user.value("document.cookie") == "sid=1"
    with cdp_client(user.made["cdpUrl"], "Page", "Runtime", "Network") as cdp:
        look = "[location.href, document.referrer, document.forms[0]?.pw.value].join()"
        assert "result" in cdp.ask("Runtime.evaluate", cdp.page, expression=look)
        assert "result" in cdp.ask("Page.getNavigationHistory", cdp.page)
        cdp.ask("Page.reload", cdp.page)
        cdp.until(lambda message: message.get("method") == "Page.loadEventFired")
        assert PASSWORD not in json.dumps(cdp.heard)


def test_a_form_that_the_page_removed_keeps_no_password(agent, create, site):
    save_login(agent, site.page(FORM % "post" + HIDING.replace("hidden = true", "remove()")))
    with cdp_client(create("--identity", agent.name).made["cdpUrl"], "Runtime") as cdp:

        def ask(method, **params):
            return cdp.ask(f"Runtime.{method}", cdp.page, **params)["result"]

        kind = ask("evaluate", expression="HTMLInputElement.prototype")["result"]["objectId"]
        fields = ask("queryObjects", prototypeObjectId=kind)["objects"]["objectId"]
        read = "function () { return this.map(field => field.value).join() }"
        values = ask("callFunctionOn", objectId=fields, functionDeclaration=read)
        assert PASSWORD not in values["result"]["value"]


def test_a_session_is_either_recorded_or_has_to_do_with_profiles(agent, create, tmp_path):
    recorded = create()
    id = recorded("profile", "save").data["profileId"]
    recorded("record", "start", tmp_path / "a.mp4")
    recorded("record", "stop")
    recorded.attempt("profile", "save").failed("validation-error", "recorded session")
    loaded = create("--profile-id", id)
    for verb in ("start", "restart"):
        loaded.attempt("record", verb, tmp_path / "b.mp4").failed("validation-error", "a profile")


def test_a_failed_sign_in_leaves_no_session(hub, agent, site, other_site):
    before = agent("session", "list").data
    save_login(agent, site.page(FORM % "post"))
    args = ["session", "create", "--key", "k", "--record", "--identity", agent.name]
    site.page("No", "/in", status=401)
    failed = agent.attempt(*args).failed("upstream-error", "401")
    assert PASSWORD not in json.dumps(failed) and "nextActions" not in failed.details

    site.redirect(other_site.page("Elsewhere"), "/in")
    rule = f'[[policy.rules]]\norigin = "{other_site.origin}"\ndecision = "ask"\n'
    hub.configure(f'[policy]\npreset = "open"\n{rule}')
    agent.attempt(*args, timeoutMs=4000).failed("policy-blocked", "not approved")
    assert agent("session", "list").data == before
    assert not agent("record", "list").data["recordings"]
    agent.attempt("session", "recover", "k").failed("validation-error", "no managed session")

    hub.configure("")
    asked = agent.attempt(*args).failed("confirmation-required", f"credentials on {site.origin}")
    agent.call(asked.action("deny-confirmation")).ok()
