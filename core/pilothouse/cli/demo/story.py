"""Scripts the demo's three agents. Their requests come in a fixed order, each with a caption."""

import threading
from collections.abc import Callable
from importlib.resources import files
from typing import Any

from pilothouse.base.home import Home
from pilothouse.cli.demo.agent import DemoAgent, DemoCallFailed, DemoStopped
from pilothouse.cli.demo.shop import Shop, ShopOrder

OPENING = "Three scripted agents are starting work in a real browser."
ORDER = ShopOrder("Kittiwake", ["lifebuoy", "lantern"], "To the berth", "Harbour account")
VIDEO = "order.mp4"
_LOOKUPS = {"My berth": "#berth", "My orders": "#orders"}

Listener = Callable[[str], None]


def _ignore(line: str) -> None:
    pass


class Story:
    """Runs the agents' steps in threads, and records their results for the checks."""

    def __init__(self, home: Home, shop: Shop, step_seconds: float) -> None:
        """`step_seconds` is the pause between an agent's steps, so that a person can follow."""
        self.failures: list[str] = []
        self.orders_before_approval: list[ShopOrder] | None = None
        self.orders_after_approval: list[ShopOrder] | None = None
        self.forecast = ""
        self.low_stock: list[str] = []
        self.account_entry = ""
        self.video_receipt: dict[str, Any] = {}
        self.finished = threading.Event()
        self._shop = shop
        self._step_seconds = step_seconds
        self._lookup = "#orders"
        self._stopped = threading.Event()
        self._show_caption: Listener = _ignore
        self._report: Listener = _ignore
        self._threads: list[threading.Thread] = []
        self._shop_opened = threading.Event()  # the shop's session comes first, to be selected
        self.buyer = DemoAgent("buyer", "supplies", "galley", home, self._stopped)
        self.navigator = DemoAgent("navigator", "tides", "passage", home, self._stopped)
        self.clerk = DemoAgent("clerk", "stock", "stores", home, self._stopped)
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

    def note_approval(self) -> None:
        """Record the shop's orders at the moment when the operator is about to approve one."""
        self.orders_before_approval = list(self._shop.orders)

    def _run_steps(self) -> None:
        steps = (
            (self.buyer, self._fill_the_basket),
            (self.buyer, self._order),
            (self.navigator, self._read_the_forecast),
            (self.clerk, self._check_the_stock),
            (self.buyer, self._ask_what_to_look_up),
            (self.buyer, self._read_the_account),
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
            navigator.run("goal", "Find when we can leave the harbour")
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
        buyer.run("goal", "Restock Kittiwake's safety gear")
        buyer.run("record", "start", VIDEO, "--fps", "10")
        self._show_caption("This is the agent's page, live. Browsing and typing need no approval.")
        for item in ORDER.items:
            buyer.sleep(self._step_seconds)
            button = buyer.ref("button", f"Add {item.capitalize()}")
            buyer.run("click", button, reason=f"The boat has no {item}")
        buyer.sleep(self._step_seconds)
        buyer.run("click", buyer.ref("link", "Basket"))
        buyer.run("fill", "#boat", ORDER.boat)
        buyer.run("select", "#delivery", ORDER.delivery)
        buyer.run("select", "#payment", ORDER.payment)
        self._report(f"buyer chose a {' and a '.join(ORDER.items)}, and filled in the order.")

    def _order(self) -> None:
        buyer = self.buyer
        button = buyer.ref("button", "Place order")
        self._show_caption("1/5  This click would spend money, so it waits. y approves; n denies.")
        try:
            buyer.run("click", button, reason="The basket has all that is missing")
        except DemoCallFailed as failure:
            if not failure.denied:
                raise
            self._report("buyer's order was denied, so it left the basket as it is.")
            self._show_caption("Denied: the button was never pressed, and the agent was told so.")
        else:
            receipt = buyer.run("get", "text", "h1")["text"]
            self.orders_after_approval = list(self._shop.orders)
            self._report(f"buyer placed the order. The shop says: {receipt}.")
            self._show_caption("Only now has the shop got the order. ↑ ↓ pick a session.")
        buyer.sleep(4 * self._step_seconds)

    def _read_the_forecast(self) -> None:
        self._show_caption("2/5  An agent wants to read a URL. y approves, and n denies.")
        # Not in the tide session, whose queue is busy with waiting.
        read = ["--session", "weather", "read", f"{self._shop.origin}/forecast"]
        reason = "The wind decides whether we sail today"
        self.forecast = self.navigator.call({"args": read, "reason": reason})["text"]
        self._report("navigator read the forecast, once that was approved.")

    def _check_the_stock(self) -> None:
        self._show_caption("3/5  A script runs only if you approve it. Read it, then press y or n.")
        source = (files("pilothouse.cli.demo") / "low-stock.js").read_text("utf-8").strip()
        source = source.replace("ORIGIN", self._shop.origin)
        try:
            reply = self.clerk.call({"script": source, "reason": "To see what is running out"})
        except DemoCallFailed as failure:
            if not failure.denied:
                raise
            self._report("clerk's script was denied, so it sent a shorter one.")
            self._show_caption(
                "3/5  Denied, so the agent changed its script. You see the difference."
            )
            shorter = source.replace('"lifebuoy", ', "")
            reply = self.clerk.call({"script": shorter, "reason": "The same, with one item less"})
        self.low_stock = reply["data"]
        self._report(f"clerk's script found low stock: {', '.join(self.low_stock)}.")
        self._show_caption("The script's own calls are listed under it, in the timeline.")
        self.clerk.sleep(2 * self._step_seconds)

    def _ask_what_to_look_up(self) -> None:
        self._show_caption("4/5  An agent has a question. Press 1 or 2.")
        choices = [word for choice in _LOOKUPS for word in ("--choice", choice)]
        question, reason = "What shall I look up in your account?", "The order is settled"
        answer = self.buyer.run("ask", question, *choices, reason=reason)["answer"]
        self._report(f"buyer asked what to look up, and was told: {answer}")
        self._lookup = _LOOKUPS.get(answer, self._lookup)

    def _read_the_account(self) -> None:
        buyer, account = self.buyer, f"{self._shop.origin}/account"
        buyer.run("open", account)
        while buyer.run("get", "title")["title"].startswith("Sign in"):
            buyer.run("fill", "#boat", ORDER.boat)
            buyer.run("focus", "#password")
            self._show_caption(
                "5/5  t takes the helm to sign in. The agent and its video see nothing."
            )
            instruction = "Please sign in: make up a password and press Enter."
            buyer.run("handoff", instruction, reason="The account needs your password")
            buyer.run("open", account)
        self._report("buyer asked for help at the helm, and got it back signed in.")

        self._show_caption("The agent carries on, signed in. It never saw what you typed.")
        self.account_entry = buyer.run("get", "text", self._lookup)["text"]
        self._report(f"buyer read in the account: {self.account_entry}")
        buyer.sleep(3 * self._step_seconds)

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
