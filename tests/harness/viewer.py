"""Someone on a live link's socket, for tests that are not about its page."""

import base64
import io
import json
import threading
from contextlib import contextmanager, suppress

from PIL import Image
from websockets.exceptions import ConnectionClosed
from websockets.sync.client import connect

from pilothouse.protocol import orders
from tests.harness.waiting import eventually

RED, GREEN, BLUE = range(3)


def link_of(operator, session, kind="live"):
    return operator.send(orders.GetLink(session=session, kind=kind)).url


def socket_url(link):
    return link.replace("http", "ws", 1)


class Viewer:
    def __init__(self, socket):
        self.socket = socket
        self.events = []
        self.draws = True  # whether it asks for the next frame

    def of_kind(self, event):
        return [each for each in self.events if each["event"] == event]

    @property
    def state(self):
        return self.of_kind("state")[-1]

    @property
    def frames(self):
        return self.of_kind("frame")

    def tell(self, order, **fields):
        self.socket.send(json.dumps({"order": order, **fields}))

    def attempt(self, order, **fields):
        """Gives the problem, if there is one."""
        answered = len(self.of_kind("done"))
        self.tell(order, **fields)
        return eventually(lambda: self.of_kind("done")[answered:])[0]["problem"]

    def order(self, order, **fields):
        assert self.attempt(order, **fields) is None

    def press(self, *keys):
        for key in keys:
            self.order("steer", gesture={"kind": "key", "key": key})

    def _listen(self):
        with suppress(ConnectionClosed):
            for message in self.socket:
                self.events.append(event := json.loads(message))
                if event["event"] == "frame" and self.draws:
                    self.tell("shown")


@contextmanager
def viewing(link):
    with connect(socket_url(link), proxy=None, max_size=None) as socket:
        viewer = Viewer(socket)
        threading.Thread(target=viewer._listen, daemon=True).start()
        eventually(lambda: viewer.events)
        yield viewer


def picture(frame):
    return Image.open(io.BytesIO(base64.b64decode(frame["jpeg"])))


def hue(frame):
    pixel = picture(frame).getpixel((400, 400))
    return pixel.index(max(pixel))


def sees(viewer, colour):
    eventually(lambda: viewer.frames and hue(viewer.frames[-1]) == colour)
