"""The operator picks where healing is unsure."""

from pilothouse.protocol import orders
from tests.harness.waiting import eventually

ONE = "<button id=go data-is=target>Send</button>"
TWO = "<button data-is=other>Send</button><button data-is=target>Send</button>"


def asked(flow, operator, page):
    flow.learn(ONE, "click", "#go")
    flow.show(page)
    waiting = flow.agent.begin(*flow.args)
    return waiting, operator.request()


def test_the_pick_is_acted_on_and_remembered(flow, operator):
    waiting, request = asked(flow, operator, TWO)
    assert len(request.choices) == 3 and flow.touched == []
    operator.send(orders.Answer(request=request.id, text=request.choices[1]))
    assert waiting.result().ok().details["heal"]["source"] == "operator"
    assert flow.touched == ["target"]
    assert flow.finds(TWO)["source"] == "cache"
    eventually(lambda: any(entry.outcome == "healed" for entry in operator.entries.values()))


def test_none_of_them_does_nothing(flow, operator):
    waiting, request = asked(flow, operator, TWO)
    operator.send(orders.Answer(request=request.id, text=request.choices[-1]))
    waiting.result().failed("target-unresolved", "none was picked")
    assert flow.touched == []


def test_a_pick_does_not_fall_to_the_candidate_that_is_left(flow, operator):
    waiting, request = asked(flow, operator, TWO)
    flow.agent.value("document.querySelector('[data-is=target]').remove()")
    operator.send(orders.Answer(request=request.id, text="2"))
    waiting.result().failed("target-unresolved", "changed since")
    assert flow.touched == []


def test_a_hard_refusal_is_put_to_nobody(flow, operator):
    flow.learn(ONE, "click", "#go")
    flow.refuses("<button id=go data-is=other>Delete</button>")
    assert not any(
        entry.summary.startswith("Pick") and entry.session == flow.agent.session
        for entry in operator.entries.values()
    )
