"""Adds tasks to the hub, and starts a runner for each."""

from functools import partial

import anyio

from pilothouse.base.concurrency import spawn
from pilothouse.base.effects import Permission
from pilothouse.features.managed.service import ManagedSessions
from pilothouse.features.recording.service import Recordings
from pilothouse.features.tasks import call_rules, console, verbs
from pilothouse.features.tasks.protected import ProtectedSessionRules
from pilothouse.features.tasks.runner import TaskRunner
from pilothouse.features.tasks.service import Tasks
from pilothouse.features.tasks.task import Task
from pilothouse.pipeline.caller import Caller, CallingTask, Dispatch
from pilothouse.pipeline.core import Core, Feature, OrderHandlers
from pilothouse.pipeline.periodic import PRUNE_SECONDS, repeat
from pilothouse.pipeline.plan import Plan
from pilothouse.pipeline.verbs.step import Step
from pilothouse.protocol import orders
from pilothouse.protocol.events import Event, TaskList
from pilothouse.sessions.session import Session


class TasksFeature(Feature):
    """Checks the calls that concern tasks, and runs each task that is started."""

    verbs = (verbs,)

    def __init__(self, core: Core) -> None:
        super().__init__(core)
        self._tasks = core.add_service(Tasks(core.helm, core.journal, core.vault, core.changes))
        recordings = core.service(Recordings)
        rules = core.add_service(ProtectedSessionRules(core.service(ManagedSessions), recordings))
        recordings.start_checks.append(lambda session: rules.refuse(session, "be recorded"))

    def admit(self, plan: Plan, session: Session, agent: str) -> None:
        call_rules.admit_starts(self.core, plan, session, agent)

    def needs(self, session: Session, step: Step) -> set[Permission]:
        return call_rules.task_needs(self.core, session, step)

    def state(self) -> list[Event]:
        tasks = console.list_tasks(list(self._tasks.all.values()))
        return [TaskList(tasks=tasks, model=self.core.config.settings.tasks.model)]

    def order_handlers(self) -> OrderHandlers:
        return {orders.StartTask: console.start, orders.ControlTask: console.control}

    async def run(self, dispatch: Dispatch) -> None:
        queue = self._tasks.queue
        async with anyio.create_task_group() as group:
            group.start_soon(repeat, PRUNE_SECONDS, self._tasks.prune)
            while await self.core.changes.wait_until(lambda: queue):
                spawn(self._runner(queue.pop(0), dispatch).run())

    def stop(self) -> None:
        self._tasks.stop_all()

    async def before_sessions_close(self) -> None:
        await self._tasks.close()

    def _runner(self, task: Task, dispatch: Dispatch) -> TaskRunner:
        """Makes a task's runner. To the policy, its calls are those of the task's starter."""
        run, admit = task.run, partial(call_rules.admit_model_call, self.core, task)
        assert run
        calling_task = CallingTask(task.id, run.session, run.entry, run.requests, admit)
        caller = Caller(task.agent, run.spec.folder, task=calling_task)
        return TaskRunner(
            self.core,
            task,
            lambda words: dispatch(caller, {"args": words}),
            call_rules.offered_commands(),
        )
