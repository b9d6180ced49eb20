"""Runs a script in QuickJS, as a child process.

It is started by path, and imports nothing of Pilothouse.

It reads a job, then one result for each `idle` that it sent. It writes objects of one key: `call`,
`emit`, `idle` (the script waits for its oldest call), and last `done` or `fault`.
"""

import json
import os
import re
import resource
import sys
import threading
from bisect import bisect_left
from contextlib import suppress
from importlib import import_module
from queue import SimpleQueue
from typing import Any

_STACK_BYTES = 2 << 20
_ADDRESS_SPACE_BYTES = 1 << 30
_LINE = re.compile(r"[^\r\n\u2028\u2029]*(?:\r\n|[\r\n\u2028\u2029])|[^\r\n\u2028\u2029]+")

# A body that closes its function early can fit one of these, never both: only `,` or `}` may
# follow a method, and neither may follow a declaration. The engine's own Function constructor
# is no check, because it pastes the body into a wrapper and runs the result.
_TRIAL_WRAPPERS = (
    'async function script() {"use strict";%s\n}',
    '({async script() {"use strict";%s\n}})',
)
_WRAPPER = '(async function () {"use strict";%s\n})'


class Interpreter:
    """Compiles and runs a script in QuickJS, within a limit on the heap."""

    def __init__(self, quickjs: Any, heap_bytes: int) -> None:
        self._quickjs = quickjs
        self._heap_bytes = heap_bytes

    def syntax_error(self, source: str) -> str | None:
        """Describe the first syntax error and its line, if any. This runs none of the script."""
        found = [self._locate(wrapper, source) for wrapper in _TRIAL_WRAPPERS]
        errors = [error for error in found if error]
        if not errors:
            return None
        line, message = min(errors, key=lambda error: error[0])
        return f"Line {line}: {message}"

    def run(self, source: str, prelude: str, results: SimpleQueue[bytes]) -> None:
        """Run the script until the parent ends this process, or the engine fails."""
        context = self._context()
        context.add_callable("send", _send)
        script = _evaluate(context, _WRAPPER % source)
        # Stack traces name no files, so the prelude's lines are moved past the script's.
        last_line = len(_LINE.findall(source))
        try:
            resume = context.eval("\n" * (last_line + 1) + prelude)(script, last_line)
            while True:
                while context.execute_pending_job():
                    pass
                # On a full heap the engine drops promise jobs silently.
                if context.memory()["malloc_size"] > 0.98 * self._heap_bytes:
                    break
                resume()
                # JSON has no NaN or Infinity, but Python writes them.
                resume(json.dumps(json.loads(results.get(), parse_constant=lambda _: None)))
        except self._quickjs.JSException as error:
            # The prelude catches what the script throws, unless it lacks memory or a built-in.
            cause = str(error).partition("\n")[0]
            if cause.startswith(("TypeError", "ReferenceError")):
                _fault(f"The script replaced a built-in that the sandbox needs ({cause}).")
                return
        _fault(f"The script ran out of memory; the limit is {self._heap_bytes >> 20} MiB.")

    def _context(self) -> Any:
        context = self._quickjs.Context()
        context.set_memory_limit(self._heap_bytes)
        context.set_max_stack_size(_STACK_BYTES)
        return context

    def _locate(self, wrapper: str, source: str) -> tuple[int, str] | None:
        error = self._compile(wrapper % source)
        if error is None:
            return None
        message, line = error
        lines = _LINE.findall(source)
        if line is None:
            # A bad regular expression comes with no position: find the first line that causes it.
            line = bisect_left(
                range(len(lines)),
                True,
                key=lambda count: self._compile(wrapper % "".join(lines[:count])) == error,
            )
        if line > len(lines):
            return len(lines), "SyntaxError: unexpected end of script; check its brackets"
        return line, message

    def _compile(self, program: str) -> tuple[str, int | None] | None:
        # A program is compiled whole before it starts, and this one stops at its first statement.
        try:
            _evaluate(self._context(), "throw 0;" + program)
        except self._quickjs.JSException as error:
            message, _, trace = str(error).partition("\n")
            if message != "0":
                position = re.match(r"\s*at <input>:(\d+)", trace)
                return message, int(position[1]) if position else None
        return None


def _evaluate(context: Any, program: str) -> Any:
    # `context.eval` alone refuses a NUL, which JavaScript allows in strings and comments.
    return context.eval(f"(0, eval)({json.dumps(program)})")


def _send(line: str) -> None:
    sys.stdout.buffer.write(line.encode() + b"\n")
    sys.stdout.buffer.flush()


def _fault(message: str) -> None:
    _send(json.dumps({"fault": message}))


def _listen(inbox: SimpleQueue[bytes]) -> None:
    """Queue the parent's lines, and exit when the pipe closes.

    The pipe closes however the parent ends, and the engine lets threads run while it works.
    """
    for line in sys.stdin.buffer:
        inbox.put(line)
    os._exit(0)


def _restrict(cpu_seconds: int) -> None:
    for kind, limit in (
        (resource.RLIMIT_CPU, cpu_seconds),
        (resource.RLIMIT_AS, _ADDRESS_SPACE_BYTES),
        (resource.RLIMIT_CORE, 0),
        (resource.RLIMIT_FSIZE, 0),
        (resource.RLIMIT_NOFILE, 0),
        (resource.RLIMIT_NPROC, 0),
    ):
        # macOS may refuse RLIMIT_AS, and no system raises a limit that is already lower.
        with suppress(ValueError, OSError):
            resource.setrlimit(kind, (limit, limit))


def main() -> None:
    sys.path.append(sys.argv[1])
    quickjs = import_module("_quickjs")
    with open(os.path.join(os.path.dirname(__file__), "prelude.js"), encoding="utf-8") as file:
        prelude = file.read()
    inbox: SimpleQueue[bytes] = SimpleQueue()
    listener = threading.Thread(target=_listen, args=(inbox,), daemon=True)
    listener.start()
    job = json.loads(inbox.get())
    _restrict(job["cpu"])

    interpreter = Interpreter(quickjs, job["heap"])
    if error := interpreter.syntax_error(job["source"]):
        _fault(error)
    elif job["run"]:
        interpreter.run(job["source"], prelude, inbox)
    else:
        _send(json.dumps({"done": None}))
    # Waiting to be killed means that the parent never signals a process that has already gone.
    listener.join()


if __name__ == "__main__":
    main()
