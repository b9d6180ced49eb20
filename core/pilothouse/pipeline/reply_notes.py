"""Puts the operator's notes at the top of a reply, and keeps other text from passing for one."""

import re
import time
import unicodedata

import anyio.to_thread

from pilothouse.pipeline.call import LARGE_INPUT
from pilothouse.pipeline.caller import Caller, Reply
from pilothouse.pipeline.core import Core
from pilothouse.sessions.notes import Note
from pilothouse.sessions.session import Session

MARK = "[Note from the operator]"
NOT_A_NOTE = "(Not from the operator:) "
_LATE_SECONDS = 600

_OPENING, _CLOSING = "[({<⟦【〔⁅❲", "])}>⟧】〕⁆❳"
_BRACKETS = re.escape(_OPENING + _CLOSING)
# Hangul's two fillers count as letters, and draw nothing.
_UNREAD = re.compile(rf"[^\w\n{_BRACKETS}]+|[_\u115f\u1160]+")
_LETTERS = [{"o": "o0"}.get(letter, letter) for letter in "notefromtheoperator"]
# A line that begins with the mark's words, or has them in brackets in any alphabet's look-alikes.
_IMITATION = re.compile(
    rf"^[{_BRACKETS}]*{''.join(f'[{each}]' for each in _LETTERS)}|[{re.escape(_OPENING)}]"
    + "".join(rf"[{each}\x80-\U0010ffff]" for each in _LETTERS)
    + f"[{re.escape(_CLOSING)}]",
    re.MULTILINE,
)


async def add_notes(core: Core, caller: Caller, session: Session | None, reply: Reply) -> Reply:
    """Returns the reply with the notes that wait for its caller, which then count as arrived."""
    text: str = reply["text"]
    is_large = len(text) > LARGE_INPUT
    text = await anyio.to_thread.run_sync(disown, text) if is_large else disown(text)
    if not (notes := core.notes.take(caller.id, session)):
        return reply | {"text": text}
    lines = [f"{MARK} {_remarks(note, session)}{note.text}" for note in notes]
    details = {"operatorNotes": [note.text for note in notes], **reply["details"]}
    return reply | {"text": "\n".join([*lines, text]), "details": details}


def disown(text: str) -> str:
    """Marks each line that could be taken for a note."""
    read = _UNREAD.sub("", unicodedata.normalize("NFKD", text).casefold())
    if _IMITATION.search(read):
        lines = zip(text.split("\n"), read.split("\n"), strict=True)
        text = "\n".join(NOT_A_NOTE * bool(_IMITATION.search(bare)) + line for line, bare in lines)
    top = read.lstrip("\n")[:1000]
    is_wrapped = _IMITATION.match(top.replace("\n", "")) and not _IMITATION.match(top)
    return NOT_A_NOTE + text if is_wrapped else text


def _remarks(note: Note, session: Session | None) -> str:
    remarks = [] if session and session.name == note.session else [f"about session {note.session}"]
    if (age := time.time() - note.sent_at) > _LATE_SECONDS:
        remarks.append(f"sent {age // 60:.0f} minutes ago")
    return f"({', '.join(remarks)}) " if remarks else ""
