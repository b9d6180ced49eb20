"""Finds where a page draws private values, so that a picture can have those areas painted over.

A screenshot hides them in the page for a moment, which would disturb an agent at work there.
"""

from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass
from typing import Any

import anyio
import anyio.to_thread
from playwright.async_api import Error, Page

from pilothouse.base.concurrency import spawn
from pilothouse.browser import isolated_world
from pilothouse.browser.isolated_world import IsolatedHandle
from pilothouse.browser.scripts import script
from pilothouse.features.capture.hide_secrets import private_parts
from pilothouse.features.timeline.controls import Box
from pilothouse.protocol.live_view import TextBlock, TextLayer, TextRun
from pilothouse.sessions.session import Session

COVERED = "•••"
_MARGIN = 3  # for what a letter draws outside its box


@dataclass(frozen=True)
class PrivateAreas:
    """Stands for the private parts of a tab's own document, without its frames."""

    contents: IsolatedHandle
    parts: list[Any] | None  # None: one of them cannot be covered
    has_canvas: bool  # which is always covered

    async def boxes(self) -> list[Box] | None:
        """Returns where they now are, or None if that is not sure."""
        ask = "(contents, parts) => contents.boxes(parts)"
        if self.parts is None or (found := await self.contents.evaluate(ask, self.parts)) is None:
            return None
        return [
            (x - _MARGIN, y - _MARGIN, w + 2 * _MARGIN, h + 2 * _MARGIN) for x, y, w, h in found
        ]


@asynccontextmanager
async def finding_private_areas(
    session: Session, page: Page, is_secret: Callable[[str], bool] | None
) -> AsyncIterator[PrivateAreas]:
    """Lists a page's private parts, and notices for the block whether its content changes."""
    path = "features/timeline/js/private-areas.js"
    contents = await isolated_world.evaluate_handle(page, script(path))
    try:
        found = await contents.evaluate("it => [it.texts, it.fields, it.lines, it.runs, it.secret]")
        parts = await anyio.to_thread.run_sync(_parts, session, is_secret, *found)
        yield PrivateAreas(contents, parts, bool(await contents.evaluate("it => it.canvases")))
    finally:
        spawn(_stop(contents))


def without_areas(layer: TextLayer, boxes: list[Box]) -> tuple[TextLayer, list[Box]]:
    """Covers each run of a text layer that lies in one of the boxes.

    Returns the new layer, and the boxes together with those of these runs.
    """
    inner, all_boxes = _MARGIN + 1, list(boxes)

    def covered(run: TextRun) -> TextRun:
        right, middle = run.x + run.width, run.y + run.height / 2
        if any(
            x + inner < right and run.x < x + w - inner and y < middle < y + h
            for x, y, w, h in boxes
        ):
            all_boxes.append((run.x, run.y, run.width, run.height))
            return run.model_copy(update={"text": COVERED, "caret": None, "selected": None})
        return run

    passages = [
        block.model_copy(update={"lines": [list(map(covered, line)) for line in block.lines]})
        for block in layer.passages
    ]
    return layer.model_copy(update={"passages": passages, "menu": None}), all_boxes


def without_private_names(layer: TextLayer, is_private: Callable[[str], bool]) -> TextLayer:
    """Covers the names of icons and pictures that hold a private value.

    The page does not draw a name, so no area of the picture stands for it.
    """

    def covered(block: TextBlock) -> TextBlock:
        run = block.lines[0][0]
        if block.kind not in ("icon", "picture") or not is_private(run.text):
            return block
        return block.model_copy(update={"lines": [[run.model_copy(update={"text": COVERED})]]})

    return layer.model_copy(update={"passages": list(map(covered, layer.passages))})


def _parts(
    session: Session,
    is_secret: Callable[[str], bool] | None,
    texts: list[str],
    fields: list[dict[str, Any]],
    lines: list[list[int]],
    runs: list[str],
    secret_fields: list[int],
) -> list[Any] | None:
    if any(map(session.private.matches_alphanumerics, runs)):
        return None
    in_texts, in_fields, in_lines = private_parts(session, texts, fields, lines)
    joined = ["".join(texts[piece] for piece in line) for line in lines]
    if is_secret and is_secret("\n".join([*texts, *joined, *(each["value"] for each in fields)])):
        in_texts += [[at, ""] for at, text in enumerate(texts) if is_secret(text)]
        in_fields += [at for at, field in enumerate(fields) if is_secret(field["value"])]
        in_lines += [at for at, text in enumerate(joined) if is_secret(text)]
    return [in_texts, in_fields + secret_fields, in_lines]


async def _stop(contents: IsolatedHandle) -> None:
    with suppress(Error):
        await contents.evaluate("contents => contents.stop()")
        await contents.dispose()
