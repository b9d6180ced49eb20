"""Writes a page's content as plain text, and looks for a text in it."""

import re
from collections.abc import Iterator
from dataclasses import replace

from playwright.async_api import Frame

from pilothouse.browser.rendered import superscripts
from pilothouse.browser.rendered.content import ContentReader, Part

_UNDRAWN = re.compile("[\u00ad\u200b\u2060\ufeff\u200e\u200f]")


def plain_text(parts: list[Part]) -> str:
    """Writes parts as lines, with a tab between cells. The values of fields are no part of it."""
    return superscripts.with_signs(_joined(parts))


def _joined(parts: list[Part]) -> str:
    pieces: list[str] = []
    breaks = 0
    for each in _flattened(parts):
        if isinstance(each, int):
            breaks = max(breaks, each)
        else:
            pieces += ["\n" * breaks if pieces else "", each]
            breaks = 0
    return "".join(pieces)


def _flattened(parts: list[Part]) -> Iterator[str | int]:
    gap = ""
    for part in parts:
        if not isinstance(part, dict):
            yield part
        elif part["tag"] in ("td", "th"):
            yield gap + _joined(part["parts"])
            gap = "\t"
        elif part["tag"] == "tr":
            yield from (1, *_flattened(part["parts"]), 1)
        elif part["tag"] in ("sup", "sub") and not any(isinstance(p, int) for p in part["parts"]):
            yield superscripts.enclosed(part["tag"], _joined(part["parts"]))
        elif part["tag"] != "input":
            yield from _flattened(part["parts"])


async def shows_text(frame: Frame, text: str) -> bool:
    """Says whether a frame or those in it show a text, in the case as drawn or in the source's."""
    # A slow frame must not hold up a text that the page itself shows.
    reader = ContentReader(frame.page, names=False, frames=False)
    content = await reader.read(frame)
    if await _has_text(reader, frame, content.parts, text):
        return True
    if not content.unread_frames:
        return False
    reader.frames = True
    return await _has_text(reader, frame, (await reader.read(frame)).parts, text)


async def _has_text(reader: ContentReader, frame: Frame, parts: list[Part], text: str) -> bool:
    drawn, text = _searchable(parts), _comparable(text)
    if text in drawn:
        return True
    if _caseless(text) not in _caseless(drawn):
        return False
    source = await replace(reader, as_drawn=False).read(frame)
    return text in _searchable(source.parts)


def _searchable(parts: list[Part]) -> str:
    """Returns the text on one line. With superscripts, a second line has it as `read` gives it."""
    text = _joined(parts)
    forms = {superscripts.without_signs(text), superscripts.with_signs(text)}
    return "\n".join(map(_comparable, forms))


def _comparable(text: str) -> str:
    return " ".join(_UNDRAWN.sub("", text).split())


def _caseless(text: str) -> str:
    return text.upper().replace("İ", "I")  # the capital of a Turkish i
