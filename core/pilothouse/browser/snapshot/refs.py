"""Refs: each names one node in one document, with its role, name and record. None is reused."""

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
_RECORD = "row, item or dialog around"


class RefTarget(NamedTuple):
    tab: str
    document: int
    key: str
    role: str
    name: str

    def is_outlived_by(self, tab: Tab) -> bool:
        return self.tab == tab.id and self.document != tab.document


class Refs:
    def __init__(self) -> None:
        self._issued = 0
        self._bindings: dict[str, RefTarget] = {}
        self._refs: dict[RefTarget, str] = {}
        self._surroundings: dict[str, tuple[Container, PagePosition]] = {}
        # Most refs are never used, so the latest snapshot's are described only when asked for.
        self._latest: dict[str, tuple[Containers, Node]] = {}

    def bind(self, tab: Tab, root: Node, nodes: list[Node]) -> dict[Node, str]:
        """A node that has not changed keeps the ref that it had."""
        records = Containers(root, tab.page.url)
        if len(self._bindings) > KEPT:
            self.void()
        bound, latest = {}, {}
        for node in nodes:
            if node.key:
                binding = RefTarget(tab.id, tab.document, node.key, node.role, node.name)
                ref = self._refs.get(binding)
                if not ref or _change(records, node, *self._surroundings_of(ref)):
                    self._issued += 1
                    ref = self._refs[binding] = f"e{self._issued}"
                    self._bindings[ref] = binding
                bound[node], latest[ref] = ref, (records, node)
        # The last tree is let go. What its remaining refs need of it is kept, if their page is.
        for ref in self._latest.keys() - latest.keys():
            if not self._bindings[ref].is_outlived_by(tab):
                self._surroundings[ref] = self._surroundings_of(ref)
        self._latest = latest
        return bound

    def _surroundings_of(self, ref: str) -> tuple[Container, PagePosition]:
        if ref not in self._latest:
            return self._surroundings[ref]
        records, node = self._latest[ref]
        return records.of(node), records.place_of(node)

    def describe(self, target: str) -> str | None:
        """What a ref stands for, since its number tells the operator nothing."""
        ref = REF.fullmatch(target.strip())
        binding = self._bindings.get(ref[1]) if ref else None
        return f'{binding.role} "{binding.name}"'.removesuffix(' ""') if binding else None

    def void(self) -> None:
        self._bindings.clear()
        self._refs.clear()
        self._surroundings.clear()
        self._latest.clear()

    async def resolve(self, tab: Tab, ref: str) -> Locator:
        binding = self._bindings.get(ref)
        if binding is None:
            issued = len(ref) < 12 and 0 < int(ref[1:]) <= self._issued
            raise _stale(ref, "the page has changed hands" if issued else "no snapshot gave it")
        if binding.tab != tab.id:
            raise Failure(
                Category.TAB_DRIFT,
                f"@{ref} belongs to tab {binding.tab}, but {tab.id} is active.",
                NextAction("return-to-tab", "Go back to the ref's tab.", ("tab", binding.tab)),
                REFRESH_REFS,
            )
        what = f'{binding.role} "{binding.name}"'
        replaced = _stale(ref, f"the page that held {what} has been replaced")
        if binding.is_outlived_by(tab):
            raise replaced
        record, place = self._surroundings_of(ref)
        records = Containers(await read_tree(tab.page), tab.page.url)
        node = records.by_key.get(binding.key)
        if binding.is_outlived_by(tab):
            raise replaced
        if node is None:
            raise _stale(ref, f"{what} has been removed, hidden or renamed")
        if (node.role, node.name) != (binding.role, binding.name):
            raise _stale(ref, f'{what} is now {node.role} "{node.name}"')
        change = _change(records, node, record, place)
        if change == _RECORD:
            reset = records.reset_controls(node, record)
            edited = [control for control in reset if await _was_edited(tab, control)]
            change = "" if records.follows_from(edited, node, record) else change
        if change:
            raise _stale(ref, f"the {change} {what} has changed")
        return node.locate(tab.page)


def _change(records: Containers, node: Node, record: Container, place: PagePosition) -> str:
    if records.has_left(node, place):
        return "page around"
    if records.leads_elsewhere(node, place):
        return "address of"
    return "" if records.still_holds(node, record) else _RECORD


async def _was_edited(tab: Tab, control: Node) -> bool:
    """By input, and not by the page: a row that went to another record has lost what was typed."""
    with suppress(Error), answered_within(1000):
        return bool(await control.locate(tab.page).evaluate(script("browser/js/was-edited.js")))
    return False


def _stale(ref: str, why: str) -> Failure:
    return Failure(Category.STALE_REF, f"@{ref} is stale: {why}. Nothing was done.", REFRESH_REFS)
