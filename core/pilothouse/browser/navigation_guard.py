"""Stops requests before they are sent, however a page came to make them, and adds `--headers`.

Playwright's routes do not see redirects, so this listens on the browser's own CDP target. It pauses
every document, and other requests only where a blocklist or `--headers` could concern them.
"""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

import anyio
from playwright.async_api import CDPSession, Error

from pilothouse.base.concurrency import spawn
from pilothouse.base.failures import Failure
from pilothouse.base.origins import Blocklist, OriginPattern, is_site, origin_of
from pilothouse.browser.connections import ConnectionFilter, delay_worker
from pilothouse.browser.initiators import Initiators
from pilothouse.browser.options import LaunchOptions
from pilothouse.browser.owner import PageRequest
from pilothouse.browser.session_browser import SessionBrowser
from pilothouse.browser.targets import INDEPENDENT_WORKERS

# What a tab sends as it closes comes after its end, and no event says when the last has come.
_UNLOAD_SECONDS = 1


@dataclass
class _Controls:
    """What is in force for one session."""

    headers: dict[str, dict[str, str]] = field(default_factory=dict)  # by origin
    initiators: Initiators | None = None
    connections: ConnectionFilter | None = None
    offline: bool = False
    reported: set[str] = field(default_factory=set)  # origins that the agent knows are stopped
    may_report: bool = True  # once for each call, or adverts would crowd out the other notices
    changing: anyio.Lock = field(default_factory=lambda: anyio.Lock(fast_acquire=True))

    @property
    def blocklist(self) -> Blocklist:
        return self.connections.blocklist if self.connections else Blocklist()

    def enforces(self, blocklist: Blocklist) -> bool:
        stale = self.connections and self.connections.offline != self.offline
        return blocklist == self.blocklist and not stale


class NavigationGuard:
    def __init__(
        self,
        cdp: CDPSession,
        options: LaunchOptions,
        sessions: list[SessionBrowser],
        *,
        guest: bool,
    ) -> None:
        """As a `guest`, it lets the pages of the browser's other users pass."""
        self._guest = guest
        self._cdp = cdp
        self._options = options
        self._sessions = sessions
        self._own_addresses: list[OriginPattern] = []
        self._patterns: list[dict[str, str]] = []
        self._choosing = anyio.Lock(fast_acquire=True)

    async def raise_(self) -> None:
        self._cdp.on("Fetch.requestPaused", self._on_paused)
        await self._choose_requests()

    async def enforce(
        self, session: SessionBrowser, blocklist: Callable[[], Blocklist], own: list[OriginPattern]
    ) -> None:
        """Sends nothing unless the blocklist or Pilothouse's `own` addresses have changed."""
        controls, self._own_addresses = session.fitting(_Controls), own
        async with controls.changing:
            if session in self._sessions and not controls.enforces(wanted := blocklist()):
                new = ConnectionFilter(session, self._cdp, wanted, offline=controls.offline)
                old, controls.connections = controls.connections, new
                try:
                    await self._choose_requests()
                    await new.start()
                except BaseException:
                    old, controls.connections = new, old  # so that the next call tries again
                    raise
                finally:
                    if old:
                        with anyio.move_on_after(2, shield=True):
                            await old.close()
                controls.reported.clear()
        await self._choose_requests()

    def note_offline(self, session: SessionBrowser, offline: bool) -> None:
        session.fitting(_Controls).offline = offline

    def begin_call(self, session: SessionBrowser) -> None:
        session.fitting(_Controls).may_report = True

    async def scope_headers(
        self, session: SessionBrowser, origin: str, headers: dict[str, str]
    ) -> None:
        """Each hop of a redirect passes here anew, so no other origin ever gets them."""
        controls = session.fitting(_Controls)
        controls.headers.pop(origin, None)
        if headers:
            if not controls.initiators:
                controls.initiators = Initiators(session, self._cdp)
                await controls.initiators.watcher.start()
            controls.headers[origin] = headers
        await self._choose_requests()

    async def outlast_tabs(self, session: SessionBrowser) -> None:
        """Keeps a blocklist in force while closed tabs unload, in a browser that lives on."""
        if session.options.attached and session.fitting(_Controls).blocklist.blocked:
            await anyio.sleep(_UNLOAD_SECONDS)

    async def release(self, session: SessionBrowser) -> None:
        """For a session that has ended."""
        controls = session.fitting(_Controls)
        async with controls.changing:
            if controls.connections and session.options.attached:  # its pages live on
                lifted = ConnectionFilter(session, self._cdp, Blocklist(), offline=False)
                with suppress(Error):
                    await lifted.start()
                await lifted.close()
            if controls.connections:
                await controls.connections.close()
            if controls.initiators:
                await controls.initiators.watcher.close()
        with suppress(Error):
            await self._choose_requests()

    async def _choose_requests(self) -> None:
        async with self._choosing:
            if (patterns := self._wanted_patterns()) != self._patterns:
                self._patterns = []
                await self._cdp.send("Fetch.enable", {"patterns": patterns})
                self._patterns = patterns

    def _wanted_patterns(self) -> list[dict[str, str]]:
        controls = [session.fitting(_Controls) for session in self._sessions]
        blocked = [pattern for each in controls for pattern in each.blocklist.blocked]
        urls = {"file:*", *map(_glob, [*blocked, *self._own_addresses])}
        urls.update(f"{origin}/*" for each in controls for origin in each.headers)
        if self._options.allowed_domains:
            urls = {"*"}
        types = ["Document", *["Other"] * bool(blocked)]  # a worker's script is of the second
        return [
            *({"resourceType": each} for each in types),
            *({"urlPattern": url} for url in sorted(urls)),
        ]

    def _on_paused(self, event: dict[str, Any]) -> None:
        spawn(self._examine(event))

    async def _examine(self, event: dict[str, Any]) -> None:
        request = {"requestId": event["requestId"]}
        continued = False
        try:
            with suppress(Error):  # the tab may be gone by now
                if event.keys() & {"responseStatusCode", "responseErrorReason"}:
                    await delay_worker(self._cdp, event)
                    continued = True
                elif await self._admits(event):
                    changes = await self._added_headers(event)
                    if await self._is_for_filtered_worker(event):
                        changes["interceptResponse"] = True
                    await self._cdp.send("Fetch.continueRequest", request | changes)
                    continued = True
        finally:
            if not continued:
                # Unlike the other reasons, "Aborted" leaves the current page in place.
                reason = "Aborted" if event["resourceType"] == "Document" else "BlockedByClient"
                with suppress(Error):
                    await self._cdp.send("Fetch.failRequest", request | {"errorReason": reason})

    async def _is_for_filtered_worker(self, event: dict[str, Any]) -> bool:
        if event["resourceType"] == "Other":
            for session in list(self._sessions):
                connections = session.fitting(_Controls).connections
                if connections and await connections.prepare_shared_worker(event):
                    return True
        return False

    async def _added_headers(self, event: dict[str, Any]) -> dict[str, Any]:
        origin = origin_of(event["request"]["url"])
        scoped = [each for each in self._sessions if origin in each.fitting(_Controls).headers]
        if not scoped:
            return {}
        frame = event.get("frameId", "")
        owner, is_tab = await self._owner(frame)
        if owner not in scoped:
            return {}
        assert owner
        controls = owner.fitting(_Controls)
        if not (controls.initiators and await controls.initiators.is_own(event)):
            if is_tab and event["resourceType"] == "Document":
                owner.host.notify(
                    f"The --headers were left off a navigation to {origin}, "
                    "since another site may have caused it."
                )
            return {}
        pairs = [*event["request"]["headers"].items(), *controls.headers.get(origin, {}).items()]
        by_name = {name.lower(): {"name": name, "value": value} for name, value in pairs}
        return {"headers": list(by_name.values())}

    async def _admits(self, event: dict[str, Any]) -> bool:
        request, frame = event["request"], event.get("frameId", "")
        url = request["url"] + request.get("urlFragment", "")
        document = event["resourceType"] == "Document"
        page_request = PageRequest(url, request["method"], None, document)
        is_load = not (document or url.startswith("file:"))
        if is_load and (not is_site(origin_of(url)) or self._all_admit(page_request)):
            return self._options.allows(url)  # whoever it belongs to
        owner, is_tab = await self._owner(frame)
        if is_tab and document:
            page_request = PageRequest(url, request["method"], frame)
        if owner:
            admitted = owner.admits(page_request)
            if not (admitted or document):
                _report(owner, page_request)
            return admitted
        if self._guest and (is_tab or self._is_bystanders(frame)):
            return True
        # A frame that cannot be traced may load only what every session may.
        return self._all_admit(page_request)

    def _all_admit(self, page_request: PageRequest) -> bool:
        return all(session.check_request(page_request) is None for session in self._sessions)

    def _is_bystanders(self, frame: str) -> bool:
        return any(tab.has_frame(frame) for each in self._sessions for tab in each.bystanders)

    async def _owner(self, frame: str) -> tuple[SessionBrowser | None, bool]:
        """The session, and whether the frame is a whole tab or a worker that outlives tabs."""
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
        return next(iter(owners), None), target["type"] in ("page", *INDEPENDENT_WORKERS)


def _report(session: SessionBrowser, page_request: PageRequest) -> None:
    controls, origin = session.fitting(_Controls), origin_of(page_request.url)
    is_news = controls.may_report and origin not in controls.reported and is_site(origin)
    if is_news and isinstance(refusal := session.check_request(page_request), Failure):
        controls.may_report = False
        controls.reported.add(origin)
        session.host.notify(
            f"The page's request to {origin} was stopped. {refusal.message} "
            "`network requests` lists all that were."
        )


def _glob(pattern: OriginPattern) -> str:
    """It matches more URLs than the pattern does: a user name may come first, and a dot after."""
    port = "" if pattern.port in ("*", "80", "443") else f":{pattern.port}/*"
    return "file:*" if pattern.scheme == "file" else f"*{pattern.host.lstrip('*.')}*{port}"
