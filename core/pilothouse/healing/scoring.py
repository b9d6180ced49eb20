"""How sure it is that an element is the one meant. A refusal here outweighs any sum."""

import math
from dataclasses import dataclass

from pilothouse.healing import names
from pilothouse.healing.attempts import Reason
from pilothouse.healing.contracts import Rule
from pilothouse.healing.fingerprint import Fingerprint
from pilothouse.healing.look import Look
from pilothouse.healing.survey import Sighting, are_kin

THRESHOLD = 0.6
MARGIN = 0.1  # between the best two
# A doubtful name passes only with an identity; a reworded one needs a little of any evidence.
_WEIGHTS = {
    "name": 0.40,
    "role": 0.15,
    "fitness": 0.10,
    "identity": 0.15,
    "neighbours": 0.10,
    "section": 0.05,
    "position": 0.05,
}
_ELSEWHERE = 0.55  # the most that a control in another part of the page can score
_PIXELS = 400  # over which the evidence of a position fades
_TAKES = {
    "fill": {"textbox", "searchbox", "spinbutton", "combobox", "slider"},
    "select": {"combobox", "listbox"},
    "check": {"checkbox", "switch", "radio", "menuitemcheckbox", "menuitemradio"},
}
_TAKES["uncheck"] = _TAKES["check"]


@dataclass(frozen=True)
class Verdict:
    confidence: float = 0
    reason: Reason | None = None
    note: str = ""
    identified: bool = False  # a stable attribute or a selector agrees, and so does the name


def _stale(note: str) -> Verdict:
    return Verdict(reason=Reason.STALE, note=note)


@dataclass(frozen=True)
class Judge:
    action: str
    memory: Fingerprint | None
    rule: Rule | None

    def objection(self, sighting: Sighting) -> Verdict | None:
        """What rules it out by its role and name alone."""
        if self.rule and self.rule.excludes(sighting.name):
            return _stale("the contract excludes that name")
        if not self._role(sighting):
            return _stale("it has another role")
        if self.memory and self.memory.hash(sighting.spelling) in self.memory.rivals:
            return _stale("that name was another control's")
        return None if self._name(sighting) else _stale("it has another name")

    def is_akin(self, sighting: Sighting) -> bool:
        if self.memory and set(self.memory.gist) & set(self.memory.hash.gist(sighting.name)):
            return True
        return bool(self.rule and self.rule.admits(sighting.name))

    def weigh(self, sighting: Sighting, look: Look, *, selected: bool) -> Verdict:
        """`selected`: a selector that goes by more than position matches it."""
        if objection := self.objection(sighting):
            return objection
        memory, name = self.memory, self._name(sighting)
        traits = set(map(memory.hash, look.traits)) if memory else set()
        marked = bool(memory and traits.intersection(memory.traits))
        evidence = {
            "name": name,
            "role": self._role(sighting),
            "fitness": sighting.role in _TAKES.get(self.action, [sighting.role]),
            "identity": marked or selected,
        }
        if memory:
            if look.private != memory.private and self.action == "fill":
                return _stale("only one of the two is a password field")
            if not (memory.holds_record(sighting) or traits.intersection(memory.lasting)):
                return _stale("it belongs to another row, card or section")
            evidence |= _surroundings(memory, sighting, look)
        confidence = round(sum(_WEIGHTS[key] * value for key, value in evidence.items()), 2)
        if memory and memory.indistinct and not marked:
            return Verdict(confidence, Reason.AMBIGUOUS, "the target had a twin just like it")
        if memory and not evidence["identity"] and _is_elsewhere(memory, sighting, look, evidence):
            note = "it is in another part of the page"
            return Verdict(min(confidence, _ELSEWHERE), Reason.LOW_CONFIDENCE, note)
        if confidence < THRESHOLD:
            return Verdict(confidence, Reason.LOW_CONFIDENCE, f"under {THRESHOLD}")
        return Verdict(confidence, identified=bool(evidence["identity"]) and name > names.DOUBTFUL)

    def _name(self, sighting: Sighting) -> float:
        if self.rule and self.rule.admits(sighting.name):
            return names.SAME
        if self.memory:
            return self.memory.likeness(sighting)
        # With nothing to hold it against, any name will do for the caller's own selector.
        return names.DIFFERENT if self.rule and self.rule.names else names.SAME

    def _role(self, sighting: Sighting) -> float:
        roles = [
            *(self.rule.roles if self.rule else ()),
            *([self.memory.role] if self.memory else ()),
        ]
        if sighting.role in roles or not roles:
            return 1
        listed = self.rule and self.rule.roles
        return 0.5 * (not listed and sighting.node.interactive and are_kin(roles[0], sighting.role))


def _surroundings(memory: Fingerprint, sighting: Sighting, look: Look) -> dict[str, float]:
    return {
        "neighbours": _share(memory.neighbours, memory.hash.vocabulary(sighting.neighbours)),
        "section": memory.section == memory.hash.gist(sighting.section),
        "position": math.exp(-math.dist(memory.centre, look.centre) / _PIXELS),
    }


def _is_elsewhere(
    memory: Fingerprint, sighting: Sighting, look: Look, evidence: dict[str, float]
) -> bool:
    """Under another heading, or in another form while the old surroundings still stand."""
    section = memory.hash.gist(sighting.section)
    if memory.anchors or set(section) & set(memory.section):
        return False
    page = memory.hash.vocabulary(sighting.survey.texts)
    strangers = evidence["neighbours"] < 0.5
    if section and memory.section:
        return strangers or page.issuperset(memory.section)
    return strangers and bool(section or look.in_form) and _share(memory.neighbours, page) >= 0.6


def _share(words: list[str], among: set[str]) -> float:
    return len(among.intersection(words)) / len(words) if words else 0
