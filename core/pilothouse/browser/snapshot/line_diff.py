"""Lists the lines that differ between two snapshots of one document."""

from bisect import bisect
from collections import defaultdict, deque

from pilothouse.browser.snapshot.outline import Shape, SnapshotLine, format_row
from pilothouse.browser.snapshot.surroundings import with_surroundings

_REMOVED_LINES = 12


def changed_lines(
    before: list[SnapshotLine], after: list[SnapshotLine], shape: Shape
) -> list[tuple[SnapshotLine | None, str]]:
    """Returns the new (+), changed (~) and removed (-) lines, after a sign, with their rows.

    A removed line comes without its ref, which is of no more use.
    """
    said = {line: format_row(line.row, None, shape).lstrip() for line in (*before, *after)}
    earlier = _pair(before, after, said)
    signs = dict.fromkeys(_moved(before, after, earlier), "~")
    for line in after:
        old = earlier.get(line)
        if old is None:
            signs[line] = "+"
        elif said[old] != said[line] or (old.ref and line.ref and old.ref != line.ref):
            signs[line] = "~"
    result: list[tuple[SnapshotLine | None, str]] = [
        (line, f"{signs.get(line, ' ')} {text}")
        for line, text in with_surroundings(after, set(signs), whole_rows=False)
    ]
    paired = set(earlier.values())
    removed = [line for line in before if line not in paired]
    outdent = min((line.row.depth for line in removed[:_REMOVED_LINES]), default=0)
    for line in removed[:_REMOVED_LINES]:
        result.append((None, f"- {'  ' * (line.row.depth - outdent)}{said[line]}"))
    if len(removed) > _REMOVED_LINES:
        result.append((None, f"- … and {len(removed) - _REMOVED_LINES:,} more"))
    return result


def _pair(
    before: list[SnapshotLine], after: list[SnapshotLine], said: dict[SnapshotLine, str]
) -> dict[SnapshotLine, SnapshotLine]:
    """Finds each line's earlier self: that of its element, or else one that reads the same."""

    def element(line: SnapshotLine) -> object:
        return line.node.key

    def place(line: SnapshotLine) -> object:
        return next((each.key for each in line.node.ancestors() if each.key), ""), line.row.role

    def words_in_place(line: SnapshotLine) -> object:
        return place(line), said[line]

    def text_in_place(line: SnapshotLine) -> object:
        return not (line.node.key and line.row.takes_ref) and place(line)

    earlier: dict[SnapshotLine, SnapshotLine] = {}
    for identity in (element, words_in_place, said.get, text_in_place):
        waiting: dict[object, deque[SnapshotLine]] = defaultdict(deque)
        for line in before:
            waiting[identity(line)].append(line)
        for line in after:
            if (key := identity(line)) and waiting.get(key):
                earlier[line] = waiting[key].popleft()
        paired = set(earlier.values())
        before = [line for line in before if line not in paired]
        after = [line for line in after if line not in earlier]
    return earlier


def _moved(
    before: list[SnapshotLine], after: list[SnapshotLine], earlier: dict[SnapshotLine, SnapshotLine]
) -> list[SnapshotLine]:
    """Returns the fewest lines whose moving explains the new order, as after a sort or a drag."""
    position = {line: index for index, line in enumerate(before)}
    kept = [line for line in after if line in earlier]
    # The longest run that is still in order: `ends[n]` ends the best one of length n + 1.
    ends: list[SnapshotLine] = []
    previous: dict[SnapshotLine, SnapshotLine | None] = {}
    for line in kept:
        at = bisect(ends, position[earlier[line]], key=lambda each: position[earlier[each]])
        previous[line] = ends[at - 1] if at else None
        ends[at : at + 1] = [line]
    in_order, last = set(), ends[-1] if ends else None
    while last:
        in_order.add(last)
        last = previous[last]
    return [line for line in kept if line not in in_order]
