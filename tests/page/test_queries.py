"""Snapshots, queries, waits and eval."""

import base64
import threading

import pytest

from tests.harness.servers import answering

SHOP = """<nav><a href=/home>Home</a></nav>
<main><h1>Shop</h1><p>Fine lamps</p><input aria-label=Search><button>Buy</button></main>"""


def test_snapshot_shapes(agent, show, site):
    show(SHOP)
    whole, brief = agent("snapshot"), agent("snapshot", "-i", "-u")
    assert "Fine lamps" in whole.text and "Fine lamps" not in brief.text
    ref = brief.ref("button", "Buy")[1:]
    assert f'- button "Buy" [ref={ref}]' in brief.text
    assert brief.data["refs"][ref] == {"role": "button", "name": "Buy"}
    assert f"url={site.origin}/home" in brief.text
    assert "Home" not in agent("snapshot", "-s", "main").text
    assert "Buy" not in agent("snapshot", "-d", 0).text
    assert agent("snapshot", "--viewport").details["snapshotViewport"]["innerWidth"] == 1280


def test_filters_leave_hidden_refs_usable(agent, show):
    show(SHOP)
    search = agent("snapshot", "-i").ref("textbox", "Search")
    for words in (["--search", "BUY"], ["--filter", "role=button"]):
        found = agent("snapshot", "-i", *words)
        assert "Search" not in found.text
        assert found.details["snapshotFilter"] == {"matchedRefs": 1, "totalRefs": 4}
    agent("fill", search, "lamp")


def test_diff(agent, show):
    show(SHOP)
    first = agent("snapshot", "-i")
    agent("fill", "input", "lamp")
    agent.value("document.querySelector('button').outerHTML = '<button>Pay</button>'")
    second = agent("snapshot", "-i", "--diff")
    assert second.details["snapshotDiff"] == {
        "addedRefs": [second.ref("button", "Pay")[1:]],
        "removedRefs": [first.ref("button", "Buy")[1:]],
        "changedRefs": [first.ref("textbox", "Search")[1:]],
        "unchangedRefs": 2,
    }


def test_refs_are_never_reused(agent, show):
    show(SHOP)
    before = set(agent("snapshot", "-i").data["refs"])
    agent("close")
    show(SHOP)
    assert not before & set(agent("snapshot", "-i").data["refs"])


def test_a_frame_that_has_not_loaded_does_not_stall_a_snapshot(agent, show, site):
    inner = site.page("<button onclick='this.append(1)'>Play</button>")
    show(f"<iframe src={inner}></iframe><hr style=height:9999px><iframe loading=lazy src={inner}>")
    snapshot = agent("snapshot", timeoutMs=15_000)
    assert "iframe [not loaded" in snapshot.text
    agent("click", snapshot.ref("button", "Play"), timeoutMs=15_000)


def test_queries(agent, show):
    url = show("""<p id=p class=a style="color:red;margin:0;height:30px">Hi <b>there</b></p>
    <input value=v disabled><i hidden></i>""")
    assert agent("get", "text", "#p").data == {"text": "Hi there", "origin": url}
    assert agent("get", "html", "#p").data["html"] == "Hi <b>there</b>"
    assert agent("get", "attr", "#p", "class").data["value"] == "a"
    assert agent("get", "value", "input").data["value"] == "v"
    assert agent("get", "count", "p, b").data["count"] == 2
    assert agent("get", "box", "#p").data["height"] == 30
    assert agent("get", "styles", "#p").data["styles"]["color"] == "rgb(255, 0, 0)"
    assert [agent("is", "visible", each).data["visible"] for each in ("p", "i", "u")] == [1, 0, 0]
    assert agent("is", "enabled", "input").data["enabled"] is False
    agent.attempt("get", "value", "#p").failed("upstream-error", "not a form field")


COMPONENT = """<script>customElements.define('x-part', class extends HTMLElement {
  connectedCallback() { Object.assign(this.attachInternals(), this.dataset) }
})</script>"""


def test_the_value_of_a_widget_is_what_it_shows(agent, show):
    show(f"""{COMPONENT}<div id=a role=slider aria-valuenow=4></div>
    <div id=b><i role=slider aria-valuenow=1 aria-valuetext=Low></i>
    <i role=slider aria-valuenow=9></i></div>
    <div id=c role=combobox>Peru</div>
    <div style="border:1px solid"><span>Japan</span><input id=d role=combobox style=border:0></div>
    <div id=e role=combobox><span data-placeholder>Choose one</span></div>
    <ul id=f role=listbox><li role=option>A<li role=option aria-selected=true>B</ul>
    <x-part id=g data-role=slider data-aria-value-now=7>Volume</x-part>
    <div id=h contenteditable><p>One</p><p>Two</p></div><progress id=i max=9 value=3></progress>
    <div id=j style="position:relative;white-space:pre"><textarea style=opacity:0></textarea><div
    style=position:absolute;top:0>1</div><div style=position:absolute;top:20px>2</div><div
    style=position:absolute;top:20px;left:30px> b</div><div
    style=position:absolute;top:0;left:30px>42</div></div>""")
    values = [agent("get", "value", f"#{each}").data["value"] for each in "abcdefghij"]
    assert values == ["4", "Low, 9", "Peru", "Japan", "", "B", "7", "One\nTwo", "3", "42\n b"]


def test_states_are_those_that_a_person_sees(agent, show):
    show(f"""{COMPONENT}<p id=a style=opacity:0>Faded</p><p id=b style=color:white>White</p>
    <div style=height:0;overflow:hidden><button id=c>Shut</button></div>
    <label><input id=d type=checkbox style=opacity:0>Restyled</label><hr id=e>
    <div inert><button id=f>Inert</button></div><a id=g style=display:contents><b>Boxless</b></a>
    <x-part id=h data-role=checkbox data-aria-checked=true data-aria-disabled=true>On</x-part>""")

    def which(state, ids):
        return "".join(each for each in ids if agent("is", state, f"#{each}").data[state])

    assert which("visible", "abcdefg") == "defg"
    assert which("enabled", "dfh") == "d"
    assert which("checked", "dh") == "h"
    agent("wait", "p", "--state", "hidden", "--timeout", 3000)


@pytest.mark.parametrize(
    "condition",
    [
        ["#late"],
        ["#early", "--state", "detached"],
        ["--text", "All done"],
        ["--url", "**/done"],
        ["--fn", "window.late"],
    ],
)
def test_wait(agent, show, condition):
    show("<p id=early>Working</p><p hidden>All done</p>")
    agent.attempt("wait", *condition, "--timeout", 200).failed("timeout")
    agent.value("""setTimeout(() => {
        early.outerHTML = '<p id=late>All <b>done</b></p>'
        history.pushState(0, '', '/done') }, 200)""")
    agent("wait", *condition)
    assert agent("get", "count", "#late").data["count"] == 1


def test_wait_for_a_time_or_a_load(agent, show):
    show("")
    assert agent("wait", 20).data["ms"] == 20
    assert agent("wait", "--load", "networkidle").data["state"] == "networkidle"
    agent.attempt("wait").failed("validation-error", "exactly one")


def test_the_network_is_idle_only_now_and_despite_a_stream(agent):
    def answer(request):
        if request.path == "/events":
            request.send_response(200)
            request.send_header("Content-Type", "text/event-stream")
            request.end_headers()
            ended.wait()
        elif request.path == "/slow":
            released.wait()
        return 200, {}, "<script>new EventSource('/events'); fetch('/events')</script>"

    released, ended = threading.Event(), threading.Event()
    with answering(answer) as port:
        try:
            agent("open", f"http://127.0.0.1:{port}/")
            assert "long polls: 2" in agent("wait", "--load", "networkidle").text
            agent.value("void fetch('/slow').then(() => (window.loaded = true))")
            waited = agent.attempt("wait", "--load", "networkidle", "--timeout", 800)
            waited.failed("timeout", "still open: 1")
            released.set()
            agent("wait", "--load", "networkidle")
            assert agent.value("window.loaded")
        finally:
            released.set()
            ended.set()


def test_a_long_poll_does_not_keep_the_network_busy(agent, show):
    def answer(request):
        ended.wait(2.2 if request.path.endswith("=0") else None)
        return 200, {"Access-Control-Allow-Origin": "*"}, ""

    ended = threading.Event()
    with answering(answer) as port:
        try:
            show("")
            poll = f"await fetch('http://127.0.0.1:{port}/news?after=' + n)"
            agent.value(f"void (async () => {{ for (let n = 0; n < 2; n++) {poll} }})()")
            assert "long polls: 1" in agent("wait", "--load", "networkidle", "--timeout", 8000).text
        finally:
            ended.set()


OWN_GLOBALS = """<p id=p>Hello</p><input id=i value=Jo><input id=c type=checkbox checked><script>
Array.prototype.toJSON = Object.prototype.toJSON = Date.prototype.toJSON = () => "theirs"
var Map = {}, Set = 1, Promise = function () {}, JSON = {}, Node = 0, String = 0, Function = 0
var Number = 0</script>"""


@pytest.mark.parametrize("framed", [False, True])
def test_a_pages_own_globals_break_nothing(agent, show, site, framed):
    if framed:
        show(f"<iframe src={site.page(OWN_GLOBALS).replace(site.origin, site.cross_site)}>")
        agent("frame", "iframe")
    else:
        show(OWN_GLOBALS + "<script>eval = () => { throw 'no' }</script>")
    assert agent.value("({a: [1, 'é\\n', , NaN], at: new Date(0), map: Map});") == {
        "a": [1, "é\n", None, None],
        "at": "1970-01-01T00:00:00.000Z",
        "map": {},
    }
    agent("wait", "--fn", "await p.id === 'p'")
    agent("wait", "--text", "Hello")
    assert "Hello" in agent("read").text and "Hello" in agent("read", "--raw").text
    replies = [("text", "#p"), ("html", "#p"), ("value", "#i"), ("attr", "#i", "value")]
    assert [agent("get", *words).text for words in replies] == ["Hello", "Hello", "Jo", "Jo"]
    assert "display: block" in agent("get", "styles", "#p").text
    assert {agent("is", each, "#c").text for each in ("checked", "visible", "enabled")} == {"true"}


def test_eval(agent, show):
    show("")
    assert agent.value("const a = [1]; ({a, b: null})") == {"a": [1], "b": None}
    assert agent.value("await Promise.resolve(2)") == 2
    assert agent("eval", "-b", base64.b64encode("'é'".encode()).decode()).text == "é"
    assert agent("eval", "--stdin", stdin="1 +\n2").data["result"] == 3
    assert agent("eval", "--stdin", "4").data["result"] == 4
    agent.attempt("eval", "nope()").failed("script-error", "nope is not defined")
    assert "\x1b" not in agent("eval", r"'\x1b[2J\ud800'").text


def test_a_page_that_hangs_costs_only_its_own_session(agent, hub, show, site):
    show("")
    agent.attempt("eval", "for (;;);", timeoutMs=500).failed("timeout")
    other = hub.agent(agent.name, "beside-a-hang")
    other("open", site.page("fine").replace(site.origin, site.cross_site))
    agent("close")


def test_passwords_stay_out_of_replies_and_the_journal(agent, hub, show):
    show("""<table><tr><td><input id=p type=password aria-label=Password
    oninput="setAttribute('value', value)"></table>
    <button onclick="p.type = 'text'">Show</button>""")
    replies = [
        agent("fill", "#p", "tulip-8431"),
        agent("find", "label", "Password", "fill", "tulip-8431"),
        agent("batch", "fill #p tulip-", "type #p 8431"),
        agent("click", "button"),
        agent("snapshot"),
        agent("get", "value", "#p"),
        agent("get", "attr", "#p", "value"),
        agent("get", "html", "body"),
        agent("eval", "p.value"),
    ]
    assert agent.value("p.value.length") == 10
    assert "tulip" not in str(replies) + str(hub.journal("--agent", agent.name))
