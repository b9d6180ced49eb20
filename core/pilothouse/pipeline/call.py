"""One call, and how far it has come. It may be set aside for a person and picked up again."""

import shlex
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, TypeVar

import anyio
import anyio.to_thread

from pilothouse.base.effects import Permission
from pilothouse.base.failures import Failure
from pilothouse.pipeline.caller import Caller, CallingTask, Reply
from pilothouse.pipeline.plan import Plan
from pilothouse.pipeline.shown import Shown
from pilothouse.pipeline.verbs.outcome import Outcome
from pilothouse.pipeline.verbs.step import Step
from pilothouse.redaction.excerpts import excerpt
from pilothouse.redaction.worker import EFFORT_CAP
from pilothouse.sessions.ownership import CallerId
from pilothouse.sessions.requests import OperatorRequest
from pilothouse.sessions.session import Authorization, Session
from pilothouse.storage.journal import SUMMARY_LIMIT, Journal

Masked = TypeVar("Masked")
LARGE_INPUT = 100_000  # in characters; parsing or masking more would hold up other callers
# The journal masks answers before it cuts a summary, so it needs more than it keeps.
_SUMMARY_ROOM = 4 * SUMMARY_LIMIT


@dataclass
class StepResult:
    """How one step ended."""

    step: Step
    result: Outcome | Failure
    artifacts: list[dict[str, Any]] = field(default_factory=list)


@dataclass(eq=False)
class Call:
    caller: Caller
    plan: Plan
    session: Session
    authorization: Authorization
    identity: str  # equal for a repeat of the same call
    parent: "Call | None" = None  # the script that made it
    large: bool = False  # whether its input is over LARGE_INPUT
    entry: int = 0
    started_at: float = field(default_factory=time.time)
    spent_ms: float = 0  # running, not waiting for a person
    reports: list[StepResult] = field(default_factory=list)
    details: dict[str, Any] = field(default_factory=dict)
    prepared: bool = False  # whether the global flags have been applied
    init_scripts: tuple[str, ...] | None = None
    discovered: set[Permission] = field(default_factory=set)  # needs that showed while a step ran
    detour: Step | None = None  # carries on a navigation that was stopped for approval
    request: OperatorRequest | None = None
    shown: Shown | None = None  # what its approvals hold for
    admitted: bool = False  # to its session, if that is another agent's
    joined: set[CallerId] = field(default_factory=set)  # the callers that sent it
    own_entries: set[int] = field(default_factory=set)  # its requests' rows in the journal
    waited: bool = False  # for a person, since its last step
    review_at: float = 0  # when its prompt is next compared with the page
    renewals: int = 0  # how often its prompt was replaced while it waited
    announced: bool = False  # whether the agent has been given a ticket's id
    waiters: int = 0
    lock: anyio.Lock = field(default_factory=anyio.Lock)
    reply: Reply | None = None

    @property
    def task(self) -> CallingTask | None:
        return self.caller.task

    @property
    def owner(self) -> "Call | CallingTask | None":
        """The script or task that made the call. Neither can resume it, or read a spill file."""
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

    def begin_entry(self, journal: Journal) -> None:
        self.entry = journal.add(
            "call",
            self.caller.agent,
            self.session.name,
            self.summary(),
            "running",
            parent=self.owner.entry if self.owner else None,
            # What has no effect class only ends or lists things, which is how space is freed.
            ahead=any(step.verb.effect for step in self.plan.steps),
        )

    async def off_loop(self, masking: Callable[[], Masked]) -> Masked:
        """Runs it in a thread. A large call's long texts go on to a child process from there."""

        def run() -> Masked:
            if self.large:
                EFFORT_CAP.set(LARGE_INPUT)  # in the thread's copy of the context
            return masking()

        return await anyio.to_thread.run_sync(run)

    def summary(self) -> str:
        """Only as much is masked as a row of the journal can show, however long the call is."""
        plan, redactor = self.plan, self.session.redactor
        if plan.mode == "script":
            return f"script ({len(plan.steps[0].values['source'].encode(errors='replace'))} bytes)"
        lines, room = [], _SUMMARY_ROOM
        for step in plan.steps:
            words = []
            for word in step.echo():
                if room > 0:
                    words.append(excerpt(redactor, word, _SUMMARY_ROOM))
                    room -= len(word) + 1
            lines += [self.spell(step, words) + " …" * (room <= 0)] if words else []
        return f"{plan.mode}: " * plan.is_list + "; ".join(lines)

    def spell(self, step: Step, words: list[str]) -> str:
        """A step as the operator reads it, from its masked words."""
        meant = " → ".join(filter(None, map(self.session.refs.describe, step.with_role("target"))))
        line = shlex.join(words)
        return f"{line} ({excerpt(self.session.redactor, meant, 120)})" if meant else line
