"""Looks for an element by its role, label or text, in the page and in the frames that it shows."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import reduce
from typing import Any

import anyio
from playwright.async_api import Error, Frame, Locator

from pilothouse.browser import isolated_world, locators
from pilothouse.browser.handles import Handles
from pilothouse.browser.scripts import script
from pilothouse.browser.snapshot.node import Node
from pilothouse.browser.snapshot.tree import read_tree
from pilothouse.browser.spelled_values import hiding_spelled_values
from pilothouse.pipeline.verbs.targets import ambiguous
from pilothouse.sessions.session import Session

WAYS: dict[str, Callable[[Frame, Any, str | None, bool], Locator]] = {
    "role": lambda frame, role, name, exact: frame.get_by_role(role, name=name, exact=exact),
    "text": lambda frame, text, _, exact: frame.get_by_text(text, exact=exact),
    "label": lambda frame, text, _, exact: frame.get_by_label(text, exact=exact),
    "placeholder": lambda frame, text, _, exact: frame.get_by_placeholder(text, exact=exact),
    "alt": lambda frame, text, _, exact: frame.get_by_alt_text(text, exact=exact),
    "title": lambda frame, text, _, exact: frame.get_by_title(text, exact=exact),
    "testid": lambda frame, id, _name, _exact: frame.get_by_test_id(id),
}
_FRAME_SECONDS = 2
_MOST_NODES = 100  # so many are refused whatever else matches


@dataclass(frozen=True)
class ElementQuery:
    """Says what a `find` step looks for."""

    session: Session
    way: str  # a key of `WAYS`
    subject: str
    name: str | None
    exact: bool

    def __str__(self) -> str:
        return f'{self.subject} "{self.name}"' if self.name else f'{self.way} "{self.subject}"'

    async def run(self) -> Locator:
        """Returns the locator of the element that a person would mean, if it can be told.

        Otherwise the locator matches none or several. The page comes before its frames, so that no
        advertisement can take a click that was meant for the page.
        """
        top = self.session.require_tab().frame
        nodes = await self._nodes() if self.way == "role" else []

        def matches(frame: Frame, exact: bool) -> Locator:
            # Playwright's names are not always the snapshot's, and it sees no closed shadow root.
            keys = [str(each.key) for each in nodes if self._has_name(each, exact)][:_MOST_NODES]
            known = (locators.locate_in(frame, key) for key in keys)
            return reduce(Locator.or_, known, WAYS[self.way](frame, self.subject, self.name, exact))

        loose, strict = matches(top, self.exact), matches(top, True)
        if top.child_frames and not await locators.usable(loose).count():
            frames = await _shown_frames(top)
            for exact in (True, self.exact):
                found = await _with_matches([locators.usable(matches(f, exact)) for f in frames])
                if len(found) > 1:
                    raise await ambiguous(found, str(self))
                if found:
                    return found[0]
        usable = [locators.usable(loose), locators.usable(strict)]
        for locator in (loose, *usable, loose.filter(visible=True), strict.filter(visible=True)):
            if (count := await locator.count()) == 1 or (locator is loose and not count):
                return locator
        return loose

    async def _nodes(self) -> list[Node]:
        """Lists the nodes that have the role in a snapshot."""
        tab = self.session.require_tab()
        async with hiding_spelled_values(tab, self.session.private):
            root = await read_tree(tab.page)
        return [node for node in root.walk() if node.role == self.subject and node.key]

    def _has_name(self, node: Node, exact: bool) -> bool:
        wanted = " ".join((self.name or "").split())
        return not wanted or (node.name == wanted if exact else wanted.lower() in node.name.lower())


async def _shown_frames(parent: Frame) -> list[Frame]:
    """Lists the frames below one that a person could use."""
    shown = []
    is_usable = script("browser/js/lib/usable.js", "isUsable")
    for frame in [each for each in parent.child_frames if each.url]:  # any other never answers
        with suppress(Error), anyio.move_on_after(_FRAME_SECONDS), Handles() as handles:
            if await isolated_world.evaluate(handles.hold(await frame.frame_element()), is_usable):
                shown.append(frame)
    return [*shown, *[inner for frame in shown for inner in await _shown_frames(frame)]]


async def _with_matches(candidates: list[Locator]) -> list[Locator]:
    found = []
    for locator in candidates:
        with suppress(Error), anyio.move_on_after(_FRAME_SECONDS):
            if await locator.count():
                found.append(locator)
    return found
