"""What is remembered of a target. All that came from the page's text is a salted hash."""

import re
import secrets
from collections.abc import Iterable
from functools import cached_property

from pydantic import BaseModel

from pilothouse.healing import names
from pilothouse.healing.look import Look
from pilothouse.healing.names import Hasher
from pilothouse.healing.survey import Sighting, are_kin
from pilothouse.snapshots.tree import FIELDS

SCHEMA = 1  # raise it whenever an old fingerprint would be misread
_MOST_PHRASES = 12
_MOST_RIVALS = 200


class Fingerprint(BaseModel):
    salt: str
    selector: str  # made of ids and positions
    given: str = ""  # the caller's own selector
    contract: str = ""  # the digest of the rule that was in force
    frame: str = ""
    browser: str
    seal: str
    role: str
    private: bool
    name: str
    gist: list[str]
    rivals: list[str]  # the names of other controls that could pass for a rewording of this one
    traits: list[str]
    lasting: list[str]  # traits that tell it from its twins wherever it goes
    twins: int
    indistinct: bool  # it had a twin that no text told it from
    anchors: list[str]  # phrases that its record must have
    phrases: list[str]
    section: list[str]
    topic: list[str]
    neighbours: list[str]
    centre: list[int]

    @cached_property
    def hash(self) -> Hasher:
        return Hasher(self.salt)

    @property
    def is_one_of_several(self) -> bool:
        return bool(self.anchors or self.indistinct)

    def is_unchanged(self, look: Look) -> bool:
        """Among twins that only their place tells apart, one more or less moves the rest."""
        same_company = not self.indistinct or look.twins == self.twins
        return same_company and self.hash(look.seal + look.setting) == self.seal

    def likeness(self, sighting: Sighting) -> float:
        if sighting.spelling and self.hash(sighting.spelling) == self.name:
            return names.SAME
        gist = self.hash.gist(sighting.name)
        if self.gist and not set(gist) & set(self.gist):
            return names.DIFFERENT  # most are, and this spares reading their surroundings
        return names.likeness(self.gist, gist, self.topic, self.hash.vocabulary(sighting.topic))

    def holds_record(self, sighting: Sighting) -> bool:
        if not self.anchors:
            return True
        around = [] if sighting.record else map(names.spelling, sighting.neighbours)
        present = set(map(self.hash, [*sighting.phrases, *around]))
        half = 2 * len(present.intersection(self.phrases)) >= len(self.phrases)
        return half and present.issuperset(self.anchors)


def take_fingerprint(
    sighting: Sighting, look: Look, earlier: Fingerprint | None, *, same: bool
) -> Fingerprint:
    """If `earlier` is of the `same` element, it may know of look-alikes that are away today."""
    hash = earlier.hash if earlier else Hasher(secrets.token_hex(8))
    earlier = earlier if same else None
    kin = [
        each
        for each in sighting.survey.sightings
        if each is not sighting and _could_pass(each, sighting)
    ]
    twins = [each for each in kin if each.spelling == sighting.spelling]
    anchors = _anchors(sighting, twins)
    taken = Fingerprint(
        salt=hash.salt,
        selector=look.selector,
        browser=hash(look.browser),
        seal=hash(look.seal + look.setting),
        role=sighting.role,
        private=look.private,
        name=hash(sighting.spelling),
        gist=hash.gist(sighting.name),
        rivals=[],
        traits=list(map(hash, look.traits)),
        lasting=[hash(each) for each in look.traits if twins and not re.search(r"\d", each)],
        twins=look.twins,
        indistinct=any(set(twin.phrases).issuperset(anchors) for twin in twins)
        or bool(look.twins and not sighting.node.key),
        anchors=list(map(hash, anchors)),
        phrases=[hash(each) for each in sighting.phrases[:_MOST_PHRASES] if anchors],
        section=hash.gist(sighting.section),
        topic=sorted(hash.vocabulary(sighting.topic)),
        neighbours=sorted(hash.vocabulary(sighting.neighbours)),
        centre=look.centre,
    )
    rivals = [hash(each.spelling) for each in kin if taken.likeness(each)]
    rivals += earlier.rivals if earlier else []
    taken.rivals = [each for each in dict.fromkeys(rivals) if each != taken.name][:_MOST_RIVALS]
    if earlier and earlier.anchors and not twins and earlier.holds_record(sighting):
        taken.anchors, taken.phrases = earlier.anchors, earlier.phrases
    return taken


def _could_pass(other: Sighting, sighting: Sighting) -> bool:
    """Plain text passes only for plain text."""
    usable = other.node.interactive or not sighting.node.interactive
    return usable and are_kin(other.role, sighting.role)


def _anchors(sighting: Sighting, twins: list[Sighting]) -> list[str]:
    """Its record's title, and the first phrases that no twin's record has."""
    own = sighting.phrases[:_MOST_PHRASES]
    is_title = sighting.record[:1] == [sighting.name] and not twins
    is_labelled_field = sighting.role in FIELDS and sighting.name and not twins
    titled = sighting.in_row and not is_title and not is_labelled_field
    title = _first_worded(own[: len(sighting.record)]) if titled else []
    if not twins:
        return title
    shared = {phrase for twin in twins for phrase in twin.phrases}
    marks = [phrase for phrase in own if phrase not in shared]
    if _first_worded(marks) and _counts_rows(marks[0], sighting, twins):
        del marks[0]
    return list(dict.fromkeys([*title, *marks[:1], *_first_worded(marks)])) if marks else own


def _counts_rows(phrase: str, sighting: Sighting, twins: list[Sighting]) -> bool:
    firsts = {each.phrases[0] for each in (sighting, *twins) if each.phrases}
    counts = (set(map(str, range(start, start + len(twins) + 1))) for start in (0, 1))
    return phrase in firsts and firsts in counts


def _first_worded(phrases: Iterable[str]) -> list[str]:
    return [phrase for phrase in phrases if re.search(r"[^\W\d]", phrase)][:1]
