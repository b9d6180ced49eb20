"""A page's accessibility tree, with private field values already masked."""

import asyncio
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import urljoin

from playwright.async_api import Error, Locator, Page
from playwright.async_api import TimeoutError as PlaywrightTimeout

from pilothouse.browser.handles import Handles
from pilothouse.browser.scripts import QUICK_LABELS, on_all_fields, script
from pilothouse.redaction import MASK

FIELDS = frozenset({"textbox", "searchbox", "spinbutton", "combobox"})
CONTROLS = FIELDS | {
    *("button", "link", "checkbox", "radio", "switch", "slider", "listbox", "option"),
    *("tab", "treeitem", "menuitem", "menuitemcheckbox", "menuitemradio"),
}
STATES = ("level", "checked", "pressed", "expanded", "selected", "disabled", "required", "invalid")
_STATES, _EDITABLE = frozenset(STATES), FIELDS - {"combobox"}
# Each of these costs a round trip to the page.
_EXTRAS_LIMIT = 20
_PATIENCE_MS = (250, 1000, 4000)
_UNMARKED = '[contenteditable]:not([contenteditable="false"], [role]), summary'


@dataclass(eq=False, slots=True)
class Node:
    role: str
    name: str = ""
    text: str = ""  # a field's value, or the text that is the node's only child
    key: str | None = None  # stands for one DOM node in one document
    states: dict[str, Any] = field(default_factory=dict)
    frame_document: float = 0  # in an iframe, whose next document uses the same keys again
    url: str | None = None
    box: dict[str, float] | None = None
    clickable: bool = False
    editable: bool = False
    unread: bool = False  # an iframe whose document did not answer
    parent: "Node | None" = None
    children: list["Node"] = field(default_factory=list)
    locator: Locator | None = None  # only if Playwright has no ref for it

    @property
    def interactive(self) -> bool:
        return self.role in CONTROLS or self.clickable or self.editable

    def walk(self) -> Iterator["Node"]:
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
        return self.locator or page.get_by_ref(str(self.key))


async def read_tree(page: Page, *, boxes: bool = False) -> Node:
    """Always the whole page: Playwright's refs resolve against the latest snapshot only."""
    _, unmarked = await asyncio.gather(_quicken(page), _unmarked_controls(page))
    root = await _capture(page, page, boxes)
    nodes = list(root.walk())
    for node in nodes:
        if node.key in unmarked:
            node.editable, node.clickable = unmarked[node.key], not unmarked[node.key]
    await _date_frames(page, nodes)
    await _key_untouchable(page, nodes)
    await _mask_private(page, nodes)
    return root


async def keys_within(scope: Locator) -> set[str]:
    """Call `read_tree` afterwards, to bring the other refs back."""
    return {node.key for node in (await _capture(scope.page, scope)).walk() if node.key}


async def _capture(page: Page, scope: Page | Locator, boxes: bool = False) -> Node:
    """Playwright waits out its whole timeout for a lazy or hanging frame, then leaves it empty."""
    unloaded = 0
    for frame in (each for each in page.frames if not each.url):
        with Handles() as handles, suppress(Error):
            unloaded += await handles.hold(await frame.frame_element()).is_visible()
    for patience in _PATIENCE_MS if unloaded else ():
        with suppress(PlaywrightTimeout):
            raw = await scope.aria_snapshot_json(mode="ai", boxes=boxes, timeout=patience)
            root = _build(raw, page.url)
            if sum(node.unread for node in root.walk()) <= unloaded:
                return root
    return _build(await scope.aria_snapshot_json(mode="ai", boxes=boxes), page.url)


def _build(snapshot: list[Any], url: str) -> Node:
    root = Node("document")
    stack = [(root, snapshot, url)]
    while stack:
        parent, children, base = stack.pop()
        for raw in children:
            if isinstance(raw, str):
                parent.children.append(Node("text", text=raw, parent=parent))
                continue
            node = Node(
                raw["role"],
                raw.get("name", ""),
                str(raw.get("text", "")),
                raw.get("ref"),
                {} if _STATES.isdisjoint(raw) else {s: raw[s] for s in STATES if s in raw},
                box=raw.get("box"),
                clickable=raw.get("cursor") == "pointer",
                editable=raw["role"] in _EDITABLE,
                unread=raw["role"] == "iframe" and "ref" in raw and "baseURI" not in raw,
                parent=parent,
            )
            if "url" in raw:
                with suppress(ValueError):
                    node.url = urljoin(base, raw["url"])
            parent.children.append(node)
            if "children" in raw:
                stack.append((node, raw["children"], raw.get("baseURI", base)))
    return root


async def _quicken(page: Page) -> None:
    with suppress(Error):  # a context that we did not make does not know the engine
        await page.locator(f"{QUICK_LABELS}=").count()


async def _unmarked_controls(page: Page) -> dict[str, bool]:
    """Editors and disclosure triangles, which have no role in the tree; true for editors."""
    found: dict[str, bool] = {}
    controls = page.locator(_UNMARKED).filter(visible=True)
    if not await controls.count():  # which is much cheaper than the next question
        return found
    editors = await controls.evaluate_all("all => all.map(each => each.isContentEditable)")
    for index, editor in enumerate(editors[:_EXTRAS_LIMIT]):
        with suppress(Error):
            top = await controls.nth(index).aria_snapshot_json(mode="ai", depth=1, timeout=500)
            if top and "ref" in top[0]:
                found[top[0]["ref"]] = editor
    return found


async def _date_frames(page: Page, nodes: list[Node]) -> None:
    for frame in (node for node in nodes if node.role == "iframe"):
        inside = list(frame.walk())[1:]
        if sample := next((node for node in inside if node.key), None):
            with suppress(Error):
                born = await sample.locate(page).evaluate("performance.timeOrigin", timeout=1000)
                for node in inside:
                    node.frame_document = born


async def _key_untouchable(page: Page, nodes: list[Node]) -> None:
    """Playwright gives no ref to what a pointer cannot hit, such as a checkbox behind its label."""
    alike: dict[tuple[Any, str], list[Node]] = defaultdict(list)
    for node in nodes:
        if node.role in CONTROLS and node.role != "option":
            alike[node.role, node.name].append(node)
    lacking = [(kind, group) for kind, group in alike.items() if not all(n.key for n in group)]
    for (role, name), group in lacking[:_EXTRAS_LIMIT]:
        locator = page.get_by_role(role, name=name, exact=True)
        keys = await locator.evaluate_all(script("node-keys"))
        if len(keys) == len(group):
            for index, node in enumerate(group):
                if not node.key:
                    node.key, node.locator = keys[index], locator.nth(index)


async def _mask_private(page: Page, nodes: list[Node]) -> None:
    filled = [node for node in nodes if node.role in FIELDS and node.text]
    if not filled:
        return
    values: set[str] = set()
    for frame in page.frames:
        if frame.url:  # a frame that has not loaded yet never answers
            with suppress(Error):
                values.update(await frame.evaluate(on_all_fields("private-values")))
    for node in filled:
        if node.text in values and await _is_private(page, node):
            # A cell or label that holds the field is named after the field's value.
            siblings = node.parent.children if node.parent else []
            for holder in (*node.ancestors(), *(s for s in siblings if "checked" in s.states)):
                holder.name = holder.name.replace(node.text, MASK)
            node.text = MASK


async def _is_private(page: Page, node: Node) -> bool:
    """Another field may hold the same short value, and is left alone."""
    if node.key:
        with suppress(Error):
            # Not evaluate_all, which finds nothing by a ref.
            source = f"field => ({script('private-values')})([field])"
            return bool(await node.locate(page).evaluate(source, timeout=1000))
    return True
