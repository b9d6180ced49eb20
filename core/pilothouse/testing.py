"""Provides a stand-in for the SDK's client, to test an agent with no hub and no browser."""

import inspect
import itertools
import json
from collections.abc import AsyncIterator, Callable, Mapping
from contextlib import asynccontextmanager
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

from pilothouse.base.failures import Category, Failure
from pilothouse.features.catalog import load_verbs
from pilothouse.pipeline.plan import compile_plan
from pilothouse.pipeline.verbs.step import Step
from pilothouse.pipeline.verbs.table import VERBS
from pilothouse.sdk import CallFailed, Client, Result, Session, SessionInfo
from pilothouse.sdk.browser import Browser, Hook
from pilothouse.sdk.transport import failure

__all__ = ["FakeClient", "failed"]

_METHODS = {name for name in dir(Client) if not name.startswith("_")} - {"sync"}
_STATUS_AFTER = {"task get": "completed", "task pause": "paused", "task cancel": "canceled"}


def failed(category: str, message: str = "The fake was told to fail.") -> Result:
    """Returns a failed `Result`, to give as an override."""
    return failure(Category(category).value, message)


class FakeClient(Client):
    """Stands in for `Client`, and checks each input with the real parser.

    A command that is not overridden succeeds with little in its result. `methods` overrides methods
    of the client and its sessions, and `commands` gives the `data` or the `Result` of commands, by
    verb. An override is a value, an exception to raise, or a function of the method's arguments or
    of the command's words.
    """

    def __init__(
        self,
        commands: Mapping[str, Any] | None = None,
        *,
        before_execute: Hook | None = None,
        **methods: Any,
    ) -> None:
        commands = commands or {}
        load_verbs()
        if unknown := [*methods.keys() - _METHODS, *commands.keys() - VERBS.keys()]:
            raise ValueError(f"There is no such method or command: {', '.join(sorted(unknown))}")
        self._methods = _Overrides(methods)
        self._hub = _FakeHub(_Overrides({VERBS[name].name: v for name, v in commands.items()}))
        Browser.__init__(self, self._hub, None, before_execute)
        self._override(self)

    @property
    def calls(self) -> list[dict[str, Any]]:
        """The tool inputs that would have gone to the hub, in order."""
        return self._hub.calls

    def unused(self) -> list[str]:
        """Returns the names of the overrides that nothing has used."""
        return sorted(self._methods.unused | self._hub.commands.unused)

    def _make_session(self, info: SessionInfo) -> Session:
        session = super()._make_session(info)
        self._override(session)
        return session

    def _override(self, browser: Browser) -> None:
        for name in self._methods.values_by_name:
            if hasattr(browser, name):
                setattr(browser, name, self._fake_method(name))

    def _fake_method(self, name: str) -> Callable[..., Any]:
        async def method(*args: Any, **keywords: Any) -> Any:
            answer = await self._methods.answer(name, *args, **keywords)
            return answer.check() if isinstance(answer, Result) and name != "call" else answer

        @asynccontextmanager
        async def session(**keywords: Any) -> AsyncIterator[Any]:
            yield await method(**keywords)

        return session if name == "session" else method


class _Overrides:
    """Resolves overrides by name, and tracks which are unused."""

    def __init__(self, values_by_name: Mapping[str, Any]) -> None:
        self.values_by_name = values_by_name
        self.unused = set(values_by_name)

    async def answer(self, name: str, /, *args: Any, **keywords: Any) -> Any:
        self.unused.discard(name)
        answer = self.values_by_name[name]
        if callable(answer):
            answer = answer(*args, **keywords)
        if inspect.isawaitable(answer):
            answer = await answer
        if isinstance(answer, BaseException):
            raise answer
        return answer


class _FakeHub:
    """Stands in for the SDK's transport, with just enough state for sessions, tasks and videos."""

    def __init__(self, commands: _Overrides) -> None:
        self.commands = commands
        self.calls: list[dict[str, Any]] = []
        self._numbers = itertools.count(1)
        self._by_key: dict[str, dict[str, Any]] = {}
        self._ended: set[str] = set()
        self._tasks: dict[str, dict[str, Any]] = {}
        self._task_ids: dict[str | None, str] = {}  # by key
        self._urls: dict[str | None, str] = {}
        self._recordings: list[tuple[str | None, dict[str, Any]]] = []

    async def call(
        self, tool_input: dict[str, Any], session: str | None, before_execute: object
    ) -> Result:
        self.calls.append(tool_input)
        try:
            plan = compile_plan(tool_input, Path.cwd())
        except Failure as refusal:
            return failure(refusal.category.value, refusal.message)
        if session in self._ended:
            return failed("tab-gone", f"Session {session} has ended.")
        rows, first_failure = [], None
        for step in plan.steps:
            result = await self._run(step, session)
            if not plan.is_list:
                return result
            outcome = {"success": result.success, "result": result.data, "error": result.error}
            rows.append({"command": step.argv, **outcome})
            if not result.success:
                first_failure = first_failure or result
                if plan.bail:
                    break
        return replace(first_failure, data=rows) if first_failure else _success(rows)

    async def fetch(self, recording: str, start: int, stop: int | None) -> bytes:
        if not any(each["recordingId"] == recording for _, each in self._recordings):
            raise CallFailed(failed("validation-error", f"There is no recording {recording}."))
        return b""

    async def aclose(self) -> None:
        pass

    async def _run(self, step: Step, session: str | None) -> Result:
        name = step.verb.name
        if name == "open" and step.values["url"]:
            self._urls[session] = step.values["url"]
        if name in self.commands.values_by_name:
            answer = await self.commands.answer(name, *step.argv)
        else:
            answer = self._default_answer(name, step.values, session)
        return answer if isinstance(answer, Result) else _success(answer)

    def _default_answer(self, name: str, values: dict[str, Any], session: str | None) -> Any:
        match name:
            case "open" | "get url":
                return {"url": self._urls.get(session, "about:blank")}
            case "ask":
                return {"answer": next(iter(values["choice"]), "")}
            case "script":
                return None
            case "session create":
                return self._by_key.get(values["key"]) or self._create(values)
            case "session close":
                self._ended.add(values["id"])
                self._finish_recording(values["id"])
                usage = dict.fromkeys(("durationMs", "calls", "taskSteps", "recordedBytes"), 0)
                return {"sessionId": values["id"], "endReason": "closed", **usage}
            case "record start":
                return self._record(session, str(values["path"]))
            case "record stop":
                finished = self._finish_recording(session)
                return finished or failed("validation-error", "Nothing is being recorded.")
            case "record list":
                return {"recordings": [each for _, each in self._recordings]}
            case "task start":
                return self._start_task(values["key"])
            case "task list":
                return {"tasks": list(self._tasks.values())}
        return self._control_task(name, values) if name.startswith("task ") else {}

    def _start_task(self, key: str | None) -> dict[str, Any]:
        id = self._task_ids.get(key) or f"fake-{next(self._numbers)}"
        self._task_ids[key or id] = id
        return dict(self._tasks.setdefault(id, {"taskId": id, "status": "queued"}))

    def _control_task(self, name: str, values: dict[str, Any]) -> Any:
        """Answers a `task` command. A running task completes, with no result, at `task get`."""
        if not (task := self._tasks.get(values["id"])):
            return failed("validation-error", f"You have no task {values['id']}.")
        if name == "task interventions":
            return {"interventions": []}
        if task["status"] in ("completed", "canceled"):
            if name in ("task pause", "task resume"):
                return failed("validation-error", f"{values['id']} has ended.")
        elif (name, task["status"]) != ("task get", "paused"):
            task["status"] = _STATUS_AFTER.get(name, "running")
        return dict(task)

    def _create(self, values: dict[str, Any]) -> dict[str, Any]:
        id = f"fake-{next(self._numbers)}"
        data = self._by_key[values["key"] or id] = _created(id, values)
        if values["record"]:
            data["recordingId"] = self._record(id, f"{id}.mp4")["recordingId"]
        return data

    def _record(self, session: str | None, path: str) -> dict[str, Any]:
        data = {"recordingId": f"fake-{next(self._numbers)}", "path": path, "state": "pending"}
        self._recordings.append((session, data))
        return data

    def _finish_recording(self, session: str | None) -> dict[str, Any] | None:
        for owner, recording in self._recordings[::-1]:
            if owner == session:
                recording.update(state="finished", sizeBytes=0)
                return recording
        return None


def _success(data: Any) -> Result:
    text = data if isinstance(data, str) else json.dumps(data, default=str)
    return Result(True, data, None, text, {"resultCategory": "success", "data": data})


def _created(id: str, values: dict[str, Any]) -> dict[str, Any]:
    minutes = values["max_minutes"] or 20
    return {
        "sessionId": id,
        "expiresAt": (datetime.now(UTC) + timedelta(minutes=minutes)).isoformat(),
        "idleMinutes": values["idle_minutes"] or 5,
        "maxMinutes": minutes,
        "cdpUrl": f"ws://pilothouse.invalid/cdp/{id}",
        "liveViewUrl": f"http://pilothouse.invalid/live/{id}",
        "viewOnlyUrl": f"http://pilothouse.invalid/view/{id}",
    }
