"""Defines what a page is about to send, and the screen that decides whether it may."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from typing import Protocol

SOCKET = "WebSocket"  # in place of a method


@dataclass(frozen=True)
class Delivery:
    """Says what became of something that was let go."""

    left: bool  # False if the page had given it up by then
    answer: str = ""  # such as "HTTP 200", if it was held and an answer came in time


@dataclass(eq=False)
class Outgoing(ABC):
    """Stands for a request or a socket's message that has not left the browser yet."""

    method: str
    url: str
    body: bytes
    headers: dict[str, str] = field(default_factory=dict, repr=False)  # by lower-case name
    frame: str = ""  # CDP's id of the frame or worker, if known
    is_document: bool = False

    @property
    def content_type(self) -> str:
        return self.headers.get("content-type", "")

    @abstractmethod
    async def hold(self) -> None:
        """Puts it where it can wait, and from where it is never sent if the hub dies."""

    @abstractmethod
    async def send(self) -> Delivery:
        """Lets it go."""

    @abstractmethod
    async def drop(self) -> None:
        """Ends it unsent. After `send` or an earlier `drop`, this does nothing."""


class RequestScreen(Protocol):
    """Decides about the requests of one session that could change something."""

    @property
    def acted_at(self) -> float:
        """When the session's agent last acted."""

    async def screen(self, outgoing: Outgoing) -> None:
        """Returns once `outgoing` has been sent. If it has not, the caller drops it."""
