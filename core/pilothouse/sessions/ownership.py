"""Which caller a session belongs to. Its agent's name alone does not say."""

from dataclasses import dataclass, field
from typing import NamedTuple

_MOST_NOTICES = 10


class CallerId(NamedTuple):
    """A connection, or a shell in one folder."""

    agent: str
    connection: str | None
    folder: str | None

    def may_be(self, other: "CallerId | None") -> bool:
        """Whether they are one caller, or could be one shell that has changed its folder."""
        return other is not None and (self.agent, self.connection) == (
            other.agent,
            other.connection,
        )


@dataclass
class Ownership:
    caller: CallerId | None = None  # the one that opened it
    guests: set[str] = field(default_factory=set)  # other agents that the operator has let in
    # What others have done to it, each for one caller or for any caller of an agent's name.
    _notices: list[tuple[CallerId | str, str]] = field(default_factory=list)

    def note_use(self, session: str, owner: str, user: CallerId, *, closed: bool) -> None:
        """`owner` is the session's agent. Its own caller's use is no news."""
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
        self._notices = [*others, notice][-_MOST_NOTICES:]

    def take_notices(self, reader: CallerId) -> list[str]:
        """They wait for the owner, even if the session has since become somebody else's."""
        own = [each for each in self._notices if each[0] in (reader, reader.agent)]
        self._notices = [each for each in self._notices if each not in own]
        return [text for _, text in own]
