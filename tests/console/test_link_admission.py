"""An agent cannot be the person: whoever has its link is admitted by the operator, or by a rule."""

import asyncio

import pytest

from pilothouse.protocol import orders
from tests.harness.viewer import viewing

LAUNCH = '[[policy.rules]]\neffect = "launch"\ndecision = "allow"\n'
HELM = '[[policy.rules]]\neffect = "helm"\ndecision = "{}"\n'


@pytest.fixture
async def made(desk):
    desk.hub.configure(LAUNCH)
    made = (await desk.call("session", "create")).data
    await desk.call("open", desk.page("Sign in"), session=made["sessionId"])
    return made


def attempt(viewer, order, **fields):
    return asyncio.ensure_future(asyncio.to_thread(viewer.attempt, order, **fields))


async def test_the_holder_of_an_agents_link_gets_the_helm_only_once_admitted(desk, made):
    handoff = desk.start("handoff", "Please sign in", session=made["sessionId"])
    await desk.sees("Hand-off")
    with viewing(made["liveViewUrl"]) as viewer:
        for order, fields in (("decline", {"reason": "No"}), ("take-helm", {})):
            asking = attempt(viewer, order, **fields)
            await desk.until(lambda: len(desk.app.hub.requests) == 2)
            admission = desk.app.hub.requests[1]
            assert viewer.state["helm"] == "agent"
            await desk.app.hub.send(orders.Deny(request=admission.id))
            assert "not admitted" in await asking
        assert "do not have the helm" in await attempt(viewer, "return-helm")
        assert not handoff.done()

        asking = attempt(viewer, "take-helm")
        await desk.until(lambda: len(desk.app.hub.requests) == 2)
        await desk.press("full_stop")
        await desk.until(lambda: viewer.state["admission_code"])
        await desk.sees(f"Viewer {viewer.state['admission_code']}", "no further prompts")
        await desk.decide("y")
        assert await asking is None
        assert await attempt(viewer, "return-helm") is None

        # The admission is this viewer's, and not the link's.
        with viewing(made["liveViewUrl"]) as another:
            another.tell("take-helm")
            await desk.sees("Admit a viewer")
        await desk.until(lambda: not desk.app.hub.requests)

    reply = (await handoff).ok()
    assert reply.data["answeredBy"] == "link" and "may not be the operator" in reply.text
    [row] = [row for row in desk.hub.journal() if row["outcome"] == "done"]
    assert "the agent's link, admitted" in row["by"]


async def test_a_rule_or_the_consoles_own_link_needs_no_admission(desk, made):
    session = made["sessionId"]
    desk.hub.configure(LAUNCH + HELM.format("deny"))
    own = (await desk.app.hub.send(orders.GetLink(session=session))).url
    with viewing(made["liveViewUrl"]) as agents, viewing(own) as consoles:
        assert "policy" in await attempt(agents, "take-helm")
        handoff = desk.start("handoff", "Please sign in", session=session)
        await desk.sees("Hand-off")
        assert await attempt(consoles, "decline", reason="No account") is None
        refusal = await handoff
        assert "live link" in refusal.error and "The operator" not in refusal.error

        desk.hub.configure(LAUNCH + HELM.format("allow"))
        assert await attempt(agents, "take-helm") is None
