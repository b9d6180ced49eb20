"""What a verb's handler returns."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from pilothouse.failures import NextAction

ArtifactKind = Literal["download", "file", "har", "image", "pdf", "profile", "trace"]


@dataclass(frozen=True)
class Artifact:
    """A file that the handler says it wrote. The pipeline checks."""

    path: Path
    kind: ArtifactKind


@dataclass
class Outcome:
    """Nothing here is redacted yet; the pipeline does that once, for every verb."""

    data: Any
    text: str
    details: dict[str, Any] = field(default_factory=dict)
    next_actions: list[NextAction] = field(default_factory=list)
    artifacts: list[Artifact] = field(default_factory=list)
    from_page: bool = False  # a page's own content, which only private values are masked in
    # A shorter (text, data) for the reply; the whole then goes to a spill file.
    compacted: tuple[str, Any] | None = None
    links: tuple[str, ...] = ()  # secret URLs of the hub that this reply alone shows whole
    pending: bool = False  # something was started whose file comes later
