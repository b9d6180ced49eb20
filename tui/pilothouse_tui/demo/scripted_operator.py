"""Plays the operator's part in the demo, by reading the screen and pressing keys."""

import asyncio
import os
import threading
from collections.abc import Callable
from pathlib import Path
from typing import Protocol

from textual.pilot import Pilot

from pilothouse.protocol.client.console_connection import Home
from pilothouse_tui.app import Console
from pilothouse_tui.demo.screen_reader import screen_rows, screen_text, sees, until
from pilothouse_tui.demo.svg_export import render_svg
from pilothouse_tui.features.requests.decision_keys import DecisionKeys

SIZE = (140, 42)
_LIST_SIZE = (100, 20)
_SETTLE_SECONDS = 0.7
_MOST_STEPS_BACK = 100


class DemoProgress(Protocol):
    """Tells whether the demo's agents have finished, and which of their calls failed."""

    finished: threading.Event
    failures: list[str]

    def note_approval(self) -> None:
        """Is called while the order's prompt waits, just before it is approved."""


class _ScriptedOperator:
    """Waits for each step of the demo to appear, and presses the operator's keys for it."""

    def __init__(
        self, pilot: Pilot[None], pictures: Path | None, report: Callable[[str], None]
    ) -> None:
        self._pilot, self._app = pilot, pilot.app
        self._pictures = pictures
        self._report = report

    async def play(self, progress: DemoProgress, password: str) -> None:
        await self._wait_for("▶Place order◀", "Total €84", "y Approve", picture="commit")
        await self._until_decidable()
        progress.note_approval()
        await self._press("reads what the click would send, and approves the order", "y")

        await self._wait_for("Read a URL", "/forecast", "● REC")
        await self._decide("approves a read", "y")

        await self._wait_for("Run a script", "emit(low)", "y Approve", "working", picture="console")
        await self._decide("denies a script, with a reason", "d", *"Skip the lifebuoy", "enter")
        await self._wait_for("Compared with", "y Approve", picture="script")
        await self._decide("reads the diff and approves", "y")

        await self._wait_for("What shall I look up", "Choose")
        await self._decide("answers a question", "2")

        await self._wait_for("Help wanted", "Take the helm")
        await self._press("takes the helm and types a password", "t")
        await self._wait_for("YOU HAVE THE HELM", "Password", "recording paused")
        await self._pilot.press(*password)
        await self._wait_for("•" * len(password), picture="helm")
        await self._pilot.press("enter")
        await self._wait_for("Welcome aboard")
        await self._press("gives the helm back", "ctrl+right_square_bracket")

        await until(self._app, progress.finished.is_set, "the agents to finish")
        await self._wait_for("Account of")
        await self._pilot.press("h")
        await self._wait_for("Gave the helm back", "All sessions")
        await self._press("steps back through the timeline to the order", "up")
        for _ in range(_MOST_STEPS_BACK):
            if "Δ sent" not in screen_text(self._app):
                await self._pilot.press("up")
        await self._wait_for("Δ sent", "▶Place order◀", picture="timeline")

        await self._pilot.press("escape", "R")
        await self._wait_for("✓ finished", "o Open")
        await self._press("records a session", "right", "r")
        await self._wait_for("Name a .mp4")
        await self._pilot.press(*"tides.webm", "enter")
        await self._wait_for("● recording", "tides.webm", "p Pause")
        await self._pilot.press("down")
        await self._pilot.resize_terminal(*_LIST_SIZE)
        await self._wait_for("./galley/order.mp4", "checked by decoding", picture="recordings")

    async def _wait_for(self, *texts: str, picture: str | None = None) -> None:
        await sees(self._app, *texts)
        if picture and self._pictures:
            await asyncio.sleep(_SETTLE_SECONDS)
            await sees(self._app, *texts)
            path = self._pictures / f"{picture}.svg"
            path.write_text(render_svg(screen_rows(self._app), "pilothouse"), "utf-8")
            self._report(f"  saved {path}")

    async def _until_decidable(self) -> None:
        screen = self._app.screen
        assert isinstance(screen, DecisionKeys)
        await until(self._app, screen.decidable_review, "the request to take keys")

    async def _decide(self, description: str, *keys: str) -> None:
        await self._until_decidable()
        await self._press(description, *keys)

    async def _press(self, description: str, *keys: str) -> None:
        self._report(f"The operator {description}.")
        await self._pilot.press(*keys)


def run_scripted_operator(
    home: Home,
    progress: DemoProgress,
    password: str,
    pictures: Path | None,
    report: Callable[[str], None],
) -> None:
    """Play the operator in a headless console, and save screenshots in `pictures` if it is given.

    Raises `Stuck` if the console does not show what the script expects.
    """
    for preference in ("NO_COLOR", "PILOTHOUSE_THEME"):  # the pictures are the same for everyone
        os.environ.pop(preference, None)

    async def run() -> None:
        async with Console(home).run_test(size=SIZE) as pilot:
            playing = asyncio.create_task(
                _ScriptedOperator(pilot, pictures, report).play(progress, password)
            )
            while not (playing.done() or progress.failures):
                await asyncio.wait([playing], timeout=0.1)
            if not playing.cancel():
                playing.result()

    asyncio.run(run())
