"""What a verb's handler returns."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, Self

from pilothouse.base.failures import Category, Failure, NextAction

ArtifactKind = Literal["download", "file", "har", "image", "pdf", "profile", "trace", "video"]


@dataclass(frozen=True)
class Artifact:
    """A file that the handler says it wrote. The pipeline checks."""

    path: Path
    kind: ArtifactKind
    # For a file that is written in the background: says how it stands, in place of those checks.
    examine: Callable[[], dict[str, Any]] | None = None


class FailureWithArtifacts(Failure):
    """A failure that has files to report all the same."""

    artifacts: tuple[Artifact, ...] = ()

    def leaving(self, artifacts: list[Artifact]) -> Self:
        self.artifacts = tuple(artifacts)
        return self


class ErrorPage(Failure):
    """A page answered with an HTTP error status. The message may add that the page is loaded."""

    def __init__(self, answer: str, *next_actions: NextAction, stays_loaded: bool) -> None:
        message = f"{answer} That page is loaded." if stays_loaded else answer
        super().__init__(Category.UPSTREAM_ERROR, message, *next_actions)
        self._answer = answer

    def drop_page(self) -> None:
        """Takes back all that the failure says about the page, which has been closed."""
        self.message, self.next_actions = self._answer, []


class ActionHadNoEffect(Failure):
    """An action was done, and did not have the effect that it must have."""

    def __init__(self, message: str) -> None:
        super().__init__(Category.UPSTREAM_ERROR, message)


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
    issued: tuple[str, ...] = ()  # shown whole: the hub's ids and links, a person's answer
    pending: bool = False  # something was started whose file comes later
