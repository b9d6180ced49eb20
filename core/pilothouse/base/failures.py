"""Defines typed failures: each has a category, and can say what to do next."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Any


class Category(StrEnum):
    """Names the kind of a failure. The values are the tool contract's `failureCategory`."""

    ABORTED = "aborted"
    ARTIFACT_MISSING = "artifact-missing"
    CLEANUP_FAILED = "cleanup-failed"
    CONFIRMATION_REQUIRED = "confirmation-required"
    DOWNLOAD_NOT_VERIFIED = "download-not-verified"
    MISSING_BINARY = "missing-binary"
    OPERATOR_IN_CONTROL = "operator-in-control"
    PARSE_FAILURE = "parse-failure"
    POLICY_BLOCKED = "policy-blocked"
    QA_FAILURE = "qa-failure"
    SCRIPT_ERROR = "script-error"
    SELECTOR_NOT_FOUND = "selector-not-found"
    SELECTOR_UNSUPPORTED = "selector-unsupported"
    STALE_REF = "stale-ref"
    TAB_DRIFT = "tab-drift"
    TAB_GONE = "tab-gone"
    TARGET_UNRESOLVED = "target-unresolved"
    TIMEOUT = "timeout"
    UPSTREAM_ERROR = "upstream-error"
    VALIDATION_ERROR = "validation-error"


@dataclass(frozen=True)
class NextAction:
    """Suggests a follow-up to the agent.

    The pipeline adds the session, so that `args` can be run as given.
    """

    id: str
    reason: str
    args: tuple[str, ...] = ()
    session_mode: str | None = None
    safety: str | None = None
    artifact_path: str | None = None


class Failure(Exception):
    """Ends a call with a category, a message for the agent and suggested follow-ups.

    `details` is merged into the result's details, so its keys are the contract's camelCase.
    """

    def __init__(
        self,
        category: Category,
        message: str,
        *next_actions: NextAction,
        data: Any = None,
        details: dict[str, Any] | None = None,
    ) -> None:
        super().__init__(message)
        self.category = category
        self.message = message
        self.next_actions = list(next_actions)
        self.data = data
        self.details = details or {}
        self.report = ""  # what the page shows after a failed action, as page content


def invalid(message: str, *next_actions: NextAction) -> Failure:
    """Build the failure for input that cannot be accepted."""
    return Failure(Category.VALIDATION_ERROR, message, *next_actions)


def upstream_error(message: str, *next_actions: NextAction) -> Failure:
    """Build the failure for a browser, page or service that did not do what was asked."""
    return Failure(Category.UPSTREAM_ERROR, message, *next_actions)


def policy_blocked(message: str, *next_actions: NextAction) -> Failure:
    """Build the failure for something that a rule or a setting forbids."""
    return Failure(Category.POLICY_BLOCKED, message, *next_actions)


REFRESH_REFS = NextAction(
    "refresh-interactive-refs", "See the page's controls as they are now.", ("snapshot", "-i")
)
