"""What is kept of a task, also past the hub's end. Every text in it is masked already."""

from typing import Any, Literal

from pydantic import BaseModel, ConfigDict
from pydantic.alias_generators import to_camel

from pilothouse.sessions.requests import Answerer

Ending = Literal["completed", "failed", "canceled"]
Cause = Literal[
    "model-error",
    "invalid-result",
    "max-steps",
    "gave-up",
    "open-failed",
    "policy-blocked",
    "browser-died",
    "hub-stopped",
    "hub-died",
    "internal-error",
    "canceled",
    "session-closed",
]


class Reported(BaseModel):
    model_config = ConfigDict(alias_generator=to_camel, validate_by_name=True)

    def data(self) -> dict[str, Any]:
        return self.model_dump(by_alias=True)


class Problem(Reported):
    cause: Cause
    message: str
    status_code: int | None = None  # of the model's provider


class Stopped(Exception):
    """The task cannot go on."""

    def __init__(self, cause: Cause, message: str, status_code: int | None = None) -> None:
        super().__init__(message)
        self.problem = Problem(cause=cause, message=message, status_code=status_code)


class Intervention(Reported):
    """One of the task's requests in the operator's queue."""

    intervention_id: str
    kind: Literal["approval", "handoff", "question"]
    message: str
    choices: list[str]
    state: str
    answer: str | None
    answered_by: Answerer | None


class TaskRecord(BaseModel):
    id: str
    starter: str | None  # None: the operator
    session: str
    model: str
    instructions: str  # their start, for lists
    max_steps: int
    key: str | None
    fingerprint: str  # of the input that asked for it
    created_at: float
    ended_at: float | None = None
    ending: Ending | None = None
    steps: int = 0
    result: Any = None
    problem: Problem | None = None
    interventions: list[Intervention] = []
    controls: dict[str, str] = {}  # the fingerprint of each control call, by its key
