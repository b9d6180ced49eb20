"""Screens the requests and socket messages of one session, and finds the commits among them."""

import time
from dataclasses import replace

from pilothouse.base.origins import is_site, origin_of
from pilothouse.browser.outgoing import SOCKET, Outgoing
from pilothouse.browser.session_browser import SessionBrowser
from pilothouse.features.commits import control_evidence, evidence
from pilothouse.features.commits.actions import Action, Actions, Attribution, Kind, Tie
from pilothouse.features.commits.causes import Cause, CauseTracker
from pilothouse.features.commits.changes import ChangeLog
from pilothouse.features.commits.commits import Commits
from pilothouse.features.commits.evidence import Evidence
from pilothouse.features.commits.held import CommitRequest, HeldCommit
from pilothouse.features.commits.latest import LatestValues
from pilothouse.features.commits.names import QUERY_FIELDS
from pilothouse.features.commits.payload import Payload
from pilothouse.pipeline.core import Core
from pilothouse.sessions.session import Session

_ARRIVAL_SECONDS = 0.5  # for a request that the page has announced
_JUDGING_SECONDS = 10
_LATE_SECONDS, _LATEST_SECONDS = 0.1, 2  # by which an announcement may follow its request


class CommitScreen:
    """Lets each request leave, or passes it to the session's `Commits` with its action."""

    def __init__(
        self, core: Core, session: Session, browser: SessionBrowser, actions: Actions
    ) -> None:
        self.tracker = CauseTracker(browser, core.sessions.pool, self.screen, actions.note_pressed)
        self._core = core
        self._session = session
        self._browser = browser
        self._actions = actions
        self._log = ChangeLog(core, session)
        self._commits = Commits(core, session, actions, self._log)
        self._is_tracking = self._is_screening = False
        self._judging = 0
        self._habits = LatestValues[None]()  # the signatures of what pages send by themselves

    @property
    def acted_at(self) -> float:
        return self._actions.last.began if self._actions.last else 0

    async def start(self) -> None:
        """Starts screening, or whatever part of that an interrupted step has left undone."""
        if not self._is_tracking:
            await self.tracker.start()
            self._session.closers.append(self.tracker.stop)
            self._log.listen()
            self._is_tracking = True
        if not self._is_screening:
            await self._core.sessions.pool.screen_requests(self._browser, self)
            self._is_screening = True

    async def catch_up(self) -> None:
        """Waits for the requests that the page has announced, until each is sent or held."""
        reported, since = self.tracker.reported, time.monotonic() - _ARRIVAL_SECONDS
        await reported.wait_until(lambda: not self.tracker.awaits_request(since), _ARRIVAL_SECONDS)
        await reported.wait_until(lambda: not self._judging, _JUDGING_SECONDS)

    async def screen(self, outgoing: Outgoing, cause: Cause | None = None) -> None:
        """Returns once a request has been sent or dropped."""
        self._judging += 1
        try:
            awaited = await self._judge(outgoing, cause)
        finally:
            self._judging -= 1
            self.tracker.reported.notify()
        for held in awaited:
            await held.ended.wait()
        await outgoing.send()  # unless that has been settled

    async def _judge(self, outgoing: Outgoing, cause: Cause | None) -> list[HeldCommit]:
        """Decides about a request, and returns the held commits that it must wait for."""
        if not (outgoing.method == SOCKET or is_site(origin_of(outgoing.url))):
            return []
        payload = Payload.of(outgoing.method, outgoing.url, outgoing.body, outgoing.content_type)
        is_harmless = evidence.of_request(payload) is Evidence.HARMLESS
        if payload.is_get and is_harmless and not outgoing.is_document:
            return []
        cause = cause or await self.tracker.cause_of(outgoing, self._patience(outgoing, payload))
        source = self._actions.source_of(cause, payload)
        if source and self._is_persons(source, cause):
            source = Attribution(Action(Kind.TRUSTED), Tie.DIRECT)
        request = CommitRequest(outgoing, payload, cause.blocks_page)
        if (awaited := await self._commits.take_if_known(request, source)) is not None:
            return awaited
        if source and source.action.kind is Kind.TRUSTED:
            return []
        if source and await self._is_commit(source, cause, payload, outgoing):
            return await self._commits.take(request, source)
        if (
            source
            and source.action.is_input
            and control_evidence.signs_in(payload, source.action.control)
        ):
            self._actions.note_sign_in(source.action)
        elif not (source and source.tie is Tie.DIRECT):
            self._habits.put(_habit_of(payload), None)
        return self._commits.keep_page(outgoing)

    def _patience(self, outgoing: Outgoing, payload: Payload) -> float:
        """Returns the seconds to wait for a page to say what has caused a request.

        On a busy machine that can be slow. Without it, a request that the page keeps sending by
        itself would be put down to the action that is under way.
        """
        if payload.is_get or outgoing.is_document:
            return 0
        last = self._actions.last
        is_acting = last and last.is_input and last.may_cause(time.monotonic())
        return (
            _LATEST_SECONDS if is_acting and _habit_of(payload) in self._habits else _LATE_SECONDS
        )

    def _is_persons(self, source: Attribution, cause: Cause) -> bool:
        """Says whether the input came from a window of the browser or a CDP client, not a step."""
        options = self._browser.options
        has_others = options.attached or options.headed or self._browser.shared_with_client
        return has_others and cause.by == "input" and source.tie is Tie.LATE

    async def _is_commit(
        self, source: Attribution, cause: Cause, payload: Payload, outgoing: Outgoing
    ) -> bool:
        """Weighs a request with its action. The looser their tie, the more it must show itself."""
        action, alone = source.action, evidence.of_request(payload)
        if alone is Evidence.HARMLESS and not payload.is_get:
            return False
        if read_control := action.read_control:  # another request may clear it meanwhile
            if alone >= Evidence.WRITE:  # reading takes a moment, in which the hub could die
                await outgoing.hold()
            action.control, action.read_control = await read_control(), None
        control = action.control
        if "csrftoken=" in outgoing.headers.get("cookie", ""):
            control = replace(control, page_has_tokens=True)
        by_script = not outgoing.is_document
        label = action.label if source.tie is Tie.DIRECT or action.promises_change else ""
        found = control_evidence.of_action(payload, control, label, by_script=by_script)
        if (
            action.kind is Kind.DRAG
            and payload.method == "POST"
            and found is Evidence.LOOKS_HARMLESS
        ):
            found = Evidence.UNCLEAR  # a new order looks like a sort
        is_habit = _habit_of(payload) in self._habits and not outgoing.is_document
        least = _least_evidence(source, cause, is_habit)
        # An endpoint that was refused once is not taken for the page's own traffic afterwards.
        if self._commits.was_refused(payload) and not is_habit:
            least = min(least, Evidence.UNCLEAR)
        return found >= least


def _least_evidence(source: Attribution, cause: Cause, is_habit: bool) -> int:
    """Returns the least evidence on which a request counts as its action's commit.

    A habit is a request that the page has been seen to send by itself.
    """
    action, never = source.action, Evidence.GRAVE + 1
    if source.tie is Tie.DIRECT:
        return Evidence.WRITE if is_habit and not action.promises_change else Evidence.UNCLEAR
    if is_habit and not (cause.by == "unknown" and action.promises_change):
        return never
    if source.tie is Tie.LATE:
        return Evidence.UNCLEAR
    if source.tie is Tie.BACKGROUND:
        return Evidence.UNCLEAR if cause.was_idle or action.promises_change else Evidence.WRITE
    if action.kind is Kind.NAVIGATION:
        return Evidence.GRAVE
    is_new_tab = action.tab and cause.page not in (None, action.tab.page)
    is_suspect = (
        action.is_input and not action.control.is_link and (is_new_tab or action.promises_change)
    )
    return Evidence.UNCLEAR if is_suspect else Evidence.WRITE


def _habit_of(payload: Payload) -> int:
    return payload.shape(ignoring=QUERY_FIELDS)
