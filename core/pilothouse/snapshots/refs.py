"""Refs: each names one node in one document, with its role, name and record. None is reused."""

import re
from contextlib import suppress
from dataclasses import dataclass

from playwright.async_api import Error, Locator

from pilothouse.browser.scripts import script
from pilothouse.browser.tab import Tab
from pilothouse.failures import REFRESH_REFS, Category, Failure, NextAction
from pilothouse.snapshots.records import Place, Record, Records
from pilothouse.snapshots.tree import Node, read_tree

REF = re.compile(r"(?:@|ref=)?(e\d+)")
KEPT = 50_000
_RECORD = "row, item or dialog around"


@dataclass(frozen=True, slots=True)
class Binding:
    tab: str
    document: tuple[int, float]  # the tab's, and the frame's
    key: str
    role: str
    name: str


class Refs:
    def __init__(self) -> None:
        self._issued = 0
        self._bindings: dict[str, Binding] = {}
        self._refs: dict[Binding, str] = {}
        self._surroundings: dict[str, tuple[Record, Place]] = {}

    def bind(self, tab: Tab, root: Node, nodes: list[Node]) -> dict[Node, str]:
        """A node that has not changed keeps the ref that it had."""
        records = Records(root, tab.page.url)
        if len(self._bindings) > KEPT:
            self.void()
        bound = {}
        for node in nodes:
            if node.key:
                document = (tab.document, node.frame_document)
                binding = Binding(tab.id, document, node.key, node.role, node.name)
                known = self._refs.get(binding)
                if not known or _change(records, node, *self._surroundings[known]):
                    self._issued += 1
                    self._refs[binding] = f"e{self._issued}"
                    self._bindings[self._refs[binding]] = binding
                bound[node] = self._refs[binding]
                self._surroundings[bound[node]] = records.of(node), records.place_of(node)
        return bound

    def describe(self, target: str) -> str | None:
        """What a ref stands for, since its number tells the operator nothing."""
        ref = REF.fullmatch(target.strip())
        binding = self._bindings.get(ref[1]) if ref else None
        return f'{binding.role} "{binding.name}"'.removesuffix(' ""') if binding else None

    def void(self) -> None:
        self._bindings.clear()
        self._refs.clear()
        self._surroundings.clear()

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
        record, place = self._surroundings[ref]
        records = Records(await read_tree(tab.page), tab.page.url)
        node = records.by_key.get(binding.key)
        what = f'{binding.role} "{binding.name}"'
        if binding.document != (tab.document, node.frame_document if node else binding.document[1]):
            raise _stale(ref, f"the page that held {what} has been replaced")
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


def _change(records: Records, node: Node, record: Record, place: Place) -> str:
    if records.has_left(node, place):
        return "page around"
    if records.leads_elsewhere(node, place):
        return "address of"
    return "" if records.still_holds(node, record) else _RECORD


async def _was_edited(tab: Tab, control: Node) -> bool:
    """By input, and not by the page: a row that went to another record has lost what was typed."""
    with suppress(Error):
        return bool(await control.locate(tab.page).evaluate(script("was-edited"), timeout=1000))
    return False


def _stale(ref: str, why: str) -> Failure:
    return Failure(Category.STALE_REF, f"@{ref} is stale: {why}. Nothing was done.", REFRESH_REFS)
