"""Writes the content of a rendered page as HTML, for the converter to Markdown."""

import re
from html import escape
from itertools import groupby
from typing import Any

from pilothouse.browser.rendered.content import Part, elements_in
from pilothouse.browser.rendered.text import plain_text

_ATTRIBUTES = ("alt", "class", "colspan", "href", "reversed", "src", "start", "value")
_LIST = re.compile(r"<(?:li|[ou]l)\b")


def html_of(parts: list[Part]) -> str:
    runs = [
        "".join(map(_html_of_part, run))
        for is_break, run in groupby(parts, lambda part: isinstance(part, int))
        if not is_break
    ]
    if not any(isinstance(part, int) for part in parts):
        return "".join(runs)
    # Wrapped, a list would lose its items, and one within an item would stand apart from it.
    return "".join(
        run if _LIST.match(run) or (not at and isinstance(parts[0], str)) else f"<div>{run}</div>"
        for at, run in enumerate(runs)
    )


def _html_of_part(part: Part) -> str:
    if not isinstance(part, dict):
        return escape(str(part)).replace("\n", "<br>")
    tag = part["tag"]
    if tag == "input":
        return f" {html_of(part['parts'])} "
    if tag in ("iframe", "editor"):
        return html_of(part["parts"])
    if tag == "pre":
        classes = " ".join(each.get("class", "") for each in elements_in([part]))
        return f'<pre class="{escape(classes)}">{escape(plain_text(part["parts"]))}</pre>'
    attributes = "".join(f' {key}="{escape(str(part[key]))}"' for key in _ATTRIBUTES if key in part)
    return f"<{tag}{attributes}>{html_of(part['parts'])}</{tag}>{_note_on_rows(part)}"


def _note_on_rows(part: dict[str, Any]) -> str:
    if part.get("total", 0) <= part.get("loaded", 0):
        return ""
    return f"<p>[The page has drawn {part['loaded']:,} of this table's {part['total']:,} rows.]</p>"
