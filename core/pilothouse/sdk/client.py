"""A connection to the hub, and the managed sessions that it creates."""

import asyncio
import os
import secrets
from collections.abc import AsyncIterator
from contextlib import AbstractContextManager, asynccontextmanager
from typing import TYPE_CHECKING, Any, Self

import anyio

from pilothouse.base.home import Home
from pilothouse.sdk import results
from pilothouse.sdk.browser import Browser, Hook, flag_words
from pilothouse.sdk.results import Recording, SessionInfo
from pilothouse.sdk.transport import HubTransport, Transport

if TYPE_CHECKING:
    from pilothouse.sdk.blocking import SyncClient

_RETRY_SECONDS = 0.5
_CANCELLED_CLOSE_SECONDS = 30


class Session(Browser):
    """A managed session. `receipt` is its usage, once it has been closed."""

    def __init__(self, line: Transport, info: SessionInfo, before_execute: Hook | None) -> None:
        super().__init__(line, info.id, before_execute)
        self.info = info
        self.receipt: dict[str, Any] | None = None


class Client(Browser):
    """Its own commands run in an implicit session, which ends soon after the client does."""

    def __init__(
        self,
        agent: str | None = None,
        *,
        home: str | os.PathLike[str] | None = None,
        before_execute: Hook | None = None,
    ) -> None:
        name = agent or os.environ.get("PILOTHOUSE_AGENT") or "sdk"
        line = HubTransport(Home(home) if home else Home.from_environment(), name)
        super().__init__(line, None, before_execute)

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        with anyio.CancelScope(shield=True):
            await self._line.aclose()

    def sync(self) -> AbstractContextManager["SyncClient"]:
        """This client with blocking methods, for a `with` statement."""
        from pilothouse.sdk.blocking import blocking

        return blocking(self)

    @asynccontextmanager
    async def session(
        self,
        *,
        key: str | None = None,
        idle_minutes: int | None = None,
        max_minutes: int | None = None,
        record: bool = False,
        profile_id: str | None = None,
        identity: str | None = None,
    ) -> AsyncIterator[Session]:
        """A managed session that is closed however the body ends."""
        flags = {
            "--key": key or f"sdk-{secrets.token_hex(12)}",
            "--idle-minutes": idle_minutes,
            "--max-minutes": max_minutes,
            "--profile-id": profile_id,
            "--identity": identity,
        }
        data = await self._command("session", "create", *flag_words(flags), *["--record"] * record)
        session = self._adopt(results.session_info(data))
        try:
            yield session
        except BaseException as error:
            try:
                await self._close(session)
            except Exception as problem:
                error.add_note(f"Session {session.info.id} could not be closed either: {problem}")
            raise
        await self._close(session)

    async def recordings(self) -> list[Recording]:
        listed = await self._command("record", "list")
        return [results.recording(each) for each in listed["recordings"]]

    async def fetch_recording(self, id: str, start: int = 0, stop: int | None = None) -> bytes:
        """The bytes `[start:stop]` of a finished recording."""
        if start < 0 or (stop or 0) < 0:
            raise ValueError("start and stop cannot be negative")
        return await self._line.fetch(id, start, stop)

    def _adopt(self, info: SessionInfo) -> Session:
        return Session(self._line, info, self._before_execute)

    async def _close(self, session: Session) -> None:
        """Not announced to the hook, since a hook that raises must not leave a session open."""

        async def close() -> None:
            tool_input = {"args": ["session", "close", session.info.id]}
            while (result := await self._send(tool_input)).category == "operator-in-control":
                await anyio.sleep(_RETRY_SECONDS)
            session.receipt = result.check().data

        # A task of its own, because no shield of anyio's holds against asyncio's cancellation.
        closing = asyncio.create_task(close())
        try:
            await asyncio.shield(closing)
        except asyncio.CancelledError:
            with anyio.CancelScope(shield=True):
                await asyncio.wait([closing], timeout=_CANCELLED_CLOSE_SECONDS)
            closing.cancel()
            raise
