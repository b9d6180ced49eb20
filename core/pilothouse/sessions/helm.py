"""Who is in control: the helm of each session, its task, and the pauses of agents."""

from collections.abc import Callable, Iterable

from pilothouse.concurrency import Beacon
from pilothouse.failures import REFRESH_REFS, Category, Failure
from pilothouse.sessions.session import Session
from pilothouse.storage.journal import Journal
from pilothouse.storage.pauses import Pauses
from pilothouse.supervision.tickets import State, Tickets

STEP_GRACE_SECONDS = 1.5
LINK_HOLDER = "link-"  # starts the id of a live link's viewer; any other holder is a console


def through_link(holder: str | None) -> bool:
    return bool(holder and holder.startswith(LINK_HOLDER))


class HelmRefused(Exception):
    pass


class Helm:
    def __init__(self, tickets: Tickets, journal: Journal, pauses: Pauses, beacon: Beacon) -> None:
        self.consoles: set[str] = set()
        self.pauses = pauses
        self.lent: dict[Session, str] = {}  # to the task with this id, unless it is paused
        self._tickets = tickets
        self._journal = journal
        self._beacon = beacon

    def is_paused(self, agent: str) -> bool:
        return self.pauses.everyone or agent in self.pauses.agents

    def hold(self, session: Session, agent: str) -> str | None:
        """Why the agent's calls must wait, if they must."""
        if session.helm:
            return "The operator has the helm of this session"
        # The console pauses a session by its agent, who need not be the starter of its task.
        paused = self.is_paused(agent) or (session in self.lent and self.is_paused(session.agent))
        return "The operator has paused this agent" if paused else None

    def lend(self, session: Session, task: str | None) -> None:
        if task:
            self.lent[session] = task
        else:
            self.lent.pop(session, None)
        self._beacon.flash()

    def pause(self, agent: str | None, paused: bool, by: str) -> None:
        if agent and not paused and self.pauses.everyone:
            raise HelmRefused("All agents are paused; resume them all.")
        summary = f"{'Paused' if paused else 'Resumed'} {agent or 'all agents'}"
        self._journal.add("control", agent or "", "", summary, "ok", by=by)
        self.pauses.change(agent, paused)
        self._beacon.flash()

    async def take(self, session: Session, holder: str, by: str) -> None:
        """Returns once no agent step is running, so that none can see what the person does."""
        if session.helm == holder:
            return
        # Agents are given links, so a console outranks a link's viewer.
        if session.helm and (through_link(holder) or not through_link(session.helm)):
            raise HelmRefused("Another console has the helm of this session.")
        if not session.browsing:
            raise HelmRefused("This session has no browser open.")
        summary = "Took the helm" + " through the live link" * through_link(holder)
        if session.kind == "watched":
            summary += " of a watched session, whose agent is not held"
        self._journal.add("helm", session.agent, session.name, summary, "taken", by=by)
        session.helm = holder
        session.changed()
        if not await self._beacon.until(lambda: not session.steps, STEP_GRACE_SECONDS):
            message = "The operator took the helm, which cancelled this step part-way."
            session.interrupt(Failure(Category.OPERATOR_IN_CONTROL, message, REFRESH_REFS))
            await self._beacon.until(lambda: not session.steps)
        if session.browsing:
            await session.browsing.logs.hush()

    async def outwait(
        self, holder: str, is_back: Callable[[], object], seconds: float, among: Iterable[Session]
    ) -> None:
        """Return the helms of a holder who has gone away, unless they come back in time."""
        if not await self._beacon.until(is_back, seconds):
            for session in among:
                if session.helm == holder:
                    self.give_back(session, None)

    def give_back(
        self, session: Session, by: str | None, failure_reason: str | None = None
    ) -> None:
        """Without `by`, the holder is gone, and a hand-off stays open: nobody said it was done."""
        linked = through_link(session.helm)
        session.helm = None
        session.refs.void()
        session.changed()
        tab = session.tab
        where = f"The page is now {tab.page.url} in tab {tab.id}." if tab else "No tab is active."
        session.notify(
            f"A person acted in this session, so its refs are void. {where}", REFRESH_REFS
        )
        summary = "Gave the helm back" + " through the live link" * linked
        if not by:
            summary = f"The helm returned: its {'link viewer' if linked else 'console'} went away"
        detail = session.redactor.text(where)
        self._journal.add(
            "helm", session.agent, session.name, summary, "returned", detail=detail, by=by
        )
        for ticket in self._tickets.of_session(session.name):
            if by and ticket.info.kind == "handoff":
                state: State = "done" if failure_reason is None else "failed"
                self._tickets.settle(
                    ticket, state, failure_reason or "", by, "link" if linked else "operator"
                )
