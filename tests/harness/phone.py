"""A phone: on the page's socket, or in a second Chromium with touch."""

import json
import threading
from contextlib import contextmanager, suppress
from urllib.parse import urlencode, urlsplit

from playwright.async_api import expect
from websockets.exceptions import ConnectionClosed
from websockets.sync.client import connect

from pilothouse.protocol import orders
from tests.harness.waiting import eventually

PHONE = {
    "viewport": {"width": 390, "height": 780},
    "has_touch": True,
    "is_mobile": True,
    "ignore_https_errors": True,
}


class DeviceClient:
    """Stands for the phone page on its socket."""

    def __init__(self, socket):
        self.socket = socket
        self.events = []

    def of_kind(self, event):
        return [each for each in self.events if each["event"] == event]

    def latest(self, event):
        return eventually(lambda: self.of_kind(event))[-1]

    def closed_with(self):
        return eventually(lambda: self.socket.close_code)

    def show(self, id):
        """Open a request, and give its view."""
        self.socket.send(json.dumps({"order": "show", "request": id}))
        return eventually(lambda: [v for v in self.of_kind("request") if v["summary"]["id"] == id])[
            -1
        ]

    def attempt(self, order, **fields):
        """Give the hub's answer, whose `problem` is None if the order was carried out."""
        answered = len(self.of_kind("done"))
        beat = self.latest("beat")["at"]
        self.socket.send(json.dumps({"order": order, "beat": beat, **fields}))
        return eventually(lambda: self.of_kind("done")[answered:])[0]

    def _listen(self):
        with suppress(ConnectionClosed):
            for message in self.socket:
                self.events.append(json.loads(message))


@contextmanager
def on_socket(page_url, *secrets, name="", origin=None):
    """Connect as the page at this URL would. A secret is `device.CREDENTIAL` or `pair.CODE`."""
    parts = urlsplit(page_url)
    with connect(
        f"ws://{parts.netloc}{parts.path}socket?{urlencode({'name': name})}",
        origin=origin or f"{parts.scheme}://{parts.netloc}",
        subprotocols=["pilothouse", *secrets],
        proxy=None,
        max_size=None,
    ) as socket:
        client = DeviceClient(socket)
        threading.Thread(target=client._listen, daemon=True).start()
        yield client


def claiming(pairing_url, name="iPhone", *secrets):
    """Use a pairing's URL. The client's `pairing` events give the check, then the credential."""
    return on_socket(pairing_url, f"pair.{pairing_url.partition('#pair=')[2]}", *secrets, name=name)


def pair(operator, name="iPhone"):
    """Pair a device on loopback. Give the page's URL and the secret, as `on_socket` takes them."""
    url = operator.send(orders.StartPairing()).url
    with claiming(url, name) as device:
        operator.send(orders.ConfirmPairing(check=device.latest("pairing")["check"]))
        device.closed_with()
        credential = eventually(lambda: device.latest("pairing")["credential"])
    return url.partition("#")[0], f"device.{credential}"


async def tap(page, name):
    await page.get_by_role("button", name=name, exact=True).tap()


async def pair_page(page, operator, name="iPhone"):
    """Pair a browser as a person does, and give the page's URL."""
    await page.goto(url := operator.send(orders.StartPairing()).url)
    await page.get_by_label("Its name in the console").fill(name)
    await tap(page, "Pair")
    await expect(page.locator("#check")).to_be_visible()
    check = (await page.locator("#check").inner_text()).replace(" ", "")
    operator.send(orders.ConfirmPairing(check=check))
    await expect(page.get_by_role("status")).to_have_text(name)
    return url.partition("#")[0]
