"""Stores the operator's pauses.

They outlast the hub, since a paused agent's retry starts the next one. They have a file of their
own, so that damage to the database lifts none. Once a hub has run, the file is always there: if it
is missing or cannot be read, everyone is paused.
"""

import json
from contextlib import suppress
from pathlib import Path

from pydantic import BaseModel

from pilothouse.base.atomic_write import write_private
from pilothouse.storage.database import Database, DatabaseTooNew, damaged_copy_name

FORMAT = 1
LOST = "The pauses could not be read, so all agents are paused. Resume them in the console."
PAUSES_FILE_SINCE = 3  # the first format of the database that does not hold them


class _Versioned(BaseModel):
    version: int


class StoredPauses(_Versioned):
    """Defines the content of pauses.json."""

    everyone: bool
    agents: list[str]
    sessions: list[str]
    lost: bool  # whether everyone is paused only because the real pauses are unknown


def pauses_file(database_path: str) -> Path:
    return Path(database_path).with_name("pauses.json")


def read_pauses(path: Path) -> StoredPauses | None:
    """Read the pauses, or return None if the file is missing or damaged."""
    try:
        content = path.read_bytes()
        if _Versioned.model_validate_json(content).version > FORMAT:
            raise DatabaseTooNew(path)
        return StoredPauses.model_validate_json(content)
    except (OSError, ValueError):
        return None


def _stored_pauses(everyone: bool, agents: list[str], *, lost: bool = False) -> StoredPauses:
    return StoredPauses(version=FORMAT, everyone=everyone, agents=agents, sessions=[], lost=lost)


def _without_file(database: Database) -> StoredPauses:
    """Work out the pauses when there is no file of them.

    A new home has none, and an old one has them in its database. In any other, the file was lost.
    """
    rows = database.execute("SELECT everyone, agents FROM former_pauses")
    if 0 < database.found_version < PAUSES_FILE_SINCE or not database.expected:
        with suppress(ValueError, TypeError):
            return (
                _stored_pauses(rows[0][0], json.loads(rows[0][1]))
                if rows
                else _stored_pauses(False, [])
            )
    return _stored_pauses(True, [], lost=True)


class Pauses:
    """Holds which agents and sessions are paused, and saves each change."""

    def __init__(self, database: Database) -> None:
        self._path = pauses_file(database.path)
        self._save_error: str | None = None  # why the last write failed
        stored = read_pauses(self._path)
        if stored is None and self._path.exists():
            self._path.rename(damaged_copy_name(str(self._path)))
            stored = _stored_pauses(True, [], lost=True)
        stored = stored or _without_file(database)
        self.everyone, self._lost = stored.everyone, stored.lost
        self.agents, self.sessions = set(stored.agents), set(stored.sessions)
        self.save()

    @property
    def problems(self) -> list[str]:
        unsaved = (
            f"The pauses cannot be saved ({self._save_error}). They hold, and if the hub ends now, "
            "the next one pauses all agents. Free some space on the disk."
        )
        problems = [LOST] if self._lost else []
        return [*problems, unsaved] if self._save_error else problems

    def change(self, agent: str | None, paused: bool) -> None:
        """Pause or resume an agent.

        None stands for every agent, and also ends the pauses of single agents and sessions.
        """
        if agent is None:
            self.everyone, self.agents, self.sessions, self._lost = paused, set(), set(), False
        else:
            self.agents = self.agents | {agent} if paused else self.agents - {agent}
        self.save()

    def change_session(self, name: str, paused: bool) -> None:
        self.sessions = self.sessions | {name} if paused else self.sessions - {name}
        self.save()

    def save(self) -> None:
        """Bring the file in line with the pauses that are in force."""
        stored = StoredPauses(
            version=FORMAT,
            everyone=self.everyone,
            agents=sorted(self.agents),
            sessions=sorted(self.sessions),
            lost=self._lost,
        )
        try:
            if read_pauses(self._path) != stored:
                write_private(self._path, stored.model_dump_json().encode())
        except OSError as error:
            self._save_error = error.strerror
            # This needs no space, and keeps the next hub from trusting what is out of date.
            with suppress(OSError):
                self._path.unlink()
        else:
            self._save_error = None
