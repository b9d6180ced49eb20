"""Adds managed sessions and their profiles to the hub."""

from typing import Any

from pilothouse.base.failures import invalid
from pilothouse.features.managed import profile_verbs, verbs
from pilothouse.features.managed.service import ManagedSessions
from pilothouse.features.recording.service import Recordings
from pilothouse.features.recording.verbs import STARTING_VERBS
from pilothouse.pipeline.caller import Dispatch
from pilothouse.pipeline.core import Core, Feature
from pilothouse.pipeline.periodic import SWEEP_SECONDS, repeat
from pilothouse.pipeline.plan import Plan
from pilothouse.pipeline.verbs.step import Step
from pilothouse.sessions.session import Session


class ManagedFeature(Feature):
    """Runs managed sessions' timers, and refuses the steps that such a session cannot take."""

    verbs = (verbs, profile_verbs)

    def __init__(self, core: Core) -> None:
        super().__init__(core)
        self._service = core.add_service(
            ManagedSessions(core.sessions, core.requests, core.service(Recordings), core.vault)
        )

    def before_step(self, plan: Plan, session: Session, step: Step) -> None:
        if not session.single_use:
            return
        managed = self._service.all.get(session.name)
        # Only its own creation gives a managed session a browser.
        if not (plan.verb.creates_session and managed and not managed.started_at):
            self._service.require_running(session)
        if "idle_timeout" in plan.options.named:
            raise invalid("A managed session's timers are fixed when it is created.")
        if managed and managed.profile_id and step.verb.name in STARTING_VERBS:
            raise invalid("A session that loaded a profile cannot be recorded. Use one without.")

    def describe_session(self, session: Session) -> dict[str, Any]:
        idle_deadline = self._service.idle_deadline(session)
        return {
            "expires_at": self._service.expires_at(session),
            # Rounded, because it comes from two clocks, whose jitter would look like a change.
            "idle_deadline": idle_deadline and int(idle_deadline),
        }

    async def run(self, dispatch: Dispatch) -> None:
        await repeat(SWEEP_SECONDS, self._service.sweep)

    async def before_sessions_close(self) -> None:
        await self._service.stop()
