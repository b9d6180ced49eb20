"""Nests the lines of a snapshot by their indentation."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from pilothouse.browser.snapshot.outline import SnapshotLine


@dataclass(eq=False, slots=True)
class Branch:
    """Holds a line with the lines that are indented below it."""

    line: SnapshotLine
    parent: "Branch | None"
    children: list["Branch"] = field(default_factory=list)
    characters: int = 0  # of all its lines, with their line breaks
    count: int = 1  # of its lines

    def walk(self) -> Iterator["Branch"]:
        """Yields this branch and all below it, in the order of their lines."""
        stack = [self]
        while stack:
            yield (branch := stack.pop())
            stack += branch.children[::-1]

    def ancestors(self) -> Iterator["Branch"]:
        branch = self.parent
        while branch:
            yield branch
            branch = branch.parent


def nest(lines: list[SnapshotLine]) -> list[Branch]:
    """Returns a branch for each line, in the same order."""
    branches: list[Branch] = []
    for line in lines:
        parent = branches[-1] if branches else None
        while parent and parent.line.row.depth >= line.row.depth:
            parent = parent.parent
        branches.append(Branch(line, parent, characters=len(line.text) + 1))
        if parent:
            parent.children.append(branches[-1])
    for branch in reversed(branches):
        if branch.parent:
            branch.parent.characters += branch.characters
            branch.parent.count += branch.count
    return branches
