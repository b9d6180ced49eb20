"""Adds Electron apps to the hub."""

from typing import Any

from pilothouse.features.electron.launch import Launches
from pilothouse.features.electron.verbs import launch, status
from pilothouse.pipeline.core import Core, Feature
from pilothouse.sessions.session import Session


class ElectronFeature(Feature):
    """Labels the sessions of launched apps, and ends the apps when the hub stops."""

    verbs = (launch, status)

    def __init__(self, core: Core) -> None:
        super().__init__(core)
        self._launches = core.add_service(Launches(core.home, core.changes))

    def describe_session(self, session: Session) -> dict[str, Any]:
        return {"place": "Electron app"} if self._launches.serves(session.options.cdp) else {}

    async def close(self) -> None:
        await self._launches.stop()
