"""One frame as the snapshot has it, and what surrounds each of its elements."""

from bisect import bisect_left
from collections import Counter
from contextlib import suppress
from functools import cached_property

from playwright.async_api import Error, Frame, Locator

from pilothouse.browser.handles import Handles
from pilothouse.browser.snapshot import container_text
from pilothouse.browser.snapshot.node import CONTROLS, FIELDS, Node
from pilothouse.browser.snapshot.outline import name_of
from pilothouse.browser.snapshot.tree import read_tree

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
    """A leaf is a node that says something: a text, a heading or a named control."""

    def __init__(self, frame: Frame, top: Node | None) -> None:
        self.frame = frame
        self.nodes = _short_of_frames(top) if top else []
        self._index = {node: index for index, node in enumerate(self.nodes)}
        self._ends = dict(self._index)  # the index of each node's last descendant
        for node in reversed(self.nodes[1:]):
            assert node.parent
            self._ends[node.parent] = max(self._ends[node.parent], self._ends[node])
        headings = [node for node in self.nodes if node.role == "heading"]
        self.titles = [text_of(node) for node in headings if node.states.get("level") == 1]
        self.parts: set[Node] = set()  # which are only the text or the icon of a control
        for node in self.nodes:
            if node.interactive or node in self.parts:
                self.parts.update(each for each in node.children if not each.interactive)
        self.said = {node: _says(node) for node in self.nodes if node not in self.parts}
        self._leaves = [index for index, node in enumerate(self.nodes) if self.said.get(node)]

    @cached_property
    def sections(self) -> dict[Node, str]:
        """The name of the part of the page that holds each node. A top heading names no part."""
        controls = [index for index, node in enumerate(self.nodes) if node.interactive]

        def is_governed(outer: Node) -> bool:
            first = bisect_left(controls, self._index[outer])
            holds_control = first < len(controls) and controls[first] <= self._ends[outer]
            return holds_control or outer.role in _SECTIONS or outer is self.nodes[0]

        found, open_parts = {}, [(len(self.nodes), "")]  # each with the index at which it ends
        for index, node in enumerate(self.nodes):
            while open_parts[-1][0] < index:
                open_parts.pop()
            if node.role in LANDMARKS or (node.role in _SECTIONS and node.name):
                open_parts.append((self._ends[node], node.name))
            elif node.role == "heading" and node.states.get("level") != 1:
                scope = next(filter(is_governed, node.ancestors()))
                open_parts.append((self._ends[scope], text_of(node)))
            found[node] = open_parts[-1][1]
        return found

    @cached_property
    def marked(self) -> Node | None:
        """The node of the element that the survey was asked to mark, if it has just one."""
        tops = [n for n in self.nodes if n.within and not (n.parent and n.parent.within)]
        return tops[0] if len(tops) == 1 else None

    def texts_outside(self, section: str) -> list[str]:
        """All of them, for a part that has no name."""
        leaves = (self.nodes[index] for index in self._leaves)
        return [self.said[leaf] for leaf in leaves if not section or self.sections[leaf] != section]

    @cached_property
    def labels(self) -> Counter[str]:
        """How often each "Label" of "Label: value" occurs."""
        parts = (self.said[self.nodes[index]].partition(": ") for index in self._leaves)
        return Counter(label for label, _, value in parts if value)

    def leaves_in(self, holder: Node, most: int) -> list[Node]:
        first, last = self._span(holder)
        return [self.nodes[index] for index in self._leaves[first : min(last, first + most)]]

    def size_of(self, holder: Node) -> int:
        first, last = self._span(holder)
        return last - first

    def text_before(self, node: Node) -> str:
        """The nearest text before it. A link counts; any other control is passed over."""
        first = self._span(node)[0]
        for index in reversed(self._leaves[max(first - 2 * _NEIGHBOURS, 0) : first]):
            if not self.nodes[index].interactive or self.nodes[index].role == "link":
                return self.said[self.nodes[index]]
        return ""

    def label_of(self, field: Node) -> str:
        """People take the text just before a field that has no label for its label."""
        first = self._span(field)[0]
        between = self.nodes[self._leaves[first - 1] : self._index[field]] if first else []
        if not between or any(each.interactive or each.role == "heading" for each in between):
            return ""
        return self.said[between[0]]

    def neighbours_of(self, node: Node) -> list[str]:
        start, end = self._span(node)
        near: list[int] = []
        for outer in node.ancestors():
            titled = any(self.nodes[index].role == "heading" for index in near)
            if len(near) >= 2 or titled or outer not in self._index:
                break
            first, last = self._span(outer)
            near = self._leaves[max(first, start - _NEIGHBOURS) : start]
            near += self._leaves[end : min(last, end + _NEIGHBOURS)]
        return [self.said[self.nodes[index]][:80] for index in near]

    def _span(self, node: Node) -> tuple[int, int]:
        """Of its leaves among all."""
        if node not in self._index:
            return 0, 0
        ends = (self._index[node], self._ends[node] + 1)
        return bisect_left(self._leaves, ends[0]), bisect_left(self._leaves, ends[1])


async def take_survey(frame: Frame, mark: Locator | None = None) -> PageIndex:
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


def _short_of_frames(top: Node) -> list[Node]:
    nodes, stack = [], [top]
    while stack:
        nodes.append(node := stack.pop())
        if node is top or node.role != "iframe":
            stack.extend(reversed(node.children))
    return nodes


def text_of(node: Node) -> str:
    if node.role in CONTROLS:
        return name_of(node)
    return node.name or " ".join(container_text.content(node))


def _says(node: Node) -> str:
    """What a field holds, or offers, is not about the page."""
    if node.role in FIELDS or node.editable:
        return node.name
    if node.interactive:
        return "" if node.role == "option" else text_of(node)
    return "" if node.children else node.name or node.text
