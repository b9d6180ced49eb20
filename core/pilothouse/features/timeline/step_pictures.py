"""Decides when a session's page is pictured, and which picture each step's row gets.

A picture is taken once a step has ended and no other has begun, so it delays no call. It serves
that step, and also the next if that is a press: the control may be gone after one.
"""

import asyncio
import time
from dataclasses import dataclass

import anyio
import anyio.to_thread

from pilothouse.base.concurrency import spawn
from pilothouse.base.failures import Failure
from pilothouse.features.timeline.capture import Capture, PageWithheld, capture
from pilothouse.features.timeline.controls import Box, UsedControl
from pilothouse.pipeline.core import Core
from pilothouse.sessions.session import Authorization, Session

_PAUSE_SECONDS = 0.02  # after a step; a call that comes sooner is part of a burst
_BURST_SECONDS = 2  # between the pictures of a burst
_LOADING_SECONDS = 10
_TRIES = 3
_MOST_WAITING = 50


@dataclass(eq=False)
class _Row:
    entry: int
    authorization: Authorization
    control: UsedControl | None


class StepPictures:
    """Pictures the steps of one session's browser."""

    def __init__(self, core: Core, session: Session) -> None:
        self._core = core
        self._session = session
        self._waiting: list[_Row] = []  # for a picture of the page as it now is
        self._latest: Capture | None = None  # until the next action
        self._actions = 0
        self._taken_at = time.monotonic()
        self._taking: asyncio.Task[object] | None = None
        self._storing = anyio.Lock()
        self._stored: tuple[object, str] = None, ""  # the last picture, and its id

    def use_latest(self, entry: int, control: UsedControl | None, seconds: float) -> bool:
        """Gives a row the picture from before its step, if that shows the control where it is.

        The picture must be at most `seconds` old, and from after the last take-over.
        """
        latest, tab = self._latest, self._session.tab
        if self._taken_at < max(time.monotonic() - seconds, self._session.helm_span[1]):
            return False
        if not (latest and control and tab is latest.tab and tab.document == latest.document):
            return False
        if control.layout not in (None, latest.layout) or not latest.shows(control.box):
            return False
        spawn(self._store(latest, {entry: control.box}))
        return True

    async def take_now(
        self, entry: int, authorization: Authorization, control: UsedControl | None
    ) -> bool:
        """Pictures the page for a row, and says whether that has settled the row's picture."""
        return await self._take([_Row(entry, authorization, control)])

    def note_action(self) -> None:
        """Notes that the page is about to change, so no later picture shows the earlier steps."""
        self._actions += 1
        self._latest = None
        self._forget(self._waiting)

    def take_later(
        self, entry: int, authorization: Authorization, control: UsedControl | None
    ) -> None:
        """Pictures the page in the next pause. Without an `entry`, that is for the next step."""
        self._waiting.append(_Row(entry, authorization, control))
        self._forget(self._waiting[:-_MOST_WAITING])
        if not self._taking or self._taking.done():
            self._taking = spawn(self._take_in_pauses())

    def _forget(self, rows: list[_Row]) -> None:
        for row in [each for each in rows if each in self._waiting]:
            self._waiting.remove(row)
            if row.control:
                row.control.release()

    async def _take_in_pauses(self) -> None:
        session, tries = self._session, 0
        while self._waiting:
            await self._wait_for_pause()
            if (tab := session.tab) and (tab.loading or tab.dialog):
                await self._wait_for_page()
            rows = list(self._waiting)
            if rows and not await self._take(rows) and (tries := tries + 1) < _TRIES:
                continue
            if tries == _TRIES and not session.helm:
                self._explain(rows, "The page did not keep still, or did not answer.")
            self._forget(rows)
            tries = 0

    async def _wait_for_pause(self) -> None:
        """Waits until no step has run for a moment, or a picture is due although steps go on."""
        changes, session = self._core.changes, self._session
        with anyio.move_on_after(self._taken_at + _BURST_SECONDS - time.monotonic()):
            while True:
                await changes.wait_until(lambda: not session.steps)
                if not await changes.wait_until(lambda: session.steps, _PAUSE_SECONDS):
                    return

    async def _wait_for_page(self) -> None:
        def answers() -> bool:
            tab = self._session.tab
            return not (tab and (tab.loading or tab.dialog))

        await self._core.changes.wait_until(answers, _LOADING_SECONDS)

    async def _take(self, rows: list[_Row]) -> bool:
        actions, self._taken_at = self._actions, time.monotonic()
        marked = next((row for row in reversed(rows) if row.control), None)
        try:
            taken = await capture(
                self._core,
                self._session,
                rows[-1].authorization,
                marked.control if marked else None,
            )
        except PageWithheld as why:
            self._latest = None
            self._explain(rows, str(why))
            return True
        if taken:
            self._latest = taken if actions == self._actions else None
            boxes: dict[int, Box | None] = {row.entry: None for row in rows if row.entry}
            if marked and marked.entry and taken.shows(taken.box):
                boxes[marked.entry] = taken.box
            spawn(self._store(taken, boxes))
        return bool(taken)

    def _explain(self, rows: list[_Row], why: str) -> None:
        for entry in filter(None, (self._core.journal.get(row.entry) for row in rows)):
            if not entry.picture:
                self._core.journal.amend(entry.id, no_picture=why)

    async def _store(self, taken: Capture, boxes: dict[int, Box | None]) -> None:
        """Stores a picture, unless it is the last one again, and gives it to these rows."""
        core, name = self._core, self._session.name
        settings = core.config.settings.timeline
        if not (boxes and settings.pictures):
            return
        limit, problem = int(settings.picture_megabytes * 2**20), ""
        async with self._storing:
            content, id = self._stored
            try:
                if content != (taken.jpeg, taken.covered) or not core.pictures.exists(id):
                    id = await anyio.to_thread.run_sync(
                        lambda: core.pictures.put(name, taken.encode(), limit)
                    )
                    self._stored = (taken.jpeg, taken.covered), id
            except (OSError, Failure) as error:
                cause = error.strerror if isinstance(error, OSError) else "the vault has no key"
                id, problem = "", f"It could not be stored: {cause}."
        for entry, box in boxes.items():
            row = core.journal.get(entry)
            if box or not (row and row.box):  # one with the control in it says more
                core.journal.amend(entry, picture=id, box=box, no_picture=problem)
