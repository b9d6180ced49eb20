"""Tracks one attempt to pair a device: its code, the device that used it, and how it ended."""

import hmac
import re
import secrets
import time

from pilothouse.base.concurrency import ChangeSignal
from pilothouse.features.phone.devices import Device
from pilothouse.protocol.phone import PairingInfo
from pilothouse.redaction.link_keys import new_link_key

LIFETIME_SECONDS = 300
MAX_WRONG_CODES = 20
_CODE_LENGTH = 30  # 96 random bits, and short enough for a QR code in 24 rows
_LONGEST_NAME = 30


def clean_name(typed: str) -> str:
    """Keeps of a device's name only what cannot pass for something else in the journal."""
    words = re.sub(r"[^\w.'’-]", " ", typed[: 10 * _LONGEST_NAME]).split()
    return " ".join(words)[:_LONGEST_NAME].strip() or "Phone"


class Pairing:
    """Lets one device claim a code, and the console that showed the code confirm that device."""

    def __init__(self, console: str, changes: ChangeSignal) -> None:
        self.code = new_link_key()[:_CODE_LENGTH]
        self.info = PairingInfo(
            console=console, state="waiting", expires_at=time.time() + LIFETIME_SECONDS
        )
        self.replaced: Device | None = None  # what the claiming browser was paired as before
        self.credential = ""  # from the confirmation until the device has been sent it
        self._changes = changes
        self._wrong_codes = 0

    @property
    def under_way(self) -> bool:
        return self.info.state in ("waiting", "claimed")

    def expire(self) -> None:
        """Ends the pairing if its time is up."""
        if time.time() >= self.info.expires_at:
            self.end("The code has expired.")

    def has_code(self, code: str) -> bool:
        """Whether this is the pairing's code, spent or not. Too many wrong ones end it."""
        if hmac.compare_digest(code.encode(), self.code.encode()):
            return True
        self._wrong_codes += 1
        if self._wrong_codes >= MAX_WRONG_CODES:
            self.end("Somebody has tried too many wrong codes.")
        return False

    def claim(self, name: str, replaced: Device | None) -> None:
        """Spends the code on this device, or raises `ValueError`."""
        self.expire()
        if self.info.state == "claimed":
            # Two devices have seen the code, and the first may not be the operator's.
            self.end("A second device used the same code, so neither was paired.")
        if self.info.state != "waiting":
            raise ValueError(self.info.problem or "This code has already been used.")
        self.replaced = replaced
        self._update(state="claimed", device=name, check=f"{secrets.randbelow(10**6):06}")

    def finish(self, credential: str) -> None:
        self.credential = credential
        self._update(state="paired")

    def end(self, problem: str) -> None:
        """Ends the pairing with no device paired, unless it is over already."""
        if self.under_way:
            self._update(state="ended", problem=problem)

    def _update(self, **fields: str) -> None:
        self.info = self.info.model_copy(update=fields)
        self._changes.notify()
