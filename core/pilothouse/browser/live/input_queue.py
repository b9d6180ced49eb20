"""Queues a person's keys and clicks, so that they reach even a slow page in order."""

import asyncio
import time
from collections import deque
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from functools import partial

import anyio
from playwright.async_api import Error, Page

from pilothouse.base.concurrency import spawn
from pilothouse.browser import errors
from pilothouse.browser.live.input import InputForwarder
from pilothouse.browser.tab import Tab
from pilothouse.protocol.live_view import Gesture, KeyPress, Mouse, Paste, Wheel

MAX_WAITING = 5000
_STALL_SECONDS = 1.0
_REPLY_SECONDS = 3.0
_LOSS_SHOWN_SECONDS = 15.0


@dataclass(eq=False)
class _Input:
    tab: Tab
    document: int  # the one that the person saw
    gesture: Gesture
    on_typed: Callable[[], None]
    handled: asyncio.Event = field(default_factory=asyncio.Event)

    @property
    def is_move(self) -> bool:
        return isinstance(self.gesture, Mouse) and self.gesture.action == "move"

    @property
    def is_key(self) -> bool:
        return isinstance(self.gesture, KeyPress | Paste)

    @property
    def is_click(self) -> bool:
        return isinstance(self.gesture, Mouse) and self.gesture.action == "down"

    def absorb_wheel(self, earlier: "_Input") -> bool:
        """Adds an earlier turn of the wheel to this one, if it went the same way at the same place.

        A wheel can turn faster than a page follows it, and the page must stop when the wheel does.
        """
        own, other = self.gesture, earlier.gesture
        if not (
            isinstance(own, Wheel)
            and isinstance(other, Wheel)
            and (self.tab, self.document) == (earlier.tab, earlier.document)
            and (own.x, own.y) == (other.x, other.y)
            and min(own.dx * other.dx, own.dy * other.dy) >= 0
        ):
            return False
        self.gesture = own.model_copy(update={"dx": own.dx + other.dx, "dy": own.dy + other.dy})
        return True


class InputQueue:
    """Sends one take-over's input in order.

    If one input cannot be delivered, all those behind it are dropped too, and `loss` says so.
    Keys are kept from a tab for which `is_prompting` is true, since they are meant for the prompt.
    """

    def __init__(
        self,
        new_forwarder: Callable[[Page], InputForwarder],
        is_prompting: Callable[[Tab], Awaitable[bool]],
        on_change: Callable[[], None],
    ) -> None:
        self.loss: str | None = None  # in words for the person
        self.stalled = False
        self.last_press: Gesture | None = None  # the latest key, paste or click to be queued
        self._new_forwarder = new_forwarder
        self._is_prompting = is_prompting
        self._kept: list[_Input] = []
        self._on_change = on_change
        self._waiting: deque[_Input] = deque()
        self._forwarders: dict[Tab, InputForwarder] = {}
        self._worker: asyncio.Task[object] | None = None
        self._sent = 0
        self._lost_at = 0.0
        self._lost_keys = self._lost_clicks = 0

    @property
    def keys_waiting(self) -> int:
        """Counts the queued keys, but only once the page has been slow enough to notice."""
        return sum(each.is_key for each in self._waiting) if self.stalled else 0

    async def put(self, tab: Tab, gesture: Gesture, on_typed: Callable[[], None]) -> None:
        """Queues a gesture at once. Returns when it is handled, or after a few seconds.

        `on_typed` is as in `InputForwarder.apply`.
        """
        waiting = _Input(tab, tab.document, gesture, on_typed)
        if waiting.is_key or waiting.is_click:
            self.last_press = gesture
        # A mouse moves faster than a page follows it, so a move replaces one that still waits.
        last = self._waiting[-1] if len(self._waiting) > 1 else None
        if last and ((waiting.is_move and last.is_move) or waiting.absorb_wheel(last)):
            self._waiting.pop().handled.set()
        self._waiting.append(waiting)
        if tab.dialog:
            self.discard("the page has opened a dialog")
        elif len(self._waiting) + len(self._kept) > MAX_WAITING:
            self.discard("the page does not answer")
        elif not self._worker or self._worker.done():
            self._worker = spawn(self._work())
        if self.stalled:
            self._on_change()
        else:
            with anyio.move_on_after(_REPLY_SECONDS):
                await waiting.handled.wait()

    async def flush(self, seconds: float) -> None:
        """Waits for all that is queued to arrive, or drops it once nothing moves for `seconds`."""
        await self._wait_for_worker(seconds)
        self.discard("the page does not answer" if self._waiting else "a prompt was open")

    async def ends_at_prompt(self, seconds: float) -> bool:
        """Waits as `flush` does, and says whether any keys have been kept for a prompt."""
        await self._wait_for_worker(seconds)
        return bool(self._kept)

    async def collect_kept(self, seconds: float) -> list[Gesture]:
        """Returns the keys that were kept for a prompt, once the queue has been worked through."""
        await self._wait_for_worker(seconds)
        kept, self._kept = self._kept, []
        return [each.gesture for each in kept]

    async def _wait_for_worker(self, seconds: float) -> None:
        last = -1
        while self._worker and not self._worker.done() and self._sent != last:
            last = self._sent
            await asyncio.wait([self._worker], timeout=seconds)

    def discard(self, reason: str, *also: _Input) -> None:
        """Drops what has not been sent, so that it never lands later."""
        lost = [*also, *self._kept, *self._waiting]
        self._kept.clear()
        self._waiting.clear()
        worker, self._worker, self.stalled = self._worker, None, False
        if worker:
            worker.cancel()
        for each in lost:
            each.handled.set()
        if any(each.is_key or each.is_click for each in lost):
            self._lost_keys += sum(each.is_key for each in lost)
            self._lost_clicks += sum(each.is_click for each in lost)
            counts = ((self._lost_keys, "key"), (self._lost_clicks, "click"))
            what = " and ".join(f"{n} {noun}{'s' if n > 1 else ''}" for n, noun in counts if n)
            self.loss, self._lost_at = f"{what} did not reach the page: {reason}.", time.monotonic()
        self._on_change()

    async def _work(self) -> None:
        while self._waiting:
            current = self._waiting[0]
            if current.tab not in self._forwarders:
                current.tab.mouse.forget()
                self._forwarders[current.tab] = self._new_forwarder(current.tab.page)
            timer = asyncio.get_running_loop().call_later(_STALL_SECONDS, self._note_stall)
            try:
                if not await self._keep_for_prompt(current):
                    await self._forwarders[current.tab].apply(
                        current.gesture, partial(self._take, current), current.on_typed
                    )
            except Error as error:
                self._fail(current, error)
            finally:
                timer.cancel()
                current.handled.set()
            if self._worker is not asyncio.current_task():
                return
        if self.stalled:
            self.stalled = False
            self._on_change()

    async def _keep_for_prompt(self, current: _Input) -> bool:
        """Moves a key from the queue to those that are kept, if a prompt is open.

        Says whether the key has left the queue.
        """
        if not current.is_key:
            return False
        if not await self._is_prompting(current.tab):
            if self._kept:  # this key belongs with those
                self.discard("the prompt has closed")
                return True
            return False
        self._kept.append(self._waiting.popleft())
        self._sent += 1
        return True

    async def _take(self, current: _Input, is_handled: bool, same_document: bool) -> bool:
        """Takes the input off the queue as it is sent, unless its page is no longer there."""
        if (current.is_key or current.is_click) and not same_document:
            await current.tab.catch_up()
        if current.tab.page.is_closed():
            self.discard("its tab has closed")
        elif current.tab.document != current.document:
            self.discard("another page loaded first")
        if not (self._waiting and self._waiting[0] is current):
            return False
        if not is_handled and await self._keep_for_prompt(current):
            return False
        self._waiting.popleft()
        self._sent += 1
        if self.loss and current.is_key and time.monotonic() - self._lost_at > _LOSS_SHOWN_SECONDS:
            self.loss, self._lost_keys, self._lost_clicks = None, 0, 0
            self._on_change()
        return True

    def _fail(self, current: _Input, error: Error) -> None:
        is_unsent = bool(self._waiting) and self._waiting[0] is current
        if not errors.is_closure(error):
            self.discard("the browser would not take a key", *([] if is_unsent else [current]))
        elif is_unsent:  # else it was the key or click that closed the tab
            self.discard("its tab has closed")

    def _note_stall(self) -> None:
        self.stalled = True
        self._on_change()
