"""Which caller a session belongs to. Its agent's name alone does not say."""

from dataclasses import dataclass, field


@dataclass
class Ownership:
    caller: str = ""  # the id of the connection, or of the shell's folder, that opened it
    guests: set[str] = field(default_factory=set)  # other agents that the operator has let in
    # What others have done to it, each with the id or the agent's name of whom it is for.
    notices: list[tuple[str, str]] = field(default_factory=list)
