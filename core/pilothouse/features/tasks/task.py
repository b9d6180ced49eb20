"""One task: what it was asked, and how it stands."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

import anyio

from pilothouse.base.failures import invalid
from pilothouse.base.text import iso_time, shorten
from pilothouse.features.tasks.provider import Provider
from pilothouse.features.tasks.record import Intervention, Record
from pilothouse.features.tasks.schema import Schema
from pilothouse.protocol.state import TaskStatus
from pilothouse.sessions.requests import Ticket
from pilothouse.sessions.session import Session

INSTRUCTIONS_LIMIT = 64_000
STEPS, MOST_STEPS = 30, 80
OPERATORS_AGENT = "console"  # the name under which the policy sees the operator's own tasks
_MESSAGE_LIMIT = 4000

Pauser = Literal["agent", "operator"]


def read_instructions(text: str) -> str:
    if not text.strip():
        raise ValueError("the instructions are blank")
    if len(text) > INSTRUCTIONS_LIMIT:
        raise ValueError(f"{len(text):,} characters are over the limit of {INSTRUCTIONS_LIMIT:,}")
    return text


@dataclass(frozen=True)
class Brief:
    instructions: str
    provider: Provider
    folder: Path  # the starter's
    url: str | None = None
    max_steps: int = STEPS
    schema: Schema | None = None
    protected: dict[str, str] = field(default_factory=dict, repr=False)


@dataclass(eq=False)
class Run:
    """What a task has only until it ends."""

    brief: Brief
    session: Session
    entry: int  # in the journal; its calls go under it
    scope: anyio.CancelScope = field(default_factory=anyio.CancelScope)
    begun: bool = False  # whether the model has been reached for
    pausers: set[Pauser] = field(default_factory=set)
    paused: bool = False  # whether the pause has taken effect
    tickets: list[Ticket] = field(default_factory=list)


@dataclass(eq=False)
class Task:
    record: Record
    run: Run | None = None

    @property
    def id(self) -> str:
        return self.record.id

    @property
    def agent(self) -> str:
        """Whose calls the model makes."""
        return self.record.starter or OPERATORS_AGENT

    @property
    def session(self) -> Session:
        assert self.run
        return self.run.session

    @property
    def status(self) -> TaskStatus:
        if self.record.ending:
            return self.record.ending
        assert self.run
        if self.run.paused and self.run.pausers:
            return "paused"
        if any(ticket.pending for ticket in self.run.tickets):
            return "waiting_for_input"
        return "running" if self.run.begun else "queued"

    @property
    def pausers(self) -> list[Pauser]:
        return sorted(self.run.pausers) if self.run and not self.record.ending else []

    @property
    def interventions(self) -> list[Intervention]:
        if not self.run:
            return self.record.interventions
        return [_intervention(ticket, self.run.session) for ticket in self.run.tickets]

    def pending(self, id: str) -> Ticket:
        for ticket in self.run.tickets if self.run else []:
            if ticket.info.id == id and ticket.pending:
                return ticket
        if settled := next((e for e in self.interventions if e.intervention_id == id), None):
            raise invalid(f"{id} no longer waits: it is {settled.state}.")
        raise invalid(f"{self.id} has no intervention {id}.")

    def data(self) -> dict[str, Any]:
        record = self.record
        return {
            "taskId": record.id,
            "status": self.status,
            "session": record.session,
            "model": record.model,
            "steps": record.steps,
            "maxSteps": record.max_steps,
            "pausedBy": self.pausers,
            "result": record.result,
            "error": record.problem and record.problem.data(),
            "interventions": [e.data() for e in self.interventions if e.state == "pending"],
            "createdAt": iso_time(record.created_at),
            "endedAt": record.ended_at and iso_time(record.ended_at),
        }


def _intervention(ticket: Ticket, session: Session) -> Intervention:
    def shown(text: str) -> str:
        return shorten(session.redactor.text(text, from_page=True), _MESSAGE_LIMIT)

    return Intervention(
        intervention_id=ticket.info.id,
        kind=ticket.info.kind,
        message=shown(ticket.info.body),
        choices=ticket.info.choices,
        state=ticket.state,
        answer=shown(ticket.words) or None,
        answered_by=ticket.answerer,
    )
