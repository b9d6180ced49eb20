"""Issues and resolves refs.

Each names one node in one document, with its role, name and container. None is reused.
"""

import re
from contextlib import suppress
from typing import NamedTuple

from playwright.async_api import Error, Locator

from pilothouse.base.failures import REFRESH_REFS, Category, Failure, NextAction
from pilothouse.browser.errors import answered_within
from pilothouse.browser.scripts import script
from pilothouse.browser.snapshot.containers import Container, Containers, PagePosition
from pilothouse.browser.snapshot.node import Node
from pilothouse.browser.snapshot.tree import read_tree
from pilothouse.browser.tab import Tab

REF = re.compile(r"(?:@|ref=)?(e\d+)")
KEPT = 50_000
_CONTAINER = "row, item or dialog around"


class RefTarget(NamedTuple):
    """Identifies the node that a ref stands for."""

    tab: str
    document: int
    key: str
    role: str
    name: str

    def is_replaced_in(self, tab: Tab) -> bool:
        """Says whether the tab has loaded another document in place of this node's."""
        return self.tab == tab.id and self.document != tab.document


class Refs:
    """Keeps one session's refs."""

    def __init__(self) -> None:
        self._issued = 0
        self._targets: dict[str, RefTarget] = {}
        self._refs: dict[RefTarget, str] = {}
        self._contexts: dict[str, tuple[Container, PagePosition]] = {}
        # Most refs are never used, so the latest snapshot's are described only when asked for.
        self._latest: dict[str, tuple[Containers, Node]] = {}

    def bind(self, tab: Tab, root: Node, nodes: list[Node]) -> dict[Node, str]:
        """Gives each node that has a key a ref. A node that has not changed keeps its ref."""
        containers = Containers(root, tab.page.url)
        if len(self._targets) > KEPT:
            self.invalidate()
        bound, latest = {}, {}
        for node in nodes:
            if node.key:
                ref_target = RefTarget(tab.id, tab.document, node.key, node.role, node.name)
                ref = self._refs.get(ref_target)
                if not ref or _change(containers, node, *self._context_of(ref)):
                    self._issued += 1
                    ref = self._refs[ref_target] = f"e{self._issued}"
                    self._targets[ref] = ref_target
                bound[node], latest[ref] = ref, (containers, node)
        # The last tree is dropped, so keep what its other refs need, unless their page has gone.
        for ref in self._latest.keys() - latest.keys():
            if not self._targets[ref].is_replaced_in(tab):
                self._contexts[ref] = self._context_of(ref)
        self._latest = latest
        return bound

    def _context_of(self, ref: str) -> tuple[Container, PagePosition]:
        if ref not in self._latest:
            return self._contexts[ref]
        containers, node = self._latest[ref]
        return containers.of(node), containers.position_of(node)

    def describe(self, target: str) -> str | None:
        """Returns the role and name behind a ref, since its number tells the operator nothing."""
        ref = REF.fullmatch(target.strip())
        ref_target = self._targets.get(ref[1]) if ref else None
        return f'{ref_target.role} "{ref_target.name}"'.removesuffix(' ""') if ref_target else None

    def invalidate(self) -> None:
        """Makes every ref that was issued so far stale."""
        self._targets.clear()
        self._refs.clear()
        self._contexts.clear()
        self._latest.clear()

    async def resolve(self, tab: Tab, ref: str) -> Locator:
        """Returns a locator for a ref. Raises a failure if its node or container has changed."""
        ref_target = self._targets.get(ref)
        if ref_target is None:
            issued = len(ref) < 12 and 0 < int(ref[1:]) <= self._issued
            raise _stale(ref, "the page has changed hands" if issued else "no snapshot gave it")
        if ref_target.tab != tab.id:
            raise Failure(
                Category.TAB_DRIFT,
                f"@{ref} belongs to tab {ref_target.tab}, but {tab.id} is active.",
                NextAction("return-to-tab", "Go back to the ref's tab.", ("tab", ref_target.tab)),
                REFRESH_REFS,
            )
        what = f'{ref_target.role} "{ref_target.name}"'
        replaced = _stale(ref, f"the page that held {what} has been replaced")
        if ref_target.is_replaced_in(tab):
            raise replaced
        container, position = self._context_of(ref)
        containers = Containers(await read_tree(tab.page), tab.page.url)
        node = containers.by_key.get(ref_target.key)
        if ref_target.is_replaced_in(tab):
            raise replaced
        if node is None:
            raise _stale(ref, f"{what} has been removed, hidden or renamed")
        if (node.role, node.name) != (ref_target.role, ref_target.name):
            raise _stale(ref, f'{what} is now {node.role} "{node.name}"')
        change = _change(containers, node, container, position)
        if change == _CONTAINER:
            changed = containers.changed_controls(node, container)
            edited = [control for control in changed if await _was_edited(tab, control)]
            change = "" if containers.is_explained_by_edits(edited, node, container) else change
        if change:
            raise _stale(ref, f"the {change} {what} has changed")
        return node.locate(tab.page)


def _change(
    containers: Containers, node: Node, container: Container, position: PagePosition
) -> str:
    """Names what has changed around a node, for a message. Returns "" if nothing has."""
    if containers.has_left(node, position):
        return "page around"
    if containers.leads_elsewhere(node, position):
        return "address of"
    return "" if containers.still_holds(node, container) else _CONTAINER


async def _was_edited(tab: Tab, control: Node) -> bool:
    """Says whether input, and not the page, gave a control its value.

    A row that was reused for another item has lost what was typed.
    """
    with suppress(Error), answered_within(1000):
        return bool(await control.locate(tab.page).evaluate(script("browser/js/was-edited.js")))
    return False


def _stale(ref: str, why: str) -> Failure:
    return Failure(Category.STALE_REF, f"@{ref} is stale: {why}. Nothing was done.", REFRESH_REFS)
