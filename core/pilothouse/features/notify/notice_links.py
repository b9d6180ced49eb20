"""Gives the links that notices and the request command carry."""

from pilothouse.base.failures import Failure
from pilothouse.features.phone.service import Phones


class NoticeLinks:
    """Links to the phone page, or else remembers why it could not."""

    def __init__(self, phones: Phones) -> None:
        self.problem: str | None = None
        self._phones = phones

    def link(self, request: str | None = None) -> str | None:
        """Returns the URL of a request or of the list, or None if the port cannot be bound."""
        try:
            link = self._phones.link(request)
        except Failure as failure:
            self.problem = f"The last notice went without a link. {failure.message}"
            return None
        self.problem = None
        return link
