"""Runs a script: serves its calls in order, gathers its output and keeps its deadline."""

from collections import deque
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Any

import anyio

from pilothouse.base.failures import Category, Failure, invalid
from pilothouse.features.scripts import limits
from pilothouse.features.scripts.engine import Engine, encode, script_error, start_engine
from pilothouse.features.scripts.source import check_size

Browser = Callable[[dict[str, Any]], Awaitable[dict[str, Any]]]


@dataclass(frozen=True)
class ScriptRun:
    """Holds the outcome of a script. After a failure, `value` has what was emitted until then.

    `call_count` counts every attempt, and `rejected_count` those that never reached the callback.
    """

    value: Any
    emit_count: int
    call_count: int
    rejected_count: int
    failure: Failure | None


async def run_script(source: str, browser: Browser, timeout_ms: int) -> ScriptRun:
    """Run a script, and pass each of its `browser()` calls to `browser`.

    A `Failure` that `browser` raises ends the run as its failure; other exceptions propagate.
    """
    run = _Run(browser)
    seconds = timeout_ms / 1000
    try:
        check_size(source)
        with anyio.move_on_after(seconds):
            async with start_engine(source, run=True, seconds=seconds) as engine:
                await run.serve(engine)
                return run.result(None)
    except Failure as failure:
        return run.result(failure)
    return run.result(run.timeout(timeout_ms))


class _Run:
    """Tracks one script's calls and output while it runs."""

    def __init__(self, browser: Browser) -> None:
        self._browser = browser
        self._waiting: deque[tuple[int, Any]] = deque()
        self._attempted = 0
        self._dispatched = 0
        self._in_flight: int | None = None
        self._refusal: str | None = None
        self._emitted: list[Any] = []
        self._emitted_bytes = 0
        self._returned: Any = None

    async def serve(self, engine: Engine) -> None:
        while True:
            kind, content = await engine.receive()
            if kind == "call":
                self._queue(content)
            elif kind == "emit":
                self._emit(content)
            elif kind == "idle":
                await engine.send(await self._answer_oldest_call())
            else:
                self._finish(content)
                return

    def timeout(self, timeout_ms: int) -> Failure:
        message = f"The script was stopped after {timeout_ms} ms"
        if self._in_flight:
            message += f", during browser call {self._in_flight}, which may have taken effect"
        return Failure(Category.TIMEOUT, f"{message}. Do less in it, or raise timeoutMs.")

    def result(self, failure: Failure | None) -> ScriptRun:
        if self._refusal and failure:
            failure = Failure(
                failure.category,
                f"{failure.message}\n{self._refusal}",
                *failure.next_actions,
                data=failure.data,
                details=failure.details,
            )
        elif self._refusal:
            failure = invalid(self._refusal)
        emitted = self._emitted
        return ScriptRun(
            value=emitted[0] if len(emitted) == 1 else emitted or self._returned,
            emit_count=len(emitted),
            call_count=self._attempted,
            rejected_count=self._attempted - self._dispatched,
            failure=failure,
        )

    def _queue(self, call: Any) -> None:
        self._attempted += 1
        if self._attempted >= limits.ATTEMPTS:
            raise invalid(
                f"The script was stopped at its {limits.ATTEMPTS}th browser call; "
                f"the limit is {limits.CALLS}."
            )
        self._waiting.append((self._attempted, call))

    async def _answer_oldest_call(self) -> dict[str, Any]:
        if not self._waiting:
            raise script_error(
                "The script awaits a promise that can never settle: nothing is left to resolve "
                "it, or an endless chain of promises ran out of memory."
            )
        number, call = self._waiting.popleft()
        if reason := _refusal_reason(number, call):
            self._refusal = self._refusal or f"Browser call {number} was refused: {reason}"
            return _refusal_result(reason)
        self._dispatched += 1
        self._in_flight = number
        result = await self._browser(call)
        self._in_flight = None
        return result

    def _emit(self, value: Any) -> None:
        self._emitted_bytes += len(encode(value))
        # Several values become a list, which adds its brackets and commas.
        punctuation = len(self._emitted) + 2 if self._emitted else 0
        _check_output(self._emitted_bytes + punctuation)
        self._emitted.append(value)

    def _finish(self, returned: Any) -> None:
        if self._waiting:
            first, last = self._waiting[0][0], self._waiting[-1][0]
            calls = f"call {first}" if first == last else f"calls {first} to {last}"
            raise script_error(
                f"The script returned without awaiting browser {calls}, which did not run. "
                "Await every browser() call."
            )
        _check_output(len(encode(returned)))
        self._returned = returned


def _check_output(size: int) -> None:
    if size > limits.OUTPUT_BYTES:
        raise invalid(
            f"The script's output reached {size} bytes; the limit is {limits.OUTPUT_BYTES} "
            f"({limits.OUTPUT_BYTES // limits.KIB} KiB). Emit only the fields that you need."
        )


def _refusal_reason(number: int, call: Any) -> str | None:
    """Return why the script's call with this number (from 1) is refused, or None."""
    if number > limits.CALLS:
        return f"A script may make at most {limits.CALLS} browser calls. Split it, or do less."
    if not isinstance(call, dict):
        return 'browser() takes one JSON object, such as {args: ["get", "title"]}.'
    if unknown := sorted(call.keys() - {"args", "stdin", "timeoutMs", "reason"}):
        return f"browser() takes only args, stdin, timeoutMs and reason, not {unknown[0][:80]!r}."
    args = call.get("args")
    if not (isinstance(args, list) and args and all(isinstance(arg, str) for arg in args)):
        return "args must be an array of one or more strings."
    for key in ("stdin", "reason"):
        if not isinstance(call.get(key, ""), str):
            return f"{key} must be a string."
    timeout = call.get("timeoutMs", 1)
    if type(timeout) is not int or timeout < 1:
        return "timeoutMs must be a whole number, 1 or more."
    return None


def _refusal_result(reason: str) -> dict[str, Any]:
    """Build what a refused `browser()` call returns to the script."""
    categories = {"resultCategory": "failure", "failureCategory": Category.VALIDATION_ERROR.value}
    return {
        "ok": False,
        "data": None,
        "text": reason,
        "summary": reason,
        "error": reason,
        **categories,
        "details": categories,
    }
