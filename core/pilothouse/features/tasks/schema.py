"""Reads a task's output schema, and checks a result against it."""

import json
import sys
from pathlib import Path
from typing import Any

import anyio

from pilothouse.base.failures import invalid
from pilothouse.base.json_input import parse_json

SCHEMA_BYTES = 64 * 1024
_CHECK_SECONDS = 20
_VALIDATOR = Path(__file__).with_name("validator.py")

Schema = dict[str, Any]


def parse_schema(content: bytes) -> Schema:
    """Parses JSON as an object of bounded size, or raises `ValueError`."""
    if len(content) > SCHEMA_BYTES:
        raise ValueError(f"it is over {SCHEMA_BYTES} bytes long")
    if not isinstance(schema := parse_json(content), dict):
        raise ValueError("expected a JSON object")
    return schema


async def load_schema(given: Schema | Path) -> Schema:
    """Reads the schema if it is a file, and refuses it unless it is a valid JSON Schema."""
    try:
        if isinstance(given, Path):
            if not given.is_file():
                raise ValueError(f"{given} is not a file")
            with given.open("rb") as file:
                given = parse_schema(file.read(SCHEMA_BYTES + 1))
        if problems := await _validate({"schema": given}):
            raise ValueError(problems[0])
    except (OSError, ValueError) as problem:
        raise invalid(f"--output-schema: {problem}.") from None
    return given


async def violations(schema: Schema, result: Any) -> list[str]:
    """Lists the first few ways in which a result does not fit the schema."""
    return await _validate({"schema": schema, "result": result})


async def _validate(request: dict[str, Any]) -> list[str]:
    """Runs `validator.py` in a child process, because a `pattern` can take for ever to match."""
    with anyio.move_on_after(_CHECK_SECONDS):
        command = [sys.executable, "-P", str(_VALIDATOR), str(2 * _CHECK_SECONDS)]
        done = await anyio.run_process(command, input=json.dumps(request).encode(), check=False)
        return ["it could not be checked"] if done.returncode else list(json.loads(done.stdout))
    return [f"checking it took over {_CHECK_SECONDS} s"]
