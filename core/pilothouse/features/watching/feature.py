"""Adds the watching of agent-browser's sessions to the hub."""

import anyio

from pilothouse.features.watching.service import WatchedSessions
from pilothouse.pipeline.caller import Dispatch
from pilothouse.pipeline.core import Core, Feature
from pilothouse.sessions.permissions import ReservedAddresses

WATCHED_PORT = "That address belongs to a session of agent-browser, so it is out of bounds."


class WatchingFeature(Feature):
    """Finds agent-browser's sessions, and keeps commands away from their ports."""

    def __init__(self, core: Core) -> None:
        super().__init__(core)
        self._watched = WatchedSessions(
            core.watched_sessions,
            core.config,
            core.sessions.pool.driver,
            core.connected_consoles,
            core.changes,
        )
        core.permissions.reserved.append(ReservedAddresses(self._watched.owns, WATCHED_PORT))

    async def run(self, dispatch: Dispatch) -> None:
        async with anyio.create_task_group() as group:
            group.start_soon(self._watched.run)
            await self.core.changes.wait_until(lambda: self.core.stopping)
            group.cancel_scope.cancel()
