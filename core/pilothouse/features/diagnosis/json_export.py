"""What HAR files and traces share: they are kept in memory, and redacted on their way to disk."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

import anyio.to_thread

from pilothouse.base.atomic_write import write_private
from pilothouse.base.failures import NextAction
from pilothouse.pipeline.step_context import StepContext
from pilothouse.pipeline.verbs.outcome import Outcome
from pilothouse.redaction import Redactor


def stop_action(name: str) -> NextAction:
    return NextAction("stop-pending-recording", "Stop, and save the file.", (*name.split(), "stop"))


def started(name: str, what: str) -> Outcome:
    text = f"Recording {what}. No file is written until `{name} stop`."
    return Outcome({"started": True}, text, next_actions=[stop_action(name)], pending=True)


def redact_texts(redactor: Redactor, value: Any) -> Any:
    """Its numbers are the browser's measurements, even one that equals a typed code."""
    return _with_numbers(value, redactor.data(value))


def _with_numbers(original: Any, masked: Any) -> Any:
    if isinstance(masked, dict):
        pairs = zip(masked.items(), original.values(), strict=True)
        return {key: _with_numbers(before, after) for (key, after), before in pairs}
    if isinstance(masked, list):
        return list(map(_with_numbers, original, masked))
    return original if isinstance(original, int | float) else masked


async def write_json(ctx: StepContext, path: Path, compose: Callable[[], object]) -> None:
    """Composing takes seconds for a long recording, so it is done off the event loop."""
    text = await anyio.to_thread.run_sync(lambda: json.dumps(compose()), abandon_on_cancel=True)
    ctx.check_output(path)
    await anyio.to_thread.run_sync(write_private, path.resolve(), text.encode())
