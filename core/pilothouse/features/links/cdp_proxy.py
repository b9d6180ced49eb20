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
    addressed,
    late_answer,
    refusal,
)
from pilothouse.features.links.cdp_policy import IGNORED, CdpCommandPolicy
from pilothouse.features.links.cdp_scripts import ClientScripts
from pilothouse.features.links.cdp_tabs import TabFollower
from pilothouse.sessions.helm import Helm
from pilothouse.sessions.session import Session

BUFFER_MEGABYTES = 128
_MESSAGE_BYTES = 200  # what a message costs to keep, beyond its text
_GRACE_SECONDS = 1  # for the commands that are running when the helm is taken
_SETTLE_SECONDS = 0.3  # for the events that are on their way when it is given back
_NORMAL, _BAD_DATA, _TOO_MUCH = 1000, 1007, 1009

Farewell = tuple[int, str]  # a WebSocket's close code and reason


class CdpProxy:
    def __init__(
        self,
        session: Session,
        channel: Channel,
        guard: CdpCommandPolicy,
        helm: Helm,
        hub: ChangeSignal,
    ) -> None:
        assert session.browser
        self._session = session
        self._browser = session.browser
        self._channel = channel
        self._guard = guard
        self._helm = helm
        self._hub = hub
        self._traffic = ChangeSignal()  # the hub's own would wake every console at each message
        self._curtain = TakeoverFilter(session, channel)
        self._scripts = ClientScripts(channel)
        self._tabs = TabFollower(session, session.browser, hub)
        self._commands: deque[str] = deque()
        self._replies: deque[str] = deque()
        self._queued_bytes = 0
        self._running: dict[int, Message] = {}
        self._unstarted: set[str] = set()  # new targets that wait for the client's word
        self._drawn = False  # the curtain, from the taking of the helm until just after its return
        self._sealed = False  # the same, once the running commands have had their time
        self._farewell: Farewell | None = None

    def accept(self, text: str) -> None:
        """From the client."""
        self._enqueue(self._commands, text)

    async def run(self, deliver: Callable[[str], Awaitable[None]]) -> Farewell:
        listeners, name = self._browser.logs.listeners, f"cdp-{id(self)}"
        listeners[name] = self._hush
        self._browser.code_sources.add(name)
        self._channel.listen(self._on_message)
        try:
            async with anyio.create_task_group() as group:
                group.start_soon(self._pump, self._commands, self._forward)
                group.start_soon(self._pump, self._replies, deliver)
                group.start_soon(self._mind_curtain)
                group.start_soon(self._mind_session)
                group.start_soon(self._tabs.run)
                await self._traffic.wait_until(lambda: self._farewell)
                group.cancel_scope.cancel()
        finally:
            del listeners[name]
            self._browser.end_code_source(name)
            self._end(_NORMAL, "")
        assert self._farewell
        return self._farewell

    @property
    def _taken(self) -> bool:
        """A task draws the curtain too: its pages must not wait for a client that is held."""
        return self._session.helm_taken or self._session in self._helm.lent

    def _end(self, code: int, reason: str) -> None:
        self._farewell = self._farewell or (code, reason)
        self._traffic.notify()

    def _enqueue(self, queue: deque[str], text: str) -> None:
        if not self._farewell:
            queue.append(text)
            self._queued_bytes += len(text) + _MESSAGE_BYTES
            self._traffic.notify()
            self._check_size()

    def _check_size(self) -> None:
        size = self._queued_bytes + self._curtain.size + len(self._running) * _MESSAGE_BYTES
        if size > BUFFER_MEGABYTES * 2**20:
            self._end(_TOO_MUCH, f"Over {BUFFER_MEGABYTES} MiB of messages waited. Connect again.")

    async def _pump(self, queue: deque[str], onward: Callable[[str], Awaitable[None]]) -> None:
        def is_free() -> bool:
            held = self._helm.hold(self._session, self._session.agent)
            return not (self._drawn or self._taken or held)

        while True:
            await self._traffic.wait_until(lambda: queue and is_free())
            text = queue.popleft()
            self._queued_bytes -= len(text) + _MESSAGE_BYTES
            await onward(text)
            await asyncio.sleep(0)  # a long queue must not keep the hub to itself

    async def _forward(self, text: str) -> None:
        if not (command := _read_command(text)):
            return self._end(_BAD_DATA, "That is not a CDP command.")
        method, params = command["method"], command.get("params", {})
        if method in IGNORED or method == "Browser.close":
            self._reply(addressed(command) | {"result": {}})
            if method == "Browser.close":  # it ends the connection, and not the session
                await self._traffic.wait_until(lambda: not self._replies)
                self._end(_NORMAL, "The session stays open.")
            return None
        try:
            self._guard.check(method, params)
            if self._curtain.withholds(params):
                raise policy_blocked(WITHHELD)
        except Failure as failure:
            if method == "Fetch.continueRequest":  # or the page would wait for it for ever
                reason = {"requestId": params.get("requestId"), "errorReason": "Aborted"}
                self._channel.tell(command.get("sessionId"), "Fetch.failRequest", reason)
            return self._reply(refusal(command, failure.message))
        if method == "Runtime.runIfWaitingForDebugger":
            self._unstarted.discard(command.get("sessionId", ""))
        number = next(self._channel.numbers)
        self._running[number] = self._scripts.essentials(command)
        try:
            await self._channel.send(self._scripts.translated(command) | {"id": number})
        except Error:
            self._end(_NORMAL, "The session has ended.")
        return None

    def _reply(self, message: Message) -> None:
        self._enqueue(self._replies, json.dumps(message, separators=(",", ":")))

    def _on_message(self, message: Message) -> None:
        if self._farewell:
            return
        self._drawn = self._drawn or self._taken
        if "method" in message:
            self._on_event(message)
        elif running := self._running.pop(message.get("id", 0), None):
            method, answer = running["method"], message | addressed(running)
            self._scripts.note_answer(running, answer)
            self._tabs.note_answer(method, answer)
            if self._drawn:
                self._curtain.keep(late_answer(method, answer) if self._sealed else answer)
            else:
                self._reply(answer)
        self._traffic.notify()
        self._check_size()

    def _on_event(self, event: Message) -> None:
        method, params = event["method"], event.get("params", {})
        if self._drawn:
            self._curtain.catch(event)
        elif self._curtain.passes(event):
            self._reply(event)
        self._tabs.note_event(method, params)
        if method == "Target.attachedToTarget" and params["waitingForDebugger"]:
            self._unstarted.add(params["sessionId"])
        elif method == "Target.detachedFromTarget":
            self._unstarted.discard(params["sessionId"])
            self._scripts.forget(params["sessionId"])
            for number, command in list(self._running.items()):
                if command.get("sessionId") == params["sessionId"]:
                    del self._running[number]  # Chromium will not answer it

    async def _hush(self) -> None:
        """The person's first key waits for this."""
        await self._traffic.wait_until(
            lambda: self._sealed or self._farewell or not self._session.helm
        )
        if self._sealed and not self._farewell:
            await self._scripts.suspend()

    async def _mind_curtain(self) -> None:
        session = self._session
        while True:
            await self._traffic.wait_until(lambda: self._drawn or self._taken)
            self._drawn = True
            while self._unstarted:
                self._channel.tell(self._unstarted.pop(), "Runtime.runIfWaitingForDebugger", {})
            await self._traffic.wait_until(lambda: not self._running, _GRACE_SECONDS)
            self._sealed = True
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
            for message in self._curtain.lift():
                self._reply(message)
            self._drawn = self._sealed = False
            self._traffic.notify()

    async def _mind_session(self) -> None:
        while self._session.browser is self._browser and not self._session.closing:
            revision = self._hub.revision
            self._traffic.notify()
            await self._hub.wait_past(revision)
        self._end(_NORMAL, "The session has ended.")


def _read_command(text: str) -> Message | None:
    """Only what was checked is passed on, so Chromium cannot read it in another way."""
    try:
        sent = json.loads(text)
    except (ValueError, RecursionError):
        return None
    if not isinstance(sent, dict):
        return None
    shape = {"id": int, "method": str, "params": dict, "sessionId": str}
    command = {key: sent[key] for key in shape if sent.get(key) not in (None, "")}
    whole = {"id", "method"} <= command.keys()
    return command if whole and all(isinstance(command[k], shape[k]) for k in command) else None
