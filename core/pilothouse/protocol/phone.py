"""Defines what a console is told of paired devices, and of the services that send notices."""

from typing import Literal

from pilothouse.protocol.state import Model


class DeviceInfo(Model):
    """Describes a paired device."""

    id: str
    name: str
    address: str  # of the hub, as it was when the device was paired
    moved: bool  # the hub has another address now, where the device's credential is of no use
    paired_at: float
    last_seen_at: float
    connected: bool  # it has the phone page open


class PairingInfo(Model):
    """Describes the latest pairing. Its code is only in the reply to `StartPairing`."""

    console: str  # the id of the console that started it, which alone can confirm it
    # Once a device has used the code, the pairing is `claimed` until the operator answers.
    state: Literal["waiting", "claimed", "paired", "ended"]
    expires_at: float
    device: str = ""  # the name that the device gave itself
    check: str = ""  # the digits that the device shows
    problem: str = ""  # why it has ended with no device paired


class NotifierInfo(Model):
    """Describes one of the `[notifications]` URLs, without any of its secrets."""

    name: str  # such as "ntfy (URL 1)"
    last_sent_at: float | None = None
    problem: str | None = None  # why the URL is of no use, or why its last notice failed
