"""Keeps the paired devices. Only a hash of each one's credential is stored."""

import hashlib
import secrets
import time
from dataclasses import asdict, dataclass

from pilothouse.base.concurrency import ChangeSignal
from pilothouse.redaction.link_keys import new_link_key
from pilothouse.storage.database import Database
from pilothouse.storage.pending_save import PendingSave


@dataclass(eq=False)
class Device:
    """One paired browser."""

    id: str
    name: str  # no other device has it, so that the journal tells them apart
    credential_hash: str
    address: str  # the hub's base URL. The browser gives the credential to that origin only
    paired_at: float
    last_seen_at: float

    @property
    def label(self) -> str:
        """Names the device in the journal."""
        return f"device {self.name}"


def _hash(credential: str) -> str:
    # A credential is 160 random bits, so a slow or salted hash would add nothing.
    return hashlib.sha256(credential.encode()).hexdigest()


class Devices:
    """Holds the devices in force, and saves them in the database."""

    def __init__(self, database: Database, changes: ChangeSignal) -> None:
        self.all = database.records("device", Device, "SELECT * FROM devices ORDER BY paired_at")
        self._database = database
        self._changes = changes
        self._saving = PendingSave(database, self._write)

    def holder_of(self, credential: str) -> Device | None:
        """Returns the device that has this credential, if there is one."""
        offered = _hash(credential)
        return next((each for each in self.all if each.credential_hash == offered), None)

    def free_name(self, wanted: str, replaced: Device | None) -> str:
        """Returns `wanted`, with a number after it if another device has that name."""
        taken = {each.name.casefold() for each in self.all if each is not replaced}
        names = (wanted, *(f"{wanted} {number}" for number in range(2, len(taken) + 2)))
        return next(name for name in names if name.casefold() not in taken)

    def add(self, name: str, address: str) -> str:
        """Adds a device, and returns its credential. `save` stores it."""
        credential, now = new_link_key(), time.time()
        self.all.append(Device(secrets.token_hex(4), name, _hash(credential), address, now, now))
        self._changed()
        return credential

    def remove(self, device: Device) -> None:
        self.all.remove(device)
        self._changed()

    def note_seen(self, device: Device) -> None:
        device.last_seen_at = time.time()
        self._changed()

    def save(self) -> None:
        """Writes unsaved changes to the database. If that raises, they stay in force."""
        self._saving.run()

    def _write(self) -> None:
        ids = [device.id for device in self.all]
        self._database.execute(
            f"DELETE FROM devices WHERE id NOT IN ({', '.join('?' * len(ids))})", ids
        )
        for device in self.all:
            self._database.execute(
                "INSERT OR REPLACE INTO devices VALUES"
                " (:id, :name, :credential_hash, :address, :paired_at, :last_seen_at)",
                asdict(device),
            )

    def _changed(self) -> None:
        self._saving.note_change()
        self._changes.notify()
