"""Defines what is remembered of a target. Text from the page is stored only as salted hashes."""

import re
import secrets
from functools import cached_property

from pydantic import BaseModel

from pilothouse.features.healing import names
from pilothouse.features.healing.candidates import GENERIC_ROLES, PRESSABLE_ROLES, Candidate
from pilothouse.features.healing.element_facts import ElementFacts
from pilothouse.features.healing.names import Hasher
from pilothouse.features.healing.row_identity import RowIdentity, identify_record

SCHEMA = 1  # raise it whenever an old fingerprint would be misread
_MAX_RIVALS = 200


class Fingerprint(BaseModel):
    """Describes a target well enough to recognise it on a changed page.

    Its field names are a stored format.
    """

    salt: str
    selector: str  # made of ids and positions
    given: str = ""  # the caller's own selector
    contract: str = ""  # the digest of the rule that was in force
    frame: str = ""
    browser: str
    seal: str  # a hash of the element's identity and the text around it
    role: str
    private: bool
    name: str
    gist: list[str]  # the name's words; see `Hasher.gist`
    rivals: list[str] = []  # other controls' names that could pass for a rewording of this one
    traits: dict[str, list[str]]
    twins: int
    anchors: RowIdentity | None  # None: it has no twin and no row
    section: list[str]
    topic: list[str]
    neighbours: list[str]
    centre: list[int]
    disproved: bool = False  # by a false heal; it then serves only to reject a stale selector

    @cached_property
    def hash(self) -> Hasher:
        return Hasher(self.salt)

    def is_unchanged(self, facts: ElementFacts) -> bool:
        """Says whether an element, and the text around it, are exactly as remembered."""
        # Among twins that differ only in position, adding or removing one shifts the rest.
        by_position = self.anchors and self.anchors.indistinct
        same_twins = not by_position or facts.twins == self.twins
        return same_twins and self.hash(facts.identity + facts.setting) == self.seal

    def similarity(self, candidate: Candidate) -> float:
        """Rates how close a candidate's name is to the remembered one, on the scale in `names`."""
        if not self.gist:
            return names.DOUBTFUL
        if self.hash(candidate.normalized_name) == self.name:
            return names.SAME
        if self.role not in PRESSABLE_ROLES:  # a field "Email" may become "Email or phone"
            either = re.split(r"(?i) or |/", candidate.name)
            if any(self.hash.gist(each) == self.gist for each in either):
                return names.REWORDED
        gist = self.hash.gist(candidate.name)
        if not set(gist) & set(self.gist):
            return names.DIFFERENT  # most are, and this spares reading their surroundings
        topics = self.topic, self.hash.vocabulary(candidate.topic)
        if names.is_destructive(self.gist) and not self.anchors:
            topics = [], set()  # "Delete" on the account's page need not be "Delete account"
        return names.similarity(self.gist, gist, topics, pressed=self.role in PRESSABLE_ROLES)

    def shared_traits(self, facts: ElementFacts) -> set[str]:
        """Returns the sorts of trait that the element shares with the target.

        The sort "kind", which is an icon or a field's kind, counts only for a target without a
        name.
        """
        sorts = (sort for sort in self.traits if sort != "kind" or not self.gist)
        return {s for s in sorts if set(self.traits[s]) & set(map(self.hash, facts.traits[s]))}

    def is_same_record(self, candidate: Candidate) -> bool:
        """Says whether the candidate is in the target's row, card or section, if it had one."""
        return not self.anchors or self.anchors.matches(candidate, self.hash)


def take_fingerprint(
    candidate: Candidate, facts: ElementFacts, earlier: Fingerprint | None, *, same: bool
) -> Fingerprint:
    """Builds a target's fingerprint, with the salt of `earlier` if there is one.

    If `earlier` is of the `same` element, what it knew of look-alikes is kept, since they may be
    missing from the page only for now.
    """
    hash = earlier.hash if earlier else Hasher(secrets.token_hex(8))
    earlier = earlier if same else None
    row_identity = identify_record(candidate, hash)
    if earlier and earlier.anchors and not candidate.twins and earlier.is_same_record(candidate):
        row_identity = earlier.anchors
    elif facts.twins and not candidate.node.key:
        row_identity = RowIdentity(marks=[], phrases=[], foreign=[], size=0, indistinct=True)
    fingerprint = Fingerprint(
        salt=hash.salt,
        selector=facts.selector,
        browser=hash(facts.browser),
        seal=hash(facts.identity + facts.setting),
        role="clickable" if candidate.role == "generic" and facts.pointer else candidate.role,
        private=facts.private,
        name=hash(candidate.normalized_name),
        gist=hash.gist(candidate.name),
        traits={sort: list(map(hash, traits)) for sort, traits in facts.traits.items()},
        twins=facts.twins,
        anchors=row_identity,
        section=hash.gist(candidate.section),
        topic=sorted(hash.vocabulary([*candidate.topic, facts.hint])),
        neighbours=sorted(hash.vocabulary(candidate.neighbours)),
        centre=facts.centre,
    )
    same_kind = (
        each for each in candidate.pool.candidates if each.family[0] == candidate.family[0]
    )
    same_kind = (
        each for each in same_kind if each.role != "generic" or candidate.role in GENERIC_ROLES
    )
    rated = sorted(
        ((fingerprint.similarity(each), each.normalized_name) for each in same_kind), reverse=True
    )
    rivals = [hash(name) for similarity, name in rated if similarity]
    rivals += earlier.rivals if earlier else []
    fingerprint.rivals = [each for each in dict.fromkeys(rivals) if each != fingerprint.name][
        :_MAX_RIVALS
    ]
    return fingerprint
