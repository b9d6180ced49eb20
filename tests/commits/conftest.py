import threading

import pytest
from websockets.sync.server import serve

from pilothouse.protocol import orders
from tests.harness.waiting import eventually

POST = """const post = (url, body = {}, more) =>
  fetch(url, {method: 'POST', body: JSON.stringify(body), ...more});"""


class App:
    """A page under the default policy, whose server's hits are the judge."""

    def __init__(self, agent, site, operator):
        self.agent, self.site, self.operator = agent, site, operator
        self._answered = set()

    def page(self, html, path=None):
        head = f"<!doctype html><title>Shop</title><script>{POST}</script>"
        return self.site.page(head + html, path)

    def show(self, html, path=None):
        self.agent("open", url := self.page(html, path))
        return url

    def hits(self, path):
        return self.site.hits_on(path)

    @property
    def waiting(self):
        mine = (each for each in self.operator.requests if each.agent == self.agent.name)
        return [each for each in mine if each.id not in self._answered]

    def asked(self):
        return eventually(lambda: self.waiting)[0]

    def answer(self, order=orders.Approve, **fields):
        request = self.asked()
        self._answered.add(request.id)
        self.operator.send(order(request=request.id, **fields))
        return request

    def deny(self, **fields):
        return self.answer(orders.Deny, **fields)

    @property
    def prompts(self):
        """How many requests the agent has caused, by the journal."""
        rows = self.agent.hub.journal("--agent", self.agent.name)
        return sum(row["kind"] == "request" for row in rows)


@pytest.fixture
def app(agent, site, operator, policy):
    return App(agent, site, operator)


@pytest.fixture
def socket_server():
    """A WebSocket server with its `url`, and the messages that it has `heard`."""

    def listen(connection):
        for message in connection:
            server.heard.append(message if isinstance(message, str) else message.decode())

    with serve(listen, "127.0.0.1", 0) as server:
        server.heard, server.url = [], f"ws://127.0.0.1:{server.socket.getsockname()[1]}/live"
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
