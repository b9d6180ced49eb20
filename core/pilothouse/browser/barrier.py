"""Stops documents before they are requested, however the page came to ask for them.

Playwright's routes do not see redirects, so this listens on the browser's own CDP target.
"""

from contextlib import suppress
from typing import Any

from playwright.async_api import CDPSession, Error

from pilothouse.browser.browsing import Browsing, Passage
from pilothouse.browser.launch import LaunchOptions
from pilothouse.concurrency import spawn


class Barrier:
    def __init__(self, cdp: CDPSession, options: LaunchOptions, sessions: list[Browsing]) -> None:
        self._cdp = cdp
        self._options = options
        self._sessions = sessions

    async def raise_(self) -> None:
        self._cdp.on("Fetch.requestPaused", lambda event: spawn(self._examine(event)))
        patterns = [{"resourceType": "Document"}, {"urlPattern": "file:*"}]
        everything = [{"urlPattern": "*"}]
        await self._cdp.send(
            "Fetch.enable", {"patterns": everything if self._options.allowed_domains else patterns}
        )

    async def _examine(self, event: dict[str, Any]) -> None:
        request = {"requestId": event["requestId"]}
        admitted = False
        try:
            admitted = await self._admits(event)
        finally:
            with suppress(Error):  # the tab may be gone by now
                if admitted:
                    await self._cdp.send("Fetch.continueRequest", request)
                else:
                    # Unlike the other reasons, this one leaves the current page in place.
                    await self._cdp.send("Fetch.failRequest", request | {"errorReason": "Aborted"})

    async def _admits(self, event: dict[str, Any]) -> bool:
        request, frame = event["request"], event.get("frameId", "")
        url = request["url"] + request.get("urlFragment", "")
        if event["resourceType"] != "Document" and not url.startswith("file:"):
            return self._options.allows(url)
        owner, is_tab = await self._owner(frame)
        top = is_tab and event["resourceType"] == "Document"
        passage = Passage(url, request["method"], frame if top else None)
        if owner:
            return owner.admits(passage)
        # A frame that cannot be traced may load only what every session may.
        return all(session.checkpoint(passage) is None for session in self._sessions)

    async def _owner(self, frame: str) -> tuple[Browsing | None, bool]:
        for session in self._sessions:
            for tab in session.tabs:
                if frame == tab.target_id or frame in tab.frame_ids:
                    return session, frame == tab.target_id
        try:
            # A popup asks for its document before Playwright announces it.
            reply = await self._cdp.send("Target.getTargetInfo", {"targetId": frame})
        except Error:
            return None, False
        target = reply["targetInfo"]
        owners = (s for s in self._sessions if s.context_id == target.get("browserContextId"))
        return next(owners, None), target["type"] == "page"
