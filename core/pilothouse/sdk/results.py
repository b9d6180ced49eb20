"""What the SDK gives back."""

from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Any, Self


@dataclass(frozen=True)
class Result:
    """A tool call's result, as `--json` prints it."""

    success: bool
    data: Any = None
    error: str | None = None
    text: str = ""
    details: dict[str, Any] = field(default_factory=dict, repr=False)

    @property
    def category(self) -> str | None:
        """The failure's category, or None after a success."""
        return self.details.get("failureCategory")

    @property
    def next_actions(self) -> dict[str, dict[str, Any]]:
        """Tool inputs for `call`, by the follow-up's id."""
        actions = self.details.get("nextActions", [])
        return {each["id"]: each["params"] for each in actions if "params" in each}

    def check(self) -> Self:
        """Raise `CallFailed` unless it is a success."""
        if not self.success:
            raise CallFailed(self)
        return self


class CallFailed(Exception):
    def __init__(self, result: Result) -> None:
        super().__init__(result)
        self.result = result
        self.category = result.category

    def __str__(self) -> str:
        return f"{self.category}: {self.result.error}"


@dataclass(frozen=True)
class SessionInfo:
    """The URLs are secrets, so they are kept out of the repr."""

    id: str
    expires_at: datetime
    idle_minutes: int
    max_minutes: int
    recording_id: str | None
    cdp_url: str = field(repr=False)
    live_view_url: str = field(repr=False)
    view_only_url: str = field(repr=False)


@dataclass(frozen=True)
class Recording:
    id: str
    state: str
    path: Path
    size_bytes: int | None


def session_info(data: dict[str, Any]) -> SessionInfo:
    return SessionInfo(
        data["sessionId"],
        datetime.fromisoformat(data["expiresAt"]),
        data["idleMinutes"],
        data["maxMinutes"],
        data.get("recordingId"),
        data["cdpUrl"],
        data["liveViewUrl"],
        data["viewOnlyUrl"],
    )


def recording(data: dict[str, Any]) -> Recording:
    return Recording(data["recordingId"], data["state"], Path(data["path"]), data.get("sizeBytes"))
