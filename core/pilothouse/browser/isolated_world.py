"""Runs our JavaScript where the page's own scripts can neither see nor change it.

Each document has one such world. Playwright evaluates only in the page's own, so this goes through
CDP. Arguments and results are JSON, and an argument may also be a handle of the same document.
"""

import asyncio
import json
import secrets
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from playwright.async_api import CDPSession, ElementHandle, Error, Frame, Locator, Page

from pilothouse.base.concurrency import spawn
from pilothouse.base.failures import upstream_error
from pilothouse.browser import errors, locators
from pilothouse.browser.scripts import call_script, script
from pilothouse.browser.tab import Tab

_WORLD = f"Object.assign(globalThis, {{ [{script('browser/js/lib/private.js', 'ISOLATED')}]: 1 }})"
_GONE = "The element is not attached to the page."


@dataclass(eq=False)
class IsolatedHandle:
    """Refers to an object in the isolated world of one document, and ends with that document."""

    cdp: CDPSession
    object_id: str
    frame: Frame | None = None  # not known for a frame that was entered by its id
    id_in_page: str | None = None  # of the same node in the page's world, once that is needed
    # By source, the functions that have been called on it there: None, or the id of a kept copy.
    functions_in_page: dict[str, str | None] = field(default_factory=dict, repr=False)

    async def evaluate(self, function: str, argument: Any = None) -> Any:
        """Calls `function(object, argument)`, and returns its result."""
        return (await self._call(function, argument, by_value=True)).get("value")

    async def evaluate_handle(self, function: str, argument: Any = None) -> "IsolatedHandle":
        """Calls `function(object, argument)`, which must return an object, and refers to that."""
        if handle := await self.find_handle(function, argument):
            return handle
        raise Error(_GONE)

    async def find_handle(self, function: str, argument: Any = None) -> "IsolatedHandle | None":
        """Works as `evaluate_handle` does, for a function that may return null."""
        found = (await self._call(function, argument, by_value=False)).get("objectId")
        return IsolatedHandle(self.cdp, found, self.frame) if found else None

    async def locator(self) -> Locator:
        """Returns a locator that stays on this very element, for Playwright's own actions."""
        assert self.frame
        key = secrets.token_hex(8)
        await self.evaluate(script("browser/js/give-key.js"), key)
        return locators.locate_in(self.frame, key)

    async def frame_id(self) -> str | None:
        """Returns the id of the frame that this element shows, if any."""
        described = await self.cdp.send("DOM.describeNode", {"objectId": self.object_id})
        frame_id: str | None = described["node"].get("frameId")
        return frame_id

    async def content_frame(self) -> Frame | None:
        """Returns the frame that this element shows, if any."""
        if not (self.frame and self.frame.child_frames and await self.frame_id()):
            return None
        for owner in await (await self.locator()).element_handles():
            try:
                return await owner.content_frame()
            finally:
                spawn(_dispose(owner))
        raise Error(_GONE)

    async def dispose(self) -> None:
        for object_id in filter(
            None, (self.object_id, self.id_in_page, *self.functions_in_page.values())
        ):
            await self.cdp.send("Runtime.releaseObject", {"objectId": object_id})

    async def _call(self, function: str, argument: Any, *, by_value: bool) -> dict[str, Any]:
        is_handle = isinstance(argument, IsolatedHandle)
        request = {
            "objectId": self.object_id,
            "functionDeclaration": f"function (given) {{ return ({function})(this, given) }}",
            "arguments": [{"objectId": argument.object_id} if is_handle else {"value": argument}],
            "awaitPromise": True,
            "returnByValue": by_value,
        }
        reply = await self.cdp.send("Runtime.callFunctionOn", request)
        if "exceptionDetails" in reply:
            # What a promise has rejected with comes by value, which leaves nothing of an error.
            text = reply["exceptionDetails"]["text"].removeprefix("Uncaught (in promise) ")
            raise Error(reply["result"].get("description", text).partition("\n")[0])
        return dict(reply["result"])


Element = Locator | ElementHandle | IsolatedHandle


async def evaluate(subject: Page | Frame | Element, function: str, argument: Any = None) -> Any:
    """Calls `function(element, argument)`, or `function(argument)` in a page or a frame."""
    return await _run(subject, "evaluate", function, argument)


async def evaluate_handle(
    subject: Page | Frame | Element, function: str = "it => it", argument: Any = None
) -> IsolatedHandle:
    """Works as `evaluate` does, but returns a handle to the object that the function returns."""
    handle: IsolatedHandle = await _run(subject, "evaluate_handle", function, argument)
    return handle


async def _run(subject: Page | Frame | Element, method: str, function: str, argument: Any) -> Any:
    if isinstance(subject, IsolatedHandle):
        return await getattr(subject, method)(function, argument)
    if isinstance(subject, Page | Frame):
        frame = subject.main_frame if isinstance(subject, Page) else subject
        source = f"(_, given) => ({function})(given)"
    else:
        frame, key = await locators.frame_and_key(subject)
        on_key = call_script("browser/js/run-on-key.js", f"({function})", json.dumps(_GONE))
        # A source that never changes is compiled only once. A handle cannot be put in a list.
        if isinstance(argument, IsolatedHandle):
            source = f"(_, given) => {on_key}([{json.dumps(key)}, given])"
        else:
            source, argument = f"(_, given) => {on_key}(given)", [key, argument]
    worlds = worlds_of(frame.page)
    try:
        return await getattr(await worlds.of(frame), method)(source, argument)
    except Error as error:
        if not errors.is_of_past_document(error):
            raise
    worlds.forget(frame)
    return await getattr(await worlds.of(frame), method)(source, argument)


class Worlds:
    """Keeps the isolated worlds of one page's frames, and the CDP sessions that reach them."""

    def __init__(self, page: Page) -> None:
        self._page = page
        # A page is a target, and so is each frame that another process draws. By the frame's id.
        self._targets: dict[str, CDPSession] = {}
        self._top: tuple[CDPSession, str] | None = None
        self._attaching = asyncio.Lock()
        self._entered: dict[Frame, IsolatedHandle] = {}
        page.on("framedetached", self.forget)

    async def of(self, frame: Frame) -> IsolatedHandle:
        """Returns the global object of a frame's world. It may be that of an earlier document."""
        if world := self._entered.get(frame):
            return world
        if frame.parent_frame is None:
            world = await self.enter_top()
        else:
            owner = await frame.frame_element()
            try:
                world = await self.enter_frame(await evaluate_handle(owner))
            finally:
                spawn(_dispose(owner))
        if world is None:
            raise Error("The frame was detached.")
        world.frame, self._entered[frame] = frame, world
        return world

    def forget(self, frame: Frame) -> None:
        self._entered.pop(frame, None)

    async def top_target(self) -> tuple[CDPSession, str]:
        """Returns the CDP session that reaches the top frame, and that frame's id."""
        if not self._top:
            async with self._attaching:
                self._top = self._top or await _attach(self._page.main_frame)
        return self._top

    async def enter_top(self) -> IsolatedHandle:
        """Returns the global object of the world in the page's current document."""
        world = self._entered[self._page.main_frame] = await _enter(*await self.top_target())
        world.frame = self._page.main_frame
        return world

    async def enter_frame(self, owner: IsolatedHandle) -> IsolatedHandle | None:
        """Enters the frame that an element shows, in whichever process draws it.

        It disposes of `owner`.
        """
        frame_id = await owner.frame_id()
        await owner.dispose()
        if not frame_id:
            return None
        with suppress(Error):
            return await _enter(owner.cdp, frame_id)
        async with self._attaching:
            if frame_id not in self._targets:
                await asyncio.gather(*map(self._attach_if_target, self._page.frames[1:]))
        cdp = self._targets.get(frame_id)
        return await _enter(cdp, frame_id) if cdp else None

    async def _attach_if_target(self, frame: Frame) -> None:
        with suppress(Error):  # most frames are no target
            cdp, frame_id = await _attach(frame)
            if self._targets.setdefault(frame_id, cdp) is cdp:
                cdp.on("close", lambda _: self._detached(frame_id))
            else:
                spawn(cdp.detach())  # which waits for a frame that hangs

    def _detached(self, frame_id: str) -> None:
        cdp = self._targets.pop(frame_id, None)
        self._entered = {f: world for f, world in self._entered.items() if world.cdp is not cdp}


def worlds_of(page: Page) -> Worlds:
    """Returns a page's worlds.

    They are kept on the page: a CDP session refers back to it, so a weak table would never free
    them.
    """
    if "pilothouse_worlds" not in vars(page):
        vars(page)["pilothouse_worlds"] = Worlds(page)
    worlds: Worlds = vars(page)["pilothouse_worlds"]
    return worlds


async def _dispose(handle: ElementHandle) -> None:
    with suppress(Error):
        await handle.dispose()


async def _attach(frame: Frame) -> tuple[CDPSession, str]:
    cdp = await frame.page.context.new_cdp_session(frame)
    return cdp, (await cdp.send("Target.getTargetInfo"))["targetInfo"]["targetId"]


async def _enter(cdp: CDPSession, frame_id: str) -> IsolatedHandle:
    request = {"contextId": await isolated_context(cdp, frame_id), "expression": _WORLD}
    return IsolatedHandle(cdp, result_of(await cdp.send("Runtime.evaluate", request))["objectId"])


async def isolated_context(cdp: CDPSession, frame_id: str) -> Any:
    """Returns the id of the execution context of our isolated world in a frame."""
    world = await cdp.send(
        "Page.createIsolatedWorld", {"frameId": frame_id, "worldName": "pilothouse"}
    )
    return world["executionContextId"]


async def evaluate_isolated(tab: Tab, frame_id: str, function: str, argument: Any = None) -> Any:
    """Calls a JavaScript function in a frame's isolated world, and returns its result."""
    reply = await tab.cdp.send(
        "Runtime.callFunctionOn",
        {
            "executionContextId": await isolated_context(tab.cdp, frame_id),
            "functionDeclaration": function,
            "arguments": [{"value": argument}],
            "awaitPromise": True,
            "returnByValue": True,
        },
    )
    return result_of(reply).get("value")


def result_of(reply: dict[str, Any]) -> dict[str, Any]:
    """Returns the remote object in a `Runtime` reply. Raises a failure if the script threw."""
    if "exceptionDetails" in reply:
        cause = reply["result"].get("description", "").partition("\n")[0]
        raise upstream_error(f"The page could not be examined: {cause}")
    return dict(reply["result"])
