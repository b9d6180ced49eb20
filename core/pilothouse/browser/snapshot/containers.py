"""Finds the container that a node belongs to: its row, item, card or dialog, and its page.

Lists and single-page apps reuse their DOM nodes, so the same Delete button can come to stand for
another row.
"""

import re
import time
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from operator import attrgetter

from pilothouse.browser.snapshot import container_text
from pilothouse.browser.snapshot.container_text import DIALOGS, Words
from pilothouse.browser.snapshot.countdowns import differ_by_time
from pilothouse.browser.snapshot.node import Node

_ITEMS = {"row", "listitem", "article", "treeitem", "option"}
_PANELS = {"generic", "region", "group", "form", "complementary", "tabpanel", "article"}
_ON_EVERY_PAGE = {"navigation", "banner", "contentinfo", "menubar", "tablist", "tree"}
_CARD_CHARACTERS = 600
_LOOK = attrgetter("role", "name")
_READERS = {
    "content": container_text.content,
    "heading": container_text.heading,
    "question": container_text.question,
}


@dataclass(frozen=True, slots=True)
class Container:
    """Holds what identified the container around a node when a snapshot was taken."""

    holder: str | None = None  # the key of the container's own node
    how: str = "content"  # one of _READERS, or "neighbour"
    words: Words = ()
    # These two are by the key of the control. A label is one that the page has nowhere else.
    labels: dict[str | None, str] = field(default_factory=dict)
    settings: dict[str, object] = field(default_factory=dict)
    read_at: float = field(default=0, compare=False)

    @property
    def is_read_in_full(self) -> bool:
        """Whether all that the holder shows counts, and not only a title."""
        return self.how in ("content", "question")


@dataclass(frozen=True, slots=True)
class PagePosition:
    """Holds the URL and the headings of a node's page, and where the node links to."""

    url: str
    topic: Words
    link: str | None


class Containers:
    """Describes the containers of one tree, and compares them with those of an earlier one."""

    def __init__(self, root: Node, url: str) -> None:
        self._root, self._url = root, url
        self._read_at = time.monotonic()
        self._words: dict[tuple[Node, str], Words] = {}
        self._containers: dict[tuple[Node, str], Container] = {}
        self._counts: dict[Node, Counter[tuple[str, str]]] = {}

    @cached_property
    def by_key(self) -> dict[str, Node]:
        return {node.key: node for node in self._root.walk() if node.key}

    def of(self, node: Node) -> Container:
        """Describes a node's container. The result is empty if the node has none."""
        holder, how = self._holder(node)
        return self._container(holder, how) if holder else Container()

    def position_of(self, node: Node) -> PagePosition:
        return PagePosition(self._url, self._topics[node], node.url)

    def has_left(self, node: Node, was: PagePosition) -> bool:
        """Says whether a node is on another page now.

        An address or a heading may change by itself; both together mean another page.
        """
        if was.url == self._url or was.topic == self._topics[node]:
            return False
        return not any(outer.role in _ON_EVERY_PAGE for outer in node.ancestors())

    def leads_elsewhere(self, node: Node, was: PagePosition) -> bool:
        """Says whether a link has another address now."""

        def within(link: str | None, page: str) -> str:  # href="#" goes along with its page
            return (link or "").removeprefix(page.partition("#")[0])

        return node.url != was.link and within(node.url, self._url) != within(was.link, was.url)

    def still_holds(self, node: Node, was: Container) -> bool:
        """Says whether a node's container still shows what it did."""
        if not was.words:
            return True
        holder, now = self._read_again(node, was)
        if now.words != was.words and not differ_by_time(
            " ".join(was.words), self.text_around(node, was), self._read_at - was.read_at
        ):
            return False
        return now.labels == was.labels or set(was.labels.values()) <= _labels(holder)

    def text_around(self, node: Node, was: Container) -> str:
        """Returns the text of a node's container that is to be compared with what it was."""
        holder, now = self._read_again(node, was)
        is_longer = now.how == "content" and len(now.words) > len(was.words)
        words = container_text.without_new_links(holder, was.words) if is_longer else now.words
        return " ".join(words)

    def changed_controls(self, node: Node, was: Container) -> list[Node]:
        """Lists the container's controls that are set otherwise than they were."""
        now = self._read_again(node, was)[1].settings
        return [
            self.by_key[key] for key, then in was.settings.items() if now.get(key, then) != then
        ]

    def is_explained_by_edits(self, edited: list[Node], node: Node, was: Container) -> bool:
        """Says whether edits of these controls explain how a container has changed.

        An edit may add notes and change figures, but not the container's first words or other text.
        """
        holder, now = self._read_again(node, was)
        keys = {each.key for each in edited}
        kept = [*was.words, *(text for key, text in was.labels.items() if key not in keys)]
        normalize = (
            _without_figures if was.how == "content" else set
        )  # a title's figures are no totals
        same_words = normalize(kept) <= normalize([*now.words, *_labels(holder)])
        return bool(edited) and was.words[0] in now.words and same_words

    def _read_again(self, node: Node, was: Container) -> tuple[Node, Container]:
        """Reads the same holder again: which one `of` picks depends on the look-alikes around."""
        holder = next((n for n in (node, *node.ancestors()) if n.key and n.key == was.holder), None)
        how = was.how
        if holder is None:
            holder, how = self._holder(node)
        return (holder, self._container(holder, how)) if holder else (node, Container())

    @cached_property
    def _topics(self) -> dict[Node, Words]:
        return container_text.topics(self._root)

    @cached_property
    def _label_counts(self) -> Counter[str]:
        return Counter(map(container_text.label, container_text.with_labels(self._root)))

    def _container(self, holder: Node, how: str) -> Container:
        if (holder, how) not in self._containers:
            named = container_text.labelled(holder) if how == "content" else []
            labels = {
                n.key: text
                for n in named
                if self._label_counts[text := container_text.label(n)] == 1
            }
            self._containers[holder, how] = Container(
                holder.key,
                how,
                self._read(holder, how),
                labels,
                container_text.settings(holder),
                self._read_at,
            )
        return self._containers[holder, how]

    def _holder(self, node: Node) -> tuple[Node | None, str]:
        """Picks the node that holds a node's container, and the way to read it."""
        if node.role in _ITEMS or (node.clickable and not node.name):
            return node, "content"
        if not node.interactive:
            return None, ""
        inner = node
        for outer in node.ancestors():
            if outer.role in _ITEMS and self._read(outer, "content"):
                titled = self._is_long(outer) and self._read(outer, "heading")
                return outer, "heading" if titled else "content"
            if self._has_look_alike(node, outer) and (card := self._card(node, inner, outer)):
                return card
            inner = outer
        if dialog := next((outer for outer in node.ancestors() if outer.role in DIALOGS), None):
            return dialog, "question"
        for outer in node.ancestors():
            is_page = outer.parent is None or outer.parent.parent is None
            if outer.role in _PANELS and not is_page and self._read(outer, "heading"):
                return outer, "heading"
        return None, ""

    def _card(self, node: Node, inner: Node, outer: Node) -> tuple[Node, str] | None:
        """Picks a card as the holder, if there is one.

        `outer` is the nearest ancestor that has a look-alike of the node, and `inner` is its child
        on the node's side.
        """
        if inner is node:
            return (node, "neighbour") if self._read(node, "neighbour") else None
        if self._count(inner, node) > 1 or inner.role not in _PANELS | {"paragraph"}:
            return None
        if self._is_long(inner):
            return inner, "heading"
        return (inner, "content") if self._read(inner, "content") else None

    def _is_long(self, holder: Node) -> bool:
        words = self._read(holder, "content")[:_CARD_CHARACTERS]
        return len(" ".join(words)) > _CARD_CHARACTERS

    def _has_look_alike(self, node: Node, within: Node) -> bool:
        # Counting once for the page is quicker than for each of a node's large ancestors.
        in_dialog = any(outer.role in DIALOGS for outer in node.ancestors())
        is_near = within is node.parent or in_dialog
        return (is_near or self._count(self._root, node) > 1) and self._count(within, node) > 1

    def _count(self, within: Node, node: Node) -> int:
        if within not in self._counts:
            self._counts[within] = Counter(map(_LOOK, _controls_beside_dialogs(within)))
        return self._counts[within][node.role, node.name]

    def _read(self, holder: Node, how: str) -> Words:
        if (holder, how) not in self._words:
            if how == "neighbour":
                self._read_neighbours(holder)
            else:
                self._words[holder, how] = _READERS[how](holder)
        return self._words[holder, how]

    def _read_neighbours(self, node: Node) -> None:
        """Gives each sibling the words before it, for a list with no element per item."""
        words: Words = ()
        for sibling in node.parent.children if node.parent else [node]:
            self._words[sibling, "neighbour"] = words
            if sibling.role == "link" or not sibling.interactive:
                words = container_text.content(sibling) or words


def _controls_beside_dialogs(top: Node) -> Iterator[Node]:
    """Yields the controls below a node. Those of a dialog come and go, and are no look-alikes."""
    stack = [top]
    while stack:
        node = stack.pop()
        if node.interactive:
            yield node
        if node.children and (node is top or node.role not in DIALOGS):
            stack += node.children


def _labels(holder: Node) -> set[str]:
    return set(map(container_text.label, container_text.labelled(holder)))


def _without_figures(words: list[str]) -> set[str]:
    return {re.sub(r"[\d\W]", "", word) for word in words} - {""}
