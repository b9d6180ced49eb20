"""What is remembered of a target. All that came from the page's text is a salted hash."""

import re
import secrets
from functools import cached_property

from pydantic import BaseModel

from pilothouse.features.healing import names
from pilothouse.features.healing.candidates import PRESSED, SOUP, Candidate
from pilothouse.features.healing.element_facts import ElementFacts
from pilothouse.features.healing.names import Hasher
from pilothouse.features.healing.row_identity import RowIdentity, find_anchors

SCHEMA = 1  # raise it whenever an old fingerprint would be misread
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
    rivals: list[str] = []  # other controls' names that could pass for a rewording of this one
    traits: dict[str, list[str]]
    twins: int
    anchors: RowIdentity | None
    section: list[str]
    topic: list[str]
    neighbours: list[str]
    centre: list[int]
    disproved: bool = False  # by a false heal: it finds nothing, but still knows a stale selector

    @cached_property
    def hash(self) -> Hasher:
        return Hasher(self.salt)

    def is_unchanged(self, look: ElementFacts) -> bool:
        # Among twins that only their place tells apart, one more or less moves the rest.
        by_place = self.anchors and self.anchors.indistinct
        same_company = not by_place or look.twins == self.twins
        return same_company and self.hash(look.seal + look.setting) == self.seal

    def likeness(self, sighting: Candidate) -> float:
        if not self.gist:
            return names.DOUBTFUL
        if self.hash(sighting.spelling) == self.name:
            return names.SAME
        if self.role not in PRESSED:  # a field may come to take one thing or another
            either = re.split(r"(?i) or |/", sighting.name)
            if any(self.hash.gist(each) == self.gist for each in either):
                return names.REWORDED
        gist = self.hash.gist(sighting.name)
        if not set(gist) & set(self.gist):
            return names.DIFFERENT  # most are, and this spares reading their surroundings
        topics = self.topic, self.hash.vocabulary(sighting.topic)
        if names.is_grave(self.gist) and not self.anchors:
            topics = [], set()  # "Delete" on the account's page need not be "Delete account"
        return names.likeness(self.gist, gist, topics, pressed=self.role in PRESSED)

    def shared_traits(self, look: ElementFacts) -> set[str]:
        """Their sorts. An icon or a field's kind counts only in place of a name."""
        sorts = (sort for sort in self.traits if sort != "kind" or not self.gist)
        return {s for s in sorts if set(self.traits[s]) & set(map(self.hash, look.traits[s]))}

    def holds_record(self, sighting: Candidate) -> bool:
        return not self.anchors or self.anchors.hold(sighting, self.hash)


def take_fingerprint(
    sighting: Candidate, look: ElementFacts, earlier: Fingerprint | None, *, same: bool
) -> Fingerprint:
    """If `earlier` is of the `same` element, it may know of look-alikes that are away today."""
    hash = earlier.hash if earlier else Hasher(secrets.token_hex(8))
    earlier = earlier if same else None
    anchors = find_anchors(sighting, hash)
    if earlier and earlier.anchors and not sighting.twins and earlier.holds_record(sighting):
        anchors = earlier.anchors
    elif look.twins and not sighting.node.key:
        anchors = RowIdentity(marks=[], phrases=[], foreign=[], size=0, indistinct=True)
    taken = Fingerprint(
        salt=hash.salt,
        selector=look.selector,
        browser=hash(look.browser),
        seal=hash(look.seal + look.setting),
        role="clickable" if sighting.role == "generic" and look.pointer else sighting.role,
        private=look.private,
        name=hash(sighting.spelling),
        gist=hash.gist(sighting.name),
        traits={sort: list(map(hash, traits)) for sort, traits in look.traits.items()},
        twins=look.twins,
        anchors=anchors,
        section=hash.gist(sighting.section),
        topic=sorted(hash.vocabulary([*sighting.topic, look.hint])),
        neighbours=sorted(hash.vocabulary(sighting.neighbours)),
        centre=look.centre,
    )
    kin = (each for each in sighting.crowd.sightings if each.family[0] == sighting.family[0])
    kin = (each for each in kin if each.role != "generic" or sighting.role in SOUP)
    alike = sorted(((taken.likeness(each), each.spelling) for each in kin), reverse=True)
    rivals = [hash(spelling) for likeness, spelling in alike if likeness]
    rivals += earlier.rivals if earlier else []
    taken.rivals = [each for each in dict.fromkeys(rivals) if each != taken.name][:_MOST_RIVALS]
    return taken
