"""A relay between the client and the hub breaks the line, as a forwarded socket may."""

import asyncio
import os
import signal
from contextlib import suppress

import pytest

from pilothouse.base.home import Home
from pilothouse.sdk import Client
from tests.harness.waiting import soon


class Relay:
    def __init__(self, hub_socket):
        self.hub_socket = hub_socket
        self.cut_at = None  # the line breaks, once, in place of passing these bytes on
        self.lines = []

    async def serve(self, reader, writer):
        hub_reader, hub_writer = await asyncio.open_unix_connection(self.hub_socket)
        self.lines += [writer, hub_writer]
        await asyncio.gather(self.pump(reader, hub_writer), self.pump(hub_reader, writer))

    async def pump(self, source, sink):
        with suppress(ConnectionError):
            while chunk := await source.read(65536):
                if self.cut_at and self.cut_at in chunk:
                    self.cut_at = None
                    return self.cut()
                sink.write(chunk)
        return sink.close()

    def cut(self):
        for line in self.lines:
            line.transport.abort()


@pytest.fixture
async def relayed(hub, agent, tmp_path):
    home, relay = Home(tmp_path), Relay(hub.start().home.agent_socket)
    home.prepare()
    server = await asyncio.start_unix_server(relay.serve, home.agent_socket)
    async with Client(agent.name, home=tmp_path) as client:
        yield client, relay
    relay.cut()
    server.close()


async def test_a_lost_reply_is_fetched_again_and_the_call_runs_once(relayed, site):
    client, relay = relayed
    await client.run("open", site.page("<button onclick='this.append(1)'></button>"))
    relay.cut_at = b'"reply"'
    assert (await client.run("click", "button")).text.startswith("Clicked button.")
    assert relay.cut_at is None
    await client.run("wait", 3500)  # past the time at which a session without its agent closes
    assert (await client.run("get", "text", "button")).text == "1"


async def test_a_call_goes_on_through_a_break(relayed, operator, hub, site):
    client, relay = relayed
    hub.configure("")
    reading = asyncio.create_task(client.call({"args": ["read", site.page("<p>Words</p>")]}))
    (request,) = await soon(lambda: operator.requests)
    relay.cut()
    assert operator.approve().id == request.id
    assert "Words" in (await reading).text


async def test_a_call_that_a_dead_hub_may_have_run_is_not_sent_again(new_hub, site):
    async with Client(home=new_hub.home.root) as client:
        url = site.page("hello")
        batch = asyncio.create_task(client.call({"args": ["batch", f"open {url}", "wait 30000"]}))
        await soon(lambda: site.hits_on(url))
        os.kill(new_hub.status()["pid"], signal.SIGKILL)
        result = await batch
        assert result.category == "aborted" and "may have taken effect" in result.error
        assert (await client.run("session", "list")).data["sessions"] == []
    assert len(site.hits_on(url)) == 1
