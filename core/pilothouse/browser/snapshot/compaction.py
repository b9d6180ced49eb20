"""Fits a long snapshot into a number of characters, and says where lines were left out."""

from collections import defaultdict
from itertools import groupby

from pilothouse.browser.snapshot.container_text import DIALOGS
from pilothouse.browser.snapshot.line_tree import Branch, nest
from pilothouse.browser.snapshot.look_alikes import ITEMS
from pilothouse.browser.snapshot.outline import SnapshotLine
from pilothouse.redaction import Redactor
from pilothouse.redaction.excerpts import excerpt

_GAP_CHARACTERS = 30  # for the line that counts what was left out, without its indentation
_SMALLEST_PART = 600  # of a branch that is worth showing in part
_FEW = 5


def compact(
    lines: list[SnapshotLine], limit: int, redactor: Redactor
) -> tuple[str, list[SnapshotLine]]:
    """Returns the text to show, which begins with what is open over the page, and its lines."""
    branches = nest(lines)
    in_front = _in_front(branches)
    covering = {each.line for branch in in_front for each in branch.walk()}
    if covering:
        branches = nest([line for line in lines if line not in covering])
    page = [branch for branch in branches if not branch.parent]
    writer = _Writer(redactor)
    room = limit - min(sum(branch.characters for branch in page), limit // 4)
    for index, branch in enumerate(in_front):
        later = sum(each.characters for each in in_front[index + 1 :])
        writer.outdent = 2 * branch.line.row.depth
        room -= writer.add([branch], room - min(later, room // 2))
    writer.outdent = 0
    writer.add(page, limit - writer.characters)
    return "\n".join(writer.texts), writer.shown


def _in_front(branches: list[Branch]) -> list[Branch]:
    """Lists the open dialogs, menus and lists of options. The last in the page is mostly on top."""
    roles = DIALOGS | {"menu"}
    if any(b.line.row.role == "combobox" and b.line.node.states.get("expanded") for b in branches):
        roles |= {"listbox"}
    found = [branch for branch in branches if branch.line.row.role in roles]
    outermost = [b for b in found if all(o.line.row.role not in roles for o in b.ancestors())]
    # A page may also use these roles for what is always there, as in a menu for each row.
    return sorted(outermost, key=lambda each: each.line.row.role in DIALOGS)[::-1][:_FEW]


class _Writer:
    """Collects the lines that are shown."""

    def __init__(self, redactor: Redactor) -> None:
        self.texts: list[str] = []
        self.shown: list[SnapshotLine] = []
        self.characters = 0
        self.outdent = 0
        self._redactor = redactor

    def add(self, siblings: list[Branch], room: int) -> int:
        """Adds what fits of some branches of one depth. Returns the characters that it took."""
        before, shares = self.characters, _share_out(siblings, room)
        for is_shown, group in groupby(siblings, shares.__contains__):
            if is_shown:
                for branch in group:
                    self._add_branch(branch, shares[branch])
            else:
                self._add_gap(list(group))
        return self.characters - before

    def _add_branch(self, branch: Branch, room: int) -> None:
        if branch.characters <= room:
            for each in branch.walk():
                self._write(each.line.text, each.line)
            return
        line, text = branch.line, branch.line.text
        limit = (room // 2 if branch.children else room) - _GAP_CHARACTERS
        if len(text) > limit:
            text = excerpt(self._redactor, text, limit, from_page=True)
            text += f" [ref={line.ref}]" if line.ref and f"ref={line.ref}" not in text else ""
        self._write(text, line)
        self.add(branch.children, room - len(text) - 1)

    def _add_gap(self, left_out: list[Branch]) -> None:
        first = left_out[0].line.row
        count, what = sum(branch.count for branch in left_out), "line"
        if first.role in ITEMS and all(each.line.row.role == first.role for each in left_out):
            count, what = len(left_out), first.role
        self._write(f"{'  ' * first.depth}… {count:,} {what}{'s' * (count > 1)} left out")

    def _write(self, text: str, line: SnapshotLine | None = None) -> None:
        self.texts.append(text[self.outdent :])
        self.characters += len(text) + 1
        if line:
            self.shown.append(line)


def _share_out(siblings: list[Branch], room: int) -> dict[Branch, int]:
    """Chooses the branches to show, and the characters that each may take.

    A few long ones, such as a page's landmarks, share what the short ones leave. Of many, or of
    rows, the first are shown whole.
    """
    left, by_length = room, sorted(siblings, key=lambda branch: branch.characters)
    for index, branch in enumerate(by_length):
        share = left // (len(siblings) - index)
        if branch.characters > share:
            rows = sum(each.line.row.role in ITEMS for each in by_length[index:])
            if share < _SMALLEST_PART or rows > _FEW:
                return _first_and_notable(siblings, room)
            return {each: min(each.characters, share) for each in siblings}
        left -= branch.characters
    return {each: each.characters for each in siblings}


def _first_and_notable(siblings: list[Branch], room: int) -> dict[Branch, int]:
    """Chooses the first branches, the last, and those between that are of a rarer role."""
    gap = _GAP_CHARACTERS + 2 * siblings[0].line.row.depth
    first = _leading(siblings, room * 3 // 4 - gap)
    rest = siblings[len(first) :]
    last = _leading(rest[::-1], room // 20)
    shares = {each: each.characters for each in (*first, *last)}
    left = room - gap - sum(shares.values())
    between = rest[: len(rest) - len(last)]
    by_role = defaultdict(list)
    for branch in between:
        by_role[branch.line.row.role].append(branch)
    for members in sorted(by_role.values(), key=len):
        cost = sum(each.characters + gap for each in members)
        # Many controls of one role belong to rows, and mean nothing without them.
        if cost <= min(left, room // 5) and (len(members) <= _FEW or _are_headings(members)):
            shares |= {each: each.characters for each in members}
            left -= cost
    following = next((each for each in between if each not in shares), None)
    if following and following.characters > room // 4 and left - gap >= _SMALLEST_PART:
        shares[following] = left - gap
    return shares


def _are_headings(branches: list[Branch]) -> bool:
    """Says whether these are headings of sections, and not the titles of cards."""
    return all(
        each.line.row.role == "heading" and each.line.node.states.get("level", 2) <= 2
        for each in branches
    )


def _leading(siblings: list[Branch], room: int) -> list[Branch]:
    """Returns as many of the first branches as fit, without parting a row that has no line."""
    count = 0
    while count < len(siblings) and (room := room - siblings[count].characters) >= 0:
        count += 1
    if count in (0, len(siblings)):
        return siblings[:count]

    def shared_ancestors(cut: int) -> int:
        before, after = siblings[cut - 1].line.node, siblings[cut].line.node
        return len({*before.ancestors()}.intersection(after.ancestors()))

    return siblings[: min(range(count, max(0, count - 20), -1), key=shared_ancestors)]
