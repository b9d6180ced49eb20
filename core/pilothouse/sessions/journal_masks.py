"""What an agent may know but the journal may not keep: people's answers, cards and codes."""

import re
import shlex
from collections import deque
from dataclasses import dataclass, field

from pilothouse.redaction import PrivateValues, Redactor
from pilothouse.redaction.cards import mask_cards
from pilothouse.redaction.excerpts import excerpt
from pilothouse.redaction.typed import SHORTEST_TOKEN

_MOST_ANSWERS = 64
_LONGEST = 4096
_MOST_PARTS = 8
_START = 100  # a reply's summary is cut soon after this
_CODE = re.compile(r"(?<!\S)(?=\S*\d)\S{4,}")


@dataclass
class _Heard:
    answers: deque[str] = field(default_factory=lambda: deque(maxlen=_MOST_ANSWERS))
    values: PrivateValues = field(default_factory=PrivateValues)


class JournalMasks:
    """By the name of the agent, which may use a value in any of its sessions."""

    def __init__(self) -> None:
        self._heard: dict[str, _Heard] = {}

    def add_answer(self, agent: str, answer: str) -> None:
        heard = self._heard.setdefault(agent, _Heard())
        answer = answer[:_LONGEST]
        heard.answers.append(answer)
        lines = answer.splitlines()[:_MOST_PARTS]
        codes = [word.strip(".,;:!?\"'()") for word in _CODE.findall(answer)[:_MOST_PARTS]]
        parts = {answer, answer[:_START], *lines, *codes}
        # A call's row spells its words as a shell would.
        for part in parts | {shlex.quote(each)[1:-1] for each in parts if "'" in each}:
            if part.strip():
                heard.values.protect(part)

    def add_code(self, agent: str, code: str) -> None:
        """For a code or a card's details that the agent fills in."""
        if len(code.strip()) >= SHORTEST_TOKEN:
            self._heard.setdefault(agent, _Heard()).values.protect(code[:_LONGEST])

    def note_typing(self, agent: str, text: str) -> bool:
        """Whether the text is an answer or a part of one. Such a part is masked from now on."""
        heard, text = self._heard.get(agent), text.strip()
        if not (heard and text and any(text in answer for answer in heard.answers)):
            return False
        heard.values.protect(text)
        return True

    def mask(self, agent: str, text: str, limit: int) -> str:
        heard, text = self._heard.get(agent), mask_cards(text)
        return excerpt(Redactor(heard.values), text, limit, from_page=True) if heard else text
