"""Takes the terminal's answers out of its input, where Textual would read them as keys."""

import re
import threading
import time

ASK_ATTRIBUTES = "\x1b[c"  # every terminal answers it, and only after all that came before

_ANSWER = re.compile(
    r"\x1b(?:(?:_G|P>\|)[^\x1b]{0,200}\x1b\\|\[\?[\d;]{0,200}[cS]|\[6;\d{1,5};\d{1,5}t)"
)
_UNFINISHED = re.compile(r"\x1b(?:(?:_G|P>)[^\x1b]{0,201}\x1b?|\[\?[\d;]{0,200}|\[6;[\d;]{0,11})\Z")
_KEY_OR_ANSWER = re.compile(r"\x1b(?:[_P]|\[6?)?\Z")  # Escape, a key with Alt, or only a start
_ESCAPE, _ESCAPE_KEY = "\x1b", "\x1b[27u"  # the second cannot be the start of anything else
_ESCAPE_SECONDS = 0.1  # after which Textual takes it for the key
_LONGEST_KEY_DELAY_SECONDS = 0.7  # only while an answer is due
_LONGEST_PAUSE_SECONDS = 5  # within one answer


class AnswerFilter:
    """Splits input into keys and answers, however it is cut. The input thread feeds it."""

    def __init__(self) -> None:
        self._held, self._held_at = "", 0.0
        self._awaited, self._deadline = 0, 0.0
        self._answered = threading.Condition()

    def expect(self, seconds: float) -> None:
        """Note that `ASK_ATTRIBUTES` is being sent, and how long its answer is worth a wait."""
        with self._answered:
            self._awaited += 1
            self._deadline = max(self._deadline, time.monotonic() + seconds)

    def wait_for_answers(self) -> None:
        """Block until the expected answers are in, which would otherwise go to the shell."""
        with self._answered:
            self._answered.wait_for(lambda: not self._awaited, self._deadline - time.monotonic())

    def feed(self, text: str) -> tuple[str, list[str]]:
        """Return the keys and the whole answers so far. No text means that the input has paused."""
        now = time.monotonic()
        if not text:
            return self._give_up(now), []
        earlier, text = "", self._held + text
        has_paused = self._held == _ESCAPE and now - self._held_at > _ESCAPE_SECONDS
        if has_paused and not (
            _ANSWER.match(text) or _UNFINISHED.match(text) or _KEY_OR_ANSWER.match(text)
        ):
            earlier, text = _ESCAPE_KEY, text[1:]  # or the two would be read as one key with Alt
        answers, keys = _ANSWER.findall(text), _ANSWER.sub("", text)
        with self._answered:
            self._awaited = max(self._awaited - sum(map(is_attributes, answers)), 0)
            self._answered.notify_all()
        start = _UNFINISHED.search(keys)
        if not start and self._awaited and now < self._deadline:
            start = _KEY_OR_ANSWER.search(keys)
        self._held, self._held_at = start[0] if start else "", now
        return earlier + keys.removesuffix(self._held), answers

    def _give_up(self, now: float) -> str:
        """Stop waiting for the rest of what is held, if it is time. Returns it if it was a key."""
        is_key = _KEY_OR_ANSWER.match(self._held)
        if now - self._held_at < (_LONGEST_KEY_DELAY_SECONDS if is_key else _LONGEST_PAUSE_SECONDS):
            return ""
        held, self._held = self._held, ""
        return _ESCAPE_KEY if held == _ESCAPE else held if is_key else ""


def is_attributes(answer: str) -> bool:
    """Whether this answers `ASK_ATTRIBUTES`."""
    return answer.endswith("c")
