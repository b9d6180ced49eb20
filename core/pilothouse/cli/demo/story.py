"""Scripts the demo's three agents. Their requests come in a fixed order, each with a caption."""

import threading
from collections.abc import Callable
from importlib.resources import files
from typing import Any

from pilothouse.base.home import Home
from pilothouse.cli.demo.agent import DemoAgent, DemoCallFailed, DemoStopped
from pilothouse.cli.demo.shop import Shop

OPENING = "Three scripted agents are starting work in a real browser."
BOAT = "Kittiwake"
PURCHASES = ["lifebuoy", "lantern"]
VIDEO = "order.mp4"
DELIVERIES = ["To the berth", "Collect at the quay"]

Listener = Callable[[str], None]


def _ignore(line: str) -> None:
    pass


class Story:
    """Runs the agents' steps in threads, and records their results for the checks."""

    def __init__(self, home: Home, shop: Shop, step_seconds: float) -> None:
        """`step_seconds` is the pause between an agent's steps, so that a person can follow."""
        self.failures: list[str] = []
        self.forecast = ""
        self.low_stock: list[str] = []
        self.video_receipt: dict[str, Any] = {}
        self.finished = threading.Event()
        self._shop = shop
        self._step_seconds = step_seconds
        self._delivery = DELIVERIES[0]
        self._stopped = threading.Event()
        self._show_caption: Listener = _ignore
        self._report: Listener = _ignore
        self._threads: list[threading.Thread] = []
        self._shop_opened = threading.Event()  # the shop's session comes first, to be selected
        self.buyer = DemoAgent("buyer", "supplies", home, self._stopped)
        self.navigator = DemoAgent("navigator", "tides", home, self._stopped)
        self.clerk = DemoAgent("clerk", "stock", home, self._stopped)
        self.agents = (self.buyer, self.navigator, self.clerk)

    def begin(self, show_caption: Listener = _ignore, report: Listener = _ignore) -> None:
        """Start the agents.

        Their threads call `show_caption` with what to do next, and `report` with what has happened.
        """
        self._show_caption, self._report = show_caption, report
        for work in (self._run_steps, self._watch_the_tide):
            self._threads.append(threading.Thread(target=work, daemon=True))
            self._threads[-1].start()

    def stop(self) -> None:
        """Keep the agents from starting another call. Those under way end when the hub does."""
        self._stopped.set()
        self._shop_opened.set()

    def has_ended(self, within: float) -> bool:
        """Wait up to `within` seconds for each thread, and return whether all have ended."""
        for thread in self._threads:
            thread.join(within)
        return not any(thread.is_alive() for thread in self._threads)

    def _run_steps(self) -> None:
        steps = (
            (self.buyer, self._fill_the_basket),
            (self.navigator, self._read_the_forecast),
            (self.clerk, self._check_the_stock),
            (self.buyer, self._ask_about_delivery),
            (self.buyer, self._order),
            (self.buyer, self._save_the_video),
        )
        try:
            for agent, step in steps:
                try:
                    step()
                except DemoCallFailed as failure:
                    self.failures.append(f"{agent.name} gave up: {failure}")
                    self._report(self.failures[-1])
                    self._show_caption(self.failures[-1])
                    agent.sleep(3 * self._step_seconds)
            self._show_caption(
                "That is the tour. R lists the video, and o there plays it. ? helps; q quits."
            )
        except DemoStopped:
            pass
        finally:
            self.finished.set()

    def _watch_the_tide(self) -> None:
        navigator = self.navigator
        self._shop_opened.wait()
        try:
            navigator.run("open", f"{self._shop.origin}/forecast")
            navigator.run("tab", "new", f"{self._shop.origin}/tides")
            while True:
                for state in ("High water", "Low water"):
                    navigator.run("wait", "--text", state)
        except (DemoStopped, DemoCallFailed):
            pass  # such as a session that the operator has closed

    def _fill_the_basket(self) -> None:
        buyer = self.buyer
        try:
            buyer.run("open", f"{self._shop.origin}/shop")
        finally:
            self._shop_opened.set()
        buyer.run("record", "start", VIDEO, "--fps", "10")
        self._show_caption("This is the agent's page, live. ↑ ↓ pick a session, and v enlarges it.")
        for item in PURCHASES:
            buyer.sleep(2 * self._step_seconds)
            buyer.run("click", buyer.ref("button", f"Add {item.capitalize()}"))
        self._report(f"buyer put a {' and a '.join(PURCHASES)} in the basket.")
        buyer.sleep(2 * self._step_seconds)

    def _read_the_forecast(self) -> None:
        self._show_caption("1/4  An agent wants to read a URL. y approves, and n denies.")
        # Not in the tide session, whose queue is busy with waiting.
        read = ["--session", "weather", "read", f"{self._shop.origin}/forecast"]
        self.forecast = self.navigator.call({"args": read})["text"]
        self._report("navigator read the forecast, once that was approved.")

    def _check_the_stock(self) -> None:
        self._show_caption("2/4  A script runs only if you approve it. Read it, then press y or n.")
        source = (files("pilothouse.cli.demo") / "low-stock.js").read_text("utf-8").strip()
        source = source.replace("ORIGIN", self._shop.origin)
        try:
            reply = self.clerk.call({"script": source})
        except DemoCallFailed as failure:
            if not failure.declined:
                raise
            self._report("clerk's script was denied, so it sent a shorter one.")
            self._show_caption(
                "2/4  Denied, so the agent changed its script. You see the difference."
            )
            reply = self.clerk.call({"script": source.replace('"lifebuoy", ', "")})
        self.low_stock = reply["data"]
        self._report(f"clerk's script found low stock: {', '.join(self.low_stock)}.")
        self._show_caption("The script's own calls are listed under it, in Activity.")
        self.clerk.sleep(2 * self._step_seconds)

    def _ask_about_delivery(self) -> None:
        self._show_caption("3/4  An agent has a question. Press 1 or 2.")
        choices = [word for choice in DELIVERIES for word in ("--choice", choice)]
        answer = self.buyer.run("ask", "How should the order reach you?", *choices)["answer"]
        self._report(f"buyer asked about delivery, and was told: {answer}")
        if answer in DELIVERIES:
            self._delivery = answer

    def _order(self) -> None:
        buyer, basket = self.buyer, f"{self._shop.origin}/basket"
        buyer.run("open", basket)
        while buyer.run("get", "title")["title"].startswith("Sign in"):
            buyer.run("fill", "#boat", BOAT)
            buyer.run("focus", "#password")
            self._show_caption(
                "4/4  t takes the helm to sign in. The agent and its video see nothing."
            )
            buyer.run("handoff", "Please sign in: make up a password and press Enter.")
            buyer.run("open", basket)
        self._report("buyer handed over the helm, and got it back signed in.")

        self._show_caption("The agent carries on, signed in. It never saw what you typed.")
        buyer.sleep(self._step_seconds)
        buyer.run("select", "#delivery", self._delivery)
        buyer.sleep(self._step_seconds)
        buyer.run("click", buyer.ref("button", "Order for"))
        receipt = buyer.run("get", "text", "h1")["text"]
        self._report(f"buyer placed the order. The shop says: {receipt}.")
        buyer.sleep(self._step_seconds)

    def _save_the_video(self) -> None:
        self._show_caption(
            "buyer recorded its run, but not your sign-in. R shows the video being saved."
        )
        while not self.video_receipt:
            try:
                self.video_receipt = self.buyer.run("record", "stop")
            except DemoCallFailed as failure:
                if not failure.timed_out:  # the encoding goes on, and asking again is safe
                    raise
        length, paused = (self.video_receipt[key] / 1000 for key in ("durationMs", "pausedMs"))
        self._report(f"buyer saved {VIDEO}: {length:.1f} s, without the {paused:.1f} s of sign-in.")
        self.buyer.sleep(2 * self._step_seconds)
