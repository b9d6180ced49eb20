"""The elements that could be a target, each with its twins and the record that it stands for."""

from collections import Counter, defaultdict
from functools import cached_property

from playwright.async_api import Locator

from pilothouse.browser.snapshot.container_text import ageless
from pilothouse.browser.snapshot.node import FIELDS, Node
from pilothouse.features.healing.element_facts import ElementFacts, look_at
from pilothouse.features.healing.names import spelling
from pilothouse.features.healing.page_index import LANDMARKS, PageIndex, text_of

SOUP = {"clickable", "generic"}
PRESSED = {"button", "link", "menuitem", "tab", *SOUP}
# Roles that a redesign swaps for each other.
_KINDS = (
    PRESSED,
    FIELDS | {"listbox"},
    {"checkbox", "switch", "menuitemcheckbox"},
    {"radio", "menuitemradio"},
)
_ROWS = {"row", "listitem", "article"}
_MOST_NAMESAKES = 40
_MOST_LEAVES = 24  # that are read of a record


def kind_of(role: str) -> str:
    return next((min(kind) for kind in _KINDS if role in kind), role)


class Candidate:
    def __init__(self, crowd: "Candidates", node: Node, role: str, name: str) -> None:
        self.crowd, self.survey = crowd, crowd.survey
        self.node, self.role, self.name = node, role, name
        self.spelling = spelling(name)
        self.section = self.survey.sections.get(node, "")
        # Plain text is no twin of a real control. But the snapshot shows a clickable element that
        # is alone in a wrapper as plain text.
        self.family = (kind_of(role), role not in SOUP, self.spelling)

    @property
    def locator(self) -> Locator:
        return self.node.locate(self.survey.frame.page)

    @property
    def twins(self) -> list["Candidate"]:
        return [each for each in self.crowd.families.get(self.family, []) if each is not self]

    @cached_property
    def neighbours(self) -> list[str]:
        return self.survey.neighbours_of(self.node)

    @cached_property
    def row(self) -> Node | None:
        """The nearest row or item, unless that says no more than the control."""
        row = next((outer for outer in self.node.ancestors() if outer.role in _ROWS), None)
        return row if row and self.texts_in(row) else None

    @cached_property
    def holders(self) -> list[Node]:
        """What may be its record, smallest first: its row, and all that holds no twin of it."""
        outers, counts = list(self.node.ancestors()), self.crowd.counts(self.family)
        outers = outers[outers.index(self.row) :] if self.row else outers
        wider = self.survey.size_of(self.node)
        return [
            n for n in outers if n is self.row or (counts[n] < 2 and self.survey.size_of(n) > wider)
        ]

    @property
    def topic(self) -> list[str]:
        title = self.texts_in(self.row)[:1] if self.row else []
        return [self.section, *self.survey.titles, *title]

    def texts_in(self, holder: Node, *, of_controls: bool = False) -> list[str]:
        """A link in a row is among its texts, since it is often the title."""
        in_row, said = holder.role in _ROWS, self.survey.said
        return [
            self._value_of(ageless(said[leaf]))
            for leaf in self.survey.leaves_in(holder, _MOST_LEAVES)
            if of_controls == (leaf.interactive and not _is_title(leaf, in_row))
            and spelling(said[leaf]) != self.spelling
        ]

    def phrases(self, holder: Node | None) -> list[str]:
        """All that could tell it from a twin, the most telling first."""
        texts = self.texts_in(holder) if holder else [self.survey.text_before(self.node)]
        landmarks = [f"in {n.role}" for n in self.node.ancestors() if n.role in LANDMARKS]
        controls = self.texts_in(holder, of_controls=True) if holder else []
        spelt = map(spelling, [*texts, self.section, *landmarks, *controls])
        return [phrase for phrase in dict.fromkeys(spelt) if phrase not in ("", self.spelling)]

    def _value_of(self, text: str) -> str:
        """Less a label that every twin's card has, as a table has it once, in its head."""
        label, _, value = text.partition(": ")
        alike = len(self.crowd.families.get(self.family, []))
        return value if value and self.survey.labels[label] >= max(alike, 2) else text

    def __str__(self) -> str:
        holders = self.holders if self.row or self.twins else []
        texts = [*(text for each in holders[:3] for text in self.texts_in(each)), self.section]
        within = next((text for text in texts if text.strip() and not text.isdigit()), "")
        return f'{self.role} "{self.name}"'.removesuffix(' ""') + f' in "{within}"' * bool(within)


def _is_title(control: Node, in_row: bool) -> bool:
    in_heading = control.parent and control.parent.role == "heading"
    return control.role == "link" and bool(in_row or in_heading)


class Candidates:
    def __init__(self, survey: PageIndex) -> None:
        self.survey = survey
        self.sightings = [self._sight(n) for n in survey.nodes if n.key and n not in survey.parts]
        self.families = defaultdict[object, list[Candidate]](list)
        for sighting in self.sightings:
            kind, _, name = sighting.family
            self.families[kind, False, name].append(sighting)
            if sighting.role != "generic":
                self.families[kind, True, name].append(sighting)
        self._counts: dict[object, Counter[Node]] = {}

    def counts(self, family: object) -> Counter[Node]:
        """How many of the family each node holds."""
        if family not in self._counts:
            members = self.families.get(family, [])
            self._counts[family] = Counter(n for each in members for n in each.node.ancestors())
        return self._counts[family]

    async def sighting_of(self, look: ElementFacts, node: Node | None) -> Candidate:
        """What the snapshot leaves out is known by its tag and its text alone."""
        if found := next((s for s in self.sightings if s.node is node), None):
            return found
        wrappers = [s for s in self.sightings if s.role == "generic" and s.name == look.text]
        for wrapper in wrappers[:_MOST_NAMESAKES]:
            if (await look_at(wrapper.locator)).key == look.key:
                return wrapper
        return Candidate(self, Node("generic"), look.tag, look.text)

    def _sight(self, node: Node) -> Candidate:
        role = "textbox" if node.editable and node.role not in FIELDS else node.role
        role = "clickable" if role == "generic" and node.clickable else role
        if node.name or role in FIELDS:
            return Candidate(self, node, role, node.name or self.survey.label_of(node))
        return Candidate(
            self, node, role, text_of(node) if node.interactive or not node.children else ""
        )
