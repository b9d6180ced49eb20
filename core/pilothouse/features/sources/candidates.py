"""A place in the source that may be the one, and why."""

from dataclasses import asdict, dataclass, field
from typing import Any, Literal

Confidence = Literal["high", "medium", "low"]
MOST_CANDIDATES = 30
_ORDER = ("high", "medium", "low")


@dataclass(frozen=True)
class SourceCandidate:
    source: str  # how it was found
    file: str
    line: int | None
    column: int | None
    confidence: Confidence
    evidence: tuple[str, ...]

    def __str__(self) -> str:
        place = ":".join(str(part) for part in (self.file, self.line, self.column) if part)
        line = f"{place} ({self.confidence}, {self.source}): {'; '.join(self.evidence)}"
        return " ".join(line.splitlines())  # or a page could forge further candidates


@dataclass
class Findings:
    candidates: list[SourceCandidate] = field(default_factory=list)
    limitations: list[str] = field(default_factory=list)

    def add(self, other: "Findings") -> None:
        self.candidates += other.candidates
        self.limitations += other.limitations

    def ranked(self) -> "Findings":
        """The likeliest first, each once, and no more than a reply can use."""
        distinct = sorted(dict.fromkeys(self.candidates), key=lambda c: _ORDER.index(c.confidence))
        limitations = list(dict.fromkeys(self.limitations))
        if len(distinct) > MOST_CANDIDATES:
            limitations.append(f"Only {MOST_CANDIDATES} of {len(distinct)} candidates are listed.")
        return Findings(distinct[:MOST_CANDIDATES], limitations)

    def facts(self) -> dict[str, Any]:
        return asdict(self)

    def lines(self) -> list[str]:
        listed = [f"{number}. {each}" for number, each in enumerate(self.candidates, 1)]
        return [*listed, *(f"Note: {each}" for each in self.limitations)]
