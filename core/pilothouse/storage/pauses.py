"""The operator's pauses. They outlast the hub, since a held agent's retry starts the next one."""

import json
import sqlite3
from contextlib import suppress

from pilothouse.storage.database import Database


class Pauses:
    def __init__(self, database: Database) -> None:
        self._database = database
        self.everyone = False
        self.agents: set[str] = set()
        self.sessions: set[str] = set()
        for row in database.execute("SELECT * FROM pauses"):
            self.everyone, self.agents = bool(row["everyone"]), set(json.loads(row["agents"]))
        database.on_damage(lambda _: self._save())

    def change(self, agent: str | None, paused: bool) -> None:
        """None stands for every agent."""
        if agent is None:
            self.everyone, self.agents, self.sessions = paused, set(), set()
        elif paused:
            self.agents.add(agent)
        else:
            self.agents.discard(agent)
        self._save()

    def change_session(self, name: str, paused: bool) -> None:
        (self.sessions.add if paused else self.sessions.discard)(name)

    def _save(self) -> None:
        with suppress(sqlite3.Error, OSError):  # a full disk must not keep an agent running
            self._database.execute(
                "REPLACE INTO pauses (rowid, everyone, agents) VALUES (1, ?, ?)",
                (self.everyone, json.dumps(sorted(self.agents))),
            )
