"""Lists the elements that could be a target, each with its twins and its record.

An element's twins have the same kind of role and the same name, as the Delete buttons of a table
do. Its record is the row, card or section that it acts on.
"""

from collections import Counter, defaultdict
from functools import cached_property

from playwright.async_api import Locator

from pilothouse.browser.snapshot.container_text import without_ages
from pilothouse.browser.snapshot.node import FIELDS, Node
from pilothouse.browser.snapshot.wording import shown_name
from pilothouse.features.healing.element_facts import ElementFacts, read_facts
from pilothouse.features.healing.names import normalize_name
from pilothouse.features.healing.page_index import LANDMARKS, PageIndex, text_of

GENERIC_ROLES = {"clickable", "generic"}
PRESSABLE_ROLES = {"button", "link", "menuitem", "tab", *GENERIC_ROLES}
# Roles that a redesign swaps for each other.
_ROLE_GROUPS = (
    PRESSABLE_ROLES,
    FIELDS | {"listbox"},
    {"checkbox", "switch", "menuitemcheckbox"},
    {"radio", "menuitemradio"},
)
ROW_ROLES = {"row", "listitem", "article"}
_MAX_WRAPPERS = 40
_MAX_LEAVES = 24  # how many of a record's leaves are read


def kind_of(role: str) -> str:
    """Returns one name for all the roles that a redesign may swap for this one."""
    return next((min(kind) for kind in _ROLE_GROUPS if role in kind), role)


class Candidate:
    """Describes an element that could be the target, and the text around it."""

    def __init__(self, pool: "CandidatePool", node: Node, role: str, name: str) -> None:
        self.pool, self.page_index = pool, pool.page_index
        self.node, self.role, self.name = node, role, name
        self.normalized_name = normalize_name(name)
        self.section = self.page_index.sections.get(node, "")
        # Plain text is no twin of a real control. But the snapshot shows a clickable element that
        # is alone in a wrapper as plain text.
        self.family = (kind_of(role), role not in GENERIC_ROLES, self.normalized_name)

    @property
    def locator(self) -> Locator:
        return self.node.locate(self.page_index.frame.page)

    @cached_property
    def shown_name(self) -> str:
        """Its name without what a snapshot leaves out as a repeat. Contracts go by this one."""
        is_built = self.node.interactive and not self.node.name
        return (is_built and shown_name(self.node, None)) or self.name

    @property
    def twins(self) -> list["Candidate"]:
        return [each for each in self.pool.families.get(self.family, []) if each is not self]

    @cached_property
    def neighbours(self) -> list[str]:
        return self.page_index.neighbours_of(self.node)

    @cached_property
    def row(self) -> Node | None:
        """The nearest row or item, unless that has no text but the control's own."""
        row = next(
            (ancestor for ancestor in self.node.ancestors() if ancestor.role in ROW_ROLES), None
        )
        return row if row and self.texts_in(row) else None

    @cached_property
    def containers(self) -> list[Node]:
        """The nodes that may be its record, smallest first: its row, and those with no twin."""
        ancestors, counts = list(self.node.ancestors()), self.pool.counts(self.family)
        ancestors = ancestors[ancestors.index(self.row) :] if self.row else ancestors
        own_size = self.page_index.size_of(self.node)
        return [
            n
            for n in ancestors
            if n is self.row or (counts[n] < 2 and self.page_index.size_of(n) > own_size)
        ]

    @property
    def topic(self) -> list[str]:
        """The texts that give its subject: its section, the page's titles and its row's title."""
        title = self.texts_in(self.row)[:1] if self.row else []
        return [self.section, *self.page_index.titles, *title]

    def texts_in(self, container: Node, *, of_controls: bool = False) -> list[str]:
        """Returns a container's texts, or with `of_controls` the names of its other controls.

        A link in a row counts as a text, since it is often the title.
        """
        in_row, texts = container.role in ROW_ROLES, self.page_index.texts
        return [
            self._strip_common_label(without_ages(texts[leaf]))
            for leaf in self.page_index.leaves_in(container, _MAX_LEAVES)
            if of_controls == (leaf.interactive and not _is_title(leaf, in_row))
            and normalize_name(texts[leaf]) != self.normalized_name
        ]

    def phrases(self, container: Node | None) -> list[str]:
        """Returns the phrases that could tell it from a twin, the most distinctive first."""
        texts = self.texts_in(container) if container else [self.page_index.text_before(self.node)]
        landmarks = [f"in {n.role}" for n in self.node.ancestors() if n.role in LANDMARKS]
        controls = self.texts_in(container, of_controls=True) if container else []
        normalized = map(normalize_name, [*texts, self.section, *landmarks, *controls])
        return [
            phrase
            for phrase in dict.fromkeys(normalized)
            if phrase not in ("", self.normalized_name)
        ]

    def _strip_common_label(self, text: str) -> str:
        """Strips the label from "Label: value", if every twin's card has that label.

        A card then reads like a table's row, whose labels are in the table's head.
        """
        label, _, value = text.partition(": ")
        family_size = len(self.pool.families.get(self.family, []))
        return value if value and self.page_index.labels[label] >= max(family_size, 2) else text

    def __str__(self) -> str:
        containers = self.containers if self.row or self.twins else []
        texts = [*(text for each in containers[:3] for text in self.texts_in(each)), self.section]
        within = next((text for text in texts if text.strip() and not text.isdigit()), "")
        label = f'{self.role} "{self.name}"'.removesuffix(' ""')
        return f'{label} in "{within}"' if within else label


def _is_title(control: Node, in_row: bool) -> bool:
    in_heading = control.parent and control.parent.role == "heading"
    return control.role == "link" and bool(in_row or in_heading)


class CandidatePool:
    """Holds all the candidates of one frame, grouped into families of twins."""

    def __init__(self, page_index: PageIndex) -> None:
        self.page_index = page_index
        self.candidates = [
            self._make_candidate(n) for n in page_index.nodes if n.key and n not in page_index.parts
        ]
        self.families = defaultdict[object, list[Candidate]](list)
        for candidate in self.candidates:
            kind, _, name = candidate.family
            self.families[kind, False, name].append(candidate)
            if candidate.role != "generic":
                self.families[kind, True, name].append(candidate)
        self._counts: dict[object, Counter[Node]] = {}

    def counts(self, family: object) -> Counter[Node]:
        """Counts how many members of the family each node holds."""
        if family not in self._counts:
            members = self.families.get(family, [])
            self._counts[family] = Counter(n for each in members for n in each.node.ancestors())
        return self._counts[family]

    async def candidate_for(self, facts: ElementFacts, node: Node | None) -> Candidate:
        """Returns the candidate for a DOM element, whose snapshot node is `node` if it has one.

        An element that the snapshot leaves out is described by its tag and its text alone.
        """
        if found := next((c for c in self.candidates if c.node is node), None):
            return found
        wrappers = [c for c in self.candidates if c.role == "generic" and c.name == facts.text]
        for wrapper in wrappers[:_MAX_WRAPPERS]:
            if (await read_facts(wrapper.locator)).key == facts.key:
                return wrapper
        return self.candidate_by_tag(facts)

    def candidate_by_tag(self, facts: ElementFacts) -> Candidate:
        """Describes an element as one that the snapshot leaves out."""
        return Candidate(self, Node("generic"), facts.tag, facts.text)

    def _make_candidate(self, node: Node) -> Candidate:
        role = "textbox" if node.editable and node.role not in FIELDS else node.role
        role = "clickable" if role == "generic" and node.clickable else role
        if node.name or role in FIELDS:
            return Candidate(self, node, role, node.name or self.page_index.label_of(node))
        return Candidate(
            self, node, role, text_of(node) if node.interactive or not node.children else ""
        )
