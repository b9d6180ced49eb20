"""Adds the phone page to the hub."""

from pilothouse.features.phone.service import Phones
from pilothouse.pipeline.core import Core, Feature


class PhoneFeature(Feature):
    """Pairs devices, and serves them the phone page."""

    def __init__(self, core: Core) -> None:
        super().__init__(core)
        self._phones = core.add_service(Phones(core))
