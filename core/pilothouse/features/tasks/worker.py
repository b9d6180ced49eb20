"""The door through which a task's model makes its calls. They are its starter's, to the policy."""

from pilothouse.base.concurrency import spawn
from pilothouse.features.tasks.hooks import offered_commands
from pilothouse.features.tasks.runner import Pilot
from pilothouse.features.tasks.task import Task
from pilothouse.pipeline.call import Caller, Reply
from pilothouse.pipeline.core import Harbour
from pilothouse.pipeline.dispatcher import Dispatcher


async def serve_tasks(harbour: Harbour, dispatcher: Dispatcher) -> None:
    queue = harbour.tasks.queue
    while await harbour.beacon.until(lambda: queue):
        spawn(_pilot(harbour, dispatcher, queue.pop(0)).fly())


def _pilot(harbour: Harbour, dispatcher: Dispatcher, task: Task) -> Pilot:
    assert task.run
    caller = Caller(task.agent, task.run.brief.folder, task=task.id)

    async def act(words: list[str]) -> Reply:
        return await dispatcher.call(caller, {"args": words}, lambda _: None)

    return Pilot(harbour, task, act, offered_commands())
