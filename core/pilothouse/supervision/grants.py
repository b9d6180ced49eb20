"""Standing permissions that the operator gave from a prompt: for a session, or for always."""

import secrets
import sqlite3
import time

from pilothouse.concurrency import Beacon
from pilothouse.effects import Need
from pilothouse.origins import is_site
from pilothouse.wire.state import GrantInfo


def grantable(need: Need) -> bool:
    """Files, launch flags and scripts have no one site to bound a standing permission."""
    return is_site(need.origin) and not need.subject


class Grants:
    def __init__(self, database: sqlite3.Connection, beacon: Beacon) -> None:
        self._database = database
        self._beacon = beacon
        self.all = [
            GrantInfo(**row, session=None) for row in database.execute("SELECT * FROM grants")
        ]

    def covers(self, need: Need, agent: str, session: str | None) -> bool:
        return grantable(need) and any(
            (grant.effect, grant.origin, grant.agent) == (need.effect, need.origin, agent)
            and grant.session in (None, session)
            for grant in self.all
        )

    def give(self, need: Need, agent: str, session: str | None) -> None:
        if not grantable(need) or self.covers(need, agent, session):
            return
        grant = GrantInfo(
            id=f"g_{secrets.token_hex(4)}",
            effect=need.effect.value,
            origin=need.origin,
            agent=agent,
            session=session,
            created_at=time.time(),
        )
        if session is None:
            self._database.execute(
                "INSERT INTO grants VALUES (:id, :effect, :origin, :agent, :created_at)",
                grant.model_dump(),
            )
        self.all.append(grant)
        self._beacon.flash()

    def revoke(self, grant: GrantInfo) -> None:
        self._database.execute("DELETE FROM grants WHERE id = ?", (grant.id,))
        self.all.remove(grant)
        self._beacon.flash()

    def end_session(self, session: str) -> None:
        self.all = [grant for grant in self.all if grant.session != session]
        self._beacon.flash()
