"""What the SDK gives back about tasks."""

from dataclasses import dataclass
from typing import Any, Literal

Status = Literal[
    "queued", "running", "waiting_for_input", "paused", "completed", "failed", "canceled"
]


@dataclass(frozen=True)
class Intervention:
    """A request that the task has put in the operator's queue."""

    id: str
    kind: Literal["approval", "handoff", "question"]
    message: str
    choices: list[str]
    state: str
    answer: str | None
    answered_by: Literal["operator", "link", "agent"] | None


@dataclass(frozen=True)
class TaskError:
    cause: str
    message: str
    status_code: int | None = None  # of the model's provider


@dataclass(frozen=True)
class Task:
    """How a task stood when it was asked about."""

    id: str
    status: Status
    steps: int = 0
    result: Any = None
    error: TaskError | None = None
    interventions: tuple[Intervention, ...] = ()  # those that wait

    @property
    def ended(self) -> bool:
        return self.status in ("completed", "failed", "canceled")


def intervention(data: dict[str, Any]) -> Intervention:
    return Intervention(
        data["interventionId"],
        data["kind"],
        data["message"],
        data.get("choices", []),
        data.get("state", "pending"),
        data.get("answer"),
        data.get("answeredBy"),
    )


def task(data: dict[str, Any]) -> Task:
    error = data.get("error")
    return Task(
        data["taskId"],
        data["status"],
        data.get("steps", 0),
        data.get("result"),
        error and TaskError(error["cause"], error["message"], error.get("statusCode")),
        tuple(map(intervention, data.get("interventions", []))),
    )
