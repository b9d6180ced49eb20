"""The record that a node belongs to: its row, item, card or dialog.

Lists reuse their DOM nodes, so the same Delete button can come to stand for someone else.
"""

import re
from collections import Counter
from dataclasses import dataclass

from pilothouse.snapshots.tree import FIELDS, Node

_ITEMS = {"row", "listitem", "article", "treeitem", "option"}
_LISTS = {"list", "table", "grid", "tree", "menu", "listbox"}
_DIALOGS = {"dialog", "alertdialog"}
_PANELS = {"generic", "region", "group", "form", "complementary", "tabpanel", "article"}
_AGE = re.compile(r"\b(just now|(an?|\d+) ?[a-z]+ ago)\b", re.IGNORECASE)
_CARD_CHARACTERS = 600


@dataclass(frozen=True, slots=True)
class Record:
    holder: str | None = None  # the key of the node that holds the record
    words: str = ""
    how: str = "content"  # or "heading", or "neighbour"


class Records:
    def __init__(self, root: Node) -> None:
        self.by_key = {node.key: node for node in root.walk() if node.key}
        self._words: dict[tuple[Node, str], str] = {}
        self._counts: dict[Node, Counter[tuple[str, str]]] = {}

    def of(self, node: Node) -> Record:
        holder, how = self._holder(node)
        if holder is None:
            return Record()
        return Record(holder.key, self._read(holder, how), how)

    def still_holds(self, node: Node, record: Record) -> bool:
        """Reads the same holder again: which one `of` picks depends on the look-alikes around."""
        if not record.words:
            return True
        holder = next((n for n in (node, *node.ancestors()) if n.key == record.holder), None)
        if holder is None or record.holder is None:
            return self.of(node).words == record.words
        return self._read(holder, record.how) == record.words

    def _holder(self, node: Node) -> tuple[Node | None, str]:
        if node.role in _ITEMS or (node.clickable and not node.name):
            return node, "content"
        if not node.interactive:
            return None, ""
        inner = node
        for outer in node.ancestors():
            if outer.role in _ITEMS and self._read(outer, "content"):
                long = len(self._read(outer, "content")) > _CARD_CHARACTERS
                titled = long and self._read(outer, "heading")
                return outer, "heading" if titled else "content"
            if self._count(outer, node) > 1 and (card := self._card(node, inner, outer)):
                return card
            inner = outer
        for outer in node.ancestors():
            is_page = outer.parent is None or outer.parent.parent is None
            panel = outer.role in _DIALOGS or (outer.role in _PANELS and not is_page)
            if panel and self._read(outer, "heading"):
                return outer, "heading"
            if outer.role in _DIALOGS:
                return outer, "content"
        return None, ""

    def _card(self, node: Node, inner: Node, outer: Node) -> tuple[Node, str] | None:
        """`outer` is where the node first meets a look-alike; `inner` is its side of that."""
        if inner is node:
            return (node, "neighbour") if self._read(node, "neighbour") else None
        if self._count(inner, node) > 1 or inner.role not in _PANELS | {"paragraph"}:
            return None
        if len(self._read(inner, "content")) > _CARD_CHARACTERS:
            return inner, "heading"
        return (inner, "content") if self._read(inner, "content") else None

    def _count(self, within: Node, node: Node) -> int:
        if within not in self._counts:
            self._counts[within] = Counter((n.role, n.name) for n in within.walk() if n.interactive)
        return self._counts[within][node.role, node.name]

    def _read(self, holder: Node, how: str) -> str:
        if (holder, how) not in self._words:
            if how == "neighbour":
                self._read_neighbours(holder)
            elif how == "heading":
                titles = [n for n in holder.children if _is_title(n, holder)][:1]
                self._words[holder, how] = " ".join([holder.name, *map(_content, titles)]).strip()
            else:
                self._words[holder, how] = _content(holder)
        return self._words[holder, how]

    def _read_neighbours(self, node: Node) -> None:
        """In a list with no element per item, a control belongs to the words before it."""
        words = ""
        for sibling in node.parent.children if node.parent else [node]:
            self._words[sibling, "neighbour"] = words
            if sibling.role != "button":
                words = (
                    (sibling.role == "link" or not sibling.interactive) and _content(sibling)
                ) or words


def _is_title(node: Node, holder: Node) -> bool:
    # A top heading speaks for the whole page, and changes while its controls stay the same.
    return node.role == "heading" and (node.states.get("level") != 1 or holder.role in _DIALOGS)


def _content(holder: Node) -> str:
    """What tells a record from the others, less what changes while it stays the same record."""
    words: list[str] = []
    buttons: list[str] = []
    stack = [holder]
    while stack:
        node = stack.pop()
        if node is not holder and (node.role in _LISTS or node.role in ("alert", "status")):
            continue
        if node.role in FIELDS or node.editable:
            words.append(node.name)
        elif node.role == "button":
            buttons.append(node.name)  # some appear only under the pointer
        elif node.children:
            stack.extend(reversed(node.children))
        else:
            words.append(node.text or node.name)
    return _AGE.sub("", " ".join(filter(None, words)) or " ".join(buttons))
