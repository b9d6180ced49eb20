import socket
import threading

import pytest


def test_history(agent, site):
    one, two = site.page("<title>One</title>"), site.page("<title>Two</title>")
    assert agent("open", one).data["title"] == "One"
    agent.attempt("forward").failed("upstream-error", "no page to go forward to")
    agent("goto", two)
    assert agent("back").data["url"] == one
    assert agent("forward").data["title"] == "Two"
    before = len(site.hits_on(two))
    agent("reload")
    assert len(site.hits_on(two)) == before + 1


def test_a_url_without_a_scheme(agent, site):
    url = site.page("hello")
    assert agent("open", url.removeprefix("http://")).data["url"] == url


def test_pushstate_changes_the_url_without_a_request(agent, show, site):
    show("<script>onpopstate = () => document.title = location.pathname</script>")
    assert agent("pushstate", "/inbox").data["url"] == f"{site.origin}/inbox"
    assert agent("get", "title").text == "/inbox"
    assert not site.hits_on("/inbox")
    agent.attempt("pushstate", site.cross_site).failed("upstream-error", "another origin")


@pytest.mark.parametrize(("status", "body"), [(404, "<h1>Lost</h1>"), (500, ""), (429, "Slow")])
def test_an_error_status_fails(agent, site, status, body):
    result = agent.attempt("open", site.redirect(site.page(body, status=status)))
    assert result.failed("upstream-error", f"HTTP {status}").data["status"] == status


def test_a_403_stays_loaded_and_offers_a_wait_and_a_handoff(agent, site):
    result = agent.attempt("open", site.page("<h1>Are you human?</h1>", status=403))
    assert result.action("hand-off")["args"][2] == "handoff"
    agent.call(result.action("wait-for-content")).ok()
    assert "Are you human?" in agent.call(result.action("inspect-error-page")).ok().text


def test_a_dead_server_is_named_and_the_session_goes_on(agent, site):
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        result = agent.attempt("open", f"127.0.0.1:{reserved.getsockname()[1]}")
    result.failed("upstream-error", "nothing is listening")
    agent("open", site.page("back"))


def test_tabs(agent, show, site):
    first = show("first")
    opened = agent("tab", "new", "--label", "docs", site.page("<title>Docs</title>"))
    assert opened.data["tabId"] == "t2"
    assert agent("tab", "t1").data["url"] == first
    listed = agent("tab", "list").data["tabs"]
    assert [(tab["tabId"], tab["active"]) for tab in listed] == [("t1", True), ("t2", False)]
    assert agent("tab", "docs").data["title"] == "Docs"
    agent("tab", "close")
    assert agent("get", "url").text == first
    assert agent("window", "new").data["tabId"] == "t3"
    agent.attempt("tab", "t2").failed("tab-gone")
    agent("tab", "close", "t1")
    agent.attempt("tab", "close").failed("upstream-error", "last tab")


def test_a_ref_is_not_used_in_another_tab(agent, show):
    show("<button onclick='append(1)'>Go</button>")
    ref = agent("snapshot", "-i").ref("button", "Go")
    agent("tab", "new")
    drifted = agent.attempt("click", ref).failed("tab-drift")
    agent.call(drifted.action("return-to-tab")).ok()
    agent("click", ref)


@pytest.mark.parametrize(
    "opener",
    [
        "<a id=x target=_blank href=/help>Help</a>",
        "<button id=x onclick='window.open(`/help`)'>Help</button>",
        "<button id=x onclick='setTimeout(() => window.open(`/help`), 300)'>Help</button>",
    ],
)
def test_a_new_tab_is_reported_at_once(agent, show, site, opener):
    site.page("<title>Help</title>", "/help")
    url = show(opener)
    clicked = agent("click", "#x")
    assert clicked.data["newTabs"] == ["t2"] and "new tab, t2" in clicked.text
    assert agent("get", "url").text == url
    assert agent.call(clicked.action("switch-to-new-tab")).ok().data["title"] == "Help"


def test_click_new_tab(agent, show, site):
    show(f"<a href={site.page('<title>There</title>')}>Go</a><p>text</p>")
    agent.attempt("click", "p", "--new-tab").failed("upstream-error", "not a link")
    assert agent("click", "a", "--new-tab").data["tabId"] == "t2"
    assert agent("get", "title").text == "There"


def test_a_tab_that_closes_itself_is_not_replaced_silently(agent, show, site):
    show(f"<a target=_blank href={site.page('<button onclick=window.close()>Bye</button>')}>Go</a>")
    agent("click", "a")
    agent("tab", "t2")
    assert "closed itself" in agent("click", "button").text
    agent.attempt("snapshot").failed("tab-gone")


def test_frames(agent, show, site):
    inner = site.page("<p>inside</p>").replace(site.origin, site.cross_site)
    show(f"<p>outside</p><iframe src={inner}></iframe>")
    agent.attempt("frame", "p").failed("upstream-error", "not a frame")
    agent("frame", "iframe")
    assert agent("get", "text", "p").text == "inside"
    assert agent.value("location.href") == inner
    assert "outside" not in agent("snapshot").text
    agent("frame", "main")
    assert agent("get", "text", "p").text == "outside"


def test_a_dialog_is_reported_at_once_and_blocks_until_answered(agent, show):
    show("<button onclick='document.title = prompt(`Name?`, `Bo`)'>Ask</button>")
    clicked = agent("click", "button")
    assert clicked.data["dialog"] == {"type": "prompt", "message": "Name?", "defaultPrompt": "Bo"}
    assert agent("dialog", "status").data["hasDialog"]
    agent.attempt("snapshot").failed("upstream-error", "blocked by a prompt")
    agent("dialog", "accept", "Ada")
    assert agent("get", "title").text == "Ada"
    agent.call(agent("click", "button").action("dismiss-dialog")).ok()
    assert agent("get", "title").text == "null"
    agent.attempt("dialog", "accept").failed("upstream-error", "No dialog")


def test_an_alert_is_dismissed_by_the_next_command(agent, site):
    opened = agent("open", site.page("<h1>Hi</h1><script>alert('Welcome')</script>"))
    assert "Welcome" in opened.text
    result = agent("snapshot")
    assert "Hi" in result.text and "was dismissed" in result.text


def test_open_leaves_a_page_that_warns_of_unsaved_changes(agent, show, site):
    show("<button>x</button><script>onbeforeunload = e => e.preventDefault()</script>")
    agent("click", "button")
    assert "unsaved changes" in agent("open", site.page("next")).text


def test_reload_does_not_send_a_form_again(agent, show, site):
    receipt = site.page("Paid", "/pay")
    show(f"<form method=post action={receipt}><button>Pay</button></form>")
    agent("click", "button")
    refusal = agent.attempt("reload").failed("upstream-error", "send that form again")
    agent.call(refusal.action("open-address")).ok()
    agent("reload")
    assert [hit.method for hit in site.hits_on("/pay")] == ["POST", "GET", "GET"]


@pytest.fixture
def never_arrives(site):
    """The URL of a resource that is not sent until the test is over."""
    over = threading.Event()
    yield site.page(lambda _: over.wait(30) and "")
    over.set()


def test_a_page_whose_script_never_arrives_can_be_used(agent, site, never_arrives):
    script = f"<script defer src={never_arrives}></script>"
    url = site.page(f"{script}<button onclick='append(1)'>Go</button>")
    opened = agent("open", url, timeoutMs=3000)
    assert "still loading" in opened.text and opened.action("wait-for-load")
    agent("click", "button")
    agent("screenshot", timeoutMs=5000)
    agent.attempt("open", site.page(script), timeoutMs=1500).failed("timeout", "shows nothing")
