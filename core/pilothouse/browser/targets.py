"""Sends CDP commands to each tab, frame and worker of one session, before it runs any script."""

import asyncio
from collections.abc import Callable, Coroutine
from contextlib import AsyncExitStack, suppress
from typing import Any

from playwright.async_api import CDPSession, Error

from pilothouse.base.concurrency import spawn
from pilothouse.browser.cdp_channel import Channel, Message, open_channel
from pilothouse.browser.session_browser import SessionBrowser
from pilothouse.browser.tab import Tab

Target = dict[str, Any]  # CDP's TargetInfo
Command = tuple[str, Message]

INDEPENDENT_WORKERS = ("shared_worker", "service_worker")  # which belong to no one tab
NO_BODIES = {"maxTotalBufferSize": 1, "maxResourceBufferSize": 1, "maxPostDataSize": 1}
_ANSWER_SECONDS = 2  # a busy page carries its commands out later, in their order
_AUTO_ATTACH = {"autoAttach": True, "waitForDebuggerOnStart": True, "flatten": True}
# Service workers are attached from the browser, and would be again from each of their pages.
_CHILDREN = _AUTO_ATTACH | {"filter": [{"type": "service_worker", "exclude": True}, {}]}
_RESUME: Command = ("Runtime.runIfWaitingForDebugger", {})


def has_documents(target: Target) -> bool:
    """Says whether a target is a tab or a frame, and not a worker."""
    return target["type"] in ("page", "iframe")


class TargetWatcher:
    """Attaches to each target of a session, and sends it commands.

    What the commands have set up ends when the watcher is closed.
    """

    _channel: Channel

    def __init__(
        self,
        session: SessionBrowser,
        cdp: CDPSession,
        commands: Callable[[Target, bool], list[Command]],
        on_message: Callable[[Target, str, Message], list[Command] | None],
    ) -> None:
        """Prepares the watcher.

        `commands` gives a target's commands, and is also told whether it has yet to start.
        `on_message` gets each event, and each result under the name of its command. It may answer
        with more commands.
        """
        self._session = session
        self._cdp = cdp
        self._commands = commands
        self._on_message = on_message
        self._targets: dict[str, Target] = {}  # by CDP session id
        self._unanswered: dict[int, tuple[str, asyncio.Future[None]]] = {}
        self._work: set[asyncio.Task[object]] = set()
        self._exit = AsyncExitStack()

    async def start(self) -> None:
        self._channel = await self._exit.enter_async_context(open_channel(self._session))
        self._channel.listen(self._receive)
        if self._session.options.attached:
            setups, name = self._session.tab_setups, f"watcher {id(self)}"
            setups[name] = self._include
            self._exit.callback(setups.pop, name)
        await self._ask(None, ("Target.setAutoAttach", _AUTO_ATTACH))
        await self.settled()

    async def settled(self) -> None:
        """Returns once each target that is known has had its commands."""
        while self._work:
            await asyncio.wait(self._work)

    def find(self, target_id: str) -> Target | None:
        return next((t for t in self._targets.values() if t["targetId"] == target_id), None)

    def tell(self, target: Target, *commands: Command) -> None:
        """Sends commands to a target, if it is still there, without waiting."""
        for id in [id for id, each in self._targets.items() if each is target]:
            self._start_work(self._send(id, *commands))

    async def tell_workers(self, *commands: Command) -> None:
        """Sends commands to every worker, and waits a moment for them to be carried out."""
        workers = [id for id, target in self._targets.items() if not has_documents(target)]
        await asyncio.gather(*(self._ask(id, *commands) for id in workers))

    async def close(self) -> None:
        await self._exit.aclose()

    async def _include(self, tab: Tab) -> None:
        """Attaches to a tab of an attached browser, which a session takes after it has opened."""
        await self.settled()
        if not self.find(tab.target_id):
            target = {"targetId": tab.target_id, "flatten": True}
            await self._ask(None, ("Target.attachToTarget", target))
            await self.settled()

    def _receive(self, message: Message) -> None:
        sender, method = message.get("sessionId", ""), message.get("method", "")
        body = message.get("params") or message.get("result") or {}
        if asked := self._unanswered.pop(message.get("id", 0), None):
            method = asked[0]
            asked[1].set_result(None)
        target = self._targets.get(sender)
        if method == "Target.attachedToTarget":
            self._start_work(self._on_attached(body, is_child=bool(sender)))
        elif method == "Target.detachedFromTarget":
            if gone := self._targets.pop(body["sessionId"], None):
                self._on_message(gone, method, body)
        elif target and method == "Inspector.targetReloadedAfterCrash":  # a worker starts again
            self._start_work(self._set_up(sender, target, waiting=True))
        elif target and "error" not in message:
            answer = self._on_message(target, method, body)
            if answer:
                self._start_work(self._send(sender, *answer))

    def _start_work(self, work: Coroutine[Any, Any, object]) -> None:
        async def quietly() -> None:
            with suppress(Error):  # the browser may have gone
                await work

        task = spawn(quietly())
        self._work.add(task)
        task.add_done_callback(self._work.discard)

    async def _on_attached(self, event: Message, is_child: bool) -> None:
        id, target = event["sessionId"], event["targetInfo"]
        if (
            is_child
            or self._session.has_frame(target["targetId"])
            or await self._session.holds(target, self._cdp)
        ):
            self._targets[id] = target
            await self._set_up(id, target, event["waitingForDebugger"])
        else:
            await self._send(id, _RESUME)
            await self._send(None, ("Target.detachFromTarget", {"sessionId": id}))

    async def _set_up(self, id: str, target: Target, waiting: bool) -> None:
        commands = [*self._commands(target, waiting), ("Target.setAutoAttach", _CHILDREN)]
        if waiting:  # it may answer nothing until its own script has been let through
            await self._send(id, *commands, _RESUME)
        else:
            await self._ask(id, *commands)

    async def _ask(self, id: str | None, *commands: Command) -> None:
        await asyncio.wait(await self._send(id, *commands), timeout=_ANSWER_SECONDS)

    async def _send(self, id: str | None, *commands: Command) -> list[asyncio.Future[None]]:
        """Sends commands, and returns a future for each answer once the browser has them."""
        answers, sending = [], []
        for method, params in commands:
            number = next(self._channel.numbers)
            answers.append(answer := asyncio.Future[None]())
            self._unanswered[number] = method, answer
            where = {"sessionId": id} if id else {}
            sending.append(
                self._channel.send({"id": number, "method": method, "params": params} | where)
            )
        await asyncio.gather(*sending)
        return answers
