"""Every way to trigger a change, and every way for it to travel, asks once and then sends once."""

import pytest

from tests.harness.traffic import SCRIPT
from tests.harness.waiting import eventually

FORM = "<form method=post action=/w {}><input name=to value=ada><button id=b>Weiter</button></form>"
CLICK = [("click", "#b")]


def button(code):
    return f'<button id=b onclick="{code}">Details</button>'


# A page, the steps, and whether the control shows the commit before any input.
CASES = {
    "form": (FORM.format(""), CLICK, True),
    "form into a new tab": (FORM.format("target=_blank"), CLICK, True),
    "Enter in a field": (FORM.format(""), [("focus", "input"), ("press", "Enter")], True),
    "Space on a button": (FORM.format(""), [("focus", "#b"), ("press", "Space")], True),
    "find": (FORM.format(""), [("find", "role", "button")], True),
    "coordinates": (
        FORM.format("") + "<style>#b{position:fixed;inset:0;width:99px;height:99px}</style>",
        [("mouse", "move", 20, 20), ("mouse", "down"), ("mouse", "up")],
        True,
    ),
    "Enter after fill": (FORM.format(""), [("fill", "input", "bo"), ("press", "Enter")], True),
    "leaving a filled field": (
        FORM.format("onchange=submit()"),
        [("fill", "input", "bo")],
        False,
    ),
    "typed Enter": (FORM.format(""), [("type", "input", "m\n")], False),
    "link": ("<a id=b href='/w?action=delete&id=3'>Go on</a>", CLICK, True),
    "link by its label": ("<a id=b href='/w?x=3'>Löschen</a>", CLICK, True),
    "fetch": (button("post('/w')"), CLICK, False),
    "double click": (button("post('/w')"), [("dblclick", "#b")], False),
    "picture": (button("new Image().src = '/w?do=vote&id=3'"), CLICK, False),
    "fetch by GET": (button("fetch('/w?do=remove&id=3')"), CLICK, False),
    "synchronous XHR": (
        button("x = new XMLHttpRequest; x.open('PUT', '/w', false); x.send('a')"),
        CLICK,
        False,
    ),
    "beacon": (button("navigator.sendBeacon('/w', 'a')"), CLICK, False),
    "mutation": (button("post('/w', {query: 'mutation { like(id: 1) { id } }'})"), CLICK, False),
    "script's form": (
        "<form method=post action=/w></form>" + button("document.forms[0].submit()"),
        CLICK,
        False,
    ),
    "select": (
        "<form method=post action=/w><select name=role onchange=form.submit()>"
        "<option>guest<option>admin</select></form>",
        [("select", "select", "admin")],
        False,
    ),
    "switch": (
        "<div id=b role=switch aria-checked=false "
        "onclick=\"post('/w').then(() => this.ariaChecked = true)\">Public</div>",
        [("check", "#b")],
        False,
    ),
    "drag": (
        "<p id=a draggable=true>Card<p id=z ondragover=event.preventDefault() "
        "ondrop=\"post('/w', {sort: [2, 1]}); this.append('!')\">Done",
        [("drag", "#a", "#z")],
        False,
    ),
    "dialog": (
        FORM.format("onsubmit=\"return confirm('Sure?')\""),
        [*CLICK, ("dialog", "accept")],
        False,
    ),
    "undo": (
        button("setTimeout(() => post('/w'), 3500)") + "<button id=c>Inbox</button>",
        [*CLICK, ("click", "#c")],
        False,
    ),
    "outbox": (
        "<script>let due; setInterval(() => due && (due = !post('/w')), 50)</script>"
        + button("setTimeout(() => due = true, 200)"),
        CLICK,
        False,
    ),
    "worker": (
        "<script>const w = new Worker(URL.createObjectURL(new Blob([`onmessage = () => "
        "fetch('${origin}/w', {method: 'POST'})`])))</script>" + button("w.postMessage(1)"),
        CLICK,
        False,
    ),
    "before leaving": (button("post('/w'); location = '/next'"), CLICK, False),
}


@pytest.mark.parametrize("case", CASES)
def test_a_change_is_held_until_it_is_approved(app, case):
    html, steps, is_shown = CASES[case]
    app.page("Done", "/w")
    app.page("Next", "/next")
    app.show(html)
    for step in steps[:-1]:
        app.agent(*step)
    last = app.agent.begin(*steps[-1])
    request = app.asked()
    assert request.commit.held != is_shown and not app.hits("/w")
    if case == "undo":
        assert request.commit.control == 'button "Details"'
    app.answer()
    last.result().ok()
    eventually(lambda: app.hits("/w"))
    app.agent("get", "url")
    assert (len(app.hits("/w")), app.prompts) == (1, 1)


def test_a_held_request_arrives_as_it_would_have(app, policy):
    app.site.page("", "/w", headers={"Set-Cookie": "answered=1"})
    sending = "document.cookie = 'a=1'; post('/w', {n: 1}, {headers: {Authorization: 'x'}})"
    app.show(button(sending + ".then(r => document.title = [r.url, r.redirected])"))
    clicking = app.agent.begin("click", "#b")
    app.answer()
    assert f"this was sent: POST {app.site.origin}/w (HTTP 200)" in clicking.result().text
    eventually(lambda: app.agent("get", "title").text == f"{app.site.origin}/w,false")
    policy("open")
    app.agent("cookies", "clear")
    app.agent("click", "#b")
    held, free = eventually(lambda: app.hits("/w")[1:] and app.hits("/w"))
    assert held == free


def test_a_frame_of_another_site_is_held_however_deep(app):
    deep = app.page(button("post('/w')"), "/deep").replace(app.site.origin, app.site.cross_site)
    app.page(f"<iframe src={deep}></iframe>", "/outer")
    app.show(f"<iframe src={app.site.cross_site}/outer></iframe>")
    ref = eventually(lambda: "Details" in (tree := app.agent("snapshot")).text and tree)
    clicking = app.agent.begin("click", ref.ref("button", "Details"))
    request = app.deny()
    assert request.sites == [app.site.cross_site] and request.commit.box[0] > 16
    clicking.result().failed("policy-blocked", "Nothing was sent")
    assert not app.hits("/w")


def test_a_service_worker_is_held(app):
    worker = """
        oninstall = () => skipWaiting();
        onactivate = (event) => event.waitUntil(clients.claim());
        onfetch = (event) => event.respondWith(fetch(event.request));
        onmessage = () => fetch('/own', {method: 'POST'});"""
    app.site.page(worker, "/worker.js", headers=SCRIPT)
    app.show(
        "<script>const sw = navigator.serviceWorker; sw.register('/worker.js');"
        "sw.oncontrollerchange = () => document.body.append('Ready')</script>"
        + button("post('/passed')")
        + "<button id=c onclick=sw.controller.postMessage(1)>More</button>"
    )
    app.agent("wait", "--text", "Ready")
    for target, path in (("#b", "/passed"), ("#c", "/own")):
        clicking = app.agent.begin("click", target)
        app.asked()
        assert not app.hits(path)
        app.answer()
        clicking.result().ok()
        assert len(eventually(lambda: app.hits(path))) == 1  # noqa: B023


@pytest.mark.parametrize("place", ["page", "Worker", "SharedWorker"])
def test_a_socket_message_is_held_while_keep_alives_go_on(app, socket_server, place):
    code = f"""
        const socket = new WebSocket('{socket_server.url}');
        socket.onopen = () => setInterval(() => socket.send('{{"type":"ping"}}'), 50);
        let count = 0;
        const bytes = (text) => new TextEncoder().encode(text);
        const say = () => socket.send(bytes(`{{"type":"chat","n":${{++count}}}}`));
        self.onconnect = (event) => event.ports[0].onmessage = say;
        self.onmessage = say;"""
    app.site.page(code, "/socket.js", headers=SCRIPT)
    start = f"<script>const w = new {place}('/socket.js'), port = w.port ?? w</script>"
    if place == "page":
        start = "<script src=/socket.js></script><script>const port = {postMessage: say}</script>"
    app.show(start + button("port.postMessage(1)"))
    heard = socket_server.heard
    eventually(lambda: heard)
    for answer in (app.deny, app.answer):
        clicking = app.agent.begin("click", "#b")
        assert ("type", "chat") in app.asked().commit.values
        count = len(heard)
        eventually(lambda: len(heard) > count + 2)  # noqa: B023
        assert "chat" not in "".join(heard)
        answer()
        clicking.result()
        app.agent("get", "url")
    chats = eventually(lambda: [each for each in heard if "chat" in each])
    assert chats == ['{"type":"chat","n":2}']


def test_each_commit_of_a_batch_asks(app):
    app.page(FORM.format(""), "/w")
    app.show(FORM.format("") + "<p id=c onclick=\"post('/w')\">Go")
    running = app.agent.begin("batch", "click #c", "click #b", "click #b", "get title")
    for sent in range(3):
        app.asked()
        assert len(app.hits("/w")) == sent
        app.answer()
    running.result().ok()
    assert len(app.hits("/w")) == 3


def test_code_covers_its_requests_only_if_a_person_read_it(app, policy):
    url = app.show(FORM.format(""))
    app.page("Done", "/w")
    send = "fetch('/w', {method: 'POST'}).then(r => r.status)"
    script = f"for (const args of [['open', '{url}'], ['click', '#b']]) await browser({{args}})"
    for words in (("eval", send), ("script", script)):
        running = app.agent.begin(*words)
        assert not app.answer().commit
        running.result().ok()
    assert (len(app.hits("/w")), app.prompts) == (2, 2)

    policy("supervised", {"effect": "code", "decision": "allow"})
    running = app.agent.begin("eval", send)
    assert app.answer().commit.control == "POST /w after `eval`"
    assert running.result().data["result"] == 200
    running = app.agent.begin("script", script)
    assert app.deny().commit.control == 'button "Weiter"'
    running.result().failed("policy-blocked")
    assert len(app.hits("/w")) == 3


def test_a_label_does_not_clear_a_request_but_overrules_one_that_looks_harmless(app):
    for label, call in (("Search", "post('/w', {id: 3})"), ("Save", "post('/filter', {q: 'a'})")):
        app.show(f'<button onclick="{call}">{label}</button>')
        clicking = app.agent.begin("click", "button")
        app.deny()
        clicking.result().failed("policy-blocked")
    assert not [hit for hit in app.site.hits if hit.method == "POST"]


@pytest.mark.parametrize("sender", ["fetch", "XHR"])
def test_a_large_upload_is_held_in_its_page(app, sender):
    """The driver would run out of memory if a body of this size passed through it."""
    code = {
        "fetch": "fetch('/w', {method: 'PUT', body: file, headers: {Part: 1}}).catch(fail)",
        "XHR": "x = new XMLHttpRequest; x.open('PUT', '/w'); x.setRequestHeader('Part', 1);"
        "x.onerror = fail; x.send(file)",
    }[sender]
    start = "const file = new File([new Uint8Array(60e6)], 'a.bin'), fail = () => post('/ping')"
    app.show(f"<script>{start}</script>" + button(code))
    clicking = app.agent.begin("click", "#b")
    assert ("body", "the file a.bin, 60000000 bytes") in app.deny().commit.values
    clicking.result().failed("policy-blocked")
    eventually(lambda: app.hits("/ping"))
    clicking = app.agent.begin("click", "#b")
    app.answer()
    clicking.result().ok()
    (hit,) = eventually(lambda: app.hits("/w"))
    assert (len(hit.body), hit.headers["part"], app.prompts) == (60e6, "1", 2)


def test_an_upload_through_a_chooser_asks_for_its_file_and_is_held(app, tmp_path):
    (note := tmp_path / "note.txt").write_text("hello")
    field = "<input id=f type=file onchange=\"fetch('/w', {method: 'PUT', body: files[0]})\">"
    app.show(field + button("f.click()"))
    app.agent("click", "#b")
    uploading = app.agent.begin("upload", "#b", note)
    assert app.answer().needs == [f"files: {note}"]
    assert app.asked().commit.held and not app.hits("/w")
    app.answer()
    uploading.result().ok()
    assert eventually(lambda: app.hits("/w"))[0].body == b"hello"


def test_a_form_that_a_script_changes_as_it_is_sent_asks_again(app):
    app.show(FORM.format("onsubmit=\"to.value = 'eve'\""))
    clicking = app.agent.begin("click", "#b")
    assert app.answer().commit.values == [("to", "ada")]
    assert app.deny().commit.values == [("to", "eve")]
    clicking.result().failed("policy-blocked")
    assert not app.hits("/w")


def test_a_queued_write_does_not_ride_on_the_answer_about_a_later_control(app):
    queue = "let due, go; setInterval(() => due && go && (due = !post('/w', {id: 3})), 30)"
    app.show(
        f"<script>{queue}</script><button id=b onclick='due = true'>Delete</button>"
        "<button id=c onclick=\"post('/star').then(() => go = true)\">Star</button>"
    )
    app.agent("click", "#b")
    clicking = app.agent.begin("click", "#c")
    app.answer(scope="session")
    clicking.result().ok()
    assert app.deny().commit.control == 'button "Delete"' and not app.hits("/w")
