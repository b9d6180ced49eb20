"""Issues and resolves refs.

Each names one node in one document, with its role, name and container. None is reused.
"""

import re
import time
from collections import deque
from contextlib import suppress
from dataclasses import dataclass
from typing import NamedTuple

import anyio
from playwright.async_api import Error, Locator

from pilothouse.base.failures import REFRESH_REFS, Category, Failure, NextAction
from pilothouse.browser import page_world
from pilothouse.browser.errors import answered_within
from pilothouse.browser.scripts import script
from pilothouse.browser.snapshot.containers import Container, Containers, PagePosition
from pilothouse.browser.snapshot.countdowns import must_tick
from pilothouse.browser.snapshot.node import Node
from pilothouse.browser.snapshot.tree import read_around, read_tree
from pilothouse.browser.tab import Tab

REF = re.compile(r"(?:@|ref=)?(e\d+)")
KEPT = 50_000
_MOST_TREES = 50
_TICK_SECONDS, _POLL_SECONDS = 1.3, 0.1
_CONTAINER = "row, item or dialog around"


class RefTarget(NamedTuple):
    """Identifies the node that a ref stands for."""

    tab: str
    document: int
    key: str
    role: str
    name: str

    def __str__(self) -> str:
        return f'{self.role} "{self.name}"'

    def is_replaced_in(self, tab: Tab) -> bool:
        """Says whether the tab has loaded another document in place of this node's."""
        return self.tab == tab.id and self.document != tab.document


@dataclass(slots=True)
class _Origin:
    """Holds what was around a ref's node when it was last shown."""

    container: Container
    position: PagePosition
    keys: list[str]  # the node's own, and those of the frames around it


class _ShownTree(NamedTuple):
    """Holds a tree that refs were last shown from. Most are never used, and so not described."""

    containers: Containers
    nodes: dict[str, Node]  # by ref


class Refs:
    """Keeps one session's refs."""

    def __init__(self) -> None:
        self._issued = 0
        self._targets: dict[str, RefTarget] = {}
        self._refs: dict[RefTarget, str] = {}
        self._origins: dict[str, _Origin | _ShownTree] = {}
        self._trees = deque[_ShownTree]()

    def bind(self, tab: Tab, root: Node, nodes: list[Node]) -> dict[Node, str]:
        """Gives each node that has a key a ref. A node that has not changed keeps its ref."""
        if len(self._targets) > KEPT:
            self._forget_replaced(tab)
        containers = Containers(root, tab.page.url)
        bound, tree = {}, _ShownTree(containers, {})
        for node in nodes:
            if node.key:
                ref_target = RefTarget(tab.id, tab.document, node.key, node.role, node.name)
                ref = self._refs.get(ref_target)
                if not ref or _change(containers, node, origin := self._origin_of(ref)):
                    self._issued += 1
                    ref = self._refs[ref_target] = f"e{self._issued}"
                    self._targets[ref] = ref_target
                elif _must_tick(containers, node, origin.container):
                    bound[node] = ref  # as it was, so that `resolve` checks that it is a clock
                    continue
                bound[node], tree.nodes[ref], self._origins[ref] = ref, node, tree
        self._trees.append(tree)
        self._drop_old_trees(tab)
        return bound

    def _drop_old_trees(self, tab: Tab) -> None:
        """Frees old trees, and keeps what their refs need.

        That is slow for a large tree, so it waits until as many refs have been shown since.
        """
        while len(self._trees) > 1:
            oldest, *newer = self._trees
            is_outweighed = sum(len(each.nodes) for each in newer) >= len(oldest.nodes)
            if not is_outweighed and len(newer) < _MOST_TREES:
                return
            for ref in self._trees.popleft().nodes:
                if self._origins.get(ref) is oldest and self._targets[ref].is_replaced_in(tab):
                    del self._origins[ref]
                elif self._origins.get(ref) is oldest:
                    self._origins[ref] = self._origin_of(ref)

    def _forget_replaced(self, tab: Tab) -> None:
        """Forgets the refs of the tab's earlier documents, or all refs if that is not enough."""
        for ref, target in list(self._targets.items()):
            if target.is_replaced_in(tab):
                del self._targets[ref]
                self._refs.pop(target, None)
                self._origins.pop(ref, None)
        if len(self._targets) > KEPT:
            self.invalidate()

    def _origin_of(self, ref: str) -> _Origin:
        if isinstance(origin := self._origins[ref], _Origin):
            return origin
        containers, node = origin.containers, origin.nodes[ref]
        keys = [each.key for each in node.ancestors() if each.role == "iframe" and each.key]
        return _Origin(containers.of(node), containers.position_of(node), [str(node.key), *keys])

    def describe(self, target: str) -> str | None:
        """Returns the role and name behind a ref, since its number tells the operator nothing."""
        ref_target = self._target_of(target)
        return str(ref_target).removesuffix(' ""') if ref_target else None

    def key_of(self, target: str) -> str | None:
        """Returns the key of the node behind a ref."""
        ref_target = self._target_of(target)
        return ref_target and ref_target.key

    def _target_of(self, target: str) -> RefTarget | None:
        ref = REF.fullmatch(target.strip())
        return self._targets.get(ref[1]) if ref else None

    def invalidate(self) -> None:
        """Makes every ref that was issued so far stale."""
        self._targets.clear()
        self._refs.clear()
        self._origins.clear()
        self._trees.clear()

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
        replaced = _stale(ref, f"the page that held {ref_target} has been replaced")
        if ref_target.is_replaced_in(tab):
            raise replaced
        origin = self._origin_of(ref)
        was = origin.container
        # A part of the page can show that all is as it was. Only the whole shows that it is not.
        containers = await _read_part(tab, origin)
        has_holder = not was.holder or was.holder in containers.by_key
        if not has_holder or await _why_stale(tab, containers, ref_target, origin):
            containers = Containers(await read_tree(tab.page), tab.page.url)
            why = await _why_stale(tab, containers, ref_target, origin)
            if why and not ref_target.is_replaced_in(tab):
                node = containers.by_key.get(ref_target.key)
                if node and _must_tick(containers, node, was) and self._refs.get(ref_target) == ref:
                    del self._refs[ref_target]  # or the next snapshot would give it again
                raise _stale(ref, why)
        if ref_target.is_replaced_in(tab):
            raise replaced
        return containers.by_key[ref_target.key].locate(tab.page)


async def _why_stale(tab: Tab, containers: Containers, target: RefTarget, origin: _Origin) -> str:
    """Says why a tree does not have a ref's node as it was. Returns "" if it has."""
    if (node := containers.by_key.get(target.key)) is None:
        return f"{target} has been removed, hidden or renamed"
    if (node.role, node.name) != (target.role, target.name):
        return f'{target} is now {node.role} "{node.name}"'
    change = _change(containers, node, origin)
    if change == _CONTAINER:
        changed = containers.changed_controls(node, origin.container)
        edited = [control for control in changed if await _was_edited(tab, control)]
        change = "" if containers.is_explained_by_edits(edited, node, origin.container) else change
    elif not change and not await _is_explained_by_clock(tab, containers, node, origin):
        change = _CONTAINER
    return change and f"the {change} {target} has changed"


async def _read_part(tab: Tab, origin: _Origin) -> Containers:
    was = origin.container
    part = await read_around(tab.page, origin.keys, was.holder, whole=was.is_read_in_full)
    return Containers(part, tab.page.url)


def _must_tick(containers: Containers, node: Node, was: Container) -> bool:
    return bool(was.words) and must_tick(" ".join(was.words), containers.text_around(node, was))


async def _is_explained_by_clock(
    tab: Tab, containers: Containers, node: Node, origin: _Origin
) -> bool:
    """Says whether a time in a container, if it has changed, goes on changing as a clock does.

    Another record's time of day may differ by just as much.
    """
    was = origin.container
    if not _must_tick(containers, node, was):
        return True
    text = containers.text_around(node, was)
    end = time.monotonic() + _TICK_SECONDS
    while time.monotonic() < end:
        await anyio.sleep(_POLL_SECONDS)
        later = await _read_part(tab, origin)
        if (same := later.by_key.get(str(node.key))) and later.text_around(same, was) != text:
            return later.still_holds(same, was)
    return False


def _change(containers: Containers, node: Node, origin: _Origin) -> str:
    """Names what has changed around a node, for a message. Returns "" if nothing has."""
    if containers.has_left(node, origin.position):
        return "page around"
    if containers.leads_elsewhere(node, origin.position):
        return "address of"
    return "" if containers.still_holds(node, origin.container) else _CONTAINER


async def _was_edited(tab: Tab, control: Node) -> bool:
    """Says whether input, and not the page, gave a control its value.

    A row that was reused for another item has lost what was typed.
    """
    with suppress(Error), answered_within(1000):
        return bool(
            await page_world.evaluate(control.locate(tab.page), script("browser/js/was-edited.js"))
        )
    return False


def _stale(ref: str, why: str) -> Failure:
    return Failure(Category.STALE_REF, f"@{ref} is stale: {why}. Nothing was done.", REFRESH_REFS)
