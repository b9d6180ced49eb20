"""What can be done in a session, whether it is a client's implicit one or a managed one."""

import inspect
import os
from collections.abc import Awaitable, Callable, Sequence
from copy import deepcopy
from typing import Any

import anyio

from pilothouse.sdk import results
from pilothouse.sdk.line import Line, logger
from pilothouse.sdk.results import Recording, Result

Hook = Callable[[dict[str, Any]], Awaitable[object] | None]
Word = str | int | float | os.PathLike[str]

_POLL_SECONDS = 0.5
_WITHDRAW_SECONDS = 5
_ENCODE_MS = 3_600_000


class Browser:
    def __init__(self, line: Line, session: str | None, before_execute: Hook | None) -> None:
        self._line = line
        self._session = session
        self._before_execute = before_execute

    async def call(self, tool_input: dict[str, Any]) -> Result:
        """One tool call, as an MCP host would make it. A failure is returned, not raised."""
        await self._announce(tool_input)
        return await self._send(tool_input)

    async def run(
        self, *args: Word, stdin: str | None = None, timeout_ms: int | None = None
    ) -> Result:
        """One command. It waits for the operator if it must, and raises `CallFailed`."""
        extras = {"stdin": stdin, "timeoutMs": timeout_ms}
        words = [os.fspath(word) if isinstance(word, os.PathLike) else str(word) for word in args]
        return await self._complete({"args": words}, extras)

    async def script(self, source: str, *, timeout_ms: int | None = None) -> Any:
        """Run JavaScript in script mode, and return what it emitted."""
        return (await self._complete({"script": source}, {"timeoutMs": timeout_ms})).data

    async def handoff(self, instruction: str) -> None:
        """Return once a person has done it."""
        await self._command("handoff", "--", instruction)

    async def ask(self, question: str, choices: Sequence[str] = ()) -> str:
        """The operator's answer."""
        flags = [word for choice in choices for word in ("--choice", choice)]
        return str((await self._command("ask", *flags, "--", question))["answer"])

    async def start_recording(self, path: str | os.PathLike[str], *, fps: int = 30) -> Recording:
        words = ("record", "start", "--fps", str(fps), "--", os.fspath(path))
        return results.recording(await self._command(*words))

    async def stop_recording(self) -> Recording:
        """Return once the file is encoded and verified."""
        return results.recording(await self._command("record", "stop", timeoutMs=_ENCODE_MS))

    async def _command(self, *words: str, **extras: object) -> Any:
        return (await self._complete({"args": list(words)}, extras)).data

    async def _complete(self, mode: dict[str, Any], extras: dict[str, Any]) -> Result:
        tool_input = mode | {key: value for key, value in extras.items() if value is not None}
        await self._announce(tool_input)
        return (await self._outwait(await self._send(tool_input))).check()

    async def _outwait(self, result: Result) -> Result:
        """Go on waiting for a request until the operator answers it or it expires."""
        if "approve-confirmation" in result.next_actions:
            logger.warning(result.error)
        while confirm := result.next_actions.get("approve-confirmation"):
            try:
                await anyio.sleep(_POLL_SECONDS)  # with no console open, the hub does not wait
                result = await self._send(confirm)
            except BaseException:
                with anyio.move_on_after(_WITHDRAW_SECONDS, shield=True):
                    await self._send(result.next_actions["deny-confirmation"])
                raise
        return result

    async def _send(self, tool_input: dict[str, Any]) -> Result:
        vet = self._announce if self._before_execute else None
        return await self._line.call(tool_input, self._session, vet)

    async def _announce(self, tool_input: dict[str, Any]) -> None:
        if self._before_execute:
            # A copy, so that what runs is what the caller asked for.
            pending = self._before_execute(deepcopy(tool_input))
            if inspect.isawaitable(pending):
                await pending
