"""Tells a control from its twins by the words of its row, card or section."""

import re
from collections.abc import Callable, Iterable, Iterator

from pydantic import BaseModel

from pilothouse.browser.snapshot.node import Node
from pilothouse.features.healing.candidates import Candidate
from pilothouse.features.healing.names import Hasher, normalize_name

_MAX_PHRASES = 12
_MAX_TWINS = 200
_EMAIL = re.compile(r"[\w.+-]{1,64}@[\w-]+(?:\.[\w-]+)+")


class RowIdentity(BaseModel):
    """Holds the hashed phrases that identify a control's record. Its field names are stored."""

    marks: list[str]  # a record must have all of these,
    phrases: list[str]  # half of these,
    foreign: list[str]  # and none of these, which were its twins' titles
    mailboxes: list[str] = []  # and, if it shows any e-mail address, one of these
    in_row: bool = False
    size: int  # in leaves
    indistinct: bool  # no text told the control from one of its twins

    def matches(self, candidate: Candidate, hash: Hasher) -> bool:
        """Says whether the candidate's record is this one, with half or more of its phrases."""
        return any(
            2 * count >= len(self.phrases) for count in self._count_remaining(candidate, hash)
        )

    def matches_fully(self, candidate: Candidate, hash: Hasher) -> bool:
        """Says whether the candidate's record is this one, with all of its phrases left."""
        return len(self.phrases) in self._count_remaining(candidate, hash)

    def _count_remaining(self, candidate: Candidate, hash: Hasher) -> Iterator[int]:
        """Yields how many of the phrases are left, for each container that could be the record."""
        containers: list[Node | None] = [*candidate.containers[:1]] or [None]
        if not (self.in_row and candidate.row):
            # A much larger container would be two records, one of which has lost its control.
            max_size = 1.5 * self.size + 2
            containers += [
                n for n in candidate.containers[1:] if candidate.page_index.size_of(n) <= max_size
            ]
        for container in containers:
            mailboxes = set(map(hash, _email_addresses(candidate, container)))
            if mailboxes and self.mailboxes and mailboxes.isdisjoint(self.mailboxes):
                continue
            present = set(map(hash, candidate.phrases(container)))
            if present.issuperset(self.marks) and present.isdisjoint(self.foreign):
                yield len(present.intersection(self.phrases))


def identify_record(candidate: Candidate, hash: Hasher) -> RowIdentity | None:
    """Returns the identity of a control's record, or None if it has no twin and acts on no row."""
    twins = candidate.twins
    if (
        not candidate.normalized_name
    ):  # those beside it are told from it by their icons or attributes
        twins = [each for each in twins if not (each.row and each.row is candidate.row)]
    if not (twins or (candidate.row and not _is_title(candidate))):
        return None
    twin_phrases = [twin.phrases(_record_of_twin(twin, candidate)) for twin in twins]
    shared = {phrase for phrases in twin_phrases for phrase in phrases}
    containers: list[Node | None] = [*candidate.containers] or [None]
    container = next(
        (each for each in containers if set(candidate.phrases(each)) - shared), containers[-1]
    )
    own = candidate.phrases(container)
    marks = [phrase for phrase in own if phrase not in shared] if twins else []
    if _first_naming_phrase(marks) and _are_row_numbers(own, twin_phrases) and marks[0] == own[0]:
        del marks[0]
    title = (
        _first_naming_phrase(map(normalize_name, candidate.texts_in(candidate.row)))
        if candidate.row
        else []
    )
    needed = [*title, *marks[:1], *_first_naming_phrase(marks)] if marks or not twins else own
    widest = candidate.phrases(candidate.row or containers[-1])
    foreign = {
        title for phrases in twin_phrases[:_MAX_TWINS] for title in _first_naming_phrase(phrases)
    }
    return RowIdentity(
        marks=_hashes(hash, needed),
        phrases=_hashes(hash, own[:_MAX_PHRASES]),
        foreign=_hashes(hash, sorted(foreign.difference(own, widest))),
        mailboxes=_hashes(hash, _email_addresses(candidate, container)),
        in_row=bool(container and container is candidate.row),
        size=candidate.page_index.size_of(container) if container else 0,
        indistinct=any(set(phrases).issuperset(needed) for phrases in twin_phrases),
    )


def _hashes(hash: Callable[[str], str], phrases: Iterable[str]) -> list[str]:
    return list(map(hash, dict.fromkeys(phrases)))


def _email_addresses(candidate: Candidate, container: Node | None) -> list[str]:
    return _EMAIL.findall(" ".join(candidate.texts_in(container)).casefold()) if container else []


def _record_of_twin(twin: Candidate, candidate: Candidate) -> Node | None:
    """Returns the container of a twin's record: its row if both are in rows, or else its widest."""
    return twin.row if twin.row and candidate.row else next(reversed(twin.containers), None)


def _is_title(candidate: Candidate) -> bool:
    """Says whether the control is a link that is its row's title."""
    assert candidate.row
    return (
        candidate.page_index.leaves_in(candidate.row, 1) == [candidate.node]
        and candidate.role == "link"
    )


def _are_row_numbers(own: list[str], twin_phrases: list[list[str]]) -> bool:
    """Says whether the records' first phrases only number them, from 0 or from 1."""
    firsts = {phrases[0] for phrases in (own, *twin_phrases) if phrases}
    return firsts in (
        set(map(str, range(start, start + len(twin_phrases) + 1))) for start in (0, 1)
    )


def _first_naming_phrase(phrases: Iterable[str]) -> list[str]:
    """Returns a list of the first phrase that could name a record, or an empty list.

    Such a phrase has a letter, or is a long number such as an order's.
    """
    return [each for each in phrases if re.search(r"[^\W\d]|^(# \d{3,}|\d{4,})$", each)][:1]
