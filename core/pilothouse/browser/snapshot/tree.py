"""Reads a page's accessibility tree, with private field values already masked."""

import asyncio
import secrets
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import partial
from typing import Any

import anyio
from playwright.async_api import Error, Frame, Locator, Page

from pilothouse.base.failures import Failure
from pilothouse.browser import page_world
from pilothouse.browser.errors import answered_within
from pilothouse.browser.isolated_world import IsolatedHandle
from pilothouse.browser.locators import assign_temporary_key, locate_in
from pilothouse.browser.private_fields import holds_private
from pilothouse.browser.scripts import script
from pilothouse.browser.snapshot.documents import FrameSlot, Row, enter_frame, enter_top, top_slot
from pilothouse.browser.snapshot.node import FIELDS, Node
from pilothouse.redaction import MASK, PrivateValues

_FRAME_SECONDS = 5
_EDITOR = ""  # what `private-values` gives for one
_GRIDS = {"grid", "treegrid", "table"}
_EDITABLE = FIELDS - {"combobox"}


async def read_tree(
    page: Page, *, boxes: bool = False, mark: Locator | None = None, shown: bool = False
) -> Node:
    """Reads the whole page, with its frames. The nodes of the element `mark` get `within`.

    Pass `shown` if the agent gets to see it, so that later changes are told from there on.
    """
    scope = await assign_temporary_key(mark) if mark else None
    return await _read(page, {"boxes": boxes, "scope": scope, "shown": shown})


async def read_around(page: Page, keys: list[str], holder: str | None, *, whole: bool) -> Node:
    """Reads only what lies around the nodes with these keys, and the headings above them.

    The node `holder` is read too: all of it if `whole`, and otherwise its first heading.
    """
    return await _read(page, {"keys": keys, "holder": {"key": holder, "whole": whole}})


async def read_changes(page: Page, *, preview: bool = False) -> Node:
    """Reads what may have changed since the agent was last shown the page, and sets `change`.

    A `preview` does not count as shown.
    """
    return await _read(page, {"changes": True, "shown": True, "preview": preview})


async def note_unread_rest(page: Page) -> None:
    """Has the reader learn the rest of a page whose beginning alone was read."""
    if (slot := top_slot(page)).goes_on:
        slot.goes_on = False
        await slot.read(partial(enter_top, page), {"rest": True})


async def wait_until_quiet(
    page: Page, *, is_busy: bool, longest_ms: float, stops_at_pause: bool
) -> bool:
    """Waits until the page has been still for a moment.

    Unless it `is_busy`, that is skipped for a page that has no timer or animation under way. If it
    `stops_at_pause`, it returns True as soon as a page that has changed only waits for a timer.
    """
    how = {"isBusy": is_busy, "longestMs": longest_ms, "stopsAtPause": stops_at_pause}
    return bool(await top_slot(page).call(partial(enter_top, page), "untilQuiet", how))


async def _read(page: Page, options: dict[str, Any]) -> Node:
    async def read(top: Node, slot: FrameSlot, enter: Callable[[], Awaitable[Any]]) -> None:
        reading = await slot.read(enter, options | {"unseen": top.unseen})
        root.hidden_characters += reading["hidden_characters"] if reading else 0
        root.goes_on |= bool(reading and reading["goes_on"])
        frames = _add_rows(top, reading["rows"] if reading else [], marked)
        top.unread = (document := slot.document) is None
        if document and top.embedded:
            top.frame = slot.frame = slot.frame or await _frame_of(page, document)
        kept = slot.frames if "keys" in options else {}
        slot.frames = kept | {key: slot.frames.get(key, FrameSlot()) for key in frames}
        if document and frames:
            await asyncio.gather(
                *(read_frame(node, slot.frames[key], document) for key, node in frames.items())
            )

    async def read_frame(node: Node, slot: FrameSlot, parent: IsolatedHandle) -> None:
        node.unread = True
        with suppress(Error, Failure), anyio.move_on_after(_FRAME_SECONDS):
            await read(node, slot, partial(enter_frame, page, parent, str(node.key)))

    root = Node("document")
    marked: list[Node] = []
    await read(root, top_slot(page), partial(enter_top, page))  # for as long as the caller has
    await _mask_private(page, marked)
    return root


async def _frame_of(page: Page, reader: IsolatedHandle) -> Frame | None:
    """Finds which of Playwright's frames holds a reader's document."""
    key = secrets.token_hex(8)
    give_key = script("browser/js/give-key.js")
    await reader.evaluate(f"(_, key) => ({give_key})(document.documentElement, key)", key)
    for frame in reversed([each for each in page.frames[1:] if each.url]):
        with suppress(Error):
            if await locate_in(frame, key).count():
                return frame
    return None


def _add_rows(top: Node, rows: list[Row], marked: list[Node]) -> dict[str, Node]:
    """Adds a document's rows below `top`, and returns the iframes among them by key.

    Those that are `marked` also join that list.
    """
    path, frames = [top], {}
    grid_rows: dict[tuple[Node, str], Node] = {}
    for depth, role, name, text, key, rest in rows:
        node = Node(role, name, text, key, parent=path[depth], **rest)
        if node.row_place:
            grid = next((each for each in node.ancestors() if each.role in _GRIDS), top)
            if (first := grid_rows.setdefault((grid, node.row_place), node)) is not node:
                _join_row(first, node)
                path[depth + 1 :] = [first]
                continue
        if role in _EDITABLE:
            node.editable = True
        if node.marked:
            marked.append(node)
        path[depth].children.append(node)
        path[depth + 1 :] = [node]
        if role == "iframe" and key:
            frames[key] = node
    if top.behind_modal or top.inert:
        for node in top.walk():
            node.behind_modal |= top.behind_modal
            node.inert |= top.inert and (node.interactive or node.role == "iframe")
    return frames


def _join_row(first: Node, part: Node) -> None:
    """Adds what a later part of a row says itself to the first, which also takes its cells."""
    if words := part.text or part.name:
        first.children.append(Node("text", text=words, parent=first))
    first.within |= part.within
    first.change = first.change or (part.change and "changed")


async def mask_recognised(page: Page, root: Node, private: PrivateValues) -> None:
    """Masks the fields that the page has drawn anew, with a private value, since the step began."""
    for node in root.walk() if private else ():
        if (node.role in FIELDS or node.editable) and node.text and private.in_field(node.text):
            known = not node.key or private.in_field(node.text, [node.name])
            if known or await holds_private(private, node.locate(page), node.text):
                node.text, node.children = MASK, []


async def _mask_private(page: Page, filled: list[Node]) -> None:
    """Masks those of these fields and editors that have the private mark.

    The reader masks all others itself, but cannot ask for a mark where the page runs no script.
    """
    if not filled:
        return
    values: set[str] = set()
    for frame in page.frames:
        if frame.url:  # a frame that has not loaded yet never answers
            try:
                values.update(
                    await page_world.evaluate(frame, script("browser/js/private-values.js"))
                )
            except Error:
                values.update(node.text for node in filled)  # so each is asked about
    for node in filled:
        # An editor has no value to compare, so the page is asked about each.
        if (node.text in values or _EDITOR in values) and await _is_private(page, node):
            node.text, node.children = MASK, []


async def _is_private(page: Page, node: Node) -> bool:
    """Asks the page about one field, since a public one may hold the same short value.

    If the page does not answer, the field counts as private.
    """
    if node.key:
        with suppress(Error), answered_within(1000):
            is_private = script("browser/js/lib/private.js", "isPrivate")
            return bool(await page_world.evaluate(node.locate(page), is_private))
    return True
