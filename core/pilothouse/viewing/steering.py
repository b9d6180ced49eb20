"""Carries a person's keys and mouse to a page, and reports what they put into private fields."""

import asyncio
import re
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import AsyncExitStack, asynccontextmanager, suppress

import anyio
from playwright.async_api import Dialog, ElementHandle, Error, Page
from pydantic import BaseModel, TypeAdapter, ValidationError

from pilothouse.browser.handles import Handles
from pilothouse.viewing import scripts
from pilothouse.wire.view import Box, Focus, Gesture, KeyPress, Mouse, Paste, Wheel

PATIENCE = 3.0
PATIENCE_WHEN_STUCK = 0.25

_CHORD = re.compile(r"((?:(?:Alt|Control|Meta|Shift)\+)*)(.+)", re.DOTALL)

OnPrivate = Callable[[str, list[str], str], None]


class _Secret(BaseModel, hide_input_in_errors=True):
    value: str
    names: list[str]
    page_text: str


class _Preparation(BaseModel, hide_input_in_errors=True):
    secrets: list[_Secret]
    taken: bool  # by the menu of a select


_SECRETS = TypeAdapter(list[_Secret], config={"hide_input_in_errors": True})


class Steering:
    """`on_private(value, field_names, page_text)` hears of each value of a private field."""

    def __init__(self, page: Page, on_private: OnPrivate) -> None:
        self._page = page
        self._on_private = on_private
        self._turn = asyncio.Lock()
        self._delivery: asyncio.Task[None] | None = None

    async def apply(self, gesture: Gesture) -> None:
        """Returns once the page has handled the gesture, opened a dialog or taken too long.

        A gesture that could not be sent by then is dropped. It never lands later, when the
        person may no longer be steering.
        """
        async with self._turn:
            if self._delivery and not self._delivery.done():
                await asyncio.wait([self._delivery], timeout=PATIENCE_WHEN_STUCK)
                if not self._delivery.done():
                    return
            over = asyncio.Event()

            def on_dialog(_: Dialog) -> None:
                over.set()

            self._delivery = delivery = asyncio.create_task(self._deliver(gesture, over))
            delivery.add_done_callback(lambda _: over.set())
            self._page.on("dialog", on_dialog)
            try:
                with suppress(TimeoutError):
                    await asyncio.wait_for(over.wait(), PATIENCE)
            finally:
                over.set()
                self._page.remove_listener("dialog", on_dialog)
            if delivery.done():
                delivery.result()

    async def focus(self) -> Focus | None:
        """None if the page does not say."""
        with anyio.move_on_after(PATIENCE), suppress(Error, ValidationError):
            async with self._target(None) as target:
                focus = Focus.model_validate_json(await target.evaluate(scripts.DESCRIBE_FOCUS))
                box = await target.bounding_box() if focus.keyboard or focus.menu else None
                return focus.model_copy(update={"box": box and Box(**box)})
        return None

    async def _deliver(self, gesture: Gesture, over: asyncio.Event) -> None:
        # Playwright's errors mean that the document is gone or that it knows no such key.
        # Their text may quote what was typed, so it goes nowhere.
        with suppress(Error):
            if isinstance(gesture, Wheel):
                await self._page.mouse.move(gesture.x, gesture.y)
                await self._page.mouse.wheel(gesture.dx, gesture.dy)
            elif isinstance(gesture, Mouse) and gesture.action == "move":
                await self._page.mouse.move(gesture.x, gesture.y)
            else:
                await self._deliver_watched(gesture, over)

    async def _deliver_watched(self, gesture: Gesture, over: asyncio.Event) -> None:
        async with self._target(gesture) as target:
            if over.is_set():
                return
            answer = await target.evaluate(scripts.PREPARE, gesture.model_dump())
            preparation = _Preparation.model_validate_json(answer)
            self._report(preparation.secrets)
            if preparation.taken or over.is_set():
                return
            if isinstance(gesture, KeyPress):
                await self._press(gesture.key)
            elif isinstance(gesture, Mouse):
                await self._click(gesture)
            elif isinstance(gesture, Paste):
                await self._paste(target, gesture.text)
            self._report(_SECRETS.validate_json(await target.evaluate(scripts.CHANGED_SECRETS)))

    @asynccontextmanager
    async def _target(self, gesture: Gesture | None) -> AsyncIterator[ElementHandle]:
        """The element under the mouse or with the focus, in whichever frame it is."""
        point = {"x": gesture.x, "y": gesture.y} if isinstance(gesture, Mouse) else None
        frame = self._page.main_frame
        with Handles() as handles:
            while True:
                handle = handles.hold(await frame.evaluate_handle(scripts.AIM, point))
                if not (element := handle.as_element()):
                    raise Error("The document is empty.")
                if not frame.child_frames or not (inner := await element.content_frame()):
                    break
                frame = inner
                point = point and await element.evaluate(scripts.POINT_INSIDE, point)
            yield element

    async def _press(self, chord: str) -> None:
        [(modifiers, key)] = _CHORD.findall(chord)
        if not modifiers and not key.isascii():
            await self._page.keyboard.insert_text(key)
            return
        async with self._holding(modifiers.split("+")[:-1]):
            await self._page.keyboard.press(key)

    async def _paste(self, target: ElementHandle, text: str) -> None:
        if await target.evaluate(scripts.OFFER_PASTE, text):
            await self._page.keyboard.insert_text(text)

    async def _click(self, gesture: Mouse) -> None:
        mouse = self._page.mouse
        async with self._holding(gesture.modifiers):
            await mouse.move(gesture.x, gesture.y)
            act = mouse.down if gesture.action == "down" else mouse.up
            await act(button=gesture.button, click_count=gesture.clicks)

    @asynccontextmanager
    async def _holding(self, modifiers: Sequence[str]) -> AsyncIterator[None]:
        # Playwright's own chords leave the modifiers down when the last key is unknown.
        async with AsyncExitStack() as held:
            for modifier in modifiers:
                held.push_async_callback(self._page.keyboard.up, modifier)
                await self._page.keyboard.down(modifier)
            yield

    def _report(self, secrets: list[_Secret]) -> None:
        for secret in secrets:
            self._on_private(secret.value, secret.names, secret.page_text)
