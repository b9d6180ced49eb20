"""Scores how likely an element is to be an intent's target. A rejection overrides any score."""

import math
from dataclasses import dataclass

from pilothouse.features.healing import names
from pilothouse.features.healing.attempts import Reason
from pilothouse.features.healing.candidates import (
    GENERIC_ROLES,
    PRESSABLE_ROLES,
    ROW_ROLES,
    Candidate,
    CandidatePool,
    kind_of,
)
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
_MAX_WITH_DOUBT = 0.55  # the most that a candidate can score while there is a doubt about it
_POSITION_FADE_PIXELS = 400  # over which the evidence of a position fades
_ID_TRAITS = {"id", "test"}
_ROLES_BY_ACTION = {
    "fill": {"textbox", "searchbox", "spinbutton", "combobox", "slider"},
    "select": {"combobox", "listbox"},
    "check": {"checkbox", "switch", "radio", "menuitemcheckbox", "menuitemradio"},
}
_ROLES_BY_ACTION["uncheck"] = _ROLES_BY_ACTION["check"]


@dataclass(frozen=True)
class Score:
    """Holds a candidate's confidence, and the reason if it must not be taken."""

    confidence: float = 0
    reason: Reason | None = None
    note: str = ""
    identified: bool = False  # a stable attribute or a selector agrees, and so does the name
    intact: bool = False  # its row or card has all the remembered phrases


def _stale(note: str) -> Score:
    return Score(reason=Reason.STALE, note=note)


@dataclass(frozen=True)
class Scorer:
    """Scores candidates against a remembered fingerprint, a contract's rule, or both."""

    action: str
    memory: Fingerprint | None
    rule: ContractRule | None

    def rejection(self, candidate: Candidate, *, strictly: bool = False) -> Score | None:
        """Returns a rejecting score if the candidate's role or name rules it out.

        Pass `strictly` if no further evidence will be checked. A doubtful name is then rejected
        too.
        """
        if self.rule and self.rule.excludes(candidate.name):
            return _stale("the contract excludes that name")
        if not self._role_score(candidate):
            return _stale("it has another role")
        if self.memory and self.memory.hash(candidate.normalized_name) in self.memory.rivals:
            return _stale("that name was another control's")
        least = names.DOUBTFUL if self._may_be_renamed and not strictly else names.EXTENDED
        return None if self._name_score(candidate) >= least else _stale("it has another name")

    def eligible(self, pool: CandidatePool) -> list[Candidate]:
        """Returns the candidates that their roles and names do not rule out.

        A contract that lists no roles means a control, and not a heading of that name.
        """
        has_role = self.memory or (self.rule and self.rule.roles)
        candidates = (each for each in pool.candidates if has_role or each.node.interactive)
        return [each for each in candidates if not self.rejection(each)]

    def has_similar_name(self, candidate: Candidate) -> bool:
        """Says whether the name shares a word with the remembered one, or fits the rule."""
        if self.memory and set(self.memory.gist) & set(self.memory.hash.gist(candidate.name)):
            return True
        return bool(self.rule and self.rule.admits(candidate.shown_name))

    def score(self, candidate: Candidate, facts: ElementFacts, *, selected: bool) -> Score:
        """Scores a candidate on all the evidence.

        `selected` says that a selector which goes by more than position matches it.
        """
        if rejection := self.rejection(candidate):
            return rejection
        memory, name = self.memory, self._name_score(candidate)
        traits = memory.shared_traits(facts) if memory else set()
        evidence = {
            "name": name,
            "role": self._role_score(candidate),
            "fitness": candidate.role in _ROLES_BY_ACTION.get(self.action, [candidate.role]),
            "identity": bool(traits) or selected,
        }
        if memory:
            if mismatch := self._mismatch(memory, candidate, facts, traits):
                return _stale(mismatch)
            evidence |= _surroundings(memory, candidate, facts)
        confidence = round(sum(_WEIGHTS[key] * value for key, value in evidence.items()), 2)
        if memory and memory.anchors and memory.anchors.indistinct and not traits - {"kind"}:
            return Score(confidence, Reason.AMBIGUOUS, "the target had a twin just like it")
        if memory and (doubt := _doubt(memory, candidate, facts, traits, evidence)):
            return Score(min(confidence, _MAX_WITH_DOUBT), Reason.LOW_CONFIDENCE, doubt)
        if confidence < THRESHOLD:
            return Score(confidence, Reason.LOW_CONFIDENCE, f"under {THRESHOLD}")
        identified = bool(traits - {"kind"} or selected) and name >= names.REWORDED
        intact = memory and memory.anchors and memory.anchors.matches_fully(candidate, memory.hash)
        return Score(confidence, identified=identified, intact=bool(intact))

    def _mismatch(
        self, memory: Fingerprint, candidate: Candidate, facts: ElementFacts, traits: set[str]
    ) -> str:
        """Says why the candidate cannot be the remembered target, or returns ""."""
        if candidate.role == "generic" and memory.role != "generic" and not facts.pointer:
            return "it is only text"
        if facts.private != memory.private and self.action == "fill":
            return "only one of the two is a password field"
        # Where each twin has an id of its own, the id says which it is. So does a nameless row's.
        goes_by_id = memory.twins or (memory.role in ROW_ROLES and not memory.gist)
        if not (memory.is_same_record(candidate) or (goes_by_id and traits & _ID_TRAITS)):
            return "it belongs to another row, card or section"
        if memory.gist:
            confirmed = "address" in traits
        elif memory.role == "generic" and candidate.node.children:
            confirmed = bool(traits)  # a card gets its content as a name once it is clickable
        else:  # a button that gains a name may have gained a new purpose with it
            confirmed = bool(
                traits - {"id"} if candidate.name and memory.role in PRESSABLE_ROLES else traits
            )
        doubtful = self._name_score(candidate) == names.DOUBTFUL
        return "it has another name" if doubtful and not confirmed else ""

    @property
    def _may_be_renamed(self) -> bool:
        """Whether an attribute could confirm the target under a doubtful name."""
        memory = self.memory
        return bool(memory and (memory.traits["address"] or not memory.gist))

    def _name_score(self, candidate: Candidate) -> float:
        if self.rule and self.rule.admits(candidate.shown_name):
            return names.SAME
        if self.memory:
            return self.memory.similarity(candidate)
        # With nothing to compare it with, any name will do for the caller's own selector.
        return names.DIFFERENT if self.rule and self.rule.names else names.SAME

    def _role_score(self, candidate: Candidate) -> float:
        roles = [
            *(self.rule.roles if self.rule else ()),
            *([self.memory.role] if self.memory else ()),
        ]
        if candidate.role in roles or not roles:
            return 1
        listed = self.rule and self.rule.roles
        if {roles[0], candidate.role} <= GENERIC_ROLES and not listed:
            return 1
        return 0.5 if kind_of(roles[0]) == kind_of(candidate.role) and not listed else 0


def _surroundings(
    memory: Fingerprint, candidate: Candidate, facts: ElementFacts
) -> dict[str, float]:
    """Rates how well the neighbours, the section and the position agree, each from 0 to 1."""
    return {
        "neighbours": _fraction_in(memory.neighbours, memory.hash.vocabulary(candidate.neighbours)),
        "section": memory.section == memory.hash.gist(candidate.section),
        "position": math.exp(-math.dist(memory.centre, facts.centre) / _POSITION_FADE_PIXELS),
    }


def _doubt(
    memory: Fingerprint,
    candidate: Candidate,
    facts: ElementFacts,
    traits: set[str],
    evidence: dict[str, float],
) -> str:
    """Says why the candidate is not safe to take whatever its score, or returns ""."""
    if evidence["name"] == names.EXTENDED and not traits - {"id"}:
        return "its name has changed by words that may matter"
    other_neighbours = evidence["neighbours"] < 0.5
    titled_alike = memory.section and evidence["section"]
    if facts.in_dialog and memory.neighbours and other_neighbours and not titled_alike:
        return "the dialog is about something else"  # pages reuse one dialog, with its ids
    section = memory.hash.gist(candidate.section)
    same_link = candidate.role == "link" and "address" in traits and evidence["name"] == names.SAME
    if memory.anchors or same_link or traits & _ID_TRAITS or set(section) & set(memory.section):
        return ""
    others = memory.hash.vocabulary(candidate.page_index.texts_outside(candidate.section))
    left = _fraction_in(memory.neighbours, others)
    left_behind = left >= 0.5 and left > evidence["neighbours"]
    moved = left_behind and bool(section or (facts.in_form and other_neighbours))
    foreign = section and memory.section and other_neighbours and not evidence["identity"]
    return "it is in another part of the page" if moved or foreign else ""


def _fraction_in(words: list[str], among: set[str]) -> float:
    return len(among.intersection(words)) / len(words) if words else 0
