"""Defines the stored record of a managed session, which outlasts its browser and the hub."""

from typing import Any, Literal

from pydantic import BaseModel

from pilothouse.base.failures import Category, Failure, NextAction

EndReason = Literal["closed", "idle", "expired", "browser-died", "hub-stopped", "hub-died"]
_END_MESSAGES: dict[EndReason, str] = {
    "closed": "it was closed",
    "idle": "it was idle for too long",
    "expired": "it reached its maximum time",
    "browser-died": "its browser died",
    "hub-stopped": "the hub was stopped",
    "hub-died": "the hub died",
}


class ManagedSession(BaseModel):
    """One managed session's settings and usage. Its browser belongs to the `Session` named `id`."""

    id: str  # also the session's name
    agent: str
    key: str | None
    fingerprint: str  # of the input that asked for it
    idle_minutes: int
    max_minutes: int
    recording_id: str | None = None
    profile_id: str | None = None
    started_at: float = 0  # 0 until `session create` has succeeded
    measured_at: float = 0  # when the usage was last saved, or when the session ended
    reason: EndReason | None = None
    calls: int = 0
    task_steps: int = 0
    recorded_bytes: int = 0

    @property
    def running(self) -> bool:
        return bool(self.started_at) and self.reason is None

    @property
    def expires_at(self) -> float:
        return self.started_at + self.max_minutes * 60

    @property
    def end_message(self) -> str:
        """Says why the session has ended, as a sentence."""
        assert self.reason
        return f"Session {self.id} has ended: {_END_MESSAGES[self.reason]}."

    def ended_failure(self, advice: str = "It is never restarted; create another.") -> Failure:
        """Makes the failure for a call that names the session after its end."""
        receipt = NextAction("get-receipt", "See what it used.", ("session", "close", self.id))
        return Failure(
            Category.TAB_GONE,
            f"{self.end_message} {advice}",
            receipt,
            data={"endReason": self.reason},
        )

    def receipt(self) -> dict[str, Any]:
        """Returns the usage receipt that `session close` gives."""
        return {
            "sessionId": self.id,
            "durationMs": max(0, round((self.measured_at - self.started_at) * 1000)),
            "calls": self.calls,
            "taskSteps": self.task_steps,
            "recordedBytes": self.recorded_bytes,
            "endReason": self.reason,
        } | ({"recordingId": self.recording_id} if self.recording_id else {})
