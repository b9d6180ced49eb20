"""Three agents' errands. Their requests come in a fixed order, each with a line of guidance."""

import threading
from collections.abc import Callable
from importlib.resources import files
from typing import Any

from pilothouse.base.home import Home
from pilothouse.cli.demo.agent import Agent, DemoCallFailed, Dismissed
from pilothouse.cli.demo.shop import Shop

OPENING = "Three scripted agents are starting work in a real browser."
BOAT = "Kittiwake"
PURCHASES = ["lifebuoy", "lantern"]
VIDEO = "order.mp4"
DELIVERIES = ["To the berth", "Collect at the quay"]

Listener = Callable[[str], None]


def _unheard(line: str) -> None:
    pass


class Story:
    def __init__(self, home: Home, shop: Shop, beat: float) -> None:
        """`beat` is the pause between an agent's steps, in seconds, so that a person can follow."""
        self.setbacks: list[str] = []
        self.forecast = ""
        self.low_stock: list[str] = []
        self.video_receipt: dict[str, Any] = {}
        self.finished = threading.Event()
        self._shop = shop
        self._beat = beat
        self._delivery = DELIVERIES[0]
        self._over = threading.Event()
        self._guide: Listener = _unheard
        self._tell: Listener = _unheard
        self._threads: list[threading.Thread] = []
        self._browser = threading.Event()  # the shop's session comes first, to be selected
        self.buyer = Agent("buyer", "supplies", home, self._over)
        self.navigator = Agent("navigator", "tides", home, self._over)
        self.clerk = Agent("clerk", "stock", home, self._over)
        self.agents = (self.buyer, self.navigator, self.clerk)

    def begin(self, guide: Listener = _unheard, tell: Listener = _unheard) -> None:
        """From another thread, `guide` hears what to do next, and `tell` what has happened."""
        self._guide, self._tell = guide, tell
        for errand in (self._main_plot, self._watch_the_tide):
            self._threads.append(threading.Thread(target=errand, daemon=True))
            self._threads[-1].start()

    def dismiss(self) -> None:
        """No agent starts another call. Those under way end when the hub does."""
        self._over.set()
        self._browser.set()

    def has_ended(self, within: float) -> bool:
        for thread in self._threads:
            thread.join(within)
        return not any(thread.is_alive() for thread in self._threads)

    def _main_plot(self) -> None:
        scenes = (
            (self.buyer, self._fill_the_basket),
            (self.navigator, self._read_the_forecast),
            (self.clerk, self._check_the_stock),
            (self.buyer, self._ask_about_delivery),
            (self.buyer, self._order),
            (self.buyer, self._save_the_video),
        )
        try:
            for agent, scene in scenes:
                try:
                    scene()
                except DemoCallFailed as setback:
                    self.setbacks.append(f"{agent.name} gave up: {setback}")
                    self._tell(self.setbacks[-1])
                    self._guide(self.setbacks[-1])
                    agent.rest(3 * self._beat)
            self._guide(
                "That is the tour. R lists the video, and o there plays it. ? helps; q quits."
            )
        except Dismissed:
            pass
        finally:
            self.finished.set()

    def _watch_the_tide(self) -> None:
        navigator = self.navigator
        self._browser.wait()
        try:
            navigator.run("open", f"{self._shop.origin}/forecast")
            navigator.run("tab", "new", f"{self._shop.origin}/tides")
            while True:
                for state in ("High water", "Low water"):
                    navigator.run("wait", "--text", state)
        except (Dismissed, DemoCallFailed):
            pass  # such as a session that the operator has closed

    def _fill_the_basket(self) -> None:
        buyer = self.buyer
        try:
            buyer.run("open", f"{self._shop.origin}/shop")
        finally:
            self._browser.set()
        buyer.run("record", "start", VIDEO, "--fps", "10")
        self._guide("This is the agent's page, live. ↑ ↓ pick a session, and v enlarges it.")
        for item in PURCHASES:
            buyer.rest(2 * self._beat)
            buyer.run("click", buyer.ref("button", f"Add {item.capitalize()}"))
        self._tell(f"buyer put a {' and a '.join(PURCHASES)} in the basket.")
        buyer.rest(2 * self._beat)

    def _read_the_forecast(self) -> None:
        self._guide("1/4  An agent wants to read a URL. y approves, and n denies.")
        # Not in the tide session, whose queue is busy with waiting.
        read = ["--session", "weather", "read", f"{self._shop.origin}/forecast"]
        self.forecast = self.navigator.call({"args": read})["text"]
        self._tell("navigator read the forecast, once that was approved.")

    def _check_the_stock(self) -> None:
        self._guide("2/4  A script runs only if you approve it. Read it, then press y or n.")
        source = (files("pilothouse.cli.demo") / "low-stock.js").read_text("utf-8").strip()
        source = source.replace("ORIGIN", self._shop.origin)
        try:
            reply = self.clerk.call({"script": source})
        except DemoCallFailed as setback:
            if not setback.declined:
                raise
            self._tell("clerk's script was denied, so it sent a shorter one.")
            self._guide("2/4  Denied, so the agent changed its script. You see the difference.")
            reply = self.clerk.call({"script": source.replace('"lifebuoy", ', "")})
        self.low_stock = reply["data"]
        self._tell(f"clerk's script found low stock: {', '.join(self.low_stock)}.")
        self._guide("The script's own calls are listed under it, in Activity.")
        self.clerk.rest(2 * self._beat)

    def _ask_about_delivery(self) -> None:
        self._guide("3/4  An agent has a question. Press 1 or 2.")
        choices = [word for choice in DELIVERIES for word in ("--choice", choice)]
        answer = self.buyer.run("ask", "How should the order reach you?", *choices)["answer"]
        self._tell(f"buyer asked about delivery, and was told: {answer}")
        if answer in DELIVERIES:
            self._delivery = answer

    def _order(self) -> None:
        buyer, basket = self.buyer, f"{self._shop.origin}/basket"
        buyer.run("open", basket)
        while buyer.run("get", "title")["title"].startswith("Sign in"):
            buyer.run("fill", "#boat", BOAT)
            buyer.run("focus", "#password")
            self._guide("4/4  t takes the helm to sign in. The agent and its video see nothing.")
            buyer.run("handoff", "Please sign in: make up a password and press Enter.")
            buyer.run("open", basket)
        self._tell("buyer handed over the helm, and got it back signed in.")

        self._guide("The agent carries on, signed in. It never saw what you typed.")
        buyer.rest(self._beat)
        buyer.run("select", "#delivery", self._delivery)
        buyer.rest(self._beat)
        buyer.run("click", buyer.ref("button", "Order for"))
        receipt = buyer.run("get", "text", "h1")["text"]
        self._tell(f"buyer placed the order. The shop says: {receipt}.")
        buyer.rest(self._beat)

    def _save_the_video(self) -> None:
        self._guide("buyer recorded its run, but not your sign-in. R shows the video being saved.")
        while not self.video_receipt:
            try:
                self.video_receipt = self.buyer.run("record", "stop")
            except DemoCallFailed as setback:
                if not setback.timed_out:  # the encoding goes on, and asking again is safe
                    raise
        length, paused = (self.video_receipt[key] / 1000 for key in ("durationMs", "pausedMs"))
        self._tell(f"buyer saved {VIDEO}: {length:.1f} s, without the {paused:.1f} s of sign-in.")
        self.buyer.rest(2 * self._beat)
