"""Picks the nodes that tell an agent what has changed in a page."""

from dataclasses import replace
from itertools import islice

from pilothouse.browser.snapshot.look_alikes import rows_of_look_alikes
from pilothouse.browser.snapshot.node import Node

# A change within one of these means little without the rest of it.
_UNITS = {"row", "heading", "paragraph", "alert", "status"}
_UNIT_NODES = 40
_MESSAGES = {"alert", "status", "log"}
_MOST_MESSAGES = 3
_REPEATED_CHARACTERS = 100  # of a value that was entered


def changed_nodes(root: Node, entered: list[Node]) -> list[Node]:
    """Lists the outermost nodes of what has changed. Each is to be shown with all below it.

    The agent knows what it has `entered` in a control, so that is no change. Among other changes
    the control still has its line, to show which of them lie beside it.
    """
    touched, all_new = _classify(root, entered)
    if root not in touched:
        return []
    brief = [n for n in entered if not n.children and len(n.text) <= _REPEATED_CHARACTERS]
    wanted = touched.union(brief, *(node.ancestors() for node in brief))
    records = rows_of_look_alikes(root)  # whose controls have new refs once their words change
    found: list[Node] = []
    stack = [(node, found) for node in reversed(root.children)]
    while stack:
        node, siblings = stack.pop()
        if node not in wanted:
            continue
        if node in all_new or not node.children or (node in touched and _is_unit(node, records)):
            siblings.append(node)
            continue
        if node.change and (node.name or node.interactive):
            siblings.append(part := replace(node, children=[]))
            siblings = part.children
        stack += [(child, siblings) for child in reversed(node.children)]
    return found


def passed_messages(earlier: list[Node], root: Node, *, is_all: bool) -> list[str]:
    """Lists the texts of earlier changes that a later tree no longer has, such as a toast's.

    Unless they are all that changed, only alerts and statuses count. A note of progress never does.
    """
    if not earlier:
        return []
    now = {node.text for node in root.walk()}
    texts = (
        " ".join(node.text for node in top.walk() if node.text not in now and not node.interactive)
        for top in earlier
        if is_all or any(node.role in _MESSAGES for node in (*top.walk(), *top.ancestors()))
    )
    return [text for text in texts if text and not text.endswith(("…", "..."))][:_MOST_MESSAGES]


def _classify(root: Node, entered: list[Node]) -> tuple[set[Node], set[Node]]:
    """Finds the nodes that have a change in or below them, and those that are new throughout."""
    known = {n for top in entered for n in top.walk() if n is top or not n.key}
    nodes, new = list(root.walk()), set[Node]()
    for node in nodes:
        # What has no key is known by the element around it, and is as new as that.
        if node.change == "new" or (not node.key and node.parent in new):
            new.add(node)
    touched, all_new = set[Node](), set[Node]()
    for node in reversed(nodes):
        is_changed = (node.change or node in new) and node not in known
        if is_changed or not touched.isdisjoint(node.children):
            touched.add(node)
        if node in new and all_new.issuperset(node.children):
            all_new.add(node)
    return touched, all_new


def _is_unit(node: Node, records: set[Node]) -> bool:
    if not (node.role in _UNITS or node.interactive or node in records):
        return False
    nodes = list(islice(node.walk(), _UNIT_NODES + 1))
    # A paragraph with several buttons or fields lays out a part of the page, and is no sentence.
    controls = sum(each.interactive and each.role != "link" for each in nodes)
    return len(nodes) <= _UNIT_NODES and (node.role != "paragraph" or controls <= 1)
