"""The door through which a task's model makes its calls. They are its starter's, to the policy."""

from pilothouse.base.concurrency import spawn
from pilothouse.features.tasks.call_rules import offered_commands
from pilothouse.features.tasks.runner import TaskRunner
from pilothouse.features.tasks.task import Task
from pilothouse.pipeline.call import Caller, Reply
from pilothouse.pipeline.core import Core
from pilothouse.pipeline.dispatcher import Dispatcher


async def serve_tasks(core: Core, dispatcher: Dispatcher) -> None:
    queue = core.tasks.queue
    while await core.changes.wait_until(lambda: queue):
        spawn(_pilot(core, dispatcher, queue.pop(0)).fly())


def _pilot(core: Core, dispatcher: Dispatcher, task: Task) -> TaskRunner:
    assert task.run
    caller = Caller(task.agent, task.run.brief.folder, task=task.id)

    async def act(words: list[str]) -> Reply:
        return await dispatcher.call(caller, {"args": words}, lambda _: None)

    return TaskRunner(core, task, act, offered_commands())
