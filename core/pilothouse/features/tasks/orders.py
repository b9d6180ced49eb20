"""Carries out the operator's orders about tasks."""

import secrets
from pathlib import Path

from pilothouse.features.tasks.provider import configured
from pilothouse.features.tasks.task import OPERATORS_AGENT, TaskSpec, read_instructions
from pilothouse.pipeline.core import Core
from pilothouse.protocol import orders
from pilothouse.sessions.session import Authorization, Session


def start_task(core: Core, session: Session | None, instructions: str, by: str) -> str:
    core.config.refresh()
    provider = configured(core.config.settings.tasks)
    brief = TaskSpec(read_instructions(instructions), provider, Path.home())
    if session is None:
        session = core.sessions.claim(f"errand-{secrets.token_hex(3)}", "named", OPERATORS_AGENT)
    elif session.kind == "script":
        raise ValueError(f"{session.name} is a script's own session.")
    elif not session.browser:
        raise ValueError(f"{session.name} has no browser open.")
    # Starting it is the operator's approval of the provider, but a rule that denies still holds.
    core.permissions.require(
        provider.permission, session, Authorization(OPERATORS_AGENT, {provider.permission})
    )
    return core.tasks.start(brief, session, None, by=by).id


async def control_task(core: Core, order: orders.ControlTask, by: str) -> None:
    tasks = core.tasks
    task = tasks.all.get(order.task)
    if task is None or task.record.ending:
        raise ValueError("That task has already ended.")
    if order.action == "pause":
        tasks.pause(task, "operator", by)
    elif order.action == "resume":
        tasks.resume(task, "operator", by)
    else:
        await tasks.cancel(task, by)
