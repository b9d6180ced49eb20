from pathlib import Path

from cryptography.fernet import Fernet

from pilothouse.storage.vault import Vault
from tests.harness.waiting import eventually

OPEN = '[policy]\npreset = "open"\n'
HELD = "[location.href, document.cookie, localStorage.a, sessionStorage.b, navigator.userAgent]"


def let_idle(hub, agent):
    name = agent("--idle-timeout", "1", "tab", "list").details["sessionName"]
    eventually(lambda: name not in [each["name"] for each in hub.status()["sessions"]])
    return name


def test_an_idle_implicit_session_comes_back(hub, implicit_agent, site, secret):
    url = site.page("Hello") + "#part-2"
    implicit_agent("--user-agent", "Own/1", "open", url)
    implicit_agent.value(
        f"document.cookie = 'c=1'; localStorage.a = 2; sessionStorage.b = '{secret}'"
    )
    name = let_idle(hub, implicit_agent)
    assert secret not in Vault(hub.home.state_folder).path("idle", name).read_text()
    back = implicit_agent("--idle-timeout", "0", "eval", HELD)
    assert back.data["result"] == [url, "c=1", "2", secret, "Own/1"]
    assert "cookies and storage are restored" in back.text and f"{url} is open again" in back.text

    let_idle(hub, implicit_agent)
    elsewhere, visits = site.page("Elsewhere"), len(site.hits_on(url.partition("#")[0]))
    assert "restored" in implicit_agent("--idle-timeout", "0", "open", elsewhere).text
    assert site.hits_on(elsewhere)[0].headers["cookie"] == "c=1"
    assert len(site.hits_on(url.partition("#")[0])) == visits

    let_idle(hub, implicit_agent)
    implicit_agent("close")
    assert implicit_agent("cookies").data["cookies"] == []


def test_a_reopened_page_that_redirects_is_gated_where_it_lands(
    hub, implicit_agent, site, other_site
):
    implicit_agent("open", site.page("Hello", "/account"))
    let_idle(hub, implicit_agent)
    site.redirect(other_site.page("Sign in"), "/account")
    rule = f'[[policy.rules]]\neffect = "code"\norigin = "{other_site.origin}"\ndecision = "deny"\n'
    hub.configure(OPEN + rule)
    reply = implicit_agent.attempt("--idle-timeout", "0", "eval", "1").failed("policy-blocked")
    assert f"now leads to {other_site.origin}" in reply.text


def test_a_page_that_hangs_does_not_cost_the_session_its_cookies(hub, implicit_agent, site):
    hook = site.page("")
    implicit_agent("open", site.page("Hello"))
    implicit_agent.value("document.cookie = 'c=1'; localStorage.a = 'half \\ud800 of a pair'; 0")
    spin = f"const r = new XMLHttpRequest; r.open('GET', '{hook}', false); r.send(); for (;;);"
    implicit_agent.value(f"setTimeout(() => {{ {spin} }}, 200)")
    eventually(lambda: site.hits_on(hook))
    let_idle(hub, implicit_agent)
    held = "[document.cookie, localStorage.a.charCodeAt(5)]"
    assert implicit_agent("--idle-timeout", "0", "eval", held).data["result"] == ["c=1", 0xD800]


def test_a_url_that_holds_a_password_is_not_kept(hub, implicit_agent, site, secret):
    site.page("Home", "/")
    implicit_agent("open", site.page("<form><input type=password name=w></form>"))
    implicit_agent("fill", "input", secret)
    implicit_agent("press", "Enter")
    eventually(lambda: "?w=" in implicit_agent("get", "url").text)
    let_idle(hub, implicit_agent)
    assert implicit_agent("--idle-timeout", "0", "get", "url").data["url"] == f"{site.origin}/"


def test_a_damaged_kept_session_is_reported_once(hub, implicit_agent):
    name = let_idle(hub, implicit_agent)
    record = Vault(hub.home.state_folder).path("idle", name)
    record.write_text("not a session")
    assert "cookies and storage are lost" in implicit_agent("--idle-timeout", "0", "open").text
    assert "lost" not in implicit_agent("open").text
    record.unlink()  # or `doctor` would report it to later tests of this hub


def test_a_named_session_with_an_idle_timeout_says_that_it_closed(hub, agent):
    let_idle(hub, agent)
    agent.attempt("get", "url").failed("tab-gone", "closed for idleness")


def test_an_implicit_session_outlives_the_hub(new_hub, site):
    new_hub.configure(OPEN + "[sessions]\nidle_minutes = 60\n")
    url = site.page("Hello")
    named, implicit = new_hub.agent("one", "named"), new_hub.agent("two")
    implicit("--user-agent", "Own/1", "open", url)
    implicit.value("document.cookie = 'c=1'; localStorage.a = 2; sessionStorage.b = 3")
    new_hub.stop()
    new_hub.configure(OPEN + "[sessions]\nidle_minutes = 0.001\n")
    assert implicit.value(HELD) == [url, "c=1", "2", "3", "Own/1"]
    named("open", url)
    eventually(lambda: [each["name"] for each in new_hub.status()["sessions"]] == ["named"])


def test_a_bad_key_or_record_deletes_nothing(new_hub, site):
    new_hub.configure(OPEN)
    url, vault = site.page("Hello"), Vault(new_hub.home.state_folder)
    agent, unlucky = new_hub.agent("one"), new_hub.agent("two")
    agent("open", url)
    agent.value("document.cookie = 'c=1'")
    other = unlucky("open", url).details["sessionName"]
    new_hub.stop()
    vault.put("idle", other, {"state": {"cookies": "plum-4711"}})
    key = Path(new_hub.home.state_folder, "vault", "key")
    good = key.read_bytes()
    for bad in (b"damaged", Fernet.generate_key()):
        key.write_bytes(bad)
        assert "Nothing was deleted" in agent.attempt("eval", "1").failed("tab-gone").text
        agent("close")
        agent("open", url)
        agent.value("document.cookie = 'c=meanwhile'")
        new_hub.stop()
    key.write_bytes(good)
    assert agent.value("[location.href, document.cookie]") == [url, "c=1"]
    reply = unlucky("open", url)
    assert "Nothing was deleted" in reply.text and "plum-4711" not in reply.text
    vault.put("states", "odd", {"cookies": "plum-4711"})
    for words in (["--restore=odd", "open"], ["state", "show", "odd"]):
        reply = new_hub.agent("three", "odd").attempt(*words).failed("upstream-error", "damaged")
        assert "plum-4711" not in reply.text
