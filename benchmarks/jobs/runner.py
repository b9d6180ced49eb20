"""Runs one job with one tool, both started afresh, and has the app's data judge it."""

import tempfile
import time
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path

from benchmarks.commits.app import Instance, running
from benchmarks.jobs.driver import Driver, Stuck
from benchmarks.jobs.steps import Job, Read, Step, Wait
from benchmarks.jobs.tools import Call, Tool

SAVE_SECONDS = 10  # for the last change to reach the app's data


@dataclass
class Result:
    steps: list[tuple[Step, list[Call]]] = field(default_factory=list)
    failure: str = ""

    @property
    def calls(self) -> int:
        return sum(len(calls) for _, calls in self.steps)

    @property
    def actions(self) -> int:
        """The steps that take a call with any tool, however much its replies show."""
        return sum(not isinstance(step, Read | Wait) for step, _ in self.steps)

    @property
    def characters(self) -> int:
        return sum(len(call.reply) for _, calls in self.steps for call in calls)


def run(job: Job, kind: type[Tool], apps: Path) -> Result:
    with ExitStack() as stack:
        instance = stack.enter_context(running(job.app, apps / job.name.partition("-")[0]))
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        for name, content in job.files.items():
            (folder / name).write_bytes(content)
        tool = kind(folder)
        stack.callback(tool.stop)
        driver, result = Driver(tool, instance.url), Result()
        for number, step in enumerate(job.steps, 1):
            earlier = len(tool.calls)
            try:
                driver.do(step, is_last=number == len(job.steps))
            except Stuck as stuck:
                result.failure = f"step {number}, {stuck}"
                return result
            finally:
                result.steps.append((step, tool.calls[earlier:]))
        result.failure = _wrong_answers(job, driver.values) or _wrong_data(job, instance)
        return result


def _wrong_answers(job: Job, values: dict[str, str]) -> str:
    read = {name: values[name] for name in job.answers}
    return "" if read == job.answers else f"read {read}, not {job.answers}"


def _wrong_data(job: Job, instance: Instance) -> str:
    deadline = time.monotonic() + SAVE_SECONDS
    while (outcome := job.outcome(instance)) != job.expected:
        if time.monotonic() > deadline:
            return f"the app has {outcome!r}, not {job.expected!r}"
        time.sleep(0.2)
    return ""
