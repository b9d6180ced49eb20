"""Refs: each names one node in one document, with its role, name and record. None is reused."""

import re
from dataclasses import dataclass

from playwright.async_api import Locator

from pilothouse.browser.tab import Tab
from pilothouse.failures import REFRESH_REFS, Category, Failure, NextAction
from pilothouse.snapshots.records import Record, Records
from pilothouse.snapshots.tree import Node, read_tree

REF = re.compile(r"(?:@|ref=)?(e\d+)")
KEPT = 50_000


@dataclass(frozen=True, slots=True)
class Binding:
    tab: str
    document: tuple[int, float]  # the tab's, and the frame's
    key: str
    role: str
    name: str
    record: Record


class Refs:
    def __init__(self) -> None:
        self._issued = 0
        self._bindings: dict[str, Binding] = {}
        self._refs: dict[Binding, str] = {}

    def bind(self, tab: Tab, root: Node, nodes: list[Node]) -> dict[Node, str]:
        """A node that has not changed keeps the ref that it had."""
        records = Records(root)
        if len(self._refs) > KEPT:
            self.void()
        bound = {}
        for node in nodes:
            if node.key:
                document, record = (tab.document, node.frame_document), records.of(node)
                binding = Binding(tab.id, document, node.key, node.role, node.name, record)
                if binding not in self._refs:
                    self._issued += 1
                    self._refs[binding] = f"e{self._issued}"
                    self._bindings[self._refs[binding]] = binding
                bound[node] = self._refs[binding]
        return bound

    def describe(self, target: str) -> str | None:
        """What a ref stands for, since its number tells the operator nothing."""
        ref = REF.fullmatch(target.strip())
        binding = self._bindings.get(ref[1]) if ref else None
        return f'{binding.role} "{binding.name}"'.removesuffix(' ""') if binding else None

    def void(self) -> None:
        self._bindings.clear()
        self._refs.clear()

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
        records = Records(await read_tree(tab.page))
        node = records.by_key.get(binding.key)
        what = f'{binding.role} "{binding.name}"'
        if binding.document != (tab.document, node.frame_document if node else binding.document[1]):
            raise _stale(ref, f"the page that held {what} has been replaced")
        if node is None:
            raise _stale(ref, f"{what} has been removed, hidden or renamed")
        if (node.role, node.name) != (binding.role, binding.name):
            raise _stale(ref, f'{what} is now {node.role} "{node.name}"')
        if not records.still_holds(node, binding.record):
            raise _stale(ref, f"the row or item around {what} has changed")
        return node.locate(tab.page)


def _stale(ref: str, why: str) -> Failure:
    return Failure(Category.STALE_REF, f"@{ref} is stale: {why}. Nothing was done.", REFRESH_REFS)
