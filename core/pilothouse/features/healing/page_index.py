"""Indexes one frame's snapshot, to look up what surrounds each of its elements."""

from bisect import bisect_left
from collections import Counter
from contextlib import suppress
from functools import cached_property

from playwright.async_api import Error, Frame, Locator

from pilothouse.browser.handles import Handles
from pilothouse.browser.snapshot import container_text
from pilothouse.browser.snapshot.node import CONTROLS, FIELDS, Node
from pilothouse.browser.snapshot.tree import read_tree
from pilothouse.browser.snapshot.wording import name_of

LANDMARKS = {
    "banner",
    "navigation",
    "contentinfo",
    "complementary",
    "main",
    *container_text.DIALOGS,
}
_SECTIONS = LANDMARKS | {"form", "group", "region", "search", "radiogroup", "tabpanel"}
_NEIGHBOURS = 3  # on each side


class PageIndex:
    """Lists a frame's nodes in document order, with their texts and sections.

    A leaf is a node with a text of its own: a text, a heading or a named control.
    """

    def __init__(self, frame: Frame, top: Node | None) -> None:
        self.frame = frame
        self.nodes = _nodes_in_frame(top) if top else []
        self._index = {node: index for index, node in enumerate(self.nodes)}
        self._ends = dict(self._index)  # the index of each node's last descendant
        for node in reversed(self.nodes[1:]):
            assert node.parent
            self._ends[node.parent] = max(self._ends[node.parent], self._ends[node])
        for node in self.nodes:
            # A row or a card stays the record of its controls, whether or not it listens too.
            if node.only_listens and any(each.role in CONTROLS for each in node.walk()):
                node.clickable = False
        headings = [node for node in self.nodes if node.role == "heading"]
        self.titles = [text_of(node) for node in headings if node.states.get("level") == 1]
        self.parts: set[Node] = set()  # nodes that are only the text or the icon of a control
        for node in self.nodes:
            if node.interactive or node in self.parts:
                self.parts.update(each for each in node.children if not each.interactive)
        self.texts = {node: _leaf_text(node) for node in self.nodes if node not in self.parts}
        self._leaves = [index for index, node in enumerate(self.nodes) if self.texts.get(node)]

    @cached_property
    def sections(self) -> dict[Node, str]:
        """The name of the section that holds each node. A level 1 heading names no section."""
        controls = [index for index, node in enumerate(self.nodes) if node.interactive]

        def is_heading_scope(ancestor: Node) -> bool:
            first = bisect_left(controls, self._index[ancestor])
            holds_control = first < len(controls) and controls[first] <= self._ends[ancestor]
            return holds_control or ancestor.role in _SECTIONS or ancestor is self.nodes[0]

        found, open_sections = {}, [(len(self.nodes), "")]  # each with the index at which it ends
        for index, node in enumerate(self.nodes):
            while open_sections[-1][0] < index:
                open_sections.pop()
            if node.role in LANDMARKS or (node.role in _SECTIONS and node.name):
                open_sections.append((self._ends[node], node.name))
            elif node.role == "heading" and node.states.get("level") != 1:
                scope = next(filter(is_heading_scope, node.ancestors()))
                open_sections.append((self._ends[scope], text_of(node)))
            found[node] = open_sections[-1][1]
        return found

    @cached_property
    def marked(self) -> Node | None:
        """The node of the element that `index_frame` was asked to mark, if it has exactly one."""
        tops = [n for n in self.nodes if n.within and not (n.parent and n.parent.within)]
        return tops[0] if len(tops) == 1 else None

    def texts_outside(self, section: str) -> list[str]:
        """Returns the leaves' texts outside a section, or all of them for an unnamed section."""
        leaves = (self.nodes[index] for index in self._leaves)
        return [
            self.texts[leaf] for leaf in leaves if not section or self.sections[leaf] != section
        ]

    @cached_property
    def labels(self) -> Counter[str]:
        """How often each "Label" of "Label: value" occurs."""
        parts = (self.texts[self.nodes[index]].partition(": ") for index in self._leaves)
        return Counter(label for label, _, value in parts if value)

    def leaves_in(self, container: Node, limit: int) -> list[Node]:
        """Returns a container's first `limit` leaves."""
        first, last = self._span(container)
        return [self.nodes[index] for index in self._leaves[first : min(last, first + limit)]]

    def size_of(self, container: Node) -> int:
        """Counts a container's leaves."""
        first, last = self._span(container)
        return last - first

    def text_before(self, node: Node) -> str:
        """Returns the nearest text before a node. A link counts; any other control is skipped."""
        first = self._span(node)[0]
        for index in reversed(self._leaves[max(first - 2 * _NEIGHBOURS, 0) : first]):
            if not self.nodes[index].interactive or self.nodes[index].role == "link":
                return self.texts[self.nodes[index]]
        return ""

    def label_of(self, field: Node) -> str:
        """Returns the text just before an unlabelled field, which people read as its label."""
        first = self._span(field)[0]
        between = self.nodes[self._leaves[first - 1] : self._index[field]] if first else []
        if not between or any(each.interactive or each.role == "heading" for each in between):
            return ""
        return self.texts[between[0]]

    def neighbours_of(self, node: Node) -> list[str]:
        """Returns the texts nearest to a node, from its smallest ancestor that has enough."""
        start, end = self._span(node)
        near: list[int] = []
        for ancestor in node.ancestors():
            titled = any(self.nodes[index].role == "heading" for index in near)
            if len(near) >= 2 or titled or ancestor not in self._index:
                break
            first, last = self._span(ancestor)
            near = self._leaves[max(first, start - _NEIGHBOURS) : start]
            near += self._leaves[end : min(last, end + _NEIGHBOURS)]
        return [self.texts[self.nodes[index]][:80] for index in near]

    def _span(self, node: Node) -> tuple[int, int]:
        """Returns the start and the end of a node's leaves in `_leaves`."""
        if node not in self._index:
            return 0, 0
        ends = (self._index[node], self._ends[node] + 1)
        return bisect_left(self._leaves, ends[0]), bisect_left(self._leaves, ends[1])


async def index_frame(frame: Frame, mark: Locator | None = None) -> PageIndex:
    """Reads and indexes a frame. The node of `mark` becomes the index's `marked`."""
    root = await read_tree(frame.page, mark=mark)
    if frame.parent_frame is None:
        return PageIndex(frame, root)
    for node in root.walk():
        if node.role == "iframe" and node.key:
            with Handles() as handles, suppress(Error):
                element = handles.hold(await node.locate(frame.page).element_handle(timeout=1000))
                if await element.content_frame() is frame:
                    return PageIndex(frame, node)
    return PageIndex(frame, None)


def _nodes_in_frame(top: Node) -> list[Node]:
    """Lists a node and its descendants in document order, without the content of inner frames."""
    nodes, stack = [], [top]
    while stack:
        nodes.append(node := stack.pop())
        if node is top or node.role != "iframe":
            stack.extend(reversed(node.children))
    return nodes


def text_of(node: Node) -> str:
    """Returns a node's name, or else the text inside it."""
    if node.role in CONTROLS:
        return name_of(node)
    return node.name or " ".join(container_text.content(node))


def _leaf_text(node: Node) -> str:
    """Returns a leaf's text, or "" for any other node.

    A field's value and its options are left out, since they do not describe the page.
    """
    if node.role in FIELDS or node.editable:
        return node.name
    if node.interactive:
        return "" if node.role == "option" else text_of(node)
    return "" if node.children else node.name or node.text
