"""Collects and ranks the source locations that a lookup finds."""

from dataclasses import asdict, dataclass, field
from typing import Any, Literal

Confidence = Literal["high", "medium", "low"]
MAX_CANDIDATES = 30
_ORDER = ("high", "medium", "low")


@dataclass(frozen=True)
class SourceCandidate:
    """Names a location in the source that may be the one sought, with the evidence for it."""

    source: str  # how it was found
    file: str
    line: int | None
    column: int | None
    confidence: Confidence
    evidence: tuple[str, ...]

    def __str__(self) -> str:
        location = ":".join(str(part) for part in (self.file, self.line, self.column) if part)
        line = f"{location} ({self.confidence}, {self.source}): {'; '.join(self.evidence)}"
        return " ".join(line.splitlines())  # or a page could forge further candidates


@dataclass
class Findings:
    """Holds a lookup's candidates, and notes on what it could not search."""

    candidates: list[SourceCandidate] = field(default_factory=list)
    limitations: list[str] = field(default_factory=list)

    def add(self, other: "Findings") -> None:
        self.candidates += other.candidates
        self.limitations += other.limitations

    def ranked(self) -> "Findings":
        """Returns a copy without repeats, likeliest candidates first, cut to the limit."""
        distinct = sorted(dict.fromkeys(self.candidates), key=lambda c: _ORDER.index(c.confidence))
        limitations = list(dict.fromkeys(self.limitations))
        if len(distinct) > MAX_CANDIDATES:
            limitations.append(f"Only {MAX_CANDIDATES} of {len(distinct)} candidates are listed.")
        return Findings(distinct[:MAX_CANDIDATES], limitations)

    def to_data(self) -> dict[str, Any]:
        """Returns the findings as a reply's data."""
        return asdict(self)

    def lines(self) -> list[str]:
        """Returns the findings as lines of a reply's text."""
        listed = [f"{number}. {each}" for number, each in enumerate(self.candidates, 1)]
        return [*listed, *(f"Note: {each}" for each in self.limitations)]
