"""Starts the child process, exchanges JSON lines with it and always ends it."""

import json
import math
import sys
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import anyio
from anyio.abc import Process
from anyio.lowlevel import checkpoint
from anyio.streams.buffered import BufferedByteReceiveStream

from pilothouse.base.failures import Category, Failure, invalid
from pilothouse.features.scripts import limits


def encode(value: Any) -> bytes:
    """Encode a value as compact JSON in UTF-8, the form in which sizes are measured."""
    text = json.dumps(value, ensure_ascii=False, separators=(",", ":"))
    # Half a surrogate pair has no UTF-8 form; this writes it as JSON's own escape.
    return text.encode(errors="backslashreplace")


def script_error(message: str) -> Failure:
    return Failure(Category.SCRIPT_ERROR, message)


class Engine:
    """Exchanges messages with the child, and enforces sizes out of the script's reach."""

    def __init__(self, process: Process) -> None:
        assert process.stdin and process.stdout and process.stderr
        self._process = process
        self._input = process.stdin
        self._output = BufferedByteReceiveStream(process.stdout)
        self._errors = process.stderr
        self._traffic = 0

    async def send(self, message: dict[str, Any]) -> None:
        line = encode(message)
        self._count(line, "A browser result")
        # If the child has died, the next `receive` says how.
        with suppress(anyio.BrokenResourceError, ConnectionError):
            await self._input.send(line + b"\n")

    async def receive(self) -> tuple[str, Any]:
        """Return the kind and content of the child's next message. A fault is raised."""
        # Buffered lines arrive without waiting, so a flood of them would hold the event loop.
        await checkpoint()
        subject = "A browser() argument or an output value"
        try:
            line = await self._output.receive_until(b"\n", limits.MESSAGE_BYTES + 1)
        except anyio.DelimiterNotFound:
            raise _oversized(subject) from None
        except anyio.IncompleteRead:
            raise await self._crash() from None
        self._count(line, subject)
        try:
            [(kind, content)] = json.loads(line).items()
        except (ValueError, AttributeError, RecursionError):
            raise script_error("The script made its engine send an unreadable message.") from None
        if kind == "fault":
            raise script_error(str(content))
        return kind, content

    def _count(self, line: bytes, subject: str) -> None:
        if len(line) > limits.MESSAGE_BYTES:
            raise _oversized(subject)
        self._traffic += len(line)
        if self._traffic > limits.TRAFFIC_BYTES:
            raise invalid(
                f"The script's calls and results passed {limits.TRAFFIC_BYTES // limits.MIB} MiB "
                "in total. Ask for less data, or split the script."
            )

    async def _crash(self) -> Failure:
        errors = b"".join([chunk async for chunk in self._errors]).decode(errors="replace")
        status = await self._process.wait()
        cause = errors.strip().rpartition("\n")[2] or f"exit status {status}"
        return script_error(f"The script's engine stopped unexpectedly ({cause}).")


def _oversized(subject: str) -> Failure:
    return invalid(
        f"{subject} is over the limit of {limits.MESSAGE_BYTES // limits.MIB} MiB for one message. "
        "Pass less data."
    )


@asynccontextmanager
async def start_engine(source: str, *, run: bool, seconds: float) -> AsyncIterator[Engine]:
    """Start a child that compiles `source` and, if `run`, runs it. The block's end kills it."""
    # A spawn that is cancelled half-way would leave a child that nobody reaps.
    with anyio.CancelScope(shield=True):
        process = await anyio.open_process(_command(), env={}, cwd="/", start_new_session=True)
    try:
        engine = Engine(process)
        # The caller's deadline comes first; the CPU limit is for a parent that has frozen.
        cpu_seconds = math.ceil(seconds) + 5
        await engine.send(
            {"source": source, "run": run, "heap": limits.HEAP_BYTES, "cpu": cpu_seconds}
        )
        yield engine
    finally:
        with suppress(ProcessLookupError):
            process.kill()
        with anyio.CancelScope(shield=True):
            await process.aclose()


def _command() -> list[str]:
    # The child starts without site-packages, so it is told where its one library is.
    library = find_spec("_quickjs")
    if library is None or library.origin is None:
        raise Failure(Category.MISSING_BINARY, "quickjs-ng is missing. Reinstall Pilothouse.")
    child = Path(__file__).with_name("child.py")
    return [sys.executable, "-I", "-S", str(child), str(Path(library.origin).parent)]
