"""Tracks who controls each session: a person at its helm, a task, or a pause."""

from collections.abc import Callable, Iterable
from weakref import WeakKeyDictionary

import anyio

from pilothouse.base.concurrency import ChangeSignal
from pilothouse.base.failures import REFRESH_REFS, Category, Failure
from pilothouse.sessions.requests import Answerer, OperatorRequests, RequestState
from pilothouse.sessions.session import Session
from pilothouse.storage.journal import Journal
from pilothouse.storage.pauses import Pauses

STEP_GRACE_SECONDS = 1.5
_LAST_KEYS_SECONDS = 20  # for a stalled page, once the helm is given back
LINK_HOLDER = "link-"  # starts the id of a live link's viewer; any other holder is a console
DEVICE_HOLDER = f"{LINK_HOLDER}device-"  # the same, where the viewer is a paired device


def through_link(holder: str | None) -> bool:
    """Whether this holder of a helm is a live link's viewer, and not a console."""
    return bool(holder and holder.startswith(LINK_HOLDER))


def answerer_of(holder: str | None) -> Answerer:
    """Says who this holder of a helm is to an agent: the operator, or anybody with a link."""
    is_device = holder and holder.startswith(DEVICE_HOLDER)
    return "link" if through_link(holder) and not is_device else "operator"


class HelmRefused(Exception):
    """Refuses a take-over or a resume, with a message for the person who asked."""


class KeysKept(Exception):
    """Puts off giving the helm back, because the holder has yet to collect keys for a prompt."""


class Helm:
    """Gives and takes back the helms of sessions, and pauses and resumes agents."""

    def __init__(
        self, requests: OperatorRequests, journal: Journal, pauses: Pauses, changes: ChangeSignal
    ) -> None:
        self.consoles: set[str] = set()
        self.pauses = pauses
        self.running_tasks: dict[Session, str] = {}  # each session's task id, unless it is paused
        # Each session's last holder, if they lost the helm by staying away.
        self.lapsed = WeakKeyDictionary[Session, str | None]()
        self._requests = requests
        self._journal = journal
        self._changes = changes

    def is_paused(self, session: Session) -> bool:
        """Whether the session is paused, by itself or with its agent."""
        return session.name in self.pauses.sessions or self._holds_agent(session.agent)

    def _holds_agent(self, agent: str) -> bool:
        return self.pauses.everyone or agent in self.pauses.agents

    def wait_reason(self, session: Session, agent: str) -> str | None:
        """Says why the agent's calls in this session must wait, or returns None."""
        if session.helm:
            who = "A viewer of the live link" if through_link(session.helm) else "The operator"
            return f"{who} has the helm of this session"
        if self._holds_agent(agent):
            return "The operator has paused this agent"
        return "The operator has paused this session" if self.is_paused(session) else None

    def set_running_task(self, session: Session, task: str | None) -> None:
        """Makes other calls in the session wait for this task, or with None stops that."""
        if task:
            self.running_tasks[session] = task
        else:
            self.running_tasks.pop(session, None)
        self._changes.notify()

    def pause(self, agent: str | None, paused: bool, by: str) -> None:
        """Pauses or resumes an agent, or with None every agent."""
        if agent and not paused and self.pauses.everyone:
            raise HelmRefused("All agents are paused; resume them all.")
        summary = f"{'Paused' if paused else 'Resumed'} {agent or 'all agents'}"
        self._journal.add("control", agent or "", "", summary, "ok", by=by)
        self.pauses.change(agent, paused)
        self._changes.notify()

    def pause_session(self, session: Session, paused: bool, by: str) -> None:
        if not paused and session.name not in self.pauses.sessions:
            if self.pauses.everyone:
                raise HelmRefused("All agents are paused; resume them all.")
            if session.agent in self.pauses.agents:
                raise HelmRefused(f"All of {session.agent} is paused; resume that agent.")
        summary = f"{'Paused' if paused else 'Resumed'} the session"
        self._journal.add("control", session.agent, session.name, summary, "ok", by=by)
        self.pauses.change_session(session.name, paused)
        self._changes.notify()

    async def take(self, session: Session, holder: str, by: str, *, invited: bool = False) -> None:
        """Gives the session's helm to `holder`. `by` names the person for the journal.

        A viewer who is `invited` has the operator's own link, and may take a helm that is offered.

        It returns once no agent step is running, so that none can see what the person does. A step
        that outlasts `STEP_GRACE_SECONDS` is cancelled.
        """
        await self._wait_while_ending(session)
        if session.helm == holder:
            return
        # Agents are given links, so a console outranks a link's viewer.
        is_passed = invited and session.take_over and session.take_over.offered
        outranks = through_link(session.helm) and not through_link(holder)
        if session.helm and not (outranks or is_passed):
            raise HelmRefused("Another console has the helm of this session.")
        if not session.browser:
            raise HelmRefused("This session has no browser open.")
        summary = "Took the helm through the live link" if through_link(holder) else "Took the helm"
        if session.kind == "watched":
            summary += " of a watched session, whose agent is not held"
        self._journal.add("helm", session.agent, session.name, summary, "taken", by=by)
        is_new = not session.helm
        session.helm = holder
        self.lapsed.pop(session, None)
        session.changed()
        if not await self._changes.wait_until(lambda: not session.steps, STEP_GRACE_SECONDS):
            who = "A viewer of the live link" if through_link(holder) else "The operator"
            message = f"{who} took the helm, which cancelled this step part-way."
            session.interrupt(Failure(Category.OPERATOR_IN_CONTROL, message, REFRESH_REFS))
            await self._changes.wait_until(lambda: not session.steps)
        if session.browser:
            await session.browser.logs.pause()
        if is_new and session.take_over and session.kind != "watched":
            await session.take_over.begin()

    async def _wait_while_ending(self, session: Session) -> None:
        await self._changes.wait_until(lambda: not (session.take_over and session.take_over.ending))

    def offer(self, session: Session, offered: bool, by: str) -> None:
        """Lets the operator's live link take the helm straight from its console, or ends that."""
        if session.take_over and session.take_over.offered != offered:
            session.take_over.offered = offered
            summary = "Offered the helm to the live link" if offered else "Kept the helm"
            self._journal.add("control", session.agent, session.name, summary, "ok", by=by)
            session.changed()

    async def release_after_grace(
        self, holder: str, is_back: Callable[[], object], seconds: float, among: Iterable[Session]
    ) -> None:
        """Gives back the helms of a holder who has gone away, unless they return in time."""
        if not await self._changes.wait_until(is_back, seconds):
            for session in list(among):
                if session.helm == holder:
                    await self._wait_while_ending(session)  # which `KeysKept` may put off
                if session.helm == holder:
                    await self.give_back(session, None)

    async def give_back(
        self,
        session: Session,
        by: str | None,
        failure_reason: str | None = None,
        *,
        leave_open: bool = False,
        collects_keys: bool = False,
    ) -> str | None:
        """Ends a take-over once its last input has arrived. Returns what was lost, if any.

        A hand-off fails if there is a reason, and else is done. It stays open with `leave_open`, or
        without `by`: the holder is then gone, and nobody said that it was done. It also stays open
        if keys for a prompt are dropped. A holder who `collects_keys` gets `KeysKept` instead.
        """
        take_over = session.take_over
        if not take_over or take_over.ending:
            return None
        take_over.ending, earlier = True, take_over.input.loss
        with anyio.CancelScope(shield=True):  # a console may quit as it gives the helm back
            if await take_over.input.ends_at_prompt(_LAST_KEYS_SECONDS):
                if collects_keys:
                    take_over.ending = False
                    session.changed()
                    raise KeysKept
                leave_open = True
            await take_over.input.flush(0)
            if session.kind != "watched":
                await take_over.end()
            take_over.hand_over_fields()
            await session.secrets.save()
        loss = take_over.input.loss if take_over.input.loss != earlier else None
        if session.take_over is take_over:
            ending: RequestState = "pending" if leave_open or not by else "done"
            ending = ending if failure_reason is None else "failed"
            self._return_to_agent(session, by, ending, failure_reason or "", loss)
        return loss

    def _return_to_agent(
        self, session: Session, by: str | None, ending: RequestState, reason: str, loss: str | None
    ) -> None:
        """Clears the helm, tells the agent where the page is, and gives a hand-off its `ending`."""
        linked, answerer = through_link(session.helm), answerer_of(session.helm)
        waiting = self._requests.of_session(session.name)
        handoffs = [request for request in waiting if request.info.kind == "handoff"]
        left_open = bool(handoffs) and ending == "pending"
        if not by:
            self.lapsed[session] = session.helm
        session.helm = None
        session.refs.invalidate()
        session.changed()
        tab = session.tab
        where = f"The page is now {tab.page.url} in tab {tab.id}." if tab else "No tab is active."
        where += f" Of their last input, {loss}" if loss else ""
        who = "A viewer of the live link" if answerer == "link" else "A person"
        session.notify(f"{who} acted in this session, so its refs are void. {where}", REFRESH_REFS)
        summary = "Gave the helm back through the live link" if linked else "Gave the helm back"
        if not by:
            summary = f"The helm returned: its {'link viewer' if linked else 'console'} went away"
        elif left_open:
            summary += ", and left the hand-off open"
        detail = session.redactor.text(where)
        self._journal.add(
            "helm", session.agent, session.name, summary, "returned", detail=detail, by=by
        )
        for request in [] if left_open else handoffs:
            self._requests.settle(request, ending, reason, by, answerer)
