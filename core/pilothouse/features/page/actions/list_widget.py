"""Chooses options of a combobox or a listbox that is no `<select>`, as a person would."""

import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Any

import anyio
from playwright.async_api import Error

from pilothouse.base.failures import Category, Failure
from pilothouse.browser import errors
from pilothouse.browser.isolated_world import IsolatedHandle
from pilothouse.browser.scripts import script
from pilothouse.features.page.actions.aim import Aim, aim_at
from pilothouse.features.page.actions.click import PLAIN, ClickOptions, press
from pilothouse.features.page.actions.reaction import is_answered, next_frame, settle
from pilothouse.pipeline.step_context import StepContext

Look = dict[str, Any]  # what `look` in list-widget.js returns

_POLL_SECONDS = 0.04
_OPEN_SECONDS = 0.6
_DEBOUNCE_SECONDS = 0.8  # for which a list must stay as it is after typing, to count as the result
_QUIET_SECONDS = 0.2  # the same after anything else
_LOADING_SECONDS = 4  # the same while its only row is like "Searching…"
_CLOSE_SECONDS = 0.5
_SEARCH_SHARE = 0.7  # of the time that the call has left, for finding one option
_MOST_REMOVALS = 50
_ADDING = ClickOptions(modifiers=("ControlOrMeta",))


class NotOffered(Exception):
    """Says that a list does not offer an option. `problem` is as in match-options.js."""

    def __init__(self, problem: str, word: str, labels: list[str]) -> None:
        self.plan = {"problem": problem, "word": word, "labels": labels}


class ListWidget:
    """Drives one widget. `choose_only` sends input, and belongs within `reacting`."""

    def __init__(self, ctx: StepContext, handle: IsolatedHandle, *, is_listbox: bool) -> None:
        self._ctx, self._handle, self._is_listbox = ctx, handle, is_listbox
        self._deadline = 0.0
        self._has_searched = False
        self.clicked: list[str] = []  # the labels of the options

    @classmethod
    async def of(cls, ctx: StepContext, chooser: IsolatedHandle, kind: str) -> "ListWidget":
        handle = await chooser.evaluate_handle(script("features/page/js/list-widget.js"))
        return cls(ctx, ctx.handles.hold(handle), is_listbox=kind == "listbox")

    async def choose_only(self, words: list[str]) -> bool:
        """Makes these the chosen options, and closes the list. Says whether that is closed."""
        try:
            try:
                for word in words:
                    await self._choose(word)
                    if self._ctx.tab.loading:
                        return True
                await self._remove_others()
            except (NotOffered, Failure):
                await self._ask("undoSearch")
                await self._close()
                raise
            return await self._close()
        except Error as error:
            if self.clicked and errors.is_navigation(error):
                return True
            raise

    async def result(self) -> dict[str, Any] | None:
        """Reads the widget once the page has reacted. Returns None if it has gone."""
        try:
            if self._ctx.tab.loading:
                return None
            found: dict[str, Any] | None = await settle(
                self._ctx, self._handle, "it => it.result()"
            )
        except Error as error:
            if errors.is_navigation(error):
                return None
            raise
        return found

    async def _choose(self, word: str) -> None:
        """Clicks the option that a word means, unless it is chosen. Raises `NotOffered`."""
        begun = await self._ask("begin", word)
        if begun["isDisabled"]:
            raise NotOffered("disabled", word, [])
        if begun["isDone"]:
            return
        self._deadline = time.monotonic() + self._ctx.time_left() / 1000 * _SEARCH_SHARE
        self._has_searched = False
        while True:
            found = await self._find(begun["label"])
            if found["isDisabled"]:
                raise NotOffered("disabled", word, [])
            try:
                if await self._click_row(found["label"]):
                    return
            except (Error, Failure) as error:
                is_redrawn = errors.as_failure(error).category is Category.STALE_REF
                if not is_redrawn or self._is_late or self._ctx.tab.loading:
                    raise
            if self._is_late:
                raise NotOffered("restless", word, [])

    async def _remove_others(self) -> None:
        """Takes back the earlier choices of a widget that holds several."""
        for _ in range(_MOST_REMOVALS):
            if not (remover := await self._handle.find_handle("it => it.unwanted()")):
                return
            shown = await self._ask("result")
            aim = await aim_at(self._ctx, self._ctx.handles.hold(remover))
            await self._ctx.name_control(await remover.locator())
            await self._press(aim, adds=self._is_listbox)
            await settle(self._ctx, self._handle)
            is_still_there = "(it, last) => it.unwanted() === last"
            if await self._handle.evaluate(is_still_there, remover) and shown == await self._ask(
                "result"
            ):
                return

    async def _close(self) -> bool:
        """Closes the list if it is open, and says whether it is closed."""
        if await self._has_closed(_QUIET_SECONDS if self.clicked else 0):
            return True
        ways: list[Callable[[], Awaitable[Any]]] = [lambda: self._ask("blur"), self._toggle]
        # Escape may close a dialog too, so there it comes last.
        place = len(ways) if await self._ask("isInDialog") else 0
        ways.insert(place, lambda: self._ctx.page.keyboard.press("Escape"))
        for way in ways:
            await way()
            if await self._has_closed(_CLOSE_SECONDS):
                return True
        return False

    @property
    def _is_late(self) -> bool:
        return time.monotonic() > self._deadline

    async def _ask(self, method: str, argument: Any = None) -> Any:
        return await self._handle.evaluate(f"(it, given) => it.{method}(given)", argument)

    async def _press(self, aim: Aim, *, adds: bool = False) -> None:
        await press(self._ctx, aim, _ADDING if adds else PLAIN, needs_click=False)

    async def _part(self, method: str) -> IsolatedHandle:
        return self._ctx.handles.hold(await self._handle.evaluate_handle(f"it => it.{method}()"))

    async def _find(self, word: str) -> dict[str, Any]:
        """Brings the word's row into the list: by opening it, by a search, or by scrolling."""
        look = await self._open(word)
        labels = dict.fromkeys(look["labels"])
        if not look["found"] and look["canSearch"] and not self._has_searched:
            self._has_searched = True
            look = await self._search(word)
            labels.update(dict.fromkeys(look["labels"]))
        if not look["found"] and look["isLong"]:
            look = await self._scroll_to(word, labels)
        if not look["found"]:
            problem = "absent" if look["isOpen"] or look["canSearch"] else "shut"
            problem = "unfinished" if self._is_late else problem
            raise NotOffered(problem, word, list(labels))
        return dict(look["found"])

    async def _open(self, word: str) -> Look:
        if not (self._is_listbox or await self._ask("isOpen")):
            await self._press(await aim_at(self._ctx, await self._part("opener")))
            look = await self._watch(word, _OPEN_SECONDS, until_open=True)
            if not look["isOpen"] and (self._has_searched or not look["canSearch"]):
                if await self._ask("hasFocus"):
                    await self._ctx.page.keyboard.press("Alt+ArrowDown")
                await self._watch(word, _OPEN_SECONDS * 2, until_open=True)
        return await self._watch(word, _QUIET_SECONDS)

    async def _search(self, word: str) -> Look:
        """Types the word. If that finds nothing, it looks at the whole list again."""
        keyboard = self._ctx.page.keyboard
        if word and await self._ask("beginSearch", word):
            if word[:-1]:
                await keyboard.insert_text(word[:-1])
            await keyboard.type(word[-1])  # some lists wait for a key
            await next_frame(self._handle)
            look = await self._watch(word, _DEBOUNCE_SECONDS, is_last=True)
            if look["found"]:
                return look
            if await self._ask("searchHadText"):  # emptying such a field may clear its choice
                await self._ask("undoSearch")
            elif await self._ask("beginSearch", word):
                await keyboard.press("Backspace")
            await self._watch(word, _DEBOUNCE_SECONDS)
        return await self._open(word)

    async def _scroll_to(self, word: str, labels: dict[str, None]) -> Look:
        """Pages through a long list, and adds to `labels`. A list may draw only what is in view."""
        for is_last in (False, True):
            has_other_match = False
            await self._ask("scroll", True)
            while True:
                look = await self._watch(word, 0, is_last=is_last)
                labels.update(dict.fromkeys(look["labels"]))
                has_other_match |= look["hasOtherMatch"]
                if look["found"] or self._is_late:
                    return look
                if not await self._ask("scroll", False):
                    look = await self._watch(word, _QUIET_SECONDS, is_last=is_last)  # more may load
                    if not (look["found"] or await self._ask("scroll", False)):
                        break
            if not has_other_match:
                break
        return look

    async def _watch(
        self, word: str, quiet: float, *, until_open: bool = False, is_last: bool = False
    ) -> Look:
        """Looks until the word has a row, or the list has not changed for `quiet` seconds."""
        labels, since = None, 0.0
        while True:
            look: Look = await self._ask("look", [word, is_last])
            is_loading = not is_answered(self._ctx) and not self._ctx.holds
            if look["labels"] != labels or is_loading:
                labels, since = look["labels"], time.monotonic()
            says_so = len(look["labels"]) == 1 and look["labels"][0].endswith(("…", "..."))
            still = max(quiet, _LOADING_SECONDS) if says_so and quiet else quiet
            is_quiet = time.monotonic() >= since + still and not is_loading
            if look["found"] or (until_open and look["isOpen"]) or is_quiet or self._is_late:
                return look
            await self._ctx.await_holds()
            await anyio.sleep(_POLL_SECONDS)

    async def _click_row(self, label: str) -> bool:
        """Clicks the row that was found, and says whether it still was that option's."""
        row = await self._part("row")
        aim = await aim_at(self._ctx, row)
        # What the click sends is a choice, and no longer a search in the combobox.
        await self._ctx.name_control(await row.locator())
        if not (pick := await self._ask("pick")):
            return False
        if pick["isDone"]:
            await self._ask("undoSearch")
            return True
        try:
            await self._press(aim, adds=pick["adds"])
        except Failure:
            await self._ask("unpick")
            raise
        self.clicked.append(label)
        if not self._ctx.tab.loading:
            await settle(self._ctx, self._handle, "it => it.noteClick()")
        return True

    async def _has_closed(self, seconds: float) -> bool:
        deadline = time.monotonic() + seconds
        while await self._ask("isOpen"):
            if time.monotonic() >= deadline:
                return False
            await anyio.sleep(_POLL_SECONDS)
        return True

    async def _toggle(self) -> None:
        with suppress(Failure):  # the list's backdrop may cover it
            aim = await aim_at(self._ctx, await self._part("opener"), patient=False)
            await self._press(aim)
