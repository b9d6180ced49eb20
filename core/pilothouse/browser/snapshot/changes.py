"""Picks the nodes that tell an agent what has changed in a page."""

from dataclasses import replace

from pilothouse.browser.snapshot.node import Node

# A change within one of these means little without the rest of it.
_UNITS = {"row", "heading", "paragraph", "alert", "status"}
_UNIT_NODES = 40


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


def _is_unit(node: Node) -> bool:
    if not (node.role in _UNITS or node.interactive):
        return False
    return next((False for i, _ in enumerate(node.walk()) if i > _UNIT_NODES), True)
