"""Keeps the standing permissions that the operator gave from a prompt, for a session or always."""

import json
import secrets
import sqlite3
import time

from pilothouse.base.concurrency import ChangeSignal
from pilothouse.base.effects import Permission
from pilothouse.base.failures import upstream_error
from pilothouse.base.origins import is_site
from pilothouse.protocol.state import GrantInfo
from pilothouse.storage.database import Database


def grantable(permission: Permission) -> bool:
    """Whether the permission can become a grant, which must be bound to one site.

    Files, launch flags and scripts have no such site.
    """
    return is_site(permission.origin) and not permission.subject


def saved_grants(database: Database) -> list[GrantInfo]:
    """Reads the grants that hold for always."""
    return database.records("grant", GrantInfo, "SELECT *, NULL AS session FROM grants")


class Grants:
    """Holds the grants in force, and saves those for always in the database."""

    def __init__(self, database: Database, changes: ChangeSignal) -> None:
        self._database = database
        self._changes = changes
        self._unsaved = False
        self._revoked: set[str] = set()
        self.all = saved_grants(database)
        database.on_damage(self._lose_file)

    def covers(self, permission: Permission, agent: str, session: str | None) -> bool:
        return grantable(permission) and any(
            (grant.effect, grant.origin, grant.agent)
            == (permission.effect, permission.origin, agent)
            and grant.session in (None, session)
            for grant in self.all
        )

    def give(self, permission: Permission, agent: str, session: str | None) -> None:
        """Adds a grant for a session, or with None for always, if the permission is grantable."""
        if not grantable(permission) or self.covers(permission, agent, session):
            return
        grant = GrantInfo(
            id=f"g_{secrets.token_hex(4)}",
            effect=permission.effect.value,
            origin=permission.origin,
            agent=agent,
            session=session,
            created_at=time.time(),
        )
        self.all.append(grant)
        self._changed(grant)

    def revoke(self, grant: GrantInfo) -> None:
        self.all.remove(grant)
        self._revoked.add(grant.id)
        self._changed(grant)

    def catch_up(self) -> None:
        """Writes unsaved changes to the database. If that raises, they stay in force."""
        if not self._unsaved:
            return
        self._unsaved = False
        lasting = {grant.id: grant for grant in self.all if grant.session is None}
        try:
            self._database.execute(
                "DELETE FROM grants WHERE id IN (SELECT value FROM json_each(?))",
                (json.dumps(list(self._revoked)),),
            )
            for grant in lasting.values():
                self._database.execute(
                    "INSERT OR IGNORE INTO grants"
                    " VALUES (:id, :effect, :origin, :agent, :created_at)",
                    grant.model_dump(),
                )
        except (sqlite3.Error, OSError) as error:
            self._unsaved = True
            raise upstream_error(
                f"That is in force, but cannot be saved ({error}). Free some space on the disk "
                "before the hub stops, or it will be undone."
            ) from None

    def end_session(self, session: str) -> None:
        """Drops the grants that were given for this session."""
        self.all = [grant for grant in self.all if grant.session != session]
        self._changes.notify()

    def _changed(self, grant: GrantInfo) -> None:
        self._changes.notify()
        if grant.session is None:
            self._unsaved = True
            self.catch_up()

    def _lose_file(self, _: str) -> None:
        self._unsaved = True
