"""What a CDP client learns of the time in which a person had the helm, or a task ran.

Only the events without which it would lose track of tabs, frames and scripts' contexts are kept
for it. The rest are dropped, because no mask could find a password in a stream of keystrokes.
"""

import json
from collections.abc import Hashable
from typing import Any

from pilothouse.base.origins import BLANK, is_site, origin_of
from pilothouse.browser.cdp_channel import Channel, Message
from pilothouse.sessions.session import Session

WITHHELD = "This is withheld, because a person or a task had the session."
_STRUCTURE = {
    *("Target.attachedToTarget", "Target.detachedFromTarget", "Target.targetCrashed"),
    *("Target.targetCreated", "Target.targetDestroyed", "Target.targetInfoChanged"),
    *("Inspector.detached", "Inspector.targetCrashed", "Inspector.workerScriptLoaded"),
    *("Page.frameAttached", "Page.frameDetached", "Page.frameNavigated", "Page.lifecycleEvent"),
    *("Page.frameStartedLoading", "Page.frameStoppedLoading", "Page.navigatedWithinDocument"),
    *("Page.domContentEventFired", "Page.loadEventFired", "DOM.documentUpdated"),
    *("Page.javascriptDialogOpening", "Page.javascriptDialogClosed"),
    *("Runtime.executionContextCreated", "Runtime.executionContextDestroyed"),
    "Runtime.executionContextsCleared",
}
# Of a request from before the take-over, so that the client does not wait for it for ever.
_REQUEST_ENDS = ("Network.responseReceived", "Network.loadingFinished", "Network.loadingFailed")
# Chromium replays these from its own store to whoever enables their domain.
_DATED = ("Runtime.consoleAPICalled", "Runtime.exceptionThrown", "Log.entryAdded")
_UNDATED = ("Console.messageAdded", "Audits.issueAdded")
_ID_BYTES = 100


class TakeoverFilter:
    def __init__(self, session: Session, channel: Channel) -> None:
        self._session = session
        self._channel = channel
        self._kept: dict[Hashable, tuple[Message, int]] = {}
        self._kept_bytes = 0
        self._hidden: set[str] = set()  # requests that began behind it
        self._unreadable: set[str] = set()  # those, and the ones that were answered behind it

    @property
    def size(self) -> int:
        return self._kept_bytes + len(self._unreadable) * _ID_BYTES

    def catch(self, event: Message) -> None:
        """An event that came while a person had the helm."""
        method, params = event["method"], event.get("params", {})
        self._unstall(event)
        if method == "Network.requestWillBeSent":
            self._hidden.add(params["requestId"])
        if method == "Network.requestWillBeSent" or method in _REQUEST_ENDS:
            self._unreadable.add(params["requestId"])
            if params["requestId"] not in self._hidden:
                self.keep(event)
        elif method == "Page.javascriptDialogClosed":
            if not self._discard((event.get("sessionId"), "Page.javascriptDialogOpening", None)):
                self.keep(event)
        elif method in _STRUCTURE:
            self.keep(event, _subject(event))

    def keep(self, message: Message, subject: Hashable = None) -> None:
        """It replaces an earlier message on the same `subject`."""
        subject, size = subject or object(), len(json.dumps(message))
        self._discard(subject)
        self._kept[subject] = message, size
        self._kept_bytes += size

    def lift(self) -> list[Message]:
        browser = self._session.browser
        tabs = browser.tabs if browser else []
        shown = {frame.url for tab in tabs for frame in tab.page.frames}
        messages = [message for message, _ in self._kept.values()]
        self._kept, self._kept_bytes = {}, 0
        for message in messages:
            if message.get("method") in _STRUCTURE:
                params = message.get("params", {})
                for part in (params, params.get("frame", {}), params.get("targetInfo", {})):
                    self._scrub(part, shown)
        return messages

    def passes(self, event: Message) -> bool:
        """Whether an event that came at another time says nothing of a take-over."""
        method, params = event["method"], event.get("params", {})
        private_until = self._session.private_until
        if method in _DATED:
            return bool(params.get("entry", params)["timestamp"] > private_until * 1000)
        if method in _UNDATED:
            return not private_until
        if params.get("networkId", params.get("requestId")) in self._hidden:
            self._unstall(event)
            return False
        return True

    def withholds(self, params: Message) -> bool:
        """A request's id is easy to guess, and a document's is even told as its `loaderId`."""
        return str(params.get("requestId")) in self._unreadable

    def _discard(self, subject: Hashable) -> bool:
        _, size = self._kept.pop(subject, (None, 0))
        self._kept_bytes -= size
        return bool(size)

    def _unstall(self, event: Message) -> None:
        """The page would wait for the client, and the person with it."""
        source, params = event.get("sessionId"), event.get("params", {})
        request = {"requestId": params.get("requestId")}
        match event["method"]:
            case "Target.attachedToTarget" if params["waitingForDebugger"]:
                params["waitingForDebugger"] = False
                self._channel.tell(params["sessionId"], "Runtime.runIfWaitingForDebugger", {})
            case "Fetch.requestPaused":
                self._channel.tell(source, "Fetch.continueRequest", request)
            case "Fetch.authRequired":
                answer = {"authChallengeResponse": {"response": "Default"}}
                self._channel.tell(source, "Fetch.continueWithAuth", request | answer)
            case "Debugger.paused":
                self._channel.tell(source, "Debugger.resume", {})
            case "Page.screencastFrame":
                frame = {"sessionId": params["sessionId"]}
                self._channel.tell(source, "Page.screencastFrameAck", frame)

    def _scrub(self, part: dict[str, Any], shown: set[str]) -> None:
        """Where the pages are now is told, as it is to the agent. Of the way there, the sites."""
        redactor = self._session.redactor
        if url := part.get("url"):
            whole = url + part.pop("urlFragment", "")
            part["url"] = redactor.text(whole) if whole in shown else _site_of(url)
        if part.get("unreachableUrl"):
            part["unreachableUrl"] = _site_of(part["unreachableUrl"])
        for key in part.keys() & {"title", "userInput", "defaultPrompt"}:
            part[key] = ""
        if "message" in part:
            part["message"] = redactor.text(part["message"])


def late_answer(method: str, answer: Message) -> Message:
    """For a command that was still running when a person began to act. It may say that it ended."""
    result = answer.get("result")
    if not result or method == "Page.navigate":
        return answer
    value = result.get("result")
    if isinstance(value, dict) and "exceptionDetails" not in result:
        if "objectId" in value:
            handle = {key: value[key] for key in ("type", "subtype", "objectId") if key in value}
            return answer | {"result": {"result": handle}}
        if value.get("type") in ("boolean", "undefined"):
            return answer
    return refusal(answer, WITHHELD)


def refusal(command: Message, why: str) -> Message:
    return addressed(command) | {"error": {"code": -32000, "message": why}}


def addressed(command: Message) -> Message:
    return {key: command[key] for key in ("id", "sessionId") if key in command}


def _subject(event: Message) -> Hashable:
    """For the events of which only the last counts: a page may change its URL at every key."""
    method, params = event["method"], event.get("params", {})
    match method:
        case "Page.navigatedWithinDocument":
            return event.get("sessionId"), method, params["frameId"]
        case "Target.targetInfoChanged":
            return event.get("sessionId"), method, params["targetInfo"]["targetId"]
        case "Page.javascriptDialogOpening":
            return event.get("sessionId"), method, None
    return None


def _site_of(url: str) -> str:
    return f"{origin}/" if is_site(origin := origin_of(url)) else BLANK
