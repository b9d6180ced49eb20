"""Tracks which caller a session belongs to, since several callers may share an agent's name."""

from dataclasses import dataclass, field
from typing import NamedTuple

_MAX_NOTICES = 10


class CallerId(NamedTuple):
    """Identifies a caller: a connection, or a shell in one folder."""

    agent: str
    connection: str | None
    folder: str | None

    def may_be(self, other: "CallerId | None") -> bool:
        """Whether they are one caller, or could be one shell that has changed its folder."""
        if other is None:
            return False
        return (self.agent, self.connection) == (other.agent, other.connection)


@dataclass
class Ownership:
    """Records a session's owner and guests, and the notices that wait for its owner."""

    caller: CallerId | None = None  # the one that opened it
    guests: set[str] = field(default_factory=set)  # other agents that the operator has let in
    # What others have done to it, each for one caller or for any caller of an agent's name.
    _notices: list[tuple[CallerId | str, str]] = field(default_factory=list)

    def note_use(self, session: str, owner: str, user: CallerId, *, closed: bool) -> None:
        """Leaves a notice that another caller has used the session, whose agent is `owner`."""
        reader: CallerId | str
        if user.agent != owner:
            reader, who = owner, f"The agent {user.agent}"
        elif self.caller and self.caller != user:
            reader, who = self.caller, f"Another caller named {user.agent}"
        else:
            return
        used = f"used session {session}, so its page may have changed"
        notice = (reader, f"{who} has {f'closed session {session}' if closed else used}.")
        others = [each for each in self._notices if each != notice]
        self._notices = [*others, notice][-_MAX_NOTICES:]

    def take_notices(self, reader: CallerId) -> list[str]:
        """Returns and removes a caller's notices, even if the session is now somebody else's."""
        own = [each for each in self._notices if each[0] in (reader, reader.agent)]
        self._notices = [each for each in self._notices if each not in own]
        return [text for _, text in own]
