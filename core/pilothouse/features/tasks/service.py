"""The hub's tasks: starting, pausing and ending them, and remembering how they ended."""

import logging
import secrets
import time
from functools import partial
from typing import Any

from pilothouse.base.concurrency import ChangeSignal
from pilothouse.base.failures import (
    REFRESH_REFS,
    Category,
    Failure,
    NextAction,
    invalid,
    policy_blocked,
)
from pilothouse.base.text import shorten
from pilothouse.features.tasks.protected import by_name
from pilothouse.features.tasks.record import Cause, Ending, Problem, TaskRecord
from pilothouse.features.tasks.task import OPERATORS_AGENT, Pauser, Task, TaskRun, TaskSpec
from pilothouse.sessions.helm import Helm
from pilothouse.sessions.session import Session, SessionTask
from pilothouse.storage.journal import Journal
from pilothouse.storage.vault import Vault

SHELF = "tasks"
KEPT_SECONDS = 24 * 3600
_LISTED_CHARACTERS = 2000
_STOP_SECONDS = 10
_CANCELLING: tuple[Cause, ...] = ("canceled", "session-closed")
_CATEGORIES: dict[Cause, Category] = {
    **dict.fromkeys((*_CANCELLING, "hub-stopped"), Category.ABORTED),
    "policy-blocked": Category.POLICY_BLOCKED,
    "browser-died": Category.TAB_GONE,
}


class Tasks:
    def __init__(self, helm: Helm, journal: Journal, vault: Vault, changes: ChangeSignal) -> None:
        self.queue: list[Task] = []  # those that no pilot has taken up yet
        self._helm = helm
        self._journal = journal
        self._vault = vault
        self._changes = changes
        records = [self._recall(*each) for each in vault.load_all(SHELF, TaskRecord).items()]
        self.all = {each.id: Task(each) for each in sorted(records, key=lambda r: r.created_at)}

    def of(self, agent: str) -> list[Task]:
        return [task for task in self.all.values() if task.record.starter == agent]

    def find(self, agent: str, id: str) -> Task:
        if (task := self.all.get(id)) and task.record.starter == agent:
            return task
        raise invalid(
            f"You have no task {id}. An ended one is remembered for a day.",
            NextAction("list-tasks", "See your tasks.", ("task", "list")),
        )

    def by_key(self, agent: str, key: str | None, fingerprint: str) -> Task | None:
        task = next((each for each in self.of(agent) if key and each.record.key == key), None)
        if task and task.record.fingerprint != fingerprint:
            raise invalid("This key was used with other input. Repeat that, or use a new key.")
        return task

    def within(self, session: Session) -> Task | None:
        return next((t for t in self.all.values() if t.run and t.run.session is session), None)

    def refuse_second(self, session: Session) -> None:
        if task := self.within(session):
            raise invalid(
                f"A session runs one task at a time, and {task.id} has not ended. Wait for it, "
                "cancel it, or use another session."
            )

    def start(
        self,
        brief: TaskSpec,
        session: Session,
        starter: str | None,
        *,
        key: str | None = None,
        fingerprint: str = "",
        by: str | None = None,
    ) -> Task:
        self.refuse_second(session)
        if session.closing:
            raise invalid(f"Session {session.name} is being closed.")
        for value in brief.protected.values():
            session.private.protect(value, lasting=True)
        instructions = session.redactor.text(by_name(brief.instructions, brief.protected))
        record = TaskRecord(
            id=f"task-{secrets.token_hex(4)}",
            starter=starter,
            session=session.name,
            model=str(brief.provider),
            instructions=shorten(instructions, _LISTED_CHARACTERS),
            max_steps=brief.max_steps,
            key=key,
            fingerprint=fingerprint if key else "",  # a short secret could be guessed from it
            created_at=time.time(),
        )
        summary = f"{record.id}: {record.instructions}"
        agent = starter or OPERATORS_AGENT
        entry = self._journal.add("task", agent, session.name, summary, "running", ahead=True)
        task = self.all[record.id] = Task(record, TaskRun(brief, session, entry))
        self.store(task)
        if by:
            self._note(task, "Started", by)
        session.task = SessionTask(
            task.id, lambda: task.status == "paused", partial(self.cancel_within, session)
        )
        self._helm.lend(session, task.id)
        self.queue.append(task)
        self._changes.notify()
        return task

    def pause(self, task: Task, pauser: Pauser, by: str | None = None) -> None:
        """It takes effect between two steps."""
        run = _unended(task)
        if by:
            self._note(task, "Paused", by)
        run.pausers.add(pauser)
        self._changes.notify()

    def resume(self, task: Task, pauser: Pauser, by: str | None = None) -> None:
        run = _unended(task)
        if pauser == "agent" and "operator" in run.pausers:
            raise policy_blocked("The operator paused this task, and only they can resume it.")
        if by:
            self._note(task, "Resumed", by)
        run.pausers.clear()
        self._changes.notify()

    async def cancel(self, task: Task, by: str | None = None) -> None:
        """Returns once its running step has been cut short."""
        if not task.record.ending:
            who = "The operator" if by else "Its agent"
            self.stop(task, Problem(cause="canceled", message=f"{who} canceled it."))
            if by:
                self._note(task, "Canceled", by)
        await self._changes.wait_until(lambda: not task.run, _STOP_SECONDS)

    def cancel_within(self, session: Session) -> None:
        if task := self.within(session):
            self.stop(task, Problem(cause="session-closed", message="Its session was closed."))

    def complete(self, task: Task, result: Any) -> None:
        if not task.record.ending:
            task.record.result = result
            self._end(task, "completed")

    def stop(self, task: Task, problem: Problem) -> None:
        """The first ending counts."""
        if not task.record.ending:
            task.record.problem = problem
            self._end(task, "canceled" if problem.cause in _CANCELLING else "failed")

    def stop_all(self) -> None:
        for task in self.all.values():
            self.stop(task, Problem(cause="hub-stopped", message="The hub was stopped."))

    async def close(self) -> None:
        self.stop_all()
        await self._changes.wait_until(
            lambda: not any(t.run for t in self.all.values()), _STOP_SECONDS
        )

    def release(self, task: Task) -> None:
        """Its pilot has let go, so the session is free again."""
        assert task.run
        run, problem = task.run, task.record.problem
        self.store(task)
        task.run = run.session.task = None
        run.session.used_at = time.monotonic()
        if run.brief.protected:
            run.session.private_until = time.time()
        if run.session.browser and not (problem and problem.cause == "session-closed"):
            run.session.refs.void()
            run.session.notify(f"{task.id} acted in this session; its refs are void.", REFRESH_REFS)
        self._helm.lend(run.session, None)
        outcome = _CATEGORIES.get(problem.cause, Category.UPSTREAM_ERROR) if problem else "ok"
        detail = problem.message if problem else f"Completed at step {task.record.steps}."
        self._journal.update(run.entry, outcome, detail=detail)

    def store(self, task: Task) -> None:
        task.record.interventions = task.interventions
        try:
            self._vault.put(SHELF, task.id, task.record.model_dump())
        except (OSError, Failure) as error:  # it is still known for as long as this hub runs
            logging.getLogger(__name__).error("A task was not saved: %s", error)

    def prune(self) -> None:
        cutoff = self._vault.clock.cutoff(KEPT_SECONDS)
        for task in list(self.all.values()):
            if task.record.ended_at and task.record.ended_at < cutoff:
                del self.all[task.id]
                self._vault.delete(SHELF, task.id)

    def _end(self, task: Task, ending: Ending) -> None:
        assert task.run
        task.record.ending, task.record.ended_at = ending, time.time()
        self.store(task)  # before anyone is told
        task.run.scope.cancel()
        self._changes.notify()

    def _note(self, task: Task, deed: str, by: str) -> None:
        parent, session = task.run.entry if task.run else None, task.record.session
        summary = f"{deed} {task.id}"
        self._journal.add("control", task.agent, session, summary, "ok", by=by, parent=parent)

    def _recall(self, name: str, record: TaskRecord) -> TaskRecord:
        if not record.ending:
            message = "The hub died. The last step may or may not have taken effect."
            record.ending, record.problem = "failed", Problem(cause="hub-died", message=message)
            record.ended_at = self._vault.path(SHELF, name).stat().st_mtime
        for each in record.interventions:
            each.state = "expired" if each.state == "pending" else each.state
        return record


def _unended(task: Task) -> TaskRun:
    if task.record.ending or not task.run:
        raise invalid(f"{task.id} has ended: it is {task.status}.")
    return task.run
