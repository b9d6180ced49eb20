"""Works out whether a request to an origin was caused by the agent, or by that origin's own pages.

A paused request does not say. Its Origin and Referer cannot be forged, but a page can leave them
out, so this also follows which document each frame holds and which one asked. In doubt, it says no.
"""

from dataclasses import dataclass

from playwright.async_api import CDPSession

from pilothouse.base.concurrency import ChangeSignal
from pilothouse.base.origins import BLANK, OPAQUE, is_site, origin_of
from pilothouse.browser.cdp_channel import Message
from pilothouse.browser.session_browser import SessionBrowser
from pilothouse.browser.targets import NO_BODIES, Command, Target, TargetWatcher, has_documents

_REPORT_SECONDS = 3  # a page reports a request when its running script ends
_REQUESTS_KEPT = 2000


@dataclass
class _FrameInfo:
    """Holds what is known of a frame or a worker."""

    group: str  # shared by the frames of the tabs that can navigate each other
    parent: str | None = None
    opener: str | None = None
    origin: str | None = None  # an empty document is its maker's
    asked_for: str | None = None  # where a page has asked it to go since it last moved
    is_service_worker: bool = False


class Initiators:
    """Follows one session's frames and requests, to tell who caused each request."""

    def __init__(self, session: SessionBrowser, cdp: CDPSession) -> None:
        self.watcher = TargetWatcher(session, cdp, self._commands, self._note)
        self._session = session
        self._frames: dict[str, _FrameInfo] = {}
        self._senders: dict[str, set[str]] = {}  # by the Network domain's request id
        self._own: dict[str, str] = {}  # the origin of each own request, by the Fetch domain's id
        self._opening: str | None = None  # the frame that has asked for a new tab
        self._reported = ChangeSignal()

    async def is_own(self, paused: Message) -> bool:
        """Says whether the agent, or the requested origin itself, caused a request.

        `paused` is a `Fetch.requestPaused` event. A redirect counts as caused by the origin that
        sent it.
        """
        origin = origin_of(paused["request"]["url"])
        await self.watcher.settled()
        if earlier := paused.get("redirectedRequestId"):
            own = self._own.pop(earlier, None) == origin
        elif paused["resourceType"] == "Document":
            own = self._is_own_navigation(paused, origin)
        else:
            own = await self._is_own_load(paused, origin)
        if own:
            self._own[paused["requestId"]] = origin
            _trim(self._own)
        return own

    def _is_own_navigation(self, paused: Message, origin: str) -> bool:
        request, id = paused["request"], paused["frameId"]
        if not (frame := self._frames.get(id)):
            return False
        named, plain = _named_origins(request), request["method"] == "GET"
        if plain and self._agent_is_navigating(id) and frame.asked_for != request["url"]:
            return True
        if named - {OPAQUE, origin}:
            return False
        if frame.parent:
            return self._origins_above(frame.parent if origin in named else id) == {origin}
        if origin in named or (plain and frame.asked_for is None):
            return True
        requester = frame if frame.origin else self._frames.get(frame.opener or "")
        related = (
            each for each in self._frames.values() if requester and each.group == requester.group
        )
        return {each.origin for each in related} - {None} == {origin}

    async def _is_own_load(self, paused: Message, origin: str) -> bool:
        named, id = _named_origins(paused["request"]), paused.get("frameId", "")
        if named - {OPAQUE, origin}:
            return False
        if named == {origin} and self._origins_above(id) == {origin}:
            return True
        if (frame := self._frames.get(id)) and frame.is_service_worker:
            # It may be passing on the request of any page.
            sites = {each.origin for each in self._frames.values() if is_site(each.origin or "")}
            others = sites - {origin}
            moving = any(self._agent_is_navigating(tab.target_id) for tab in self._session.tabs)
            return frame.origin == origin and (not others or (moving and not named))
        if not (network_id := paused.get("networkId")):
            return self._origins_above(id) == {origin}  # the browser's own, such as a manifest
        await self._reported.wait_until(lambda: network_id in self._senders, _REPORT_SECONDS)
        return self._senders.get(network_id) == {origin}

    def _agent_is_navigating(self, id: str) -> bool:
        """Says whether the agent has sent this tab elsewhere and no response has come yet.

        After the first response, a request could come from the new page.
        """
        return any(t.target_id == id and t.leaving and not t.response for t in self._session.tabs)

    def _origins_above(self, id: str | None) -> set[str]:
        """Returns the origins of a frame and of all the frames that contain it."""
        origins: set[str] = set()
        while id:
            if not (frame := self._frames.get(id)):
                return origins | {OPAQUE}
            origins |= {frame.origin} if frame.origin else set()
            id = frame.parent or (None if frame.origin else frame.opener)
        return origins

    def _commands(self, target: Target, _: bool) -> list[Command]:
        id = target["targetId"]
        frame = self._add(id, target.get("parentFrameId"))
        if target["type"] == "page":
            frame.opener = target.get("openerFrameId") or target.get("openerId") or self._opening
            frame.asked_for, self._opening = "" if frame.opener else None, None
            if target["canAccessOpener"] and frame.opener in self._frames:
                frame.group = self._frames[frame.opener].group
        if has_documents(target):
            return [("Page.enable", {}), ("Page.getFrameTree", {}), ("Network.enable", NO_BODIES)]
        frame.origin = origin_of(target["url"])
        frame.is_service_worker = target["type"] == "service_worker"
        return [("Network.enable", NO_BODIES)]

    def _note(self, target: Target, method: str, event: Message) -> None:
        frame = self._frames.get(event.get("frameId", ""))
        match method:
            case "Network.requestWillBeSent":
                self._note_request(target, event)
            case "Page.getFrameTree":
                self._note_tree(event["frameTree"])
            case "Page.frameAttached":
                self._add(event["frameId"], event["parentFrameId"])
            case "Page.frameNavigated":
                self._drop_children(event["frame"]["id"])
                self._note_document(event["frame"]).asked_for = None
            case "Page.frameDetached" if event["reason"] == "remove":
                self._drop(event["frameId"])
            case "Target.detachedFromTarget" if target["type"] != "iframe":
                self._drop(target["targetId"])
            case "Page.frameRequestedNavigation" if frame and event["disposition"] == "currentTab":
                frame.asked_for = event["url"].partition("#")[0]
            case "Page.frameRequestedNavigation":
                self._opening = event["frameId"]
            case "Page.frameStartedNavigating" if frame and "history" in event["navigationType"]:
                frame.asked_for = frame.asked_for or ""

    def _note_request(self, target: Target, event: Message) -> None:
        senders = self._origins_above(event.get("frameId") or target["targetId"])
        # A page that is being left has already lost its frame to the next.
        senders |= {origin_of(event["documentURL"])} - {BLANK}
        if redirect := event.get("redirectResponse"):
            senders.add(origin_of(redirect["url"]))
        self._senders.setdefault(event["requestId"], set()).update(senders)
        _trim(self._senders)
        self._reported.notify()

    def _note_tree(self, tree: Message) -> None:
        self._note_document(tree["frame"])
        for child in tree.get("childFrames", []):
            self._note_tree(child)

    def _note_document(self, described: Message) -> _FrameInfo:
        frame = self._add(described["id"], described.get("parentId"))
        if (origin := origin_of(described["url"])) != BLANK:
            frame.origin = origin
        return frame

    def _add(self, id: str, parent: str | None) -> _FrameInfo:
        group = self._frames[parent].group if parent in self._frames else id
        return self._frames.setdefault(id, _FrameInfo(group, parent))

    def _drop(self, id: str) -> None:
        self._frames.pop(id, None)
        self._drop_children(id)

    def _drop_children(self, id: str) -> None:
        for child in [each for each, frame in self._frames.items() if frame.parent == id]:
            self._drop(child)


def _named_origins(request: Message) -> set[str]:
    values = (v for name, v in request["headers"].items() if name.lower() in ("origin", "referer"))
    return {OPAQUE if value == OPAQUE else origin_of(value) for value in values if value}


def _trim(requests: dict[str, str] | dict[str, set[str]]) -> None:
    if len(requests) > _REQUESTS_KEPT:
        del requests[next(iter(requests))]
