"""Browsers that the hub did not start, and ways to look at them without it."""

import json
import os
import re
import signal
import socket
import subprocess
import threading
from contextlib import contextmanager, suppress

import httpx
from playwright._impl._driver import compute_driver_executable
from websockets.exceptions import ConnectionClosed
from websockets.sync.client import connect
from websockets.sync.server import serve

from pilothouse.browser.launch.executable import find_browser
from tests.harness.waiting import eventually


class ExternalProcess:
    def __init__(self, *command):
        self.process = subprocess.Popen(
            command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, start_new_session=True
        )

    def signal(self, number):
        with suppress(ProcessLookupError):
            os.killpg(self.process.pid, number)

    def kill(self):
        if self.process.returncode is None:
            self.signal(signal.SIGKILL)
            self.process.wait()
            self.process.stdout.close()


class Chromium(ExternalProcess):
    """With a debugging port, as a person or a CDP service runs it."""

    def __init__(self, profile):
        flags = ("--headless", "--no-sandbox", "--remote-debugging-port=0")
        super().__init__(find_browser(), *flags, f"--user-data-dir={profile}", "about:blank")
        note = profile / "DevToolsActivePort"
        eventually(lambda: note.exists() and len(note.read_text().split()) == 2)
        self.port, path = note.read_text().split()
        self.url = f"ws://127.0.0.1:{self.port}{path}"
        eventually(self.tabs)

    def tabs(self):
        """Their URLs, by target id."""
        listing = httpx.get(f"http://127.0.0.1:{self.port}/json/list", trust_env=False, timeout=30)
        return {each["id"]: each["url"] for each in listing.json() if each["type"] == "page"}

    def send(self, method, tab=None, **params):
        url = f"ws://127.0.0.1:{self.port}/devtools/page/{tab}" if tab else self.url
        with connect(url, proxy=None) as connection:
            connection.send(json.dumps({"id": 1, "method": method, "params": params}))
            return next(reply for reply in map(json.loads, connection) if "id" in reply).get(
                "result"
            )

    def value(self, tab, source):
        reply = self.send("Runtime.evaluate", tab, expression=source, userGesture=True)
        return reply and reply["result"].get("value")

    def open(self, url):
        tab = self.send("Target.createTarget", url=url)["targetId"]
        loaded = "document.readyState == 'complete' && location.href"
        eventually(lambda: self.value(tab, loaded) == url)
        return tab

    def show_only(self, url):
        others, tab = self.tabs(), self.open(url)
        for other in others:
            self.send("Target.closeTarget", targetId=other)
        eventually(lambda: list(self.tabs()) == [tab])
        return tab


class PlaywrightServer(ExternalProcess):
    """`playwright run-server`, without the Python that only starts it."""

    def __init__(self, port=0):
        flags = ("--unsafe", "--host", "127.0.0.1", "--port", str(port), "--path", "/hunter2")
        super().__init__(*compute_driver_executable(), "run-server", *flags)
        self.url = re.search(r"ws://\S+", self.process.stdout.readline().decode())[0]
        self.port = int(re.search(r":(\d+)/", self.url)[1])


@contextmanager
def refusing(url, *methods):
    """The CDP URL of a relay to `url`, which lacks these methods as an embedded Chromium does."""

    def pass_replies(browser, client):
        with suppress(ConnectionClosed):
            for reply in browser:
                client.send(reply)

    def relay(client):
        with connect(url, proxy=None, max_size=None) as browser, suppress(ConnectionClosed):
            threading.Thread(target=pass_replies, args=(browser, client), daemon=True).start()
            for command in map(json.loads, client):
                if command["method"] in methods:
                    command["method"] += "Unknown"
                browser.send(json.dumps(command))

    with serve(relay, "127.0.0.1", 0, max_size=None) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"ws://127.0.0.1:{server.socket.getsockname()[1]}/"


@contextmanager
def idle_port(*, listening):
    """A port of the test's own that refuses connections, or takes them and says nothing."""
    with socket.socket() as held:
        held.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)  # a server may listen on it too
        held.bind(("127.0.0.1", 0))
        if listening:
            held.listen()
        yield held.getsockname()[1]


def remote(name, url, capacity=1, kind="playwright"):
    """The config entry for a remote browser."""
    fields = {"name": name, "url": url, "kind": kind, "capacity": capacity}
    fields |= {"executable": find_browser()} if kind == "playwright" else {}
    lines = (f"{key} = {json.dumps(value)}\n" for key, value in fields.items())
    return "[[browser.remotes]]\n" + "".join(lines)
