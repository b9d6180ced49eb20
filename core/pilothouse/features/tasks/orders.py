"""Carries out the operator's orders about tasks."""

import secrets
from pathlib import Path

from pilothouse.features.tasks.provider import configured
from pilothouse.features.tasks.task import OPERATORS_AGENT, Brief, read_instructions
from pilothouse.pipeline.core import Harbour
from pilothouse.protocol import orders
from pilothouse.sessions.session import Clearance, Session


def start_task(harbour: Harbour, session: Session | None, instructions: str, by: str) -> str:
    harbour.config.refresh()
    provider = configured(harbour.config.settings.tasks)
    brief = Brief(read_instructions(instructions), provider, Path.home())
    if session is None:
        session = harbour.fleet.claim(f"errand-{secrets.token_hex(3)}", "named", OPERATORS_AGENT)
    elif session.kind == "script":
        raise ValueError(f"{session.name} is a script's own session.")
    elif not session.browsing:
        raise ValueError(f"{session.name} has no browser open.")
    # Starting it is the operator's approval of the provider, but a rule that denies still holds.
    harbour.checkpoint.require(provider.need, session, Clearance(OPERATORS_AGENT, {provider.need}))
    return harbour.tasks.start(brief, session, None, by=by).id


async def control_task(harbour: Harbour, order: orders.ControlTask, by: str) -> None:
    tasks = harbour.tasks
    task = tasks.all.get(order.task)
    if task is None or task.record.ending:
        raise ValueError("That task has already ended.")
    if order.action == "pause":
        tasks.pause(task, "operator", by)
    elif order.action == "resume":
        tasks.resume(task, "operator", by)
    else:
        await tasks.cancel(task, by)
