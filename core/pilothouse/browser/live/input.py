"""Carries a person's keys and mouse to a page, and reports all that they type there."""

import re
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from typing import Any

import anyio
from playwright.async_api import Error, Frame, Page
from pydantic import BaseModel, ValidationError

from pilothouse.browser import isolated_world, page_world
from pilothouse.browser.handles import Handles
from pilothouse.browser.isolated_world import IsolatedHandle
from pilothouse.browser.live.helm_clipboard import HelmClipboard, PageCopy
from pilothouse.browser.scripts import script
from pilothouse.protocol.live_view import Box, Focus, Gesture, KeyPress, Mouse, Paste, Wheel
from pilothouse.redaction.session_secrets import LONGEST_VALUE

_GESTURE_TARGET = script("browser/live/js/elements.js", "gestureTarget")
_TAKES_KEYS = script("browser/live/js/elements.js", "takesKeys")
_POINT_INSIDE = script("browser/live/js/elements.js", "pointInside")
_PREPARE = script("browser/live/js/gesture.js", "prepare")
_MARK_TARGET = script("browser/live/js/gesture.js", "markTarget")
_OFFER_PASTE = script("browser/live/js/gesture.js", "offerPaste")
_CONCLUDE = script("browser/live/js/gesture.js", "conclude")
_DESCRIBE_FOCUS = script("browser/live/js/focus.js", "describeFocus")
_FOCUS_SECONDS = 3.0
_OVERLAP = 200  # between the pieces of a long run, so that no passage falls between two
_MAX_PIECES = 32
_CHORD = re.compile(r"((?:(?:Alt|Control|Meta|Shift)\+)*)(.+)", re.DOTALL)
_PASTING_KEYS = ("Control+v", "Meta+v", "Shift+Insert")
_EDITING_KEYS = ("Backspace", "Delete", *_PASTING_KEYS)
_COPYING_KEYS = {"Control+c": "copy", "Meta+c": "copy", "Control+Insert": "copy"}
_COPYING_KEYS |= {"Control+x": "cut", "Meta+x": "cut", "Shift+Delete": "cut"}

_Target = tuple[IsolatedHandle, dict[str, float] | None]
PickerListener = Callable[[Frame, dict[str, Any]], None]


class FieldEntry(BaseModel, hide_input_in_errors=True):
    """Holds text that a person has put into a field."""

    field: str = ""  # the same for the field's next element, after a redraw
    part: str = ""  # a field can have several texts: a box, its row, and the run of keys
    label: str = ""
    names: list[str] = []
    password: bool = False
    searching: bool = False
    value: str = ""
    page_text: str = ""  # from before the typing


class PageReport(BaseModel, hide_input_in_errors=True):
    """Holds what the page reports just before a gesture is sent, or just after."""

    entries: list[FieldEntry] = []
    taken: bool = False  # by the menu of a select, by a picker or as a copy
    picker: dict[str, Any] | None = None  # as in `PickerInfo`
    copied: PageCopy | None = None
    problem: str = ""  # with a value for a picker
    target: FieldEntry = FieldEntry()
    empty: bool = False  # whether the target is
    page_text: str = ""


def text_of(gesture: Gesture) -> str:
    """Returns the characters that a gesture types."""
    if isinstance(gesture, KeyPress):
        key = gesture.key.removeprefix("Shift+")
        return key if len(key) == 1 else ""
    return gesture.text if isinstance(gesture, Paste) else ""


def _edits(gesture: Gesture) -> bool:
    is_editing_key = isinstance(gesture, KeyPress) and gesture.key in _EDITING_KEYS
    return is_editing_key or bool(text_of(gesture))


def _activates(gesture: Gesture) -> bool:
    """Says whether a gesture can press a button, or is a shortcut that a page may copy at."""
    if isinstance(gesture, KeyPress):
        return gesture.key in ("Enter", " ") or gesture.key.startswith(("Control+", "Meta+"))
    return isinstance(gesture, Mouse) and gesture.action == "up"


async def describe_focus(page: Page) -> Focus | None:
    """Describes the element that has the focus. Returns None if the page does not answer."""
    with anyio.move_on_after(_FOCUS_SECONDS), suppress(Error, ValidationError):
        async with _target(page, None) as (target, _):
            focus = Focus.model_validate_json(await page_world.evaluate(target, _DESCRIBE_FOCUS))
            is_shown = focus.keyboard or focus.menu
            box = await (await target.locator()).bounding_box() if is_shown else None
            return focus.model_copy(update={"box": box and Box(**box)})
    return None


async def _always(_taken: bool, _same_document: bool) -> bool:
    return True


class InputForwarder:
    """Sends a person's gestures to one page during one take-over, and reports what they type.

    Beside each field's content it reports each unbroken run of keys. That needs no help from the
    page, so it also covers a canvas, a field that empties itself and a page that leaves at once.
    """

    def __init__(
        self,
        page: Page,
        take_over: str,
        on_entry: Callable[[FieldEntry], None],
        on_picker: PickerListener = lambda *_: None,
        clipboard: HelmClipboard | None = None,
    ) -> None:
        self._page = page
        self._take_over = take_over
        self._on_entry = on_entry
        self._on_picker = on_picker
        self._clipboard = clipboard or HelmClipboard()
        self._run: FieldEntry | None = None
        self._page_text = ""
        self._pointer: tuple[float, float] | None = None
        self._focused: IsolatedHandle | None = None  # in the top frame, as of the last key

    async def apply(
        self,
        gesture: Gesture,
        may_send: Callable[[bool, bool], Awaitable[bool]] = _always,
        on_typed: Callable[[], None] = lambda: None,
    ) -> None:
        """Sends a gesture, and returns once the page has handled it, however long that takes.

        `may_send` is asked at the last moment, and told whether our script has already dealt with
        the gesture, and whether the document has just proved to be that of the last key.
        `on_typed` is called as soon as the page has a character or an editing key. Raises
        Playwright's error if the gesture could not be sent; its text may quote what was typed.
        """
        if isinstance(gesture, Wheel) or (isinstance(gesture, Mouse) and gesture.action == "move"):
            if await may_send(False, False):
                # A move waits for the page's next frame, which would halve a scroll's rate.
                if not (isinstance(gesture, Wheel) and self._pointer == (gesture.x, gesture.y)):
                    await self._move(gesture.x, gesture.y)
                if isinstance(gesture, Wheel):
                    await self._page.mouse.wheel(gesture.dx, gesture.dy)
            return
        clipboard = self._clipboard
        if isinstance(gesture, KeyPress) and gesture.key in _PASTING_KEYS and clipboard.text:
            gesture = Paste(text=clipboard.text)
        async with AsyncExitStack() as held:
            target, preparation, last_target = None, PageReport(), self._focused
            try:
                target, point = await held.enter_async_context(self._known_target(gesture))
                preparation = await self._prepare(target, gesture.model_copy(update=point))
            except (Error, ValidationError):
                # A page that breaks our script still gets its keys, but no text without the mark.
                if text_of(gesture):
                    target, _ = await held.enter_async_context(_target(self._page, gesture))
                    await page_world.evaluate(target, _MARK_TARGET)
            same_document = target is not None and target is last_target
            if not await may_send(preparation.taken, same_document) or preparation.taken:
                return
            self._track_key_run(gesture, preparation)
            if isinstance(gesture, KeyPress):
                await self._press(gesture.key)
                if _edits(gesture) and not _activates(gesture):
                    on_typed()
            elif isinstance(gesture, Mouse):
                await self._click(gesture)
            elif isinstance(gesture, Paste):
                await self._paste(target, gesture.text)
            with suppress(Error, ValidationError):  # the document may be gone by now
                if target:
                    answer = await page_world.evaluate(target, _CONCLUDE, _activates(gesture))
                    report = self._read(target, answer)
                    if report.picker:  # Chromium's own has opened, and would swallow the keys
                        await self._page.keyboard.press("Escape")
                    if _activates(gesture) and target.frame:
                        clipboard.await_page_copy(target.frame)

    @asynccontextmanager
    async def _known_target(self, gesture: Gesture) -> AsyncIterator[_Target]:
        """Works as `_target` does, in fewer round trips if a key goes where the last one went."""
        if isinstance(gesture, KeyPress) and (focused := await self._focused_element()):
            yield focused, None
        else:
            async with _target(self._page, gesture) as found:
                yield found

    async def _focused_element(self) -> IsolatedHandle | None:
        """Returns the top frame's element that has the focus, or None if a frame has it."""
        with suppress(Error):  # its document has gone
            if self._focused and await self._focused.evaluate(_TAKES_KEYS):
                return self._focused
        with Handles() as handles:
            if self._focused:
                handles.hold(self._focused)
            self._focused = await isolated_world.evaluate_handle(self._page, _GESTURE_TARGET)
        return self._focused if await self._focused.evaluate(_TAKES_KEYS) else None

    async def _prepare(self, target: IsolatedHandle, gesture: Gesture) -> PageReport:
        request = {
            "gesture": gesture.model_dump(),
            "takeOver": self._take_over,
            "edits": _edits(gesture),
            "copies": _COPYING_KEYS.get(gesture.key) if isinstance(gesture, KeyPress) else None,
            "activates": _activates(gesture),
        }
        preparation = self._read(target, await page_world.evaluate(target, _PREPARE, request))
        if preparation.copied and request["copies"]:
            self._clipboard.put(preparation.copied)
        return preparation

    def _read(self, target: IsolatedHandle, answer: str) -> PageReport:
        """Parses a report from the page, and passes on its entries and its picker."""
        report = PageReport.model_validate_json(answer)
        self._report(*report.entries)
        self._page_text = report.page_text or self._page_text
        if report.picker and target.frame:
            self._on_picker(target.frame, report.picker)
        return report

    def _track_key_run(self, gesture: Gesture, preparation: PageReport) -> None:
        text, target = text_of(gesture), preparation.target
        if text and preparation.empty:  # the last box of a code, whose page may leave at once
            self._report(target.model_copy(update={"value": text}))
        if self._run and isinstance(gesture, KeyPress) and gesture.key == "Backspace":
            self._run = self._run.model_copy(update={"value": self._run.value[:-1]})
        elif text:
            run = self._run or target.model_copy(update={"part": "keys"})
            self._run = self._last_piece(run, run.value + text)
        else:
            self._run = None
        if self._run:
            self._report(self._run)

    def _last_piece(self, run: FieldEntry, text: str) -> FieldEntry:
        """Returns a run's last piece.

        A run that is too long for one private value has earlier pieces, which are reported here.
        """
        for number in range(_MAX_PIECES - 1):
            if len(text) <= LONGEST_VALUE:
                break
            piece, text = text[:LONGEST_VALUE], text[LONGEST_VALUE - _OVERLAP :]
            self._report(run.model_copy(update={"part": f"keys {number}", "value": piece}))
        return run.model_copy(update={"value": text[:LONGEST_VALUE]})

    def _report(self, *entries: FieldEntry) -> None:
        for entry in entries:
            self._on_entry(entry.model_copy(update={"page_text": self._page_text}))

    async def _press(self, chord: str) -> None:
        [(modifiers, key)] = _CHORD.findall(chord)
        if not modifiers and not key.isascii():
            await self._page.keyboard.insert_text(key)
            return
        async with self._holding(modifiers.split("+")[:-1]):
            await self._page.keyboard.press(key)

    async def _paste(self, target: IsolatedHandle | None, text: str) -> None:
        if not target or await page_world.evaluate(target, _OFFER_PASTE, text):
            await self._page.keyboard.insert_text(text)

    async def _move(self, x: float, y: float) -> None:
        self._pointer = x, y
        await self._page.mouse.move(x, y)

    async def _click(self, gesture: Mouse) -> None:
        mouse = self._page.mouse
        async with self._holding(gesture.modifiers):
            await self._move(gesture.x, gesture.y)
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


@asynccontextmanager
async def _target(page: Page, gesture: Gesture | None) -> AsyncIterator[_Target]:
    """Finds the element under the mouse or with the focus, and the mouse's point in its frame."""
    point = {"x": gesture.x, "y": gesture.y} if isinstance(gesture, Mouse) else None
    frame = page.main_frame
    with Handles() as handles:
        while True:
            element = handles.hold(
                await isolated_world.evaluate_handle(frame, _GESTURE_TARGET, point)
            )
            if not (inner := await element.content_frame()):
                break
            frame = inner
            point = point and await element.evaluate(_POINT_INSIDE, point)
        yield element, point
