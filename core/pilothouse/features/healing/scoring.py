"""How sure it is that an element is the one meant. A refusal here outweighs any sum."""

import math
from dataclasses import dataclass

from pilothouse.features.healing import names
from pilothouse.features.healing.attempts import Reason
from pilothouse.features.healing.candidates import PRESSED, SOUP, Candidate, Candidates, kind_of
from pilothouse.features.healing.contracts import ContractRule
from pilothouse.features.healing.element_facts import ElementFacts
from pilothouse.features.healing.fingerprint import Fingerprint

THRESHOLD = 0.6
MARGIN = 0.1  # between the best two
_WEIGHTS = {
    "name": 0.40,
    "role": 0.15,
    "fitness": 0.10,
    "identity": 0.15,
    "neighbours": 0.10,
    "section": 0.05,
    "position": 0.05,
}
_UNPROVEN = 0.55  # the most that a candidate can score while there is a doubt about it
_PIXELS = 400  # over which the evidence of a position fades
_IDS = {"id", "test"}
_TAKES = {
    "fill": {"textbox", "searchbox", "spinbutton", "combobox", "slider"},
    "select": {"combobox", "listbox"},
    "check": {"checkbox", "switch", "radio", "menuitemcheckbox", "menuitemradio"},
}
_TAKES["uncheck"] = _TAKES["check"]


@dataclass(frozen=True)
class Score:
    confidence: float = 0
    reason: Reason | None = None
    note: str = ""
    identified: bool = False  # a stable attribute or a selector agrees, and so does the name
    intact: bool = False  # its row or card says all that it did


def _stale(note: str) -> Score:
    return Score(reason=Reason.STALE, note=note)


@dataclass(frozen=True)
class Scorer:
    action: str
    memory: Fingerprint | None
    rule: ContractRule | None

    def objection(self, sighting: Candidate, *, strictly: bool = False) -> Score | None:
        """What rules it out by its role and name alone; `strictly`, if nothing more is asked."""
        if self.rule and self.rule.excludes(sighting.name):
            return _stale("the contract excludes that name")
        if not self._role(sighting):
            return _stale("it has another role")
        if self.memory and self.memory.hash(sighting.spelling) in self.memory.rivals:
            return _stale("that name was another control's")
        least = names.DOUBTFUL if self._may_be_renamed and not strictly else names.EXTENDED
        return None if self._name(sighting) >= least else _stale("it has another name")

    def candidates(self, crowd: Candidates) -> list[Candidate]:
        """A contract that lists no roles means a control, and not a heading of that name."""
        has_role = self.memory or (self.rule and self.rule.roles)
        sightings = (each for each in crowd.sightings if has_role or each.node.interactive)
        return [each for each in sightings if not self.objection(each)]

    def is_akin(self, sighting: Candidate) -> bool:
        if self.memory and set(self.memory.gist) & set(self.memory.hash.gist(sighting.name)):
            return True
        return bool(self.rule and self.rule.admits(sighting.name))

    def weigh(self, sighting: Candidate, look: ElementFacts, *, selected: bool) -> Score:
        """`selected`: a selector that goes by more than position matches it."""
        if objection := self.objection(sighting):
            return objection
        memory, name = self.memory, self._name(sighting)
        traits = memory.shared_traits(look) if memory else set()
        evidence = {
            "name": name,
            "role": self._role(sighting),
            "fitness": sighting.role in _TAKES.get(self.action, [sighting.role]),
            "identity": bool(traits) or selected,
        }
        if memory:
            if refusal := self._refusal(memory, sighting, look, traits):
                return _stale(refusal)
            evidence |= _surroundings(memory, sighting, look)
        confidence = round(sum(_WEIGHTS[key] * value for key, value in evidence.items()), 2)
        if memory and memory.anchors and memory.anchors.indistinct and not traits - {"kind"}:
            return Score(confidence, Reason.AMBIGUOUS, "the target had a twin just like it")
        if memory and (doubt := _doubt(memory, sighting, look, traits, evidence)):
            return Score(min(confidence, _UNPROVEN), Reason.LOW_CONFIDENCE, doubt)
        if confidence < THRESHOLD:
            return Score(confidence, Reason.LOW_CONFIDENCE, f"under {THRESHOLD}")
        identified = bool(traits - {"kind"} or selected) and name >= names.REWORDED
        intact = memory and memory.anchors and memory.anchors.hold_fully(sighting, memory.hash)
        return Score(confidence, identified=identified, intact=bool(intact))

    def _refusal(
        self, memory: Fingerprint, sighting: Candidate, look: ElementFacts, traits: set[str]
    ) -> str:
        if sighting.role == "generic" and memory.role != "generic" and not look.pointer:
            return "it is only text"
        if look.private != memory.private and self.action == "fill":
            return "only one of the two is a password field"
        # Where each twin has an id of its own, the id says which it is.
        if not (memory.holds_record(sighting) or (memory.twins and traits & _IDS)):
            return "it belongs to another row, card or section"
        if memory.gist:
            vouched = "address" in traits
        else:  # a button that gains a name may have gained a new purpose with it
            vouched = bool(traits - {"id"} if sighting.name and memory.role in PRESSED else traits)
        doubtful = self._name(sighting) == names.DOUBTFUL
        return "it has another name" if doubtful and not vouched else ""

    @property
    def _may_be_renamed(self) -> bool:
        """Whether an attribute could vouch for it under a doubtful name."""
        memory = self.memory
        return bool(memory and (memory.traits["address"] or not memory.gist))

    def _name(self, sighting: Candidate) -> float:
        if self.rule and self.rule.admits(sighting.name):
            return names.SAME
        if self.memory:
            return self.memory.likeness(sighting)
        # With nothing to hold it against, any name will do for the caller's own selector.
        return names.DIFFERENT if self.rule and self.rule.names else names.SAME

    def _role(self, sighting: Candidate) -> float:
        roles = [
            *(self.rule.roles if self.rule else ()),
            *([self.memory.role] if self.memory else ()),
        ]
        if sighting.role in roles or not roles:
            return 1
        listed = self.rule and self.rule.roles
        if {roles[0], sighting.role} <= SOUP and not listed:
            return 1
        return 0.5 * (kind_of(roles[0]) == kind_of(sighting.role) and not listed)


def _surroundings(memory: Fingerprint, sighting: Candidate, look: ElementFacts) -> dict[str, float]:
    return {
        "neighbours": _share(memory.neighbours, memory.hash.vocabulary(sighting.neighbours)),
        "section": memory.section == memory.hash.gist(sighting.section),
        "position": math.exp(-math.dist(memory.centre, look.centre) / _PIXELS),
    }


def _doubt(
    memory: Fingerprint,
    sighting: Candidate,
    look: ElementFacts,
    traits: set[str],
    evidence: dict[str, float],
) -> str:
    if evidence["name"] == names.EXTENDED and not traits - {"id"}:
        return "its name has changed by words that may matter"
    strangers = evidence["neighbours"] < 0.5
    titled_alike = memory.section and evidence["section"]
    if look.in_dialog and memory.neighbours and strangers and not titled_alike:
        return "the dialog is about something else"  # one dialog, ids and all, serves many ends
    section = memory.hash.gist(sighting.section)
    same_link = sighting.role == "link" and "address" in traits and evidence["name"] == names.SAME
    if memory.anchors or same_link or traits & _IDS or set(section) & set(memory.section):
        return ""
    others = memory.hash.vocabulary(sighting.survey.texts_outside(sighting.section))
    left = _share(memory.neighbours, others)
    left_behind = left >= 0.5 and left > evidence["neighbours"]
    moved = left_behind and bool(section or (look.in_form and strangers))
    foreign = section and memory.section and strangers and not evidence["identity"]
    return "it is in another part of the page" if moved or foreign else ""


def _share(words: list[str], among: set[str]) -> float:
    return len(among.intersection(words)) / len(words) if words else 0
