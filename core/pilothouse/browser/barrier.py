"""Stops documents before they are requested, however the page came to ask for them.

Playwright's routes do not see redirects, so this listens on the browser's own CDP target.
"""

from contextlib import suppress
from typing import Any

from playwright.async_api import CDPSession, Error

from pilothouse.browser.browsing import Browsing, Passage
from pilothouse.browser.launch import LaunchOptions
from pilothouse.concurrency import spawn
from pilothouse.origins import origin_of


class _SiteHeaders(dict[str, dict[str, str]]):
    """What `--headers` adds to one session's requests, by origin."""


class Barrier:
    def __init__(
        self, cdp: CDPSession, options: LaunchOptions, sessions: list[Browsing], *, guest: bool
    ) -> None:
        """As a `guest`, it lets the pages of the browser's other users pass."""
        self._guest = guest
        self._cdp = cdp
        self._options = options
        self._sessions = sessions

    async def raise_(self) -> None:
        self._cdp.on("Fetch.requestPaused", self._on_paused)
        await self._choose_requests()

    async def scope_headers(self, session: Browsing, origin: str, headers: dict[str, str]) -> None:
        """Each hop of a redirect passes here anew, so no other origin ever gets them."""
        session.fitting(_SiteHeaders)[origin] = headers
        await self._choose_requests()

    async def _choose_requests(self) -> None:
        origins = {origin for each in self._sessions for origin in each.fitting(_SiteHeaders)}
        urls = ["file:*", *(f"{origin}/*" for origin in origins)]
        if self._options.allowed_domains:
            urls = ["*"]
        patterns = [{"resourceType": "Document"}, *({"urlPattern": url} for url in urls)]
        await self._cdp.send("Fetch.enable", {"patterns": patterns})

    def _on_paused(self, event: dict[str, Any]) -> None:
        spawn(self._examine(event))

    async def _examine(self, event: dict[str, Any]) -> None:
        request = {"requestId": event["requestId"]}
        continued = False
        try:
            with suppress(Error):  # the tab may be gone by now
                if await self._admits(event):
                    changes = await self._added_headers(event)
                    await self._cdp.send("Fetch.continueRequest", request | changes)
                    continued = True
        finally:
            if not continued:
                with suppress(Error):
                    # Unlike the other reasons, this one leaves the current page in place.
                    await self._cdp.send("Fetch.failRequest", request | {"errorReason": "Aborted"})

    async def _added_headers(self, event: dict[str, Any]) -> dict[str, Any]:
        origin = origin_of(event["request"]["url"])
        if not any(origin in session.fitting(_SiteHeaders) for session in self._sessions):
            return {}
        owner, _ = await self._owner(event.get("frameId", ""))
        if not (owner and (added := owner.fitting(_SiteHeaders).get(origin))):
            return {}
        pairs = [*event["request"]["headers"].items(), *added.items()]
        by_name = {name.lower(): {"name": name, "value": value} for name, value in pairs}
        return {"headers": list(by_name.values())}

    async def _admits(self, event: dict[str, Any]) -> bool:
        request, frame = event["request"], event.get("frameId", "")
        url = request["url"] + request.get("urlFragment", "")
        if event["resourceType"] != "Document" and not url.startswith("file:"):
            return self._options.allows(url)
        owner, is_tab = await self._owner(frame)
        document = event["resourceType"] == "Document"
        passage = Passage(url, request["method"], frame if is_tab and document else None, document)
        if owner:
            return owner.admits(passage)
        if self._guest and (is_tab or self._is_bystanders(frame)):
            return True
        # A frame that cannot be traced may load only what every session may.
        return all(session.checkpoint(passage) is None for session in self._sessions)

    def _is_bystanders(self, frame: str) -> bool:
        return any(tab.has_frame(frame) for each in self._sessions for tab in each.bystanders)

    async def _owner(self, frame: str) -> tuple[Browsing | None, bool]:
        for session in self._sessions:
            for tab in session.tabs:
                if tab.has_frame(frame):
                    return session, frame == tab.target_id
        if self._is_bystanders(frame):
            return None, False
        try:
            # A popup asks for its document before Playwright announces it.
            reply = await self._cdp.send("Target.getTargetInfo", {"targetId": frame})
        except Error:
            return None, False
        target = reply["targetInfo"]
        owners = [each for each in list(self._sessions) if await each.holds(target, self._cdp)]
        return next(iter(owners), None), target["type"] == "page"
