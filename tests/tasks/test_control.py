"""Who is in charge while a task runs."""

import pytest

from pilothouse.protocol import orders
from pilothouse.protocol.client.console_connection import OrderRefused
from tests.harness.cdp_client import cdp_client
from tests.harness.hub import OPEN
from tests.harness.model import browser, finish
from tests.harness.waiting import eventually

IMPATIENT = OPEN + "wait_seconds = 0\n"


def test_a_task_has_no_more_than_its_starter(hub, agent, start, model, show, operator, site):
    show("<p>Hello")
    deny = f'[[policy.rules]]\nagent = "{agent.name}"\ndecision = "deny"\n'
    hub.configure(model.config() + deny + f'origin = "{site.cross_site}"\n')
    starting = agent.begin("task", "start", "First line\nSecond line", "--key", "k")
    request = operator.request()
    assert request.body == "Up to 30 steps\nFirst line\nSecond line" and not model.requests
    assert "page content goes to openai:mock" in request.needs[0] and not request.grantable
    operator.approve()
    task = start(reply=starting.result())
    assert start("First line\nSecond line", "--key", "k").id == task.id  # and nobody is asked

    model.will([browser("open", site.cross_site), browser("eval", "6 * 7")])
    id = task.waits()["interventionId"]
    task.attempt("respond", id, "yes").failed("policy-blocked", "Only the operator")
    agent.attempt("confirm", id).failed("validation-error")
    assert operator.approve().agent == agent.name
    assert model.asked(2) == "42" and "policy-blocked" in model.results[0]

    hub.configure(model.config() + deny + 'effect = "fetch"\n')
    model.will(browser("get", "title"))
    assert task.reaches("failed")["error"]["cause"] == "policy-blocked"
    assert len(model.requests) == 2


def test_who_answered_is_kept_and_told(agent, start, model, show, operator):
    show("<p>Hello")
    model.will(browser("ask", "Which plan?", "--choice", "Pro"))
    task = start("Subscribe")
    question = task.waits()
    assert (question["kind"], question["choices"]) == ("question", ["Pro"])
    for _ in range(2):
        task("respond", question["interventionId"], "Pro", "--key", "a")
    task.attempt("respond", question["interventionId"], "Basic").failed("validation-error")
    assert "not a person" in model.asked(2)

    model.will(browser("handoff", "Pay"))
    handoff = task.waits()["interventionId"]
    task.attempt("respond", handoff, "Done").failed("policy-blocked", "Only a person")
    operator.send(orders.TakeHelm(session=agent.session))
    task.attempt("respond", handoff, "--decline").failed("operator-in-control")
    operator.send(orders.ReturnHelm(session=agent.session))
    assert "The operator answered" in model.asked(3)

    model.will(browser("handoff", "Pay again"), finish())
    task("respond", task.waits()["interventionId"], "--decline", "No need")
    task.reaches("completed")
    assert "withdrawn. Reason: No need" in model.results[-1]
    asked = task("interventions")["interventions"]
    assert [(each["state"], each["answeredBy"]) for each in asked] == [
        ("answered", "agent"),
        ("done", "operator"),
        ("withdrawn", "agent"),
    ]
    answered = agent.hub.journal("--agent", agent.name, "--outcome", "answered")
    assert [row["by"] for row in answered] == [f"agent {agent.name}"]


def test_holds_and_pauses(hub, agent, start, model, show, operator):
    hub.configure(IMPATIENT + model.config())
    show("<input>")
    other = hub.agent("other", agent.session)
    task = start("Fill it in")
    model.asked(1)
    other.attempt("get", "title").failed("operator-in-control", task.id)
    other.attempt("task", "start", "Mine").failed("validation-error", "one task at a time")

    asked = task("pause", "--key", "p")
    assert (asked["status"], asked["pausedBy"]) == ("running", ["agent"])
    model.will(browser("--session", agent.session, "fill", "input", "rope"))
    task.reaches("paused")
    assert other("get", "value", "input").data["value"] == ""
    operator.send(orders.ControlTask(task=task.id, action="pause"))
    task.attempt("resume").failed("policy-blocked", "operator paused")
    operator.send(orders.ControlTask(task=task.id, action="resume"))
    assert "Filled" in model.asked(2)
    assert task("pause", "--key", "p")["pausedBy"] == []
    task.attempt("cancel", "--key", "p").failed("validation-error", "another call")

    # What the model chose before a take-over is not done to the page that the person left.
    operator.send(orders.TakeHelm(session=agent.session))
    model.will(browser("fill", "input", "stale"))
    eventually(lambda: task("get")["steps"] == 2)
    operator.send(orders.ReturnHelm(session=agent.session))
    assert model.asked(3).startswith("Not run")

    model.will(browser("ask", "More?"))
    task.waits()
    assert task("cancel")["status"] == "canceled"
    eventually(lambda: not operator.requests)
    assert other("get", "value", "input").data["value"] == "rope"
    with pytest.raises(OrderRefused, match="already ended"):
        operator.send(orders.ControlTask(task=task.id, action="pause"))


def test_pausing_the_sessions_agent_holds_the_operators_task(agent, model, show, operator):
    show("<p>Hello")
    id = operator.send(orders.StartTask(session=agent.session, instructions="Look")).task
    model.asked(1)
    operator.send(orders.Pause(agent=agent.name, paused=True))
    model.will(browser("get", "title"), finish())
    eventually(lambda: any(each.id == id and each.steps for each in operator.latest["tasks"].tasks))
    operator.send(orders.Pause(agent=agent.name, paused=False))
    assert model.asked(2) == "Test"
    assert f"{id} acted in this session" in agent("get", "url").text
    newest_first = [each.summary for each in operator.send(orders.SearchJournal()).entries]
    assert newest_first.index("get title") < newest_first.index(f"Resumed {agent.name}")


def test_a_managed_session_holds_cdp_and_counts_steps(hub, agent, start, model, site, operator):
    made = agent("session", "create").data
    user = hub.agent(agent.name, made["sessionId"])
    with cdp_client(made["cdpUrl"], "Fetch") as cdp:
        task = start("Look", by=user)
        model.asked(1)
        held = cdp.post("Runtime.evaluate", cdp.page, expression="document.title")
        eventually(lambda: operator.session(user.session))
        eventually(lambda: operator.session(user.session).idle_deadline is None)
        # The page must load although the client, which intercepts requests, is held.
        model.will(browser("open", site.page("<title>Later</title>")), finish())
        task.reaches("completed")
        assert cdp.answer(held)["result"]["result"]["value"] == "Later"

    model.will(browser("wait", "--text", "Never", "--timeout", "600000"))
    task = start("Wait", by=user)
    eventually(lambda: "Wait for" in (operator.session(user.session).running or ""))
    assert agent("session", "close", user.session).data["taskSteps"] == 3
    assert task.reaches("canceled")["error"]["cause"] == "session-closed"
