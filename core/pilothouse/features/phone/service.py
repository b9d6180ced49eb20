"""Pairs and revokes devices, and gives the phone page's addresses."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from urllib.parse import urlsplit

from pilothouse.base.origins import is_loopback, origin_of
from pilothouse.features.links.registry import Links
from pilothouse.features.phone.devices import Device, Devices
from pilothouse.features.phone.pairing import Pairing, clean_name
from pilothouse.pipeline.console_context import ConsoleContext
from pilothouse.pipeline.core import Core
from pilothouse.protocol.events import DeviceList
from pilothouse.protocol.phone import DeviceInfo

_PLAIN_HTTP = "Anyone on the network could read plain HTTP, and take a phone's credential from it."


def is_private(url: str) -> bool:
    """Whether what is sent to this URL is encrypted, or stays on this machine."""
    return url.startswith("https://") or is_loopback(urlsplit(url).hostname or "")


class Phones:
    """Holds the paired devices and the latest pairing."""

    def __init__(self, core: Core) -> None:
        self.devices = Devices(core.database, core.changes)
        self.connected = Counter[Device]()  # the pages that are on a screen
        self._core = core
        self._links = core.service(Links)
        self._address = self._links.address
        self._pairing: Pairing | None = None
        for device in self.devices.all:
            if device.address.startswith("http://"):
                self._address.usual_port = urlsplit(device.address).port or 0

    @property
    def any_paired(self) -> bool:
        """Whether a device is paired at the address where the hub now listens."""
        return bool(self._address.listener) and not all(map(self._has_moved, self.devices.all))

    def link(self, request: str | None = None) -> str:
        """Returns the URL of a request, or of the list. Raises if the port cannot be bound.

        It is no secret, since it shows nothing to a device that is not paired.
        """
        self._address.bind()
        return f"{self._address.base_url}/phone/" + (f"#{request}" if request else "")

    def state(self) -> DeviceList:
        web = self._core.config.settings.web
        host = urlsplit(web.public_url).hostname if web.public_url else web.host.strip("[]")
        return DeviceList(
            devices=[
                DeviceInfo(
                    id=device.id,
                    name=device.name,
                    address=device.address,
                    moved=self._has_moved(device),
                    paired_at=device.paired_at,
                    last_seen_at=device.last_seen_at,
                    connected=device in self.connected,
                )
                for device in self.devices.all
            ],
            pairing=self._pairing.info if self._pairing else None,
            local_only=is_loopback(host or ""),
            refusal=self._refusal(),
        )

    def start_pairing(self, console: ConsoleContext) -> str:
        """Begins a pairing, and returns the URL for the device to open."""
        self._core.config.refresh()
        if refusal := self._refusal():
            raise ValueError(refusal)
        url = self.link()
        if self._pairing:
            self._pairing.end("A console has made a new code.")
        self._pairing = Pairing(console.id, self._core.changes)
        self._core.changes.notify()
        # After a `#`, the code reaches no proxy's log and no service that previews links.
        return f"{url}#pair={self._pairing.code}"

    def knows_code(self, code: str) -> bool:
        """Whether this is the latest pairing's code."""
        return bool(self._pairing and self._pairing.has_code(code))

    def claim_pairing(self, code: str, name: str, replaced: Device | None) -> Pairing:
        """Spends a pairing's code on a device, or raises `ValueError`."""
        if not (self._pairing and self._pairing.has_code(code)):
            raise ValueError("This code is no longer valid.")
        self._pairing.claim(self.devices.free_name(clean_name(name), replaced), replaced)
        return self._pairing

    def confirm_pairing(self, console: ConsoleContext, check: str) -> None:
        self.sweep()
        pairing = self._pairing
        if not pairing or (pairing.info.console, pairing.info.check) != (console.id, check):
            raise ValueError("That device is not waiting for this console.")
        if pairing.info.state != "claimed":
            raise ValueError(pairing.info.problem or "No device is waiting to be paired.")
        console.record("", "", f"Paired the device {pairing.info.device}")
        if pairing.replaced and pairing.replaced in self.devices.all:
            self._remove(pairing.replaced)
        pairing.finish(self.devices.add(pairing.info.device, self._address.base_url))
        self.devices.save()

    def cancel_pairing(self, console: ConsoleContext) -> None:
        if (pairing := self._pairing) and pairing.info.console == console.id:
            if pairing.info.state == "claimed":
                console.record("", "", f"Refused to pair the device {pairing.info.device}")
            pairing.end("The pairing was refused at the console.")

    def revoke(self, console: ConsoleContext, id: str) -> None:
        device = next((each for each in self.devices.all if each.id == id), None)
        if device is None:
            raise ValueError("That device has already been revoked.")
        self._remove(device)
        console.record("", "", f"Revoked the device {device.name}")
        self.devices.save()

    def sweep(self) -> None:
        """Ends a pairing that has expired, or whose console has gone."""
        if pairing := self._pairing:
            pairing.expire()
            if pairing.info.console not in self._core.helm.consoles:
                pairing.end("The console that showed the code has closed.")

    @contextmanager
    def connection(self, device: Device) -> Iterator[None]:
        """Counts a device's page as open for the length of the block."""
        self.connected[device] += 1
        self.devices.note_seen(device)
        try:
            yield
        finally:
            self.connected -= Counter([device])
            self.devices.note_seen(device)

    def _remove(self, device: Device) -> None:
        self.devices.remove(device)
        self._links.end_all_of(device.label)

    def _has_moved(self, device: Device) -> bool:
        address = self._address.base_url
        return bool(address) and origin_of(address) != origin_of(device.address)

    def _refusal(self) -> str | None:
        """Says why no device can be paired under the `[web]` settings, if none can."""
        web = self._core.config.settings.web
        if web.public_url and not is_private(web.public_url):
            return f"{_PLAIN_HTTP} Under [web], public_url must start with https://."
        if not web.public_url and not self._address.stays_on_loopback:
            return (
                f"{_PLAIN_HTTP} Under [web], leave host out, and set public_url to the https:// "
                "address of a proxy in front of the hub."
            )
        if web.public_url and not web.port:
            return "The proxy needs a port that stays the same. Set port under [web]."
        if self._address.is_outdated:
            return "The hub still listens where [web] said before. Run `pilothouse stop` first."
        return None
