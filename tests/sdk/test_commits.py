"""The SDK does a commit once, and keeps an earlier action's request apart from a call's result."""

import asyncio

import pytest

from pilothouse.protocol import orders
from pilothouse.sdk import CallFailed, Client
from tests.harness.waiting import soon

PAGE = """<title>Mail</title>
<script>const send = () => fetch('/w', {method: 'POST', body: ++window.sent}); sent = 0</script>
<form method=post action=/w><button id=form>Send</button></form>
<button id=now onclick=send()>Go</button>
<button id=later onclick="setTimeout(send, 2500)">Go soon</button>
<button id=menu onclick="document.title = 'Menu'">Menu</button>"""


@pytest.fixture
async def client(hub, agent, site, operator, policy):
    policy(wait_seconds=0.1)
    site.page("Done", "/w")
    async with Client(agent.name, home=hub.home.root) as client:
        await client.run("open", site.page(PAGE))
        yield client
        await client.run("close")  # which drops what is still held
        await soon(lambda: not operator.requests)


async def hold_after_the_call(client, operator):
    await client.run("click", "#later")
    (request,) = await soon(lambda: operator.requests)
    return request.id


@pytest.mark.parametrize("target", ["#form", "#now"])
async def test_run_waits_for_a_commit_and_does_it_once(client, operator, site, caplog, target):
    clicking = asyncio.create_task(client.run("click", target))
    await soon(lambda: "has not answered yet" in caplog.text)
    assert not site.hits_on("/w")
    operator.approve()
    await clicking
    await client.run("get", "url")
    assert len(site.hits_on("/w")) == 1


async def test_a_read_keeps_its_own_result_while_a_request_is_held(client, operator, site, caplog):
    id = await hold_after_the_call(client, operator)
    read = await asyncio.wait_for(client.run("get", "title"), 20)
    assert (read.data["title"], read.details["confirmationId"]) == ("Mail", id)
    assert id in caplog.text
    with pytest.raises(CallFailed, match="stale-ref"):
        await asyncio.wait_for(client.run("get", "text", "@e99"), 20)
    operator.approve()
    assert "this was sent" in (await client.run("confirm", id)).text
    assert len(site.hits_on("/w")) == 1


async def test_a_call_waits_for_its_own_request_and_not_for_a_held_one(client, operator, caplog):
    held = await hold_after_the_call(client, operator)
    asking = asyncio.create_task(client.ask("Which plan?"))
    await soon(lambda: "has not answered yet" in caplog.text)
    (question,) = await soon(lambda: [each for each in operator.requests if each.id != held])
    operator.send(orders.Answer(request=question.id, text="Pro"))
    assert await asyncio.wait_for(asking, 20) == "Pro"


@pytest.mark.parametrize(("answer", "title"), [(orders.Approve, "Menu"), (orders.Deny, "Mail")])
async def test_input_waits_behind_a_held_request(client, operator, caplog, answer, title):
    id = await hold_after_the_call(client, operator)
    clicking = asyncio.create_task(client.run("click", "#menu"))
    await soon(lambda: "This has not run" in caplog.text)
    operator.send(answer(request=id))
    (outcome,) = await asyncio.gather(clicking, return_exceptions=True)
    assert ("Nothing was sent" in str(outcome)) == (answer is orders.Deny)
    assert (await client.run("get", "title")).data["title"] == title
