"""What `--restore` saves, when, and what it leaves alone."""

import psutil
import pytest

from pilothouse.protocol import orders
from pilothouse.storage.vault import Vault
from tests.harness.hub import OPEN
from tests.harness.operator import operating
from tests.harness.processes import assert_ended
from tests.harness.waiting import eventually

SIGN_IN = """<script>signIn = () => {
  document.cookie = 'sid=1'; localStorage.token = 2;
  indexedDB.open('auth').onsuccess = ({target: {result: db}}) =>
    db.transaction('s', 'readwrite').objectStore('s').put(localStorage.user ?? 'ada', 0);
};
indexedDB.open('auth').onupgradeneeded = e => e.target.result.createObjectStore('s');
onkeydown = signIn</script>"""
USER = """new Promise(done => indexedDB.open('auth').onsuccess = ({target: {result: db}}) =>
  db.transaction('s').objectStore('s').get(0).onsuccess = e => done(e.target.result))"""


def stored(hub, key):
    return Vault(hub.home.state_folder).get("states", key) or {"cookies": [], "origins": []}


def cookies(hub, key):
    return {each["name"]: each["value"] for each in stored(hub, key)["cookies"]}


@pytest.fixture
def setting(site):
    return lambda cookie, body="Hello": site.page(body, headers={"Set-Cookie": cookie})


@pytest.fixture
def start(hub, agent):
    """Starts another session on the test's own key, which is the agent's name."""

    def start(name, *words):
        session = hub.agent(agent.name, f"{agent.session}-{name}")
        session.first = session(f"--restore={agent.name}", *words)
        return session

    return start


def test_a_sign_in_outlives_a_killed_hub(new_hub, site, other_site):
    new_hub.configure(OPEN)
    agent, url = new_hub.agent("one", "shop"), site.page(SIGN_IN)
    passing = other_site.page(f"<script>localStorage.idp = 3; location = '{url}'</script>")
    agent("--restore", "open", passing)
    agent("wait", "--url", url)
    with operating(new_hub.home) as operator:
        operator.send(orders.TakeHelm(session="shop"))
        operator.press("shop", "Enter")
        eventually(lambda: "'ada'" in str(stored(new_hub, "shop")))
        assert [tab.id for tab in operator.session("shop").tabs] == ["t1"]
        operator.send(orders.ReturnHelm(session="shop"))
    # The page changes one record by itself, and nothing else.
    put = "transaction('s', 'readwrite').objectStore('s').put('bob', 0)"
    agent.value(f"indexedDB.open('auth').onsuccess = e => e.target.result.{put}")
    eventually(lambda: "'bob'" in str(stored(new_hub, "shop")))
    assert (len(site.hits_on(url)), site.hits_on("/"), other_site.hits_on("/")) == (1, [], [])
    hub = psutil.Process(new_hub.status()["pid"])
    family = [hub, *hub.children(recursive=True)]
    hub.kill()
    assert_ended(family)
    agent("--restore", "open", url)
    assert agent.value(f"[document.cookie, localStorage.token, await {USER}]") == [
        "sid=1",
        "2",
        "bob",
    ]
    agent("open", other_site.page(""))
    assert agent.value("localStorage.idp") == "3"


def test_an_older_session_does_not_overwrite_a_newer_state(hub, agent, site, start, setting):
    key, blank = agent.name, site.page("Hello")
    start("first", "open", setting("sid=old"))("close")
    untouched, leaving, guest, typist, newer = (start(n, "open", blank) for n in "abcde")
    newer("open", setting("sid=new"))
    newer("close")
    assert "newer" in untouched("close").text
    leaving("open", setting("sid=; Max-Age=0"))
    leaving("open", setting("signed_in=no"))
    assert "not saved" in leaving("close").text
    assert cookies(hub, key) == {"sid": "new"}
    guest("open", setting("sid=guest"))
    guest("open", setting("theme=dark"))
    assert "not saved" in guest("close").text
    assert cookies(hub, key) == {"sid": "new", "theme": "dark"}

    # A later sign-in is the newer state, whenever its session began.
    target = setting("sid=newest")
    typist("open", site.page(f"<form method=post action={target}><input type=password></form>"))
    typist("fill", "input", "plum-4711")
    typist("press", "Enter")
    typist("close")
    assert cookies(hub, key)["sid"] == "newest"

    # With no newer state, a sign-out is saved.
    start("last", "open", setting("sid=; Max-Age=0"))("close")
    assert cookies(hub, key) == {"theme": "dark"}


def test_a_new_session_starts_from_what_a_live_one_has(start, setting):
    start("a", "open", url := setting("sid=1"))
    assert start("b", "cookies", "get").first.data["cookies"][0]["name"] == "sid", url


@pytest.mark.parametrize(
    "check",
    [
        ("--restore-check-url", "**/dashboard"),
        ("--restore-check-text", "Your orders"),
        ("--restore-check-fn", "document.cookie.includes('good')"),
    ],
    ids=lambda check: check[0],
)
def test_a_failed_check_keeps_the_saved_state(hub, agent, site, start, setting, check):
    key = agent.name
    start("first", "open", setting("sid=good1"))("close")
    expired = start("a", *check, "open", setting("sid=guest"))
    assert f"{check[0]} does not hold" in expired.first.text
    assert "not saved" in expired("close").text
    assert cookies(hub, key) == {"sid": "good1"}

    dashboard = site.page("Your orders", "/dashboard", headers={"Set-Cookie": "sid=good2"})
    session = start("b", *check, "open", dashboard)
    assert "does not hold" not in session.first.text
    eventually(lambda: cookies(hub, key) == {"sid": "good2"})
    session("open", setting("sid=; Max-Age=0"))
    assert "not saved" in session("close").text
    assert cookies(hub, key) == {"sid": "good2"}


def test_the_save_policy_and_bad_flags(hub, agent, start, setting):
    key = agent.name
    start("a", "--restore-save", "never", "open", setting("sid=1"))("close")
    assert cookies(hub, key) == {}
    stubborn = start("b", "--restore-save", "always", "open")
    start("c", "open", setting("sid=2"))("close")
    stubborn("open", setting("sid=3"))
    stubborn("close")
    assert cookies(hub, key) == {"sid": "3"}
    agent.attempt("--restore-check-text", "Hi", "open").failed("validation-error", "--restore")
    hub.configure(f'{OPEN}[[policy.rules]]\neffect = "code"\ndecision = "deny"\n')
    agent.attempt("--restore", "--restore-check-fn", "1", "open").failed("policy-blocked")
