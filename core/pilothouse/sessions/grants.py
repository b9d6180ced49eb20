"""Keeps the standing decisions that the operator made at a prompt, for a session or for always."""

import json
import secrets
import time
from contextlib import suppress
from typing import Literal

from pilothouse.base.concurrency import ChangeSignal
from pilothouse.base.effects import NEW_SITE, Effect, Permission
from pilothouse.base.failures import Failure
from pilothouse.base.origins import is_site
from pilothouse.protocol.state import GrantInfo
from pilothouse.storage.database import Database
from pilothouse.storage.pending_save import PendingSave


def grantable(permission: Permission) -> bool:
    """Whether the permission can become a grant, which must be bound to one site.

    Files, launch flags and scripts have no such site.
    """
    return is_site(permission.origin) and (
        permission.effect is Effect.COMMIT or not permission.subject
    )


def describe_grant(needs: frozenset[Permission]) -> str:
    """Says what a grant of these permissions would be about, or returns "" if there can be none."""
    if not all(map(grantable, needs)):
        return ""
    return "; ".join(each.in_words for each in sorted(needs))


def saved_grants(database: Database) -> list[GrantInfo]:
    """Reads the grants that outlast the hub."""
    return database.records("grant", GrantInfo, "SELECT * FROM grants")


def _is_saved(grant: GrantInfo) -> bool:
    """Whether a grant outlasts the hub. A denial must, since its session may be restored."""
    return grant.session is None or grant.decision == "deny"


def _matches(grant: GrantInfo, permission: Permission, agent: str, session: str | None) -> bool:
    return (
        grant.effect == permission.effect
        and grant.origin in ("", permission.origin)
        and grant.control in ("", permission.subject)
        and not (grant.is_read_only and permission.subject == NEW_SITE)  # which is still asked
        and grant.agent in ("", agent)
        and grant.session in (None, session)
    )


class Grants:
    """Holds the grants in force, and saves the lasting ones in the database."""

    def __init__(self, database: Database, changes: ChangeSignal) -> None:
        self._database = database
        self._changes = changes
        self._revoked: set[str] = set()
        self.all = saved_grants(database)
        self._saving = PendingSave(database, self._write)

    def allowance(
        self, permission: Permission, agent: str, session: str | None
    ) -> GrantInfo | None:
        """Returns the grant that allows the permission, if there is one."""
        allowing = (each for each in self.all if each.decision == "allow" and grantable(permission))
        return next((each for each in allowing if _matches(each, permission, agent, session)), None)

    def denial(self, permission: Permission, agent: str, session: str) -> GrantInfo | None:
        """Returns the grant that denies the permission, if there is one."""
        denials = (grant for grant in self.all if grant.decision == "deny")
        return next((each for each in denials if _matches(each, permission, agent, session)), None)

    def may_deny(self, effect: Effect, session: str) -> bool:
        """Whether any grant denies something of this class in the session."""
        return any(
            (grant.decision, grant.effect) == ("deny", effect) and grant.session in (None, session)
            for grant in self.all
        )

    def give(self, permission: Permission, agent: str, session: str | None, by: str) -> None:
        """Adds a grant for a session, or with None for always, if the permission is grantable."""
        if grantable(permission) and not self.allowance(permission, agent, session):
            self._add("allow", permission, agent, session, by)

    def never_allow(self, permission: Permission) -> None:
        """Denies a grantable permission to every agent, for always."""
        if grantable(permission) and not self.denial(permission, "", ""):
            self._add("deny", permission, "", None)

    def keep_read_only(self, session: str) -> None:
        """Denies every commit in a session."""
        if not self.denial(anywhere := Permission(Effect.COMMIT), "", session):
            self._add("deny", anywhere, "", session)

    def revoke(self, grant: GrantInfo) -> None:
        self.all.remove(grant)
        if _is_saved(grant):
            self._revoked.add(grant.id)
        self._changed(grant)

    def catch_up(self) -> None:
        """Writes unsaved changes to the database. If that raises, they stay in force."""
        self._saving.run()

    def _write(self) -> None:
        lasting = {grant.id: grant for grant in self.all if _is_saved(grant)}
        self._database.execute(
            "DELETE FROM grants WHERE id IN (SELECT value FROM json_each(?))",
            (json.dumps(list(self._revoked)),),
        )
        for grant in lasting.values():
            self._database.execute(
                "INSERT OR IGNORE INTO grants VALUES"
                " (:id, :effect, :origin, :agent, :created_at, :control, :decision, :session,"
                " :by)",
                grant.model_dump(),
            )

    def end_session(self, session: str, *, may_resume: bool = False) -> None:
        """Drops the grants that were given for this session.

        If it `may_resume` with its sign-in, a denial stays, or closing it would be a way out.
        """
        for grant in [each for each in self.all if each.session == session]:
            if not (may_resume and grant.decision == "deny"):
                with suppress(Failure):  # `catch_up` tries again
                    self.revoke(grant)

    def _add(
        self,
        decision: Literal["allow", "deny"],
        permission: Permission,
        agent: str,
        session: str | None,
        by: str = "",
    ) -> None:
        grant = GrantInfo(
            id=f"g_{secrets.token_hex(4)}",
            effect=permission.effect.value,
            origin=permission.origin,
            agent=agent,
            session=session,
            created_at=time.time(),
            control=permission.subject,
            decision=decision,
            by=by,
        )
        self.all.append(grant)
        self._changed(grant)

    def _changed(self, grant: GrantInfo) -> None:
        self._changes.notify()
        if _is_saved(grant):
            self._saving.note_change()
            self.catch_up()
