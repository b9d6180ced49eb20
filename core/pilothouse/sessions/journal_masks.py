"""Masks what an agent may know but the journal may not keep: people's answers, cards and codes."""

import re
import shlex
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field

from pilothouse.redaction import PrivateValues, Redactor
from pilothouse.redaction.cards import mask_cards
from pilothouse.redaction.excerpts import excerpt
from pilothouse.redaction.typed import SHORTEST_TOKEN

_MAX_ANSWERS = 64
_LONGEST = 4096
_MAX_PARTS = 8
_START = 100  # a reply's summary is cut soon after this
_CODE = re.compile(r"(?<!\S)(?=\S*\d)\S{4,}")


@dataclass
class _AgentValues:
    answers: deque[str] = field(default_factory=lambda: deque(maxlen=_MAX_ANSWERS))
    values: PrivateValues = field(default_factory=PrivateValues)


class JournalMasks:
    """Keeps the values to mask by agent, since an agent may use one in any of its sessions."""

    def __init__(self) -> None:
        self._by_agent: dict[str, _AgentValues] = {}

    def add_answer(self, agent: str, answer: str) -> None:
        """Masks a person's answer from now on, with its start, its lines and the codes in it."""
        known = self._by_agent.setdefault(agent, _AgentValues())
        answer = answer[:_LONGEST]
        known.answers.append(answer)
        lines = answer.splitlines()[:_MAX_PARTS]
        codes = [word.strip(".,;:!?\"'()") for word in _CODE.findall(answer)[:_MAX_PARTS]]
        parts = {answer, answer[:_START], *lines, *codes}
        # A call's row in the journal quotes its words as a shell would.
        for part in parts | {shlex.quote(each)[1:-1] for each in parts if "'" in each}:
            if part.strip():
                known.values.protect(part)

    def add_code(self, agent: str, code: str) -> None:
        """Masks a code, or a card's details, that the agent fills in."""
        known = self._by_agent.setdefault(agent, _AgentValues())  # even for a digit: see `finder`
        if len(code.strip()) >= SHORTEST_TOKEN:
            known.values.protect(code[:_LONGEST])

    def note_typing(self, agent: str, text: str) -> bool:
        """Returns whether the text is all or part of an answer, and if so masks it from now on."""
        known, text = self._by_agent.get(agent), text.strip()
        if not (known and text and any(text in answer for answer in known.answers)):
            return False
        known.values.protect(text)
        return True

    def count(self, agent: str) -> int:
        return len(list(known.values)) if (known := self._by_agent.get(agent)) else 0

    def finder(self, agent: str) -> Callable[[str], bool] | None:
        """Returns a test for the agent's values in a text, if it has entered any."""
        if not (known := self._by_agent.get(agent)):
            return None
        return lambda text: Redactor(known.values).text(text, from_page=True) != text

    def mask(self, agent: str, text: str, limit: int) -> str:
        """Masks card numbers and the agent's values in a text for the journal."""
        known, text = self._by_agent.get(agent), mask_cards(text)
        return excerpt(Redactor(known.values), text, limit, from_page=True) if known else text
