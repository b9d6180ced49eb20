"""Adds the commit gate to the course of each step."""

from dataclasses import dataclass

from playwright.async_api import Locator

from pilothouse.features.commits.control import read_control, read_control_in_state
from pilothouse.features.commits.gate import CommitGate
from pilothouse.features.commits.new_sites import is_linked, is_new, require_site
from pilothouse.pipeline.core import CommitPreview, Feature
from pilothouse.pipeline.verbs.step import Step
from pilothouse.pipeline.verbs.table import Requires, Sends
from pilothouse.sessions.session import Authorization, Session


@dataclass
class _GateOfBrowser:
    gate: CommitGate | None = None


def _gate_of(session: Session) -> CommitGate | None:
    return session.browser.state_for(_GateOfBrowser).gate if session.browser else None


def expects_commit(session: Session, step: Step) -> bool:
    """Whether a step that is about to send its input is likely to make a commit."""
    return bool((gate := _gate_of(session)) and gate.expects_commit(step))


class CommitsFeature(Feature):
    """Screens every session, even where the policy allows all: the timeline lists its changes."""

    async def begin_step(self, session: Session, step: Step, authorization: Authorization) -> None:
        if self.core.permissions.restricts_commits(session, authorization.agent):
            await self._check_composed(session, step, authorization)
        if not session.browser or step.requires in (Requires.SESSION, Requires.NOTHING):
            return
        state = session.browser.state_for(_GateOfBrowser)
        state.gate = state.gate or CommitGate(self.core, session, session.browser)
        await state.gate.screen.start()
        await state.gate.begin(step, authorization)

    async def _check_composed(
        self, session: Session, step: Step, authorization: Authorization
    ) -> None:
        """Checks the addresses that a step names, and the text that it sends to the focus."""
        for url in (*step.with_role("url"), *step.with_role("fetched")):
            if is_new(self.core, session, authorization.agent, url) and not await is_linked(
                session, url
            ):
                require_site(self.core, session, authorization, url)
        if (tab := session.tab) and self._shows_new_site(session) and not tab.dialog:
            key = step.values["key"].rpartition("+")[2] if step.sends is Sends.KEY else ""
            if step.verb.input_goes_to and (
                step.types or len(key) == 1 or key.startswith(("Key", "Digit"))
            ):
                control = await read_control_in_state(tab, ":focus")
                self._check_text(session, authorization, control.page_url)
        elif tab and step.sends is Sends.ACCEPT and step.values.get("text"):
            require_site(self.core, session, authorization, tab.page.url)

    def _check_text(self, session: Session, authorization: Authorization, frame_url: str) -> None:
        """Checks the site that gets a text. If its frame is not known, it checks every frame."""
        frames = [frame.url for frame in session.require_tab().page.frames]
        for url in [frame_url] if frame_url else frames:
            require_site(self.core, session, authorization, url)

    async def before_input(
        self, session: Session, step: Step, authorization: Authorization, element: Locator
    ) -> None:
        if gate := _gate_of(session):
            if step.types and self._shows_new_site(session):
                self._check_text(session, authorization, (await read_control(element)).page_url)
            await gate.before_input(step, authorization, element)

    async def catch_up(self, session: Session) -> None:
        if gate := _gate_of(session):
            await gate.screen.catch_up()

    def end_step(self, session: Session, step: Step) -> None:
        if gate := _gate_of(session):
            gate.end(step)

    async def preview_commit(
        self, session: Session, step: Step, agent: str
    ) -> CommitPreview | None:
        if not (session.browser and self.core.permissions.restricts_commits(session, agent)):
            return None
        gate = _gate_of(session) or CommitGate(self.core, session, session.browser)
        return await gate.preview(step, agent)

    def _shows_new_site(self, session: Session) -> bool:
        frames = session.tab.page.frames if session.tab else []
        return any(is_new(self.core, session, session.agent, frame.url) for frame in frames)
