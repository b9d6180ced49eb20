"""Picks the nodes that tell an agent what has changed in a page."""

from dataclasses import replace

from pilothouse.browser.snapshot.node import Node

# A change within one of these means little without the rest of it.
_UNITS = {"row", "heading", "paragraph", "alert", "status"}
_UNIT_NODES = 40
_MESSAGES = {"alert", "status", "log"}
_MOST_MESSAGES = 3


def changed_nodes(root: Node) -> list[Node]:
    """Lists the outermost nodes of what has changed. Each is to be shown with all below it."""
    touched, all_new = set[Node](), set[Node]()
    for node in reversed(list(root.walk())):
        if node.change or not touched.isdisjoint(node.children):
            touched.add(node)
        if node.change == "new" and all_new.issuperset(node.children):
            all_new.add(node)
    found, stack = [], root.children[::-1]
    while stack:
        if (node := stack.pop()) not in touched:
            continue
        if node in all_new or not node.children or _is_unit(node):
            found.append(node)
            continue
        if node.change and (node.name or node.interactive):
            found.append(replace(node, children=[]))
        stack += node.children[::-1]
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


def _is_unit(node: Node) -> bool:
    if not (node.role in _UNITS or node.interactive):
        return False
    return next((False for i, _ in enumerate(node.walk()) if i > _UNIT_NODES), True)
