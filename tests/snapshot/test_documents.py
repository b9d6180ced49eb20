"""Snapshots and refs in each kind of document and frame."""

import threading

import pytest

from tests.harness.waiting import eventually

FORM = """<input aria-label=Vessel id=f>
<button onclick="this.after('Booked for ' + f.value)">Book</button>"""


def book(agent):
    snapshot = agent("snapshot")
    agent("fill", snapshot.ref("textbox", "Vessel"), "Tern")
    agent("click", snapshot.ref("button", "Book"))
    assert "Booked for Tern" in agent("snapshot").text


def abroad(site, html):
    return site.page(html).replace(site.origin, site.cross_site)


@pytest.fixture
def isolated(agent):
    """Unlike Chrome, the headless shell keeps every site's frames in the page's process."""
    agent("--args", "--site-per-process", "open", "about:blank")


def test_a_frame_is_followed_from_process_to_process(agent, show, site, isolated):
    home, away = site.page(FORM), abroad(site, FORM)
    show("<iframe id=pane></iframe>")
    for url in (home, away, home, away, abroad(site, f"<iframe src={home}></iframe>")):
        agent.value(f"new Promise(done => (pane.onload = () => done(), pane.src = '{url}'))")
        book(agent)


@pytest.mark.parametrize("framed", [True, False])
def test_a_document_that_may_run_no_script(agent, show, site, framed):
    html = f"""{FORM}<input type=checkbox><details><summary>More</summary>Folded</details>
    <p style=height:3000px>"""
    if framed:
        show(f"<iframe sandbox src={site.page(html)}></iframe>")
        agent("frame", "iframe")
    else:
        agent("open", site.page(html, headers={"Content-Security-Policy": "sandbox"}))
    field = agent("snapshot").ref("textbox", "Vessel")
    assert "Book" not in agent("snapshot", "-s", field).text

    def changes(*args):
        return agent(*args).details["pageChangeSummary"]["observed"]

    assert changes("fill", field, "Ter") and changes("press", "n") and not changes("press", "Shift")
    assert agent("get", "value", field).text == "Tern"
    assert changes("check", "[type=checkbox]") and changes("click", "summary")
    assert not changes("click", "button")
    agent.attempt("scroll", "up").failed("upstream-error", "did not move")
    assert agent("scroll", "down").data["y"] == 300
    assert changes("mouse", "wheel", 50)


def test_a_frame_that_hangs_costs_the_page_nothing_else(agent, show, site, isolated):
    freed = threading.Event()
    held = site.page(lambda _: freed.wait(60) and "", "/held")
    hang = "const ask = new XMLHttpRequest(); ask.open('GET', '/held', false); ask.send()"
    frame = abroad(site, f"<p>Inside</p><script>onmessage = () => {{ {hang} }}</script>")
    show(f"{FORM}<iframe src={frame}></iframe>")
    assert "Inside" in agent("snapshot").text
    try:
        agent.value("frames[0].postMessage(0, '*')")
        eventually(lambda: site.hits_on(held))
        text = agent("snapshot").text
        assert 'button "Book"' in text and "iframe [not loaded" in text
    finally:
        freed.set()
    assert "Inside" in agent("snapshot").text


@pytest.mark.parametrize(
    "meddling",
    [
        "<script>function Node() {} function Text() {} var Element = 1</script>",
        "<script>Array.prototype.toJSON = () => 'x'; JSON.stringify = null</script>",
        "<script>window.dispatchEvent = window.CustomEvent = null</script>",
        "<script>var visualViewport = null; function dispatchEvent() { f.remove() }</script>",
        "<form role=none style=display:contents><input name=childNodes>"
        "<input name=getAttributeNames></form>",
        "<img name=body><img name=documentElement><img name=getAnimations>",
        "<form><input name=firstChild><input name=getAttribute><input name=localName>"
        "<input name=matches><input name=parentNode><input name=shadowRoot></form>",
    ],
)
def test_a_page_cannot_change_what_the_reader_uses(agent, show, meddling):
    show(FORM + meddling)
    snapshot = agent("snapshot")
    assert agent("get", "text", snapshot.ref("button", "Book")).text == "Book"
    agent("click", snapshot.ref("textbox", "Vessel"))


def test_refs_work_after_the_page_is_written_anew(agent, show):
    show("<button>Old</button>")
    old = agent("snapshot").ref("button", "Old")
    agent.value(f"document.open(), document.write(`{FORM}`), document.close()")
    agent.attempt("click", old).failed("stale-ref")
    book(agent)


def test_every_editor_and_disclosure_has_a_ref(agent, show):
    show(
        "<div contenteditable style=height:9px></div><details><summary>More</summary></details>"
        * 25
    )
    text = agent("snapshot", "-i", "--max-output", 99999, "--search", "editable").text
    assert text.count("[editable, ref=") == 25
    assert agent("snapshot", "--search", "More").text.count("[expanded=false, clickable, ") == 25


def test_what_is_hidden_says_nothing(agent, show):
    show(
        "<style>i::before { content: 'Ticked' }</style><p>Shown<i hidden></i></p>"
        "<p style=visibility:hidden>Unseen <b style=visibility:visible>Seen</b></p>"
        "<details><summary>More</summary>Folded</details>"
    )
    text = agent("snapshot").text
    assert "Shown" in text and "Seen" in text
    assert not any(word in text for word in ("Ticked", "Unseen", "Folded"))


@pytest.mark.parametrize("revealed", [False, True])
@pytest.mark.parametrize(
    "holder",
    [
        "{}<button aria-labelledby=p></button>",
        "<label><input type=checkbox>Use <span>{}</span></label>",
        "<a href=/>Go {}</a>",
    ],
)
def test_a_password_is_in_no_name(agent, show, holder, revealed):
    reveal = "<script>p.type = 'text'</script>" if revealed else ""
    show(holder.format("<input type=password id=p value=hunter2x>") + reveal)
    reply = agent("snapshot")
    assert "[REDACTED]" in reply.text and "hunter2x" not in str(reply)


def test_the_whole_document_as_a_scope(agent, show):
    show(FORM)
    assert agent("snapshot", "-s", "html").text == agent("snapshot").text


def test_a_few_words_as_a_scope(agent, show):
    show("<p>Due: <span>12 May</span> <i hidden>Late</i></p><button><div>Pay</div></button>")
    scopes = ("span", "button div", "i")
    shown = [agent("snapshot", "-s", scope).data["snapshot"] for scope in scopes]
    assert shown == ["- text: 12 May", "- text: Pay", "(nothing to show)"]


def test_a_deep_page(agent, show):
    show(f"""<body><script>let at = document.body;
    for (let i = 0; i < 1500; i++) at = at.appendChild(document.createElement('span'));
    at.innerHTML = `{FORM}`</script>""")
    book(agent)


def test_a_drawing(agent, site):
    svg = "<svg xmlns='http://www.w3.org/2000/svg'><a href='/x'><text y='20'>Chart</text></a></svg>"
    agent("open", site.page(svg, headers={"Content-Type": "image/svg+xml"}))
    assert f"url={site.origin}/x" in agent("snapshot", "-u").text
