"""Redacts and writes HAR files and traces, which are kept in memory until they are stopped."""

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
    """Returns the next action that stops the recording which `NAME start` began."""
    return NextAction("stop-pending-recording", "Stop, and save the file.", (*name.split(), "stop"))


def started(name: str, what: str) -> Outcome:
    """Returns the outcome of `NAME start`."""
    text = f"Recording {what}. No file is written until `{name} stop`."
    return Outcome({"started": True}, text, next_actions=[stop_action(name)], pending=True)


def redact_texts(redactor: Redactor, value: Any) -> Any:
    """Masks the strings in a JSON value, and leaves its numbers alone.

    The numbers are the browser's measurements, even one that happens to equal a typed code.
    """
    return _restore_numbers(value, redactor.data(value))


def _restore_numbers(original: Any, masked: Any) -> Any:
    if isinstance(masked, dict):
        pairs = zip(masked.items(), original.values(), strict=True)
        return {key: _restore_numbers(before, after) for (key, after), before in pairs}
    if isinstance(masked, list):
        return list(map(_restore_numbers, original, masked))
    return original if isinstance(original, int | float) else masked


async def write_json(ctx: StepContext, path: Path, compose: Callable[[], object]) -> None:
    """Writes what `compose` returns to a private file.

    Composing takes seconds for a long recording, so it is done off the event loop.
    """
    text = await anyio.to_thread.run_sync(lambda: json.dumps(compose()), abandon_on_cancel=True)
    ctx.check_output(path)
    await anyio.to_thread.run_sync(write_private, path.resolve(), text.encode())
