"""Formats an accessibility tree as the lines that an agent reads."""

import json
from dataclasses import dataclass

from pilothouse.browser.snapshot.node import Node

_CONTEXT = {"heading", "iframe", "dialog", "alertdialog", "alert"}
_quoted = json.JSONEncoder(ensure_ascii=False).encode


@dataclass(frozen=True)
class Shape:
    """Holds the options of `snapshot` that decide which nodes and details are shown."""

    interactive: bool = False
    compact: bool = False
    urls: bool = False
    depth: int | None = None


@dataclass(slots=True)
class OutlineRow:
    """Holds a node that is shown, and its indentation."""

    node: Node
    depth: int


def select_rows(root: Node, shape: Shape, *, scoped: bool) -> list[OutlineRow]:
    """Lists the nodes to show. If `scoped`, only those within the element that the tree marks."""
    rows = []
    stack = [(child, 0, not scoped) for child in reversed(root.children)]
    while stack:
        node, depth, inside = stack.pop()
        inside = inside or node.within
        if inside and _is_shown(node, shape):
            if shape.depth is not None and depth > shape.depth:
                continue
            rows.append(OutlineRow(node, depth))
            depth += 1
        if node.children:
            stack += [(child, depth, inside) for child in reversed(node.children)]
    return rows


def _is_shown(node: Node, shape: Shape) -> bool:
    if node.interactive or node.role in _CONTEXT:
        return True
    if shape.interactive:
        return False
    is_empty = not (node.name or node.text)
    return not (is_empty and (shape.compact or node.role == "generic"))


def name_of(node: Node) -> str:
    """Returns the name to show for a node.

    The tree leaves out a name that the node's children repeat, and `-i` leaves out the children, so
    the name is then built from them.
    """
    if node.name or node.editable or not (node.interactive or node.role == "heading"):
        return node.name
    if node.role in ("combobox", "listbox"):
        return ""
    parts = (each.text or each.name for each in node.walk())
    return " ".join(filter(None, parts))[:200]


def format_row(row: OutlineRow, ref: str | None, shape: Shape) -> str:
    """Formats one line of a snapshot."""
    node = row.node
    name = name_of(node)
    marks = [
        state if value is True else f"{state}={json.dumps(value).strip(chr(34))}"
        for state, value in node.states.items()
    ]
    if node.role == "generic" and node.interactive:
        marks.append("editable" if node.editable else "clickable")
    if node.unread:
        marks.append("not loaded")
    if ref:
        marks.append(f"ref={ref}")
    if shape.urls and node.url:
        marks.append(f"url={node.url}")
    return (
        f"{'  ' * row.depth}- {node.role}"
        + (f" {_quoted(name)}" if name else "")
        + (f" [{', '.join(marks)}]" if marks else "")
        + (f": {node.text}" if node.text and node.text != name else "")
    )
