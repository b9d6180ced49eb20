"""Chooses the lines that say where a line of a snapshot is: its row, or else its parent."""

from collections import defaultdict

from pilothouse.browser.snapshot.line_tree import Branch, nest
from pilothouse.browser.snapshot.look_alikes import ITEMS
from pilothouse.browser.snapshot.node import Node
from pilothouse.browser.snapshot.outline import SnapshotLine

_ROW_LINES = 30
_BOX_LINES = 8  # of a plain box, which may as well be a whole form or page
_BOX_LEVELS = 2


def with_surroundings(
    lines: list[SnapshotLine], chosen: set[SnapshotLine], *, whole_rows: bool
) -> list[tuple[SnapshotLine, str]]:
    """Returns the chosen lines and those around them, each with its text indented anew.

    With `whole_rows`, all lines of a row come along. Without, only those that identify it do.
    """
    branches = nest(lines)
    boxes = _lines_by_box(branches)
    kept: set[Branch] = set()
    for branch in branches:
        if branch.line in chosen:
            kept.update(_around(branch, boxes, whole_rows))
    depths: dict[Branch, int] = {}
    for branch in branches:
        if branch in kept:
            depths[branch] = next((depths[b] + 1 for b in branch.ancestors() if b in kept), 0)
    return [(b.line, "  " * depth + b.line.text.lstrip()) for b, depth in depths.items()]


def _around(branch: Branch, boxes: dict[Node, list[Branch]], whole_rows: bool) -> list[Branch]:
    around = [branch]
    row = next((b for b in (branch, *branch.ancestors()) if b.line.row.role in ITEMS), None)
    if row and row.count <= _ROW_LINES:
        members = list(row.walk())
        around.append(row)
    else:
        members = max((boxes[box] for box in _boxes(branch) if box in boxes), key=len, default=[])
        around += [branch.parent] if branch.parent else []
    if whole_rows:
        return [*around, *members, *(branch.walk() if branch.count <= _ROW_LINES else ())]
    return around + [each for each in members if each.line.row.name or each.line.row.text][:1]


def _lines_by_box(branches: list[Branch]) -> dict[Node, list[Branch]]:
    """Finds the lines of each small box that has no line itself, such as a row made of divs."""
    boxes = defaultdict(list)
    for branch in branches:
        for box in _boxes(branch):
            boxes[box].append(branch)
    return {box: members for box, members in boxes.items() if len(members) <= _BOX_LINES}


def _boxes(branch: Branch) -> list[Node]:
    boxes: list[Node] = []
    for outer in branch.line.node.ancestors():
        is_page = not (outer.parent and outer.parent.parent)
        if outer.role != "generic" or is_page or len(boxes) == _BOX_LEVELS:
            break
        boxes.append(outer)
    return boxes
