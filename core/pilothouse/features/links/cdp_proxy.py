"""Carries one outside client's CDP messages, and holds them while a person or a task acts."""

import asyncio
import json
from collections import deque
from collections.abc import Awaitable, Callable
from contextlib import suppress

import anyio
from playwright.async_api import Error

from pilothouse.base.concurrency import ChangeSignal
from pilothouse.base.failures import Failure, policy_blocked
from pilothouse.browser.cdp_channel import Channel, Message
from pilothouse.features.links.cdp_filter import (
    WITHHELD,
    TakeoverFilter,
    error_reply,
    filter_late_answer,
    reply_ids,
)
from pilothouse.features.links.cdp_policy import IGNORED, CdpCommandPolicy
from pilothouse.features.links.cdp_scripts import ClientScripts
from pilothouse.features.links.cdp_tabs import TabFollower
from pilothouse.sessions.helm import Helm
from pilothouse.sessions.session import Session, Viewer

BUFFER_MEGABYTES = 128
_MESSAGE_BYTES = 200  # what a message costs to keep, beyond its text
_GRACE_SECONDS = 1  # for the commands that are running when the helm is taken
_SETTLE_SECONDS = 0.3  # for the events that are on their way when the helm is given back
_NORMAL, _BAD_DATA, _TOO_BIG = 1000, 1007, 1009

CloseFrame = tuple[int, str]  # a WebSocket's close code and reason


class CdpProxy:
    """Relays messages between one CDP client and a session's browser.

    Commands pass through `CdpCommandPolicy`. During a take-over or a task they wait in a queue, and
    the browser's messages go to a `TakeoverFilter`.
    """

    def __init__(
        self,
        session: Session,
        channel: Channel,
        policy: CdpCommandPolicy,
        helm: Helm,
        changes: ChangeSignal,
    ) -> None:
        assert session.browser
        self._session = session
        self._browser = session.browser
        self._channel = channel
        self._policy = policy
        self._helm = helm
        self._changes = changes
        self._traffic = ChangeSignal()  # the hub's signal would wake consoles at each message
        self._filter = TakeoverFilter(session, channel)
        self._scripts = ClientScripts(channel)
        self._tabs = TabFollower(session, session.browser, changes)
        self._commands: deque[str] = deque()
        self._replies: deque[str] = deque()
        self._queued_bytes = 0
        self._running: dict[int, Message] = {}
        self._unstarted: set[str] = set()  # new targets that wait for the client to start them
        self._filtering = False  # from the taking of the helm until just after its return
        self._grace_over = False  # the same, but only from the end of `_GRACE_SECONDS`
        self._close_frame: CloseFrame | None = None

    def accept(self, text: str) -> None:
        """Queues a message from the client."""
        self._enqueue(self._commands, text)

    async def run(self, deliver: Callable[[str], Awaitable[None]]) -> CloseFrame:
        """Relays until the connection must end, and returns how to close it.

        `deliver` sends one message to the client.
        """
        listeners, name = self._browser.logs.listeners, f"cdp-{id(self)}"
        listeners[name] = self._suspend_scripts
        self._browser.code_sources.add(name)
        self._channel.listen(self._on_message)
        try:
            async with anyio.create_task_group() as group:
                group.start_soon(self._pump, self._commands, self._forward)
                group.start_soon(self._pump, self._replies, deliver)
                group.start_soon(self._filter_take_overs)
                group.start_soon(self._watch_session)
                group.start_soon(self._tabs.run)
                await self._traffic.wait_until(lambda: self._close_frame)
                group.cancel_scope.cancel()
        finally:
            del listeners[name]
            self._browser.end_code_source(name)
            self._end(_NORMAL, "")
        assert self._close_frame
        return self._close_frame

    @property
    def _taken(self) -> bool:
        """Says whether a person or a task has the session.

        A task counts too, because its pages must not wait for a client whose commands are held.
        """
        return (
            not self._session.visible_to(Viewer.AGENT) or self._session in self._helm.running_tasks
        )

    def _end(self, code: int, reason: str) -> None:
        self._close_frame = self._close_frame or (code, reason)
        self._traffic.notify()

    def _enqueue(self, queue: deque[str], text: str) -> None:
        if not self._close_frame:
            queue.append(text)
            self._queued_bytes += len(text) + _MESSAGE_BYTES
            self._traffic.notify()
            self._check_size()

    def _check_size(self) -> None:
        size = self._queued_bytes + self._filter.size + len(self._running) * _MESSAGE_BYTES
        if size > BUFFER_MEGABYTES * 2**20:
            self._end(_TOO_BIG, f"Over {BUFFER_MEGABYTES} MiB of messages waited. Connect again.")

    async def _pump(self, queue: deque[str], send: Callable[[str], Awaitable[None]]) -> None:
        """Passes a queue's messages on, except while the session is taken or paused."""

        def is_free() -> bool:
            held = self._helm.wait_reason(self._session, self._session.agent)
            return not (self._filtering or self._taken or held)

        while True:
            await self._traffic.wait_until(lambda: queue and is_free())
            text = queue.popleft()
            self._queued_bytes -= len(text) + _MESSAGE_BYTES
            await send(text)
            await asyncio.sleep(0)  # a long queue must not starve the hub's other tasks

    async def _forward(self, text: str) -> None:
        """Checks one of the client's commands, and sends it to the browser or answers it."""
        if not (command := _read_command(text)):
            return self._end(_BAD_DATA, "That is not a CDP command.")
        method, params = command["method"], command.get("params", {})
        if method in IGNORED or method == "Browser.close":
            self._reply(reply_ids(command) | {"result": {}})
            if method == "Browser.close":  # it ends the connection, and not the session
                await self._traffic.wait_until(lambda: not self._replies)
                self._end(_NORMAL, "The session stays open.")
            return None
        try:
            self._policy.check(method, params)
            if self._filter.withholds(params):
                raise policy_blocked(WITHHELD)
        except Failure as failure:
            if method == "Fetch.continueRequest":  # or the page would wait for it for ever
                reason = {"requestId": params.get("requestId"), "errorReason": "Aborted"}
                self._channel.tell(command.get("sessionId"), "Fetch.failRequest", reason)
            return self._reply(error_reply(command, failure.message))
        if method == "Runtime.runIfWaitingForDebugger":
            self._unstarted.discard(command.get("sessionId", ""))
        number = next(self._channel.numbers)
        self._running[number] = self._scripts.trim_command(command)
        try:
            await self._channel.send(self._scripts.translate_ids(command) | {"id": number})
        except Error:
            self._end(_NORMAL, "The session has ended.")
        return None

    def _reply(self, message: Message) -> None:
        self._enqueue(self._replies, json.dumps(message, separators=(",", ":")))

    def _on_message(self, message: Message) -> None:
        if self._close_frame:
            return
        self._filtering = self._filtering or self._taken
        if "method" in message:
            self._on_event(message)
        elif running := self._running.pop(message.get("id", 0), None):
            method, answer = running["method"], message | reply_ids(running)
            self._scripts.note_answer(running, answer)
            self._tabs.note_answer(method, answer)
            if self._filtering:
                self._filter.buffer(
                    filter_late_answer(method, answer) if self._grace_over else answer
                )
            else:
                self._reply(answer)
        self._traffic.notify()
        self._check_size()

    def _on_event(self, event: Message) -> None:
        method, params = event["method"], event.get("params", {})
        if self._filtering:
            self._filter.intercept(event)
        elif self._filter.allows(event):
            self._reply(self._filter.without_sign_in(event))
        self._tabs.note_event(method, params)
        if method == "Target.attachedToTarget" and params["waitingForDebugger"]:
            self._unstarted.add(params["sessionId"])
        elif method == "Target.detachedFromTarget":
            self._unstarted.discard(params["sessionId"])
            self._scripts.forget(params["sessionId"])
            for number, command in list(self._running.items()):
                if command.get("sessionId") == params["sessionId"]:
                    del self._running[number]  # Chromium will not answer it

    async def _suspend_scripts(self) -> None:
        """Suspends the client's init scripts once its running commands have had their time.

        The person's first key waits for this.
        """
        await self._traffic.wait_until(
            lambda: self._grace_over or self._close_frame or self._session.visible_to(Viewer.AGENT)
        )
        if self._grace_over and not self._close_frame:
            await self._scripts.suspend()

    async def _filter_take_overs(self) -> None:
        """Turns the filter on for each take-over or task, and flushes it afterwards."""
        session = self._session
        while True:
            await self._traffic.wait_until(lambda: self._filtering or self._taken)
            self._filtering = True
            while self._unstarted:
                self._channel.tell(self._unstarted.pop(), "Runtime.runIfWaitingForDebugger", {})
            await self._traffic.wait_until(lambda: not self._running, _GRACE_SECONDS)
            self._grace_over = True
            self._traffic.notify()
            while True:
                await self._traffic.wait_until(lambda: not self._taken)
                returned_at = session.private_until
                await anyio.sleep(_SETTLE_SECONDS)
                with suppress(Error):
                    await self._scripts.resume()
                    await self._channel.drain()
                if not self._taken and session.private_until == returned_at:
                    break
            for message in self._filter.flush():
                self._reply(message)
            self._filtering = self._grace_over = False
            self._traffic.notify()

    async def _watch_session(self) -> None:
        """Wakes the proxy's tasks at each change in the hub, and ends it with the browser."""
        while self._session.browser is self._browser and not self._session.closing:
            revision = self._changes.revision
            self._traffic.notify()
            await self._changes.wait_past(revision)
        self._end(_NORMAL, "The session has ended.")


def _read_command(text: str) -> Message | None:
    """Parses a command, or returns None if it is malformed.

    Only the checked fields are passed on, so Chromium cannot read the command in another way.
    """
    try:
        sent = json.loads(text)
    except (ValueError, RecursionError):
        return None
    if not isinstance(sent, dict):
        return None
    shape = {"id": int, "method": str, "params": dict, "sessionId": str}
    command = {key: sent[key] for key in shape if sent.get(key) not in (None, "")}
    complete = {"id", "method"} <= command.keys()
    return command if complete and all(isinstance(command[k], shape[k]) for k in command) else None
