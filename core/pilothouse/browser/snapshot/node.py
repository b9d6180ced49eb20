"""Defines a node of a page's accessibility tree."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import takewhile
from typing import Any, Literal

from playwright.async_api import Frame, Locator, Page

from pilothouse.browser import locators

FIELDS = frozenset({"textbox", "searchbox", "spinbutton", "combobox"})
CONTROLS = FIELDS | {
    *("button", "link", "checkbox", "radio", "switch", "slider", "listbox", "option"),
    *("tab", "treeitem", "menuitem", "menuitemcheckbox", "menuitemradio"),
}


@dataclass(eq=False, slots=True)
class Node:
    """Holds one element or text of the tree, as the reader reported it."""

    role: str
    name: str = ""
    text: str = ""  # a field's value, or the text that is the node's only child
    key: str | None = None  # stands for one DOM node in one document, with its role and name
    states: dict[str, Any] = field(default_factory=dict)
    url: str | None = None
    box: dict[str, float] | None = None
    clickable: bool = False
    only_listens: bool = False  # clickable by a listener, with no cursor of its own to show it
    editable: bool = False
    unread: bool = False  # an iframe whose document did not answer
    marked: bool = False  # a field or an editor that the page did not confirm as public
    within: bool = False  # the element that the reading was asked to mark
    hint: str = ""  # for a control with no name: what its tooltip, icon or id says of it
    choices: str = ""  # for a combobox that is a search field: those that are drawn beside it
    modal: bool = False  # a dialog that blocks the rest of its document
    behind_modal: bool = False
    inert: bool = False  # a control that the page has put out of use
    unseen: bool = False  # an iframe that nobody can see
    embedded: bool = False  # an iframe that is an object or an embed, which no locator can enter
    frame: Frame | None = None  # the frame of one that is embedded
    row_place: str = ""  # the same for all parts of a grid's row, as with pinned columns
    spanned_before: int = 0  # the columns right before a cell that other cells span
    hidden_characters: int = 0  # on the root: how much text was left out, as nobody can see it
    # In a reading of changes: how it differs from what the agent was last shown.
    change: Literal["", "new", "changed"] = ""
    goes_on: bool = False  # on the root: the page is large, and only its beginning was read
    refusal: str = ""  # why the browser would not send the form that this field is in
    parent: "Node | None" = None
    children: list["Node"] = field(default_factory=list)

    @property
    def interactive(self) -> bool:
        return self.role in CONTROLS or self.clickable or self.editable

    def walk(self) -> Iterator["Node"]:
        """Yields this node and all below it, in document order."""
        stack = [self]
        while stack:
            node = stack.pop()
            yield node
            if node.children:
                stack += node.children[::-1]

    def ancestors(self) -> Iterator["Node"]:
        node = self.parent
        while node:
            yield node
            node = node.parent

    def locate(self, page: Page) -> Locator:
        """Returns a locator for the node's element, through any iframes around it."""
        owners = [each for each in self.ancestors() if each.role == "iframe"]
        frames = [str(each.key) for each in takewhile(lambda each: not each.frame, owners)]
        start = next((each.frame for each in owners if each.frame), None)
        return locators.locate(page, str(self.key), frames[::-1], start)
