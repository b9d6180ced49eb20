"""Defines the context that the handler of a console's order is given."""

import getpass
import os
from dataclasses import dataclass

from pilothouse.pipeline.core import Core
from pilothouse.sessions.session import Session


def operator_name(place: str) -> str:
    """Names the operator for the journal, with the console or the device that they are using."""
    try:
        user = getpass.getuser()
    except (KeyError, OSError):  # a container may run under an id that has no name
        user = f"user {os.getuid()}"
    return f"{user} ({place})"


@dataclass(frozen=True)
class ConsoleContext:
    """Stands for the console that gave an order. A `ValueError` from its methods refuses it."""

    core: Core
    id: str
    operator: str  # the person's name in the journal

    def any_session(self, name: str) -> Session:
        """Finds a session, which may be a watched one."""
        if (session := self.core.find_session(name)) is None:
            raise ValueError(f"Session {name} has closed.")
        return session

    def session(self, name: str) -> Session:
        """Finds a session that the hub controls."""
        if (session := self.any_session(name)).kind == "watched":
            raise ValueError("That session is only watched. You can see it and take its helm.")
        return session

    def record(self, agent: str, session: str, summary: str, detail: str = "") -> None:
        """Adds what the operator did to the journal."""
        journal = self.core.journal
        journal.add("control", agent, session, summary, "ok", detail=detail, by=self.operator)
