"""A held request is sent once if it is approved, and otherwise never. The agent is told which."""

import psutil
import pytest

from pilothouse.protocol import orders
from tests.faults.testbed import DRIVER_KILLED
from tests.harness.external_browsers import Chromium
from tests.harness.hub_logs import allow_error
from tests.harness.model import Model, browser, finish
from tests.harness.processes import assert_ended
from tests.harness.waiting import eventually

# It claims success at once, and its requests outlive the page.
SEND = """<p id=status></p><button id=other>Other</button>
<button id=b onclick="navigator.sendBeacon('/beacon', 'x'); post('/w', {}, {keepalive: true});
  document.querySelector('#status').append('Sent')">Go</button>"""
LATE = """<button id=b onclick="self.due = setTimeout(() => post('/w'), 1200)">Go</button>
<button id=other onclick="document.title = 'Moved on'">Other</button>"""
FORM = """<form method=post action=/w></form>
<button id=b onclick=document.forms[0].submit()>Go</button>"""


def held_id(agent, *words):
    reply = agent.attempt(*words).failed("confirmation-required", "not been sent")
    return reply.details["confirmationId"]


def assert_unsent(app):
    """A later request arrives, so an earlier one would have."""
    app.show("After")
    assert not app.hits("/w") + app.hits("/beacon")


@pytest.mark.parametrize("html", [SEND, FORM], ids=["fetch", "form"])
def test_an_unanswered_call_is_resumed_and_never_acts_twice(app, policy, html):
    policy(wait_seconds=0)
    app.site.page("<title>Thanks</title>", "/w")
    app.show(html)
    id = held_id(app.agent, "batch", "click #b", "get title")
    assert held_id(app.agent, "confirm", id) == id
    assert held_id(app.agent, "batch", "click #b", "get title") == id
    assert app.answer().id == id
    eventually(lambda: app.hits("/w"))
    done = app.agent("confirm", id)
    assert "this was sent" in done.text and ("Thanks" in done.text) == (html is FORM)
    assert app.agent("confirm", id).text == done.text
    assert (len(app.hits("/w")), app.prompts) == (1, 1)


def test_reads_go_on_while_a_request_is_held_and_input_waits(app, policy):
    policy(wait_seconds=0)
    app.show(LATE)
    app.agent("click", "#b")
    id = app.asked().id
    read = app.agent("get", "title")
    assert read.details["confirmationId"] == id and "has not been sent" in read.text
    blocked = app.agent.attempt("click", "#other").failed("confirmation-required", "has not run")
    assert blocked.details["confirmationId"] == id
    app.answer()
    assert (
        "this was sent"
        in eventually(lambda: (r := app.agent.attempt("confirm", id)).success and r).text
    )
    assert app.agent("get", "title").text == "Moved on" and len(app.hits("/w")) == 1


def test_a_request_that_is_held_after_its_call_can_be_confirmed_or_withdrawn(app):
    app.show(LATE)
    app.agent("click", "#b")
    id = app.asked().id
    app.agent.hub.agent("another").attempt("confirm", id).failed("validation-error")
    waiting = app.agent.begin("confirm", id)
    app.answer()
    assert "this was sent" in waiting.result().ok().text
    app.agent.attempt("deny", id).failed("validation-error", "settled")

    app.agent("click", "#b")
    app.agent("deny", eventually(lambda: app.waiting)[0].id)
    app.show("After")
    assert len(app.hits("/w")) == 1


@pytest.mark.parametrize("end", ["denied", "expired", "closed", "tab closed"])
def test_what_is_not_approved_is_never_sent(app, policy, end):
    policy(wait_seconds=0, expire_seconds=2 if end == "expired" else 60)
    app.agent("tab", "new")
    app.show(SEND)
    id = held_id(app.agent, "click", "#b")
    if end == "denied":
        app.deny(reason="Wrong customer")
        told = eventually(
            lambda: "Nothing was" in (r := app.agent("get", "text", "#status")).text and r
        )
        assert told.text.startswith("Sent\n") and "Wrong customer" in told.text
    elif end != "expired":
        app.agent(*(["close"] if end == "closed" else ["tab", "close"]))
    eventually(lambda: not app.waiting)
    app.agent.attempt("confirm", id).failed("policy-blocked", "Nothing was sent")
    assert_unsent(app)


def test_a_page_that_tries_again_neither_sends_nor_asks(app):
    again = "const send = () => post('/w').catch(() => (post('/ping'), setTimeout(send, 20)))"
    app.show(f"<script>{again}</script><button id=b onclick=send()>Go</button>")
    clicking = app.agent.begin("click", "#b")
    app.deny()
    clicking.result().failed("policy-blocked")
    eventually(lambda: len(app.hits("/ping")) > 3)
    assert app.prompts == 1 and not app.hits("/w")


def test_a_request_that_the_page_has_given_up_is_not_reported_as_sent(app):
    code = "post('/w', {}, {signal: AbortSignal.timeout(500)}).catch(() => post('/ping'))"
    app.show(f'<button id=b onclick="{code}">Go</button>')
    clicking = app.agent.begin("click", "#b")
    eventually(lambda: app.hits("/ping"))
    app.answer()
    clicking.result().failed("upstream-error", "was not sent")
    assert_unsent(app)


@pytest.mark.parametrize("leave", [("close",), ("tab", "close")], ids=" ".join)
def test_a_delayed_send_does_not_escape_as_its_page_closes(app, leave):
    app.agent("tab", "new")
    app.show("<button id=b onclick=\"onpagehide = () => navigator.sendBeacon('/w')\">Send</button>")
    app.agent("click", "#b")
    app.agent(*leave)
    app.agent("close")
    assert_unsent(app)


def test_waiting_for_the_operator_costs_a_step_none_of_its_time(app):
    app.show(
        "<input type=checkbox onclick=\"post('/w').then(() => checked = true); return false\">"
    )
    checking = app.agent.begin("check", "input", timeoutMs=2500)
    app.asked()
    app.agent.hub.agent("another")("wait", 3000)
    app.answer()
    assert "is checked" in checking.result().ok().text


def test_a_held_form_stops_neither_the_operators_screenshot_nor_a_close(app):
    app.show(FORM)
    clicking = app.agent.begin("click", "#b")
    app.asked()
    assert app.operator.send(orders.TakeScreenshot(session=app.agent.session)).png
    app.agent("close")
    clicking.result().failed("policy-blocked", "Nothing was sent")


def test_a_task_waits_for_the_answer(app, other_site):
    model = Model(other_site)
    allowed = '[[policy.rules]]\neffect = "fetch"\ndecision = "allow"\n'
    app.agent.hub.configure(allowed + model.config())
    app.show(SEND)
    model.will(browser("click", "#b"), finish())
    id = app.agent("task", "start", "Send it").data["taskId"]
    app.deny()
    app.agent("task", "get", id, "--until-ended", "--timeout", 30_000)
    assert "Nothing was sent" in model.results[0]
    assert_unsent(app)


def test_a_page_tool_that_a_rule_allows_is_held(app, policy):
    policy("supervised", {"effect": "code", "decision": "allow"})
    tool = "{name: 'go', description: 'Go', execute: async () => (await post('/w')).status}"
    app.show(f"<script>document.modelContext.registerTool({tool})</script>")
    invoking = app.agent.begin("webmcp", "invoke", "go")
    app.deny()
    invoking.result().failed("policy-blocked", "Nothing was sent")
    assert_unsent(app)


@pytest.mark.long
def test_nothing_is_sent_when_the_hub_or_its_driver_is_killed_or_stops(new_hub, site, tmp_path):
    """In a browser that lives on, with a page that is older than the session."""
    allow_error(DRIVER_KILLED)
    new_hub.configure('[[policy.rules]]\neffect = "launch"\ndecision = "allow"')
    page = (
        "<script>const post = (url) => fetch(url, {method: 'POST'}).catch(() => fetch('/failed'))"
    )
    agent, chromium = new_hub.agent("agent", "attached"), Chromium(tmp_path / "profile")
    try:
        for count, victim in enumerate(("hub", "driver", "stop"), 1):
            chromium.show_only(site.page(f"{page}</script>{SEND}"))
            agent("connect", chromium.port)
            held_id(agent, "click", "#b")
            hub = psutil.Process(new_hub.status()["pid"])
            driver = next(each for each in hub.children() if "node" in each.name().lower())
            if victim == "stop":
                new_hub.stop()
            else:
                (hub if victim == "hub" else driver).kill()
            assert_ended([driver])
            eventually(lambda: len(site.hits_on("/failed")) == count)  # noqa: B023
            assert not site.hits_on("/w") + site.hits_on("/beacon")
    finally:
        chromium.kill()


def test_the_same_words_are_a_new_action_once_the_agent_has_gone_on(app, policy):
    policy(wait_seconds=0)
    app.show(SEND)
    first = held_id(app.agent, "click", "#b")
    app.answer()
    eventually(lambda: "this was sent" in app.agent("get", "url").text)
    app.agent("click", "#other")
    assert held_id(app.agent, "click", "#b") != first


def test_a_denial_ends_a_batch(app):
    app.show(SEND + "<p id=c onclick=\"document.title = 'Moved on'\">Next")
    running = app.agent.begin("batch", "click #b", "click #c")
    app.deny()
    running.result().failed("policy-blocked", "Nothing was sent")
    assert app.agent("get", "title").text == "Shop"


# Each tick sends what is still in the outbox, with a new time. It counts the ticks at /ping.
OUTBOX = """<script>setInterval(() => {
  const done = () => delete localStorage.due;
  if (localStorage.due) post('/w', {text: 'Hi', at: Date.now()}).then(done);
  post('/ping');
}, 60)</script><button id=b onclick="localStorage.due = 1">Send</button>"""


def await_ticks(app, count=4):
    wanted = len(app.hits("/ping")) + count
    eventually(lambda: len(app.hits("/ping")) >= wanted)


def test_an_outbox_sends_an_approved_request_once(app):
    app.show(OUTBOX)
    clicking = app.agent.begin("click", "#b")
    app.asked()
    await_ticks(app)
    assert not app.hits("/w")
    app.answer()
    clicking.result().ok()
    eventually(lambda: app.hits("/w"))
    await_ticks(app)
    assert (len(app.hits("/w")), app.prompts) == (1, 1)


def test_an_outbox_sends_a_denied_request_neither_later_nor_after_a_reload(app):
    app.show(OUTBOX)
    clicking = app.agent.begin("click", "#b")
    app.deny()
    clicking.result()
    eventually(lambda: app.agent.attempt("reload").success)
    await_ticks(app)
    assert not app.hits("/w") and app.prompts == 1


def test_a_second_request_with_other_values_than_the_prompt_showed_asks_again(app):
    code = "post('/w', {n: 1}); post('/ping').then(() => setTimeout(post, 700, '/w', {n: 2}))"
    app.show(f'<button id=b onclick="{code}; setTimeout(post, 900, `/ping`)">Pay</button>')
    clicking = app.agent.begin("click", "#b")
    eventually(lambda: len(app.hits("/ping")) == 2)
    assert app.answer().commit.values == [("n", "1")]
    assert app.deny().commit.values == [("n", "2")]
    clicking.result()
    assert [hit.body for hit in app.hits("/w")] == [b'{"n":1}']


def test_taking_the_helm_drops_a_held_form_so_that_the_page_answers(app):
    app.show(FORM + "<input autofocus oninput=\"post('/ping')\">")
    clicking = app.agent.begin("click", "#b")
    app.asked()
    app.operator.send(orders.TakeHelm(session=app.agent.session))
    clicking.result().failed("policy-blocked", "Nothing was sent")
    app.operator.press(app.agent.session, "Tab", "a")
    eventually(lambda: app.hits("/ping"))
    assert not app.hits("/w")


def test_a_download_that_was_held_can_be_saved_where_it_was_meant_to_go(app, policy, tmp_path):
    policy(wait_seconds=0)
    app.site.page("a,b", "/w", headers={"Content-Disposition": "attachment; filename=a.csv"})
    app.show(FORM)
    id = held_id(app.agent, "download", "#b", tmp_path / "mine.csv")
    app.answer()
    eventually(lambda: app.hits("/w"))
    unsaved = app.agent.attempt("confirm", id).failed("download-not-verified", "this was sent")
    app.agent.call(unsaved.action("wait-for-download")).ok()
    assert (tmp_path / "mine.csv").read_text() == "a,b"
