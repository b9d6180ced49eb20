"""Sends each key at the helm to the page or to the open prompt, in the order of typing.

A prompt opens in the hub first, which keeps the keys that come after that from the page. So they
are collected before any later key is looked at. Keys also wait while an answer is on its way.
"""

import asyncio
from collections import deque
from collections.abc import Callable, Coroutine
from contextlib import suppress
from typing import Any

from pilothouse.protocol.client.console_connection import OrderRefused
from pilothouse.protocol.live_view import Gesture, KeyPress, Mouse, Paste
from pilothouse.protocol.orders import CollectKeys, GoTo, ReturnHelm, Steer
from pilothouse.protocol.state import SignInInfo, TakeOverInfo
from pilothouse_tui.features.helm.file_prompt import FilePrompt
from pilothouse_tui.features.helm.picker_prompt import PickerPrompt
from pilothouse_tui.features.helm.prompt import HelmPrompt
from pilothouse_tui.features.helm.sign_in_prompt import SignInPrompt
from pilothouse_tui.features.helm.takeover import TakeOverClient
from pilothouse_tui.shell.hub_client import HubClient
from pilothouse_tui.shell.status_text import format_count

_GONE = "The page no longer asks for this. Press esc to go back to it."
_NOT_DONE = "Not done: the request stays open."


class PromptRouter:
    """Opens the prompt that the hub asks for, and routes gestures. It calls `on_change` to draw."""

    def __init__(
        self, hub: HubClient, takeover: TakeOverClient, session: str, on_change: Callable[[], None]
    ) -> None:
        self.prompt: HelmPrompt | None = None
        self._hub, self._takeover, self._session = hub, takeover, session
        self._on_change = on_change
        self._waiting: deque[Gesture] = deque()
        self._job: asyncio.Task[None] | None = None  # gestures wait for it
        self._closed: set[str] = set()
        self._chosen_sign_in = ""  # the id of one that came while typing, once it is asked for
        self._final_info: TakeOverInfo | None = None  # from a reply, which the state may lag behind
        self._loading: asyncio.Task[None] | None = None  # an address, until its page is there
        self._early_keys = 0  # that were typed meanwhile

    @property
    def waiting_sign_in(self) -> SignInInfo | None:
        """The site's request that came while the operator was typing, until they open it."""
        info = self._info.sign_in
        return info if info and info.while_typing and info.id != self._chosen_sign_in else None

    @property
    def _info(self) -> TakeOverInfo:
        return self._final_info or self._takeover.info

    def open_sign_in(self) -> None:
        if info := self.waiting_sign_in:
            self._chosen_sign_in = info.id
            self.follow_hub()

    def go_to(self, url: str) -> None:
        """Open an address. Keys are dropped and counted until then, or the old page gets them."""
        order = GoTo(session=self._session, url=url)

        async def load() -> None:
            await self._hub.ask(order)
            if self._loading is asyncio.current_task():
                self._loading = None
                if loss := self._take_early_keys():
                    self._hub.report(loss)

        if self._takeover.takes_input:
            self._loading = asyncio.create_task(load())
        else:
            self._takeover.post(order)

    def steer(self, gesture: Gesture) -> None:
        self._waiting.append(gesture)
        self._route()

    def follow_hub(self) -> None:
        """Open or close the prompt, as the hub's latest state says."""
        if self._job:
            return
        asked, prompt = self._asked(), self.prompt
        if prompt and not (asked and asked.id == prompt.id):
            # One that is being typed into stays, or the rest of a password would go to the page.
            self.prompt, prompt.problem = prompt if prompt.touched else None, _GONE
            self._on_change()
        elif prompt and prompt.problem == _GONE:  # its tab is in view again
            prompt.problem = ""
            self._on_change()
        if asked and not self.prompt:
            self.prompt = asked
            self._start(self._collect_keys(asked))

    async def give_back(self, order: ReturnHelm) -> None:
        """Carry out the answers that have been typed, and then give the helm back.

        If one is refused or unfinished, the operator is told, and a hand-off is not done.
        """
        await self._takeover.finish()
        problem = None
        while True:
            await self._wait_for_jobs()
            if problem := problem or self._unanswered() or self._take_early_keys():
                is_open = self._hub.handoff(self._session) and order.failure_reason is None
                self._hub.report(f"{_NOT_DONE} {problem}" if is_open else problem)
            changes = {
                "leave_handoff_open": order.leave_handoff_open or bool(problem),
                "collects_keys": not problem,
            }
            reply = await self._takeover.give_back(order.model_copy(update=changes))
            if not (reply and reply.take_over):
                return
            await self._wait_for_jobs()
            self._final_info = reply.take_over
            self.follow_hub()
            if self.prompt:
                self._waiting.extend(reply.keys)
                self._route()
            else:
                keys = format_count(len(reply.keys), "key")
                problem = f"{keys} did not reach the page: the prompt has closed."

    async def _wait_for_jobs(self) -> None:
        while self._job:
            await asyncio.wait([self._job])

    def _unanswered(self) -> str | None:
        """Say what is wrong with the open prompt, if the operator has begun to answer it."""
        prompt = self.prompt
        if prompt and prompt.problem not in ("", _GONE):
            return prompt.problem
        if prompt and prompt.touched:
            return f"What you typed into “{prompt.title}” did not reach the page."
        return None

    def _take_early_keys(self) -> str | None:
        keys, self._early_keys = self._early_keys, 0
        loss = f"{format_count(keys, 'key')} did not reach the page: the address was still loading."
        return loss if keys else None

    def _asked(self) -> HelmPrompt | None:
        if not self._takeover.takes_input:
            return None
        info, session = self._info, self._session
        sign_in = None if self.waiting_sign_in else info.sign_in
        prompts = (
            info.chooser and FilePrompt(session, info.chooser),
            info.picker and PickerPrompt(session, info.picker),
            sign_in and SignInPrompt(session, sign_in),
        )
        return next((each for each in prompts if each and each.id not in self._closed), None)

    def _route(self) -> None:
        while self._waiting and not self._job:
            gesture, prompt = self._waiting.popleft(), self.prompt
            if prompt and isinstance(gesture, KeyPress | Paste):
                self._type(prompt, gesture)
                self._on_change()
            elif self._loading and isinstance(gesture, KeyPress | Paste):
                self._early_keys += 1
            elif not (prompt and isinstance(gesture, Mouse) and gesture.action == "down"):
                self._takeover.post(Steer(session=self._session, gesture=gesture))

    def _type(self, prompt: HelmPrompt, gesture: KeyPress | Paste) -> None:
        is_gone = prompt.problem == _GONE
        prompt.touched, prompt.problem = True, _GONE if is_gone else ""
        if gesture in (KeyPress(key="Escape"), KeyPress(key="Control+c")):
            self._start(self._cancel(prompt))
        elif prompt.handle(gesture) and not is_gone:
            self._start(self._answer(prompt))

    def _start(self, work: Coroutine[Any, Any, None]) -> None:
        async def run() -> None:
            try:
                await work
            finally:
                self._job = None
            self.follow_hub()
            self._route()
            self._on_change()

        self._job = asyncio.create_task(run())
        self._on_change()

    async def _collect_keys(self, prompt: HelmPrompt) -> None:
        with suppress(OrderRefused):  # the helm is lost, as the screen says
            reply = await self._hub.send(CollectKeys(session=self._session))
            self._waiting.extendleft(reversed(reply.keys))
        prompt.touched = any(isinstance(each, KeyPress | Paste) for each in self._waiting)

    async def _cancel(self, prompt: HelmPrompt) -> None:
        self._close(prompt)
        with suppress(OrderRefused):  # it has closed by itself
            await self._hub.send(prompt.cancellation())

    async def _answer(self, prompt: HelmPrompt) -> None:
        prompt.waiting = True
        self._on_change()
        try:
            await prompt.answer(self._hub.send)
        except OrderRefused as refusal:
            prompt.problem = f"{refusal}{self._drop_waiting()}"
        else:
            self._close(prompt)
        finally:
            prompt.waiting = False

    def _close(self, prompt: HelmPrompt) -> None:
        self._closed.add(prompt.id)
        self.prompt = None
        self._on_change()

    def _drop_waiting(self) -> str:
        """Drop the keys that were typed for the page behind a refused answer, and say how many."""
        keys = sum(isinstance(each, KeyPress | Paste) for each in self._waiting)
        self._waiting.clear()
        return f" (Dropped {format_count(keys, 'key')} typed meanwhile.)" if keys else ""
