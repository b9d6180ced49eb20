"""Records the steps of a resolution: where an element was sought, and why it was not taken."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Literal

Source = Literal["selector", "cache", "snapshot", "css-fallback", "operator"]


class Reason(StrEnum):
    """Says why an element was not taken. The values appear in replies."""

    NOT_FOUND = "not-found"
    AMBIGUOUS = "ambiguous-selector"
    NOT_VISIBLE = "not-visible"
    NOT_ENABLED = "not-enabled"
    NOT_EDITABLE = "not-editable"
    LOW_CONFIDENCE = "low-confidence"
    STALE = "stale-role-name"
    INSUFFICIENT = "insufficient-semantic-contract"
    SCHEMA = "schema-version-mismatch"
    CONTRACT = "contract-version-mismatch"
    FRAME = "frame-path-mismatch"
    BROWSER = "browser-config-mismatch"


@dataclass(frozen=True)
class Attempt:
    """Records one way of finding the target that was tried, and its result."""

    source: Source
    reason: Reason | None  # None: this is the one that was taken
    subject: str = ""  # a selector, or an element's role and name
    note: str = ""
    confidence: float | None = None
