"""Reads the text that identifies a row, card, dialog or page in the accessibility tree."""

import re
from collections.abc import Iterator
from itertools import takewhile

from pilothouse.browser.snapshot.node import CONTROLS, FIELDS, Node

DIALOGS = {"dialog", "alertdialog"}
_LISTS = {"list", "table", "grid", "tree", "menu", "listbox"}
_LIVE_REGIONS = {"alert", "status", "timer", "progressbar", "tooltip"}
_SETTABLE = FIELDS | {"checkbox", "radio", "switch", "slider"}
_AGE = re.compile(r"\b(just now|(an?|\d+) ?[a-z]+ ago)\b", re.IGNORECASE)

Words = tuple[str, ...]


def without_ages(text: str) -> str:
    """Removes phrases such as "5 minutes ago", which change by themselves."""
    return _AGE.sub("", text)


def content(container: Node) -> Words:
    """Returns the words that identify a container, without those that change by themselves."""
    return _words(list(_leaves(container, _LISTS | _LIVE_REGIONS)))


def without_new_links(container: Node, earlier: Words) -> Words:
    """Returns a container's `content` without the links that it has gained, as under the mouse."""
    leaves = _leaves(container, _LISTS | _LIVE_REGIONS)
    return _words([n for n in leaves if not _is_in_link(n) or set(_words([n])) <= set(earlier)])


def _is_in_link(node: Node) -> bool:
    return any(each.role == "link" for each in (node, *node.ancestors()))


def heading(container: Node) -> Words:
    """Returns a container's name and the words of its first heading."""
    # A top heading describes the whole page, and changes while its controls stay the same.
    titles = [n for n in container.children if n.role == "heading" and n.states.get("level") != 1]
    return tuple(filter(None, (container.name, *(content(titles[0]) if titles else ()))))


def question(dialog: Node) -> Words:
    """Returns a dialog's headings, and its words up to the first field, after which come hints."""
    leaves = _leaves(dialog, _LIVE_REGIONS)
    opening = takewhile(lambda n: n.role not in CONTROLS - {"button", "link"}, leaves)
    titles = (word for n in dialog.walk() if n.role == "heading" for word in content(n))
    prompt = _words([n for n in opening if n.role != "button"])
    return tuple(filter(None, (*prompt, *titles, dialog.name))) or content(dialog)


def label(node: Node) -> str:
    """Returns a button's name or a field's value, either of which may be what names a container."""
    text = node.name if node.role == "button" else node.text if _is_field(node) else ""
    return "" if re.fullmatch(r"\d\d?", text) else without_ages(text)  # a quantity names nothing


def with_labels(root: Node) -> Iterator[Node]:
    """Yields the nodes of a tree that may have a `label`."""
    return (n for n in root.walk() if n.role == "button" or n.role in FIELDS or n.editable)


def labelled(container: Node) -> list[Node]:
    """Lists the nodes of a container that have a `label`."""
    return [node for node in _leaves(container, _LISTS | _LIVE_REGIONS) if label(node)]


def settings(container: Node) -> dict[str, object]:
    """Returns how each control of a container is set, by key."""
    return {
        node.key: [(n.text, n.states.get("checked"), n.states.get("selected")) for n in node.walk()]
        for node in container.walk()
        if node.key and (node.role in _SETTABLE or node.editable)
    }


def topics(root: Node) -> dict[Node, Words]:
    """Returns, for each node, the page's top headings and the last heading before the node."""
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


def _leaves(container: Node, left_out: set[str]) -> Iterator[Node]:
    stack = [container]
    while stack:
        node = stack.pop()
        if node is not container and node.role in left_out:
            continue
        if node.children and node.role != "button" and not _is_field(node):
            stack.extend(reversed(node.children))
        else:
            yield node


def _words(leaves: list[Node]) -> Words:
    """Returns the words of leaves, text first.

    Buttons count only if there is nothing else, since some come and go.
    """
    texts = [n.text or n.name for n in leaves if n.role != "button" and not _is_field(n)]
    words = [*texts, *(n.name for n in leaves if _is_field(n))]
    words = words if any(words) else [n.name for n in leaves if n.role == "button"]
    return tuple(filter(None, (without_ages(word).strip() for word in words)))
