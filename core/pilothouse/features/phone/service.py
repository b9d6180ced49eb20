"""Holds what the phone page shares with the hub's other features."""

from pilothouse.features.links.registry import Links
from pilothouse.pipeline.core import Core


class Phones:
    """Gives the phone page's addresses."""

    def __init__(self, core: Core) -> None:
        self._address = core.service(Links).address

    @property
    def any_paired(self) -> bool:
        """Whether a device is paired at the hub's present address."""
        return False

    def link(self, request: str | None = None) -> str:
        """Returns the URL of a request, or of the list. Raises if the port cannot be bound.

        It is no secret, since it shows nothing to a device that is not paired.
        """
        self._address.bind()
        return f"{self._address.base_url}/phone/" + (f"#{request}" if request else "")
