"""What tells a control from its twins: the words of its row, card or section."""

import re
from collections.abc import Callable, Iterable, Iterator

from pydantic import BaseModel

from pilothouse.browser.snapshot.node import Node
from pilothouse.features.healing.candidates import Candidate
from pilothouse.features.healing.names import Hasher, spelling

_MOST_PHRASES = 12
_MOST_TWINS = 200
_MAILBOX = re.compile(r"[\w.+-]{1,64}@[\w-]+(?:\.[\w-]+)+")


class RowIdentity(BaseModel):
    marks: list[str]  # a record must have all of these,
    phrases: list[str]  # half of these,
    foreign: list[str]  # and none of these, which were its twins' titles
    mailboxes: list[str] = []  # and, if it shows any e-mail address, one of these
    in_row: bool = False
    size: int  # in leaves
    indistinct: bool  # it had a twin that no text told it from

    def hold(self, sighting: Candidate, hash: Hasher) -> bool:
        return any(2 * count >= len(self.phrases) for count in self._kept(sighting, hash))

    def hold_fully(self, sighting: Candidate, hash: Hasher) -> bool:
        return len(self.phrases) in self._kept(sighting, hash)

    def _kept(self, sighting: Candidate, hash: Hasher) -> Iterator[int]:
        """How many of the phrases are left, in each holder that could be the record."""
        holders: list[Node | None] = [*sighting.holders[:1]] or [None]
        if not (self.in_row and sighting.row):
            # Much more than it was would be two records, one of which has lost its control.
            most = 1.5 * self.size + 2
            holders += [n for n in sighting.holders[1:] if sighting.survey.size_of(n) <= most]
        for holder in holders:
            mailboxes = set(map(hash, _mailboxes(sighting, holder)))
            if mailboxes and self.mailboxes and mailboxes.isdisjoint(self.mailboxes):
                continue
            present = set(map(hash, sighting.phrases(holder)))
            if present.issuperset(self.marks) and present.isdisjoint(self.foreign):
                yield len(present.intersection(self.phrases))


def find_anchors(sighting: Candidate, hash: Hasher) -> RowIdentity | None:
    """None for a control that has no twin, and stands for no row."""
    twins = sighting.twins
    if not sighting.spelling:  # those beside it are told from it by their icons or attributes
        twins = [each for each in twins if not (each.row and each.row is sighting.row)]
    if not (twins or (sighting.row and not _is_title(sighting))):
        return None
    theirs = [twin.phrases(_widest(twin, sighting)) for twin in twins]
    shared = {phrase for phrases in theirs for phrase in phrases}
    holders: list[Node | None] = [*sighting.holders] or [None]
    holder = next((each for each in holders if set(sighting.phrases(each)) - shared), holders[-1])
    own = sighting.phrases(holder)
    marks = [phrase for phrase in own if phrase not in shared] if twins else []
    if _first_worded(marks) and _counts_rows(own, theirs) and marks[0] == own[0]:
        del marks[0]
    title = _first_worded(map(spelling, sighting.texts_in(sighting.row))) if sighting.row else []
    needed = [*title, *marks[:1], *_first_worded(marks)] if marks or not twins else own
    widest = sighting.phrases(sighting.row or holders[-1])
    foreign = {title for phrases in theirs[:_MOST_TWINS] for title in _first_worded(phrases)}
    return RowIdentity(
        marks=_hashes(hash, needed),
        phrases=_hashes(hash, own[:_MOST_PHRASES]),
        foreign=_hashes(hash, sorted(foreign.difference(own, widest))),
        mailboxes=_hashes(hash, _mailboxes(sighting, holder)),
        in_row=bool(holder and holder is sighting.row),
        size=sighting.survey.size_of(holder) if holder else 0,
        indistinct=any(set(phrases).issuperset(needed) for phrases in theirs),
    )


def _hashes(hash: Callable[[str], str], phrases: Iterable[str]) -> list[str]:
    return list(map(hash, dict.fromkeys(phrases)))


def _mailboxes(sighting: Candidate, holder: Node | None) -> list[str]:
    return _MAILBOX.findall(" ".join(sighting.texts_in(holder)).casefold()) if holder else []


def _widest(twin: Candidate, sighting: Candidate) -> Node | None:
    """A twin in a row is that row's, if the control is in a row too."""
    return twin.row if twin.row and sighting.row else next(reversed(twin.holders), None)


def _is_title(sighting: Candidate) -> bool:
    """Whether it is what its row is about."""
    assert sighting.row
    return sighting.survey.leaves_in(sighting.row, 1) == [sighting.node] and sighting.role == "link"


def _counts_rows(own: list[str], theirs: list[list[str]]) -> bool:
    firsts = {phrases[0] for phrases in (own, *theirs) if phrases}
    return firsts in (set(map(str, range(start, start + len(theirs) + 1))) for start in (0, 1))


def _first_worded(phrases: Iterable[str]) -> list[str]:
    """A long number, such as an order's, names a record as well as a word does."""
    return [each for each in phrases if re.search(r"[^\W\d]|^(# \d{3,}|\d{4,})$", each)][:1]
