"""An agent cannot be the person: whoever has its link is admitted by the operator, or by a rule."""

import asyncio

import pytest

from pilothouse.protocol import orders
from tests.harness.viewer import viewing

pytest_plugins = ["tests.console.fixtures"]

LAUNCH = '[[policy.rules]]\neffect = "launch"\ndecision = "allow"\n'
HELM = '[[policy.rules]]\neffect = "helm"\ndecision = "{}"\n'


@pytest.fixture
async def made(console):
    console.hub.configure(LAUNCH)
    made = (await console.call("session", "create")).data
    await console.call("open", console.page("Sign in"), session=made["sessionId"])
    return made


def attempt(viewer, order, **fields):
    return asyncio.ensure_future(asyncio.to_thread(viewer.attempt, order, **fields))


async def test_the_holder_of_an_agents_link_gets_the_helm_only_once_admitted(console, made):
    handoff = console.start("handoff", "Please sign in", session=made["sessionId"])
    await console.sees("Help wanted")
    with viewing(made["liveViewUrl"]) as viewer:
        for order, fields in (("decline", {"reason": "No"}), ("take-helm", {})):
            asking = attempt(viewer, order, **fields)
            await console.until(lambda: len(console.app.hub.requests) == 2)
            admission = console.app.hub.requests[1]
            assert viewer.state["helm"] == "agent"
            await console.app.hub.send(orders.Deny(request=admission.id))
            assert "not admitted" in await asking
        assert "do not have the helm" in await attempt(viewer, "return-helm")
        assert not handoff.done()

        asking = attempt(viewer, "take-helm")
        await console.until(lambda: len(console.app.hub.requests) == 2)
        await console.press("full_stop")
        await console.until(lambda: viewer.state["admission_code"])
        await console.sees(f"Viewer {viewer.state['admission_code']}", "no further prompts")
        await console.decide("y")
        assert await asking is None
        assert await attempt(viewer, "return-helm") is None

        # The admission is this viewer's, and not the link's.
        with viewing(made["liveViewUrl"]) as another:
            another.tell("take-helm")
            await console.sees("Admit a viewer")
        await console.until(lambda: not console.app.hub.requests)

    reply = (await handoff).ok()
    assert reply.data["answeredBy"] == "link" and "may not be the operator" in reply.text
    [row] = [row for row in console.hub.journal() if row["outcome"] == "done"]
    assert "the agent's link, admitted" in row["by"]


async def test_a_rule_or_the_consoles_own_link_needs_no_admission(console, made):
    session = made["sessionId"]
    console.hub.configure(LAUNCH + HELM.format("deny"))
    own = (await console.app.hub.send(orders.GetLink(session=session))).url
    with viewing(made["liveViewUrl"]) as agents, viewing(own) as consoles:
        assert "policy" in await attempt(agents, "take-helm")
        handoff = console.start("handoff", "Please sign in", session=session)
        await console.sees("Help wanted")
        assert await attempt(consoles, "decline", reason="No account") is None
        refusal = await handoff
        assert "live link" in refusal.error and "The operator" not in refusal.error

        console.hub.configure(LAUNCH + HELM.format("allow"))
        assert await attempt(agents, "take-helm") is None
