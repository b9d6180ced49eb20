"""The applications that this hub has launched."""

import secrets
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

import anyio

from pilothouse.base.concurrency import ChangeSignal
from pilothouse.base.failures import NextAction, invalid, policy_blocked
from pilothouse.base.home import Home
from pilothouse.features.electron.discovery import App
from pilothouse.features.electron.launch import Launch, remove_remains

MOST_RUNNING = 16
_REMEMBERED = 100
_STATUS = NextAction("list-launches", "See your launches.", ("electron", "status", "--all"))


def new_launch_id() -> str:
    return f"electron-{secrets.token_hex(4)}"


class Launches:
    def __init__(self, home: Home, changes: ChangeSignal) -> None:
        self._folder = Path(home.state_folder, "electron")
        self._changes = changes
        self._all: list[Launch] = []
        for profile in self._folder.glob("electron-*"):  # what a killed hub left
            remove_remains(profile)

    def start(
        self,
        id: str,
        app: App,
        arguments: Sequence[str],
        folder: Path,
        environment: Mapping[str, str],
        agent: str,
        session: str,
    ) -> Launch:
        if sum(not each.ended for each in self._all) >= MOST_RUNNING:
            raise policy_blocked(f"{MOST_RUNNING} apps are running, which is the limit.", _STATUS)
        launch = Launch(self._folder / id, app, agent, session, self._changes)
        launch.profile.mkdir(0o700, parents=True)
        try:
            launch.start(arguments, folder, environment)
        except BaseException:
            launch.profile.rmdir()
            raise
        forgotten = [each for each in self._all if each.clean][:-_REMEMBERED]
        self._all = [*(each for each in self._all if each not in forgotten), launch]
        return launch

    def select(
        self, agent: str, id: str | None, in_reach: Callable[[Launch], bool], *, every: bool = False
    ) -> list[Launch]:
        """Only ever the agent's own. Without an id, those that have not been cleaned up."""
        own = [each for each in self._all if each.agent == agent and in_reach(each)]
        found = [each for each in own if (each.id == id if id else not each.clean)]
        if id and not found:
            raise invalid(f"You have no launch {id}.", _STATUS)
        if len(found) > 1 and not every:
            raise invalid(f"Name one of your launches: {', '.join(each.id for each in found)}.")
        return found

    def serves(self, endpoint: str | None) -> bool:
        """Whether a session that is attached there is on one of these, which ends with it."""
        return any(endpoint and each.endpoint == endpoint for each in self._all)

    async def stop(self) -> None:
        """Ends them all, when the hub does."""
        async with anyio.create_task_group() as ending:
            for launch in self._all:
                ending.start_soon(launch.end)
