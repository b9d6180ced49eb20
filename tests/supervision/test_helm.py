"""Take-over, hand-offs, questions and pauses, as the agent meets them."""

from pathlib import Path
from urllib.parse import quote_plus

import pytest

from pilothouse.protocol import orders
from tests.harness.operator import operating
from tests.harness.waiting import eventually

PASSWORD, CODE, CARD = "Tu l&p/9é", "4821", "4111111111111111"
SIGN_IN = """<p>Order 48210 of 4821 lamps</p>
<form method=post action=/in target=sink oninput="console.log('typed', event.target.value)">
<input name=pw id=pw type=password autofocus aria-label=Password>
<input name=otp id=otp autocomplete=one-time-code aria-label=Code>
<input name=cc id=cc autocomplete=cc-number aria-label=Card><input id=city aria-label=City>
<button>Go</button></form><iframe name=sink></iframe>"""


def test_calls_are_held_and_then_told_what_happened(agent, operator, show, site, policy):
    show("<button>Save</button>")
    ref = agent("snapshot", "-i").ref("button", "Save")
    elsewhere = site.page("<title>Mine</title><button>Save</button>")
    operator.send(orders.TakeHelm(session=agent.session))
    operator.send(orders.GoTo(session=agent.session, url=elsewhere))
    policy("open", wait_seconds=0.1)
    for words in (["get", "url"], ["screenshot"], ["tab"], ["console"], ["close"], ["eval", "1"]):
        assert elsewhere not in str(agent.attempt(*words).failed("operator-in-control"))
    assert elsewhere not in str(agent("session", "info"))
    policy("open")
    held = agent.begin("get", "title")
    eventually(lambda: "waiting" in [entry.outcome for entry in operator.entries.values()])
    operator.send(orders.ReturnHelm(session=agent.session))
    result = held.result().ok()
    assert result.data["title"] == "Mine" and "A person acted" in result.text
    assert elsewhere in result.text
    agent.attempt("click", ref).failed("stale-ref")


def test_taking_the_helm_cancels_a_step_that_would_go_on_watching(agent, operator, show):
    show("<input>")
    watching = agent.begin("wait", "--fn", "document.querySelector('input').value")
    eventually(lambda: "Wait for" in (operator.session(agent.session).running or ""))
    operator.send(orders.TakeHelm(session=agent.session))
    operator.send(orders.ReturnHelm(session=agent.session))
    watching.result().failed("operator-in-control", "cancelled")


def test_what_a_person_types_in_private_fields_goes_nowhere(
    hub, agent, operator, show, site, tmp_path
):
    site.page("Welcome", "/in")
    show(SIGN_IN)
    agent("network", "har", "start")
    operator.send(orders.TakeHelm(session=agent.session))
    operator.press(agent.session, *PASSWORD, "Tab", *CODE, "Tab", *CARD, "Tab", *"Oslo", "Enter")
    assert quote_plus(PASSWORD).encode() in eventually(lambda: site.hits_on("/in"))[0].body
    operator.send(orders.ReturnHelm(session=agent.session))

    snapshot = agent("snapshot", outputPath=str(tmp_path / "snapshot.json"))
    assert "Order 48210 of 4821 lamps" in snapshot.text and "Oslo" not in snapshot.text
    agent("click", "button")  # the agent sends the form again, with all that the person typed
    posted = agent("network", "requests", "--method", "POST").data["requests"][-1]["requestId"]
    told = [
        *(agent("get", "value", field).text for field in ("#pw", "#otp", "#cc")),
        agent("eval", "[pw.value, otp.value, cc.value, encodeURIComponent(pw.value)]").text,
        agent("eval", "new URLSearchParams(new FormData(document.forms[0])) + ''").text,
        agent("console").text,
        agent("network", "request", posted).text,
        snapshot.text.replace("Order 48210 of 4821 lamps", ""),
    ]
    agent("network", "har", "stop", tmp_path / "in.har")
    assert "otp=4821" not in (tmp_path / "in.har").read_text()
    for text in told:
        assert CODE not in text.replace(str(site.port), ""), text
    files = [*tmp_path.iterdir(), *Path(hub.home.state_folder).glob("*.*")]
    inspection = operator.send(orders.Inspect(session=agent.session)).inspection
    everything = str([told, inspection]).encode() + b"".join(path.read_bytes() for path in files)
    for secret in ("Tu l&p", "Tu+l%26p", "Tu%20l%26p", CARD[:12]):
        assert secret.encode() not in everything


def test_a_revealed_password_cannot_be_carried_off_or_spelt_out(agent, operator, show):
    show("""<input id=p type=password autofocus oninput="setAttribute('value', value)">
    <button onclick="p.type = 'text'">Show</button><input id=note>""")
    agent("clipboard", "write", "mine")
    operator.send(orders.TakeHelm(session=agent.session))
    operator.press(agent.session, *"Walrus77pw")
    operator.send(orders.ReturnHelm(session=agent.session))
    assert agent("get", "count", "[value^=Wal]").text.startswith("0")
    agent("batch", "click button", "focus #p", "press Control+a", "press Control+c")
    agent("batch", "hover #note", "mouse down middle", "mouse up middle")
    agent("batch", "focus #note", "clipboard paste")
    assert agent("get", "value", "#note").text == "mine"
    agent("batch", "focus #p", "press Home", "press Delete")
    assert agent.value("p.value") == "[REDACTED]" and agent.value("p.value.length") == 9


def test_an_answer_to_a_prompt_for_a_password_is_private(agent, operator, show):
    show("<script>onkeydown = () => answer = prompt('Password?')</script>")
    operator.send(orders.TakeHelm(session=agent.session))
    operator.press(agent.session, "a")
    operator.send(orders.AnswerDialog(session=agent.session, accept=True, text="Walrus77pw"))
    operator.send(orders.ReturnHelm(session=agent.session))
    assert agent.value("answer") == "[REDACTED]"


def test_the_helm_returns_when_its_console_dies(hub, agent, show, policy):
    show("")
    policy(helm_grace_seconds=0.2)
    with operating(hub.home) as operator:
        operator.send(orders.TakeHelm(session=agent.session))
    assert "A person acted" in agent("get", "title").text


@pytest.mark.parametrize("reason", [None, "No account"])
def test_handoff(agent, operator, show, reason):
    show("")
    call = agent.begin("handoff", "Please sign in")
    request = operator.request()
    assert (request.kind, request.body) == ("handoff", "Please sign in")
    operator.send(orders.TakeHelm(session=agent.session))
    operator.send(orders.ReturnHelm(session=agent.session, failure_reason=reason))
    if reason:
        call.result().failed("policy-blocked", reason)
    else:
        assert call.result().ok().data["status"] == "done"


def test_ask_resumes_through_its_request(hub, agent):
    asked = agent.attempt("ask", "Which plan?", "--choice", "A", "--choice", "B")
    with operating(hub.home) as operator:
        request = operator.request()
        assert request.choices == ["A", "B"]
        operator.send(orders.Answer(request=request.id, text="B"))
    assert agent.call(asked.action("approve-confirmation")).ok().data == {"answer": "B"}


@pytest.mark.parametrize("everyone", [False, True])
def test_pause(hub, agent, operator, show, site, policy, everyone):
    show("")
    policy("open", wait_seconds=0.1)
    who = None if everyone else agent.name
    operator.send(orders.Pause(agent=who, paused=True))
    agent.attempt("get", "title").failed("operator-in-control", "paused")
    assert hub.agent("another").attempt("read", site.page("<p>Hi</p>")).success != everyone
    operator.send(orders.Pause(agent=who, paused=False))
    agent("get", "title")


def test_the_operator_closes_a_session(agent, operator, show):
    url = show("")
    operator.send(orders.CloseSession(session=agent.session))
    lost = agent.attempt("snapshot").failed("tab-gone", "operator closed")
    assert agent.call(lost.action("reopen-session")).ok().data["url"] == url
