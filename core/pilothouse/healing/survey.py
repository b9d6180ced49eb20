"""The elements of one frame as the snapshot has them, each with what surrounds it."""

from bisect import bisect_left
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

from playwright.async_api import Error, Frame, Locator

from pilothouse.healing.look import Look
from pilothouse.healing.names import spelling
from pilothouse.snapshots import signs
from pilothouse.snapshots.records import Records
from pilothouse.snapshots.tree import FIELDS, Node, read_tree

# Roles that a redesign swaps for each other.
_KINDS = (
    {"button", "link", "menuitem", "tab", "clickable", "generic"},
    FIELDS,
    {"checkbox", "switch", "menuitemcheckbox"},
    {"radio", "menuitemradio"},
    {"combobox", "listbox"},
)
_LANDMARKS = {"banner", "navigation", "contentinfo", "complementary", "main", *signs.DIALOGS}
_SECTIONS = _LANDMARKS | {"form", "group", "region", "search", "radiogroup", "tabpanel"}
_ROWS = {"row", "listitem", "article"}
_NEIGHBOURS = 3  # on each side


def are_kin(one: str, other: str) -> bool:
    return one == other or any(one in kind and other in kind for kind in _KINDS)


@dataclass(frozen=True, eq=False)
class Sighting:
    node: Node
    role: str
    name: str
    survey: "Survey"

    @cached_property
    def spelling(self) -> str:
        return spelling(self.name)

    @cached_property
    def record(self) -> list[str]:
        """The texts of its row, card or dialog."""
        return list(self.survey.records.of(self.node).words)

    @cached_property
    def in_row(self) -> bool:
        holder = self.survey.records.by_key.get(self.survey.records.of(self.node).holder or "")
        return bool(holder and holder.role in _ROWS)

    @cached_property
    def section(self) -> str:
        return self.survey.section_of(self.node)

    @cached_property
    def neighbours(self) -> list[str]:
        return self.survey.neighbours_of(self.node)

    @cached_property
    def phrases(self) -> list[str]:
        """All that could tell it from a twin, the most telling first."""
        landmarks = [f"in {n.role}" for n in self.node.ancestors() if n.role in _LANDMARKS]
        spelt = map(spelling, [*self.record, self.section, *landmarks])
        return [phrase for phrase in dict.fromkeys(spelt) if phrase not in ("", self.spelling)]

    @property
    def topic(self) -> list[str]:
        return [self.section, *self.survey.titles, *self.record[:1] * self.in_row]

    def __str__(self) -> str:
        texts = (*self.record, self.section)
        within = next((text for text in texts if text != self.name and not text.isdigit()), "")
        follows = self.record and self.survey.records.of(self.node).how == "neighbour"
        where = f' {"after" if follows else "in"} "{within}"' * bool(within)
        return f'{self.role} "{self.name}"'.removesuffix(' ""') + where


class Survey:
    def __init__(self, frame: Frame, root: Node, top: Node | None) -> None:
        self.frame = frame
        self.records = Records(root, frame.url)
        self._nodes = _short_of_frames(top) if top else []
        self._index = {node: index for index, node in enumerate(self._nodes)}
        self._ends = dict(self._index)  # the index of each node's last descendant
        for node in reversed(self._nodes[1:]):
            assert node.parent
            self._ends[node.parent] = max(self._ends[node.parent], self._ends[node])
        headings = [node for node in self._nodes if node.role == "heading"]
        self.titles = [_text_of(node) for node in headings if node.states.get("level") == 1]
        self._headings = [self._index[n] for n in headings if n.states.get("level") != 1]
        self._leaves = [index for index, node in enumerate(self._nodes) if _says(node)]
        self.sightings = [self._sight(node) for node in self._nodes if node.key and not _part(node)]

    @property
    def texts(self) -> list[str]:
        return [_says(self._nodes[index]) for index in self._leaves]

    def sighting_of(self, look: Look, key: str | None) -> Sighting:
        """What the snapshot leaves out, as it does a hidden element, is known by its text alone."""
        found = (each for each in self.sightings if each.node.key in (key, look.key))
        return next(found, None) or Sighting(Node("generic"), look.tag, look.text, self)

    def locate(self, sighting: Sighting) -> Locator:
        return sighting.node.locate(self.frame.page)

    def section_of(self, node: Node) -> str:
        """The name of the part of the page that holds it. A top heading names no part."""
        if node not in self._index:
            return ""
        last = bisect_left(self._headings, self._index[node]) - 1
        heading = self._nodes[self._headings[last]] if last >= 0 else None
        for outer in node.ancestors():
            if heading and self._index.get(outer, 0) < self._index[heading]:
                closed = (
                    n for n in heading.ancestors() if self._ends.get(n, 1e9) < self._index[node]
                )
                return "" if any(n.role in _SECTIONS for n in closed) else _text_of(heading)
            if outer.role in _LANDMARKS or (outer.role in _SECTIONS and outer.name):
                return outer.name
        return ""

    def neighbours_of(self, node: Node) -> list[str]:
        if node not in self._index:
            return []
        start = bisect_left(self._leaves, self._index[node])
        end = bisect_left(self._leaves, self._ends[node] + 1)
        near: list[int] = []
        for outer in node.ancestors():
            titled = any(self._nodes[index].role == "heading" for index in near)
            if len(near) >= 2 or titled or outer not in self._index:
                break
            first = max(bisect_left(self._leaves, self._index[outer]), start - _NEIGHBOURS)
            last = min(bisect_left(self._leaves, self._ends[outer] + 1), end + _NEIGHBOURS)
            near = self._leaves[first:start] + self._leaves[end:last]
        return [_says(self._nodes[index])[:80] for index in near]

    def _sight(self, node: Node) -> Sighting:
        role = "textbox" if node.editable and node.role not in FIELDS else node.role
        role = "clickable" if role == "generic" and node.clickable else role
        if node.name or role in FIELDS:
            return Sighting(node, role, node.name or self._text_before(node), self)
        is_control = node.clickable or not node.children
        return Sighting(node, role, _text_of(node) if is_control else "", self)

    def _text_before(self, field: Node) -> str:
        """People take that for the label of a field that has none."""
        at = bisect_left(self._leaves, self._index[field]) - 1
        before = self._nodes[self._leaves[at]] if at >= 0 else field
        return "" if before.interactive or before.role == "heading" else _says(before)


async def take_survey(frame: Frame) -> Survey:
    root = await read_tree(frame.page)
    if frame.parent_frame is None:
        return Survey(frame, root, root)
    for node in root.walk():
        if node.role == "iframe" and node.key:
            with suppress(Error):
                element = await node.locate(frame.page).element_handle(timeout=1000)
                if await element.content_frame() is frame:
                    return Survey(frame, root, node)
    return Survey(frame, root, None)


async def key_of(frame: Frame, element: Locator, look: Look) -> str | None:
    """An element's key in the snapshot. Take the survey afterwards, to bring the others back."""
    subject = element if look.is_target else frame.locator(look.selector)
    with suppress(Error):
        top = await subject.aria_snapshot_json(mode="ai", depth=1, timeout=1000)
        if len(top) == 1 and isinstance(top[0], dict):
            return top[0].get("ref")
    return None


def _short_of_frames(top: Node) -> list[Node]:
    nodes, stack = [], [top]
    while stack:
        nodes.append(node := stack.pop())
        if node is top or node.role != "iframe":
            stack.extend(reversed(node.children))
    return nodes


def _part(node: Node) -> bool:
    """Whether it is only the text or the icon of a control."""
    return not node.interactive and any(outer.interactive for outer in node.ancestors())


def _text_of(node: Node) -> str:
    return node.name or " ".join(signs.content(node))


def _says(node: Node) -> str:
    """A leaf's text, or a control's name. What a field holds is not about the page."""
    if node.interactive:
        return node.name or ("" if node.role in FIELDS or node.editable else node.text)
    return "" if node.children or _part(node) else node.name or node.text
