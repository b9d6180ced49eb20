"""Carries the SDK's calls to the hub."""

import logging
from typing import Any, Protocol

import httpx

from pilothouse.base.home import Home
from pilothouse.protocol.client.agent_connection import BeforeExecute, Connection
from pilothouse.protocol.client.hub_process import HubUnavailable
from pilothouse.protocol.client.one_call import HUB_DIED, failure_reply, public
from pilothouse.sdk.results import CallFailed, Result

logger = logging.getLogger("pilothouse.sdk")


class Transport(Protocol):
    """Carries calls and fetches recordings. `pilothouse.testing` has a fake one."""

    async def call(
        self, tool_input: dict[str, Any], session: str | None, before_execute: BeforeExecute | None
    ) -> Result: ...
    async def fetch(self, recording: str, start: int, stop: int | None) -> bytes: ...
    async def aclose(self) -> None: ...


def failure(category: str, message: str) -> Result:
    """Build a failed result, for a call that got none from the hub."""
    return Result(**failure_reply(category, message))


class HubTransport:
    """Implements `Transport` with a connection to the real hub."""

    def __init__(self, home: Home, agent: str) -> None:
        self._connection = Connection(home)
        self._agent = agent

    async def call(
        self, tool_input: dict[str, Any], session: str | None, before_execute: BeforeExecute | None
    ) -> Result:
        async def on_progress(message: str) -> None:
            logger.info(message)

        extras = {"session": session} if session else {}
        reply = await self._connection.call(
            tool_input, self._agent, on_progress, before_execute, **extras
        )
        return Result(**public(reply))

    async def fetch(self, recording: str, start: int, stop: int | None) -> bytes:
        if stop is not None and stop <= start:
            return b""
        span = f"{start}-{'' if stop is None else stop - 1}"
        try:
            response = await self._connection.recording(self._agent, recording, span)
        except HubUnavailable as error:
            raise CallFailed(failure("upstream-error", str(error))) from None
        except httpx.TransportError:
            raise CallFailed(failure("aborted", HUB_DIED)) from None
        if response.status_code == httpx.codes.REQUESTED_RANGE_NOT_SATISFIABLE:
            return b""  # as a slice past the end is
        if response.status_code == httpx.codes.NOT_FOUND:
            raise CallFailed(Result(**public(response.json())))
        if response.is_error:
            raise CallFailed(failure("artifact-missing", "The recording's file cannot be read."))
        return response.content

    async def aclose(self) -> None:
        await self._connection.aclose()
