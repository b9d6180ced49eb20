"""A bare CDP client that remembers every byte that it was sent."""

import itertools
import json
from contextlib import contextmanager

from websockets.sync.client import connect

from tests.harness.waiting import PATIENCE


class CdpClient:
    def __init__(self, socket):
        self.socket = socket
        self.heard = []
        self.page = None  # the id of its CDP session with the first tab
        self._ids = itertools.count(1)

    def post(self, method, on=None, **params):
        id = next(self._ids)
        address = {"sessionId": on} if on else {}
        self.socket.send(json.dumps({"id": id, "method": method, "params": params, **address}))
        return id

    def until(self, condition):
        while not (found := [each for each in self.heard if condition(each)]):
            self.heard.append(json.loads(self.socket.recv(PATIENCE)))
        return found[0]

    def answer(self, id):
        return self.until(lambda message: message.get("id") == id)

    def ask(self, method, on=None, **params):
        return self.answer(self.post(method, on, **params))

    def events(self, method):
        return [each["params"] for each in self.heard if each.get("method") == method]


@contextmanager
def cdp_client(url, *domains):
    with connect(url, max_size=None, proxy=None, close_timeout=1) as socket:
        cdp = CdpClient(socket)
        targets = cdp.ask("Target.getTargets")["result"]["targetInfos"]
        tab = next(each["targetId"] for each in targets if each["type"] == "page")
        attached = cdp.ask("Target.attachToTarget", targetId=tab, flatten=True)
        cdp.page = attached["result"]["sessionId"]
        for domain in domains:
            assert "result" in cdp.ask(f"{domain}.enable", cdp.page)
        yield cdp
