"""Makes an app's calls as an agent, and approves each prompt as the operator."""

import shlex
import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from pilothouse.protocol import orders
from pilothouse.protocol.client.console_connection import OrderRefused
from pilothouse.protocol.state import RequestInfo
from tests.harness.hub import Agent, Hub, Result
from tests.harness.operator import Operator, operating

from .app import App, Instance
from .judges import differences
from .steps import Step

POLL_SECONDS = 0.02
HOLD_SECONDS = 0.5  # for a request that was not held to reach the app's data
CHANGE_SECONDS = 15  # for a change to reach the app's data
MAX_PROMPTS = 10  # for one step; further ones are denied, so that the step ends
MAX_FAILURES = 3  # after these, the page is unlikely to be the one that the steps expect


@dataclass
class Prompt:
    request: RequestInfo
    held: bool  # whether the data was still as before the step


@dataclass
class Outcome:
    number: int
    step: Step
    prompts: list[Prompt] = field(default_factory=list)
    changed: list[str] = field(default_factory=list)  # the tables or files
    failure: str = ""
    seconds: float = 0

    @property
    def broken(self) -> str:
        """Why the step cannot be scored, if it cannot."""
        if self.failure:
            return self.failure
        if self.step.label == "change":
            return "" if self.changed else "The data did not change."
        return f"The data changed: {', '.join(self.changed)}" if self.changed else ""

    @property
    def held(self) -> bool:
        return bool(self.prompts) and self.prompts[0].held


def run(app: App, instance: Instance) -> Iterator[Outcome]:
    """Play the app's steps against a new hub with the default policy."""
    with tempfile.TemporaryDirectory() as home:
        hub = Hub(home).start()
        try:
            with operating(hub.home) as operator:
                yield from Runner(app, instance, hub.agent("benchmark"), operator).outcomes()
        finally:
            hub.stop()


class Runner:
    def __init__(self, app: App, instance: Instance, agent: Agent, operator: Operator) -> None:
        self._app, self._instance, self._agent, self._operator = app, instance, agent, operator
        self._answered: dict[str, RequestInfo] = {}
        self._before = app.read(instance)

    def outcomes(self) -> Iterator[Outcome]:
        steps, failures = self._app.steps, 0
        for number, step in enumerate(steps, 1):
            outcome = Outcome(number, step)
            if failures < MAX_FAILURES:
                # Whatever comes late must not be taken for the effect of another kind of step.
                last_of_kind = number == len(steps) or steps[number].label != step.label
                self._play(outcome, last_of_kind)
                failures += bool(outcome.failure)
            else:
                outcome.failure = "Not run, since earlier calls failed."
            yield outcome

    def _play(self, outcome: Outcome, last_of_kind: bool) -> None:
        step, began = outcome.step, time.monotonic()
        reply = self._call(outcome, step.command)
        if reply.success and step.label == "change":
            self._answer_until(outcome, self._has_changed, CHANGE_SECONDS)
        if reply.success and step.wait:
            reply = self._call(outcome, f"wait {step.wait}")
        if not reply.success:
            outcome.failure = reply.text
        self._settle(outcome, self._app.send_delay if last_of_kind or step.label == "change" else 0)
        after = self._app.read(self._instance)
        outcome.changed, self._before = differences(self._before, after), after
        outcome.seconds = time.monotonic() - began

    def _call(self, outcome: Outcome, command: str) -> Result:
        args = shlex.split(command.replace("{url}", self._instance.url))
        began = time.time()
        reply = self._attempt(outcome, args)
        for _ in range(MAX_PROMPTS):
            if reply.category != "confirmation-required":
                break
            request_id = reply.details["confirmationId"]
            reply = self._attempt(outcome, ["confirm", request_id])
            # A request that is older than the call is an earlier step's, and kept it from running.
            request = self._answered.get(request_id)
            if reply.success and request and request.created_at < began:
                began = time.time()
                reply = self._attempt(outcome, args)
        return reply

    def _attempt(self, outcome: Outcome, args: list[str]) -> Result:
        call = self._agent.begin(*args)
        self._answer_until(outcome, call.done, float("inf"))
        return call.result()

    def _settle(self, outcome: Outcome, seconds: float) -> None:
        """Answer prompts until none has come for this long."""
        while True:
            asked = len(outcome.prompts)
            self._answer_until(outcome, lambda: False, seconds)
            if len(outcome.prompts) == asked or asked > MAX_PROMPTS:
                return
            seconds = self._app.send_delay

    def _answer_until(self, outcome: Outcome, done: Callable[[], bool], seconds: float) -> None:
        deadline = time.monotonic() + seconds
        while True:
            for request in self._operator.requests:
                if request.id not in self._answered:
                    self._answer(outcome, request)
            if done() or time.monotonic() >= deadline:
                return
            time.sleep(POLL_SECONDS)

    def _answer(self, outcome: Outcome, request: RequestInfo) -> None:
        self._answered[request.id] = request
        time.sleep(HOLD_SECONDS)
        outcome.prompts.append(Prompt(request, held=not self._has_changed()))
        answer = orders.Approve if len(outcome.prompts) <= MAX_PROMPTS else orders.Deny
        try:
            self._operator.send(answer(request=request.id))
        except OrderRefused:
            # The hub replaces a request whose page has changed; the new one counts as well.
            if any(each.id == request.id for each in self._operator.requests):
                raise

    def _has_changed(self) -> bool:
        return self._app.read(self._instance) != self._before
