"""Stores profiles in the vault: copies of a session's cookies, localStorage and IndexedDB."""

import secrets
import time
from typing import Any

from pydantic import BaseModel

from pilothouse.base.failures import Failure, NextAction, invalid
from pilothouse.base.text import iso_time
from pilothouse.browser.storage_state import StorageState
from pilothouse.storage.vault import Vault

COLLECTION = "profiles"


class Profile(BaseModel):
    """One saved profile, as the vault holds it."""

    id: str
    name: str | None
    agent: str
    saved_at: float
    state: StorageState

    def summary(self) -> dict[str, Any]:
        """Describes the profile and the sites that it covers, without any stored value."""
        return {
            "profileId": self.id,
            "name": self.name,
            "savedBy": self.agent,
            "savedAt": iso_time(self.saved_at),
            "cookieCount": len(self.state.cookies),
            "cookieDomains": sorted({cookie.domain for cookie in self.state.cookies}),
            "storageOrigins": sorted(site.origin for site in self.state.origins),
            "notKept": self.state.not_kept or [],
        }


def save_profile(vault: Vault, state: StorageState, name: str | None, agent: str) -> Profile:
    """Stores a browser's state as a new profile, without its sessionStorage."""
    sites = [
        site.model_copy(update={"session_storage": []})  # that belongs to one tab
        for site in state.origins
        if site.local_storage or site.databases
    ]
    profile = Profile(
        id=f"p_{secrets.token_hex(6)}",
        name=name,
        agent=agent,
        saved_at=time.time(),
        state=state.model_copy(update={"origins": sites}),
    )
    vault.put(COLLECTION, profile.id, profile.model_dump() | {"state": profile.state.document()})
    return profile


def read_profile(vault: Vault, id: str) -> Profile:
    if profile := vault.load(COLLECTION, id, Profile):
        return profile
    raise _unknown(id)


def delete_profile(vault: Vault, id: str) -> None:
    if not vault.delete(COLLECTION, id):
        raise _unknown(id)


def _unknown(id: str) -> Failure:
    listing = NextAction("list-profiles", "See the saved profiles.", ("profile", "list"))
    return invalid(f"There is no saved profile {id}.", listing)
