"""What a part of the tree says about the record that it shows."""

import re
from collections.abc import Iterator
from itertools import takewhile

from pilothouse.browser.snapshot.node import CONTROLS, FIELDS, Node

DIALOGS = {"dialog", "alertdialog"}
_LISTS = {"list", "table", "grid", "tree", "menu", "listbox"}
_NEWS = {"alert", "status", "timer", "progressbar"}
_SETTABLE = FIELDS | {"checkbox", "radio", "switch", "slider"}
_AGE = re.compile(r"\b(just now|(an?|\d+) ?[a-z]+ ago)\b", re.IGNORECASE)

Words = tuple[str, ...]


def ageless(text: str) -> str:
    return _AGE.sub("", text)


def content(holder: Node) -> Words:
    """What tells a record from the others, less what changes while it stays the same record."""
    return _words(list(_leaves(holder, _LISTS | _NEWS)))


def heading(holder: Node) -> Words:
    # A top heading speaks for the whole page, and changes while its controls stay the same.
    titles = [n for n in holder.children if n.role == "heading" and n.states.get("level") != 1]
    return tuple(filter(None, (holder.name, *(content(titles[0]) if titles else ()))))


def question(dialog: Node) -> Words:
    """A dialog's headings, and its words up to the first field, after which come hints."""
    leaves = _leaves(dialog, _NEWS)
    opening = takewhile(lambda n: n.role not in CONTROLS - {"button", "link"}, leaves)
    titles = (word for n in dialog.walk() if n.role == "heading" for word in content(n))
    said = _words([n for n in opening if n.role != "button"])
    return tuple(filter(None, (*said, *titles, dialog.name))) or content(dialog)


def label(node: Node) -> str:
    """A button's name or a field's value, either of which may be what names a record."""
    text = node.name if node.role == "button" else node.text if _is_field(node) else ""
    return "" if re.fullmatch(r"\d\d?", text) else ageless(text)  # a quantity names nothing


def labelled(holder: Node) -> list[Node]:
    return [node for node in _leaves(holder, _LISTS | _NEWS) if label(node)]


def settings(holder: Node) -> dict[str, object]:
    """How each of its controls is set, by key."""
    return {
        node.key: [(n.text, n.states.get("checked"), n.states.get("selected")) for n in node.walk()]
        for node in holder.walk()
        if node.key and (node.role in _SETTABLE or node.editable)
    }


def topics(root: Node) -> dict[Node, Words]:
    """For each node, the page's top headings and the last heading before it."""
    nodes = list(root.walk())
    top = tuple(word for n in nodes if n.states.get("level") == 1 for word in _title(n))
    found, topic = {}, top
    for node in nodes:
        if title := _title(node):
            topic = top + title
        found[node] = topic
    return found


def _title(node: Node) -> Words:
    return content(node) if node.role == "heading" else ()


def _is_field(node: Node) -> bool:
    return node.role in FIELDS or node.editable


def _leaves(holder: Node, left_out: set[str]) -> Iterator[Node]:
    stack = [holder]
    while stack:
        node = stack.pop()
        if node is not holder and node.role in left_out:
            continue
        if node.children and node.role != "button" and not _is_field(node):
            stack.extend(reversed(node.children))
        else:
            yield node


def _words(leaves: list[Node]) -> Words:
    """Text comes first. Buttons count only if there is nothing else: some come and go."""
    texts = [n.text or n.name for n in leaves if n.role != "button" and not _is_field(n)]
    words = [*texts, *(n.name for n in leaves if _is_field(n))]
    words = words if any(words) else [n.name for n in leaves if n.role == "button"]
    return tuple(filter(None, (ageless(word).strip() for word in words)))
