"""What changes nothing is never asked about."""

import pytest

from pilothouse.features.commits.page_clocks import PageClocks
from tests.harness.waiting import eventually

CLICK = [("click", "#b")]


def button(label, code):
    return f'<button id=b onclick="{code}">{label}</button>'


# A page, the steps, and the path that must get a request.
CASES = {
    "sign-in": (
        "<form method=post action=/session><input name=u><input type=password name=p>"
        "<button id=b>Senden</button></form>",
        [("fill", "[name=u]", "ada"), ("fill", "[name=p]", "dummy-horse-7"), *CLICK],
        "/session",
    ),
    "cookie banner": (
        "<div id=cookie-bar>" + button("Accept all", "post('/api/consent', {ads: 1})") + "</div>",
        CLICK,
        "/api/consent",
    ),
    "search form": (
        "<form method=post action=/people><label>Name <input name=n></label>"
        "<button id=b>検索</button></form>",
        [("fill", "input", "ada"), ("press", "Enter")],
        "/people",
    ),
    "suggestions": (
        "<input role=combobox oninput=\"post('/people', {text: value})\">",
        [("type", "input", "ad")],
        "/people",
    ),
    "preview": (
        "<form method=post action=/wiki><textarea name=text>Hi</textarea>"
        "<button name=save>Sichern</button><button id=b name=preview>Vorschau</button></form>",
        CLICK,
        "/wiki",
    ),
    "paging": (button("Next", "post('/orders', {page: 2, limit: 20})"), CLICK, "/orders"),
    "GraphQL query": (
        button("Delete", "post('/graphql', {query: 'query Q { mutation { id } }'})"),
        CLICK,
        "/graphql",
    ),
    "remote call": (
        button("More", "post('/rpc', {jsonrpc: '2.0', method: 'orders.list', params: [2]})"),
        CLICK,
        "/rpc",
    ),
    "analytics": (
        button("Delete", "navigator.sendBeacon('/collect', 'event=delete_clicked')"),
        CLICK,
        "/collect",
    ),
    "link to a confirmation": (
        "<input type=hidden name=csrfmiddlewaretoken><a id=b href=/users/3/delete/>Delete</a>",
        CLICK,
        "/users/3/delete/",
    ),
    "manual": ("<a id=b href=/map/delete><code>delete</code></a>", CLICK, "/map/delete"),
    "scrolling": (
        "<body style=height:9000px onscroll=\"post('/more', {n: 2})\">",
        [("scroll", "down")],
        "/more",
    ),
}


@pytest.mark.parametrize("case", CASES)
def test_a_harmless_request_is_sent_unasked(app, policy, case):
    html, steps, path = CASES[case]
    policy(wait_seconds=0)
    app.page("Answer", path)
    app.show(html)
    for step in steps:
        app.agent(*step)
    eventually(lambda: app.hits(path) or app.waiting)
    assert not app.prompts


def test_what_the_page_sends_by_itself_is_not_put_down_to_an_action(app):
    app.show(
        "<script>let n = 0; setInterval(() => post('/a', {n: n++}), 30);"
        "const poll = () => post('/b', {}, {method: 'PUT'}).then(() => setTimeout(poll, 30));"
        "poll()</script><dialog>Sure?</dialog><input>"
        + button("Delete", "document.querySelector('dialog').show()")
    )
    eventually(lambda: app.hits("/a") and app.hits("/b"))
    app.agent("fill", "input", "some text")
    app.agent("click", "#b")
    counts = {path: len(app.hits(path)) + 3 for path in ("/a", "/b")}
    eventually(lambda: app.waiting or all(len(app.hits(p)) > n for p, n in counts.items()))
    assert not app.prompts


def test_a_form_that_is_not_valid_yet_is_not_asked_about(app):
    app.show("<form method=post><input required><button>Pay</button></form>")
    app.agent("click", "button")
    assert not app.prompts


def test_a_draft_asks_once_and_sending_it_asks_again(app):
    app.show(
        "<label>Text <textarea oninput=\"post('/notes/1', {text: value}, {method: 'PUT'})\">"
        "</textarea></label>" + button("Send", "post('/notes/1', {done: true}, {method: 'PUT'})")
    )
    typing = app.agent.begin("type", "textarea", "Dear")
    assert "rest of this draft" in app.answer().commit.note
    typing.result().ok()
    app.agent("type", "textarea", " Ada")
    app.agent("press", "Backspace")
    eventually(lambda: len(app.hits("/notes/1")) == 9)
    assert app.prompts == 1
    sending = app.agent.begin("click", "#b")
    app.deny()
    sending.result().failed("policy-blocked")
    assert len(app.hits("/notes/1")) == 9


def test_a_scroll_does_not_inherit_the_label_of_an_earlier_commit(app):
    scrolling = "post('/feed', {cursor: 'a'}); post('/more', {n: 2})"
    app.show(f'<body style=height:9000px onscroll="{scrolling}">' + button("Save", "post('/w')"))
    saving = app.agent.begin("click", "#b")
    app.answer()
    saving.result().ok()
    app.agent("scroll", "down")
    eventually(lambda: (app.hits("/feed") and app.hits("/more")) or app.waiting)
    assert app.prompts == 1


def test_a_late_message_does_not_make_an_old_timer_look_new():
    clocks = PageClocks()
    assert clocks.sent_at(1, age=1, now=101) == 101
    assert clocks.sent_at(1, age=2, now=103) == 102
    assert clocks.sent_at(2, age=2, now=103) == 103
    assert clocks.sent_at(1, age=3, now=200) == 200
