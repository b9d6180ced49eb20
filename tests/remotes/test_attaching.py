"""Sessions in a browser that someone else runs."""

import json
import os
import signal

import pytest
from websockets.sync.client import connect

from pilothouse.browser.launch.endpoints import likely_endpoints
from tests.harness.external_browsers import Chromium, idle_port, refusing
from tests.harness.hub import OPEN
from tests.harness.viewer import link_of
from tests.harness.waiting import eventually

INVALID, BLOCKED = "validation-error", "policy-blocked"
PAGE = """<title>Theirs</title><input id=word type=password value=swordfish>
<button id=reveal onclick="word.type = 'text'">Reveal</button>
<a id=popup href=/other target=_blank>Other</a><a id=file href=/file.bin download>File</a>"""
MONITORED = "Symbol.for('pilothouse.monitor') in window"


@pytest.fixture
def theirs(chromium, site):
    """The one tab that the browser's owner has open."""
    site.page("<title>Other</title>", "/other")
    return chromium.show_only(site.page(PAGE, "/theirs"))


def deny(site):
    return f'{OPEN}[[policy.rules]]\norigin = "{site.origin}"\ndecision = "deny"\n'


def test_it_stays_on_its_tab_and_closes_only_its_own(agent, chromium, theirs, site):
    assert agent("connect", chromium.port).data["title"] == "Theirs"
    place = f"attached 127.0.0.1:{chromium.port}"
    assert agent("session", "info").data["place"] == place
    assert place in agent("session", "list").text

    later = chromium.open(f"{site.origin}/other")
    eventually(lambda: len(agent("tab", "list").data["tabs"]) == 2)
    assert agent("--cdp", chromium.port, "get", "title").data["title"] == "Theirs"
    for tab in (theirs, later):
        agent.attempt("tab", "close", tab).failed(BLOCKED, "did not open")

    agent("click", "#popup")
    eventually(lambda: len(agent("tab", "list").data["tabs"]) == 3)
    agent("tab", "new", f"{site.origin}/other")
    agent("tab", "close")
    agent("tab", "new")
    eventually(lambda: len(agent("tab", "list").data["tabs"]) == 4)
    agent("close")
    eventually(lambda: chromium.tabs().keys() == {theirs, later})


def test_a_page_that_was_loaded_is_guarded_and_gives_files(agent, chromium, theirs, site, tmp_path):
    content = bytes(range(256)) * 5000
    site.page(content, "/file.bin", headers={"Content-Type": "application/octet-stream"})
    size = chromium.value(theirs, "innerWidth")
    agent("--cdp", chromium.url, "click", "#reveal")
    assert "swordfish" not in str(agent("snapshot"))
    assert chromium.value(theirs, "innerWidth") == size
    agent("download", "#file", tmp_path / "file.bin", "--timeout", 25_000)
    assert (tmp_path / "file.bin").read_bytes() == content

    chromium.value(theirs, "document.cookie = 'seen=1'")
    agent("state", "save", tmp_path / "state.json")
    for words in ("cookies clear", f"state load {tmp_path}/state.json", "set offline"):
        agent.attempt(*words.split()).failed(BLOCKED, "attached browser")
    agent.attempt("get", "cdp-url").failed(INVALID, "attached")
    assert chromium.value(theirs, "document.cookie") == "seen=1"
    assert "seen" in (tmp_path / "state.json").read_text()
    eventually(lambda: list(chromium.tabs()) == [theirs])


def test_a_browser_that_lacks_tabs_and_downloads_as_electron_does(agent, chromium, theirs):
    lacking = ("Browser.setDownloadBehavior", "Browser.getWindowForTarget", "Target.createTarget")
    with refusing(chromium.url, *lacking) as url:
        assert agent("connect", url).data["title"] == "Theirs"
        agent("click", agent("snapshot", "-i").ref("button", "Reveal"))
        assert chromium.value(theirs, "word.type") == "text"
        agent.attempt("wait", "--download").failed("download-not-verified", "does not report")
        agent.attempt("tab", "new").failed("upstream-error", "does not open new tabs")
        agent("close")


def test_the_owners_other_tabs_are_left_alone(hub, agent, chromium, theirs, site, other_site):
    agent("connect", chromium.port)
    agent("network", "route", "/other", "--abort")
    hub.configure(deny(other_site))
    denied = other_site.page("<title>Diary</title><script>console.log('dear diary')</script>")
    diary, other = chromium.open(denied), chromium.open(f"{site.origin}/other")
    assert not chromium.value(diary, MONITORED) and chromium.value(theirs, MONITORED)
    assert "diary" not in agent("console").text
    assert denied not in agent("network", "requests").text
    assert "Diary" not in agent("tab", "list").text
    agent.attempt("tab", diary).failed(BLOCKED)

    # Its own tab, and that tab's popups, are held to the policy.
    hits = len(other_site.hits_on(denied))
    chromium.value(theirs, f"popup.href = '{site.redirect(denied)}'")
    replies = [agent.attempt("click", "#popup")]
    eventually(lambda: replies.append(agent.attempt("get", "title")) or "denies" in str(replies))
    assert len(other_site.hits_on(denied)) == hits

    with connect(f"ws://127.0.0.1:{chromium.port}/devtools/page/{other}", proxy=None) as person:

        def tell(method, **params):
            person.send(json.dumps({"id": 1, "method": method, "params": params}))

        tell("Page.enable")
        tell("Runtime.evaluate", expression="document.title = prompt()")
        next(message for message in person if "javascriptDialogOpening" in message)
        assert agent("get", "title").data["title"] == "Theirs"
        tell("Page.handleJavaScriptDialog", accept=True, promptText="Answered")
        eventually(lambda: chromium.value(other, "document.title") == "Answered")


def test_two_sessions_never_share_a_tab(hub, agent, chromium, theirs):
    second = hub.agent(agent.name, f"{agent.session}-second")
    agent("connect", chromium.port)
    assert "is new" in second("connect", chromium.port).text
    second.attempt("tab", theirs).failed(BLOCKED, "Another session")
    assert "Theirs" not in second("tab", "list").text


def test_attaching_is_approved_and_then_the_page_is(hub, agent, operator, chromium, theirs, site):
    hub.configure('[policy]\npreset = "strict"\n')
    reading = agent.begin("--cdp", f"{chromium.url}?ticket=hunter2", "get", "title")
    asked = operator.request()
    assert f"launch: attaching to http://127.0.0.1:{chromium.port}" in asked.needs
    assert not chromium.value(theirs, MONITORED)
    operator.approve()
    eventually(lambda: any(f"observe on {site.origin}" in r.needs for r in operator.requests))
    operator.approve()
    result = reading.result().ok()
    assert result.data["title"] == "Theirs"
    shown = [asked, result, agent("session", "info"), hub.journal("--agent", agent.name)]
    assert "hunter2" not in str(shown) and "devtools" not in str(shown)


def test_the_hubs_own_port_and_browsers_are_out_of_bounds(hub, agent, operator, chromium, theirs):
    owner = hub.agent(agent.name, f"{agent.session}-owner")
    url = owner("get", "cdp-url").data["cdpUrl"]
    for endpoint in (url, url.replace("127.0.0.1", "localhost"), url.split(":")[2].split("/")[0]):
        agent.attempt("connect", endpoint).failed(BLOCKED, "own address")

    # The browser's owner is watching that session on its live link.
    watching = chromium.open(link_of(operator, owner.session))
    assert agent("connect", chromium.port).data["title"] == "Theirs"
    agent.attempt("tab", watching).failed(BLOCKED, "own address")


def test_what_cannot_be_honoured_is_refused(agent, chromium, site):
    cdp = f"--cdp {chromium.port}"
    for words, cause in (
        (f"{cdp} --headed open", "--headed cannot apply"),
        (f"--user-agent Bot --restore=key connect {chromium.port}", "--user-agent, --restore"),
        (f"{cdp} --allowed-domains example.test open", "--allowed-domains"),
        (f"{cdp} --auto-connect open", "not both"),
        (f"{cdp} session create", "a browser of its own"),
        (f"{cdp} capture {site.origin}", "a browser of its own"),
        ("connect 70000", "a port from 1 to 65535"),
        ("connect remote-debugging://chrome?hunter2", "a port from 1 to 65535"),
        ("--cdp ws://127.0.0.1:x/hunter2 open", "a port from 1 to 65535"),
    ):
        assert "hunter2" not in str(agent.attempt(*words.split()).failed(INVALID, cause))
    agent("open")
    agent.attempt("connect", chromium.port).failed(INVALID, "only when a session starts")


def test_an_endpoint_that_is_no_browser_is_named(agent, site):
    with idle_port(listening=False) as dead, idle_port(listening=True) as mute:
        for port, limit, cause in (
            (dead, 20_000, "nothing is listening"),
            (site.port, 20_000, "HTTP 404"),
            (mute, 1500, "in "),  # our words, or on a busy machine those of the call's own limit
        ):
            result = agent.attempt("connect", f"ws://127.0.0.1:{port}/hunter2", timeoutMs=limit)
            assert not result.success and cause in result.error and "hunter2" not in str(result)
    assert not agent("session", "info").data["active"]


def test_a_browser_that_goes_away_is_not_replaced(agent, tmp_path):
    browser = Chromium(tmp_path)
    try:
        agent("connect", browser.port)
    finally:
        browser.kill()
    eventually(lambda: not agent("session", "info").data["active"])
    agent.attempt("snapshot").failed("tab-gone", f"attached 127.0.0.1:{browser.port}")
    agent("close")
    assert agent("open").details and agent("session", "info").data["place"] is None


def test_no_ending_closes_the_browser(new_hub, chromium, theirs, site, config_folder, monkeypatch):
    monkeypatch.setenv("XDG_CONFIG_HOME", str(config_folder))
    assert likely_endpoints()[0] == chromium.url  # so that no other port is tried
    new_hub.configure(OPEN)
    agent = new_hub.agent()

    agent("--auto-connect", "--idle-timeout", "1", "get", "title")
    eventually(lambda: not agent("session", "info").data["active"])
    later = chromium.open(f"{site.origin}/other")
    assert "attached again" in agent("--idle-timeout", "0", "get", "title").text
    new_hub.stop()
    new_hub.configure("")
    agent.attempt("get", "title").failed("confirmation-required", "launch: attaching")
    new_hub.configure(OPEN)
    assert agent("get", "title").data["title"] == "Theirs"

    agent("open", sessionMode="fresh")
    assert agent("session", "info").data["place"] is None
    agent("connect", chromium.port, sessionMode="fresh")
    os.kill(new_hub.status()["pid"], signal.SIGKILL)
    new_hub.stop()  # waits until it has gone
    agent("connect", chromium.port)
    assert chromium.tabs().keys() == {theirs, later}


def test_open_spares_the_unsaved_work_of_a_tabs_owner(agent, chromium, site):
    url = site.page("<input id=draft><script>onbeforeunload = () => true</script>")
    chromium.show_only(url)
    agent("--cdp", chromium.port, "type", "#draft", "Dear Ada")
    agent.attempt("open", site.page("")).failed("upstream-error", "beforeunload")
    agent("dialog", "dismiss")
    assert agent("get", "value", "#draft").data["value"] == "Dear Ada"

    agent("tab", "new", url)
    agent("click", "#draft")
    assert "left anyway" in agent("open", site.page("")).text
