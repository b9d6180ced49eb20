"""One managed session's terms and usage, which outlast its browser and the hub."""

from typing import Any, Literal

from pydantic import BaseModel

from pilothouse.base.failures import Category, Failure, NextAction

Reason = Literal["closed", "idle", "expired", "browser-died", "hub-stopped", "hub-died"]
_ENDINGS: dict[Reason, str] = {
    "closed": "it was closed",
    "idle": "it was idle for too long",
    "expired": "it reached its maximum time",
    "browser-died": "its browser died",
    "hub-stopped": "the hub was stopped",
    "hub-died": "the hub died",
}


class ManagedSession(BaseModel):
    id: str  # also the session's name
    agent: str
    key: str | None
    fingerprint: str  # of the input that asked for it
    idle_minutes: int
    max_minutes: int
    recording_id: str | None = None
    profile_id: str | None = None
    started_at: float = 0  # 0 until the session has been handed over
    measured_at: float = 0  # when the usage was last taken; in the end, when the session ended
    reason: Reason | None = None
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
    def ending(self) -> str:
        assert self.reason
        return f"Session {self.id} has ended: {_ENDINGS[self.reason]}."

    def gone(self, advice: str = "It is never restarted; create another.") -> Failure:
        receipt = NextAction("get-receipt", "See what it used.", ("session", "close", self.id))
        return Failure(
            Category.TAB_GONE,
            f"{self.ending} {advice}",
            receipt,
            data={"endReason": self.reason},
        )

    def receipt(self) -> dict[str, Any]:
        return {
            "sessionId": self.id,
            "durationMs": max(0, round((self.measured_at - self.started_at) * 1000)),
            "calls": self.calls,
            "taskSteps": self.task_steps,
            "recordedBytes": self.recorded_bytes,
            "endReason": self.reason,
        } | ({"recordingId": self.recording_id} if self.recording_id else {})
