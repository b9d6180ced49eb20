"""The applications that this hub has launched."""

from pilothouse.concurrency import Beacon
from pilothouse.home import Home


class Launches:
    def __init__(self, home: Home, beacon: Beacon) -> None:
        self._home, self._beacon = home, beacon

    async def stop(self) -> None:
        """Ends them all, when the hub does."""
