"""One call, and how far it has come. It may be set aside for a person and picked up again."""

import shlex
import time
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import anyio

from pilothouse.commands.outcome import Outcome
from pilothouse.commands.step import Step
from pilothouse.effects import Need
from pilothouse.failures import Failure
from pilothouse.pipeline.plan import Plan
from pilothouse.sessions.session import Clearance, Session
from pilothouse.supervision.tickets import Ticket
from pilothouse.tasks.task import Run
from pilothouse.text import shorten

Reply = dict[str, Any]


@dataclass(frozen=True)
class Caller:
    agent: str
    folder: Path
    connection: str | None = None  # an MCP connection, which has an implicit session of its own
    session: str | None = None  # from the caller's environment
    task: str | None = None  # the id of the task whose model is calling


@dataclass
class Report:
    """How one step ended."""

    step: Step
    result: Outcome | Failure
    artifacts: list[dict[str, Any]] = field(default_factory=list)


@dataclass(eq=False)
class Call:
    caller: Caller
    plan: Plan
    session: Session
    clearance: Clearance
    identity: str  # equal for a repeat of the same call
    parent: "Call | None" = None  # the script that made it
    task: Run | None = None  # or the task that did
    entry: int = 0
    started_at: float = field(default_factory=time.time)
    spent_ms: float = 0  # running, not waiting for a person
    reports: list[Report] = field(default_factory=list)
    details: dict[str, Any] = field(default_factory=dict)
    prepared: bool = False  # whether the global flags have been applied
    init_scripts: tuple[str, ...] | None = None
    discovered: set[Need] = field(default_factory=set)  # needs that showed while a step ran
    detour: Step | None = None  # carries on a navigation that was stopped for approval
    ticket: Ticket | None = None
    announced: bool = False  # whether the agent has been given a ticket's id
    waiters: int = 0
    lock: anyio.Lock = field(default_factory=anyio.Lock)
    reply: Reply | None = None

    @property
    def maker(self) -> "Call | Run | None":
        """Neither a script nor a task can pick a call up again, or read a spill file."""
        return self.parent or self.task

    @property
    def remaining(self) -> list[Step]:
        if self.plan.bail and any(isinstance(each.result, Failure) for each in self.reports):
            return []
        steps = self.plan.steps[len(self.reports) :]
        return [self.detour, *steps[1:]] if self.detour else steps

    @property
    def left_ms(self) -> float:
        return self.plan.budget_ms - self.spent_ms

    def summary(self) -> str:
        plan = self.plan
        if plan.mode == "script":
            return f"script ({len(plan.steps[0].values['source'].encode(errors='replace'))} bytes)"
        return f"{plan.mode}: " * plan.is_list + "; ".join(map(self.spell, plan.steps))

    def spell(self, step: Step) -> str:
        """A step as the operator reads it."""
        redactor = self.session.redactor
        meant = " → ".join(filter(None, map(self.session.refs.describe, step.with_role("target"))))
        line = shlex.join(redactor.data(step.echo()))
        return f"{line} ({shorten(redactor.text(meant), 120)})" if meant else line
