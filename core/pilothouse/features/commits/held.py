"""Holds the requests of one commit, asks the operator once, and then sends or drops them."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass

import anyio

from pilothouse.base.concurrency import spawn
from pilothouse.base.effects import Permission
from pilothouse.base.failures import Failure, policy_blocked, upstream_error
from pilothouse.browser.outgoing import SOCKET, Outgoing
from pilothouse.features.commits import prompt
from pilothouse.features.commits.actions import Action, Kind
from pilothouse.features.commits.changes import ChangeLog
from pilothouse.features.commits.drafts import is_draft
from pilothouse.features.commits.mark import follow_control, seen_in_place
from pilothouse.features.commits.names import route_of
from pilothouse.features.commits.payload import Payload
from pilothouse.pipeline.answers import declined_failure
from pilothouse.pipeline.core import Core
from pilothouse.sessions.holds import Hold
from pilothouse.sessions.requests import RequestDraft
from pilothouse.sessions.session import Authorization, Session, Viewer

_QUIET_SECONDS = 0.1  # after which no more requests are expected for the prompt
_GATHER_SECONDS = 1.5
_MAX_HELD = 1000
_AGAIN_NOTE = "This is one more, after the one that you approved. The page may be repeating it."
_NOT_SENT = "Nothing was sent, whatever the page says"


@dataclass(frozen=True, eq=False)
class CommitRequest:
    outgoing: Outgoing
    payload: Payload
    blocks_page: bool  # it is synchronous


class HeldCommit:
    """Keeps one action's requests in the browser, in their order, until there is an answer."""

    def __init__(
        self,
        core: Core,
        session: Session,
        log: ChangeLog,
        action: Action,
        refusal: Failure | None,
        after: "HeldCommit | None",
    ) -> None:
        """With a `refusal` from the policy, nobody is asked. `after` must be approved first."""
        self.action = action
        self.takes_more = True
        self.was_denied = bool(refusal)
        self.repeated: set[int] = set()  # the contents that the page has sent more than once
        self.ended = asyncio.Event()
        self._core = core
        self._session = session
        self._log = log
        self._key = object()  # in the log, which must not keep the requests
        self._browser = session.browser
        self._refusal = refusal
        self._after = after
        self._requests: list[CommitRequest] = []
        self._unneeded: list[CommitRequest] = []  # kept to the end, or the page would try again
        self._needs: set[Permission] = set()
        self._hold = Hold(session, action.agent, action.step)
        self._securing: list[asyncio.Task[object]] = []
        core.holds.add(self._hold)

    @property
    def payloads(self) -> list[Payload]:
        return [each.payload for each in self._requests]

    def has_route(self, payload: Payload) -> bool:
        return route_of(payload) in map(route_of, self.payloads)

    def has_content(self, payload: Payload) -> bool:
        return any(each.content == payload.content for each in self.payloads)

    def accepts(self, payload: Payload) -> bool:
        """Says whether the answer can hold for one more request.

        It cannot for a second one to an endpoint that the prompt already shows with other values.
        """
        is_second = self._hold.request and self.has_route(payload)
        return not is_second or self.has_content(payload) or is_draft(self.action, [payload])

    def add(self, request: CommitRequest, needs: set[Permission]) -> None:
        """Holds one more request. A page's repeat takes the place of the earlier one."""
        outgoing, tab = request.outgoing, self.action.tab
        is_keystroke = request.payload.method == SOCKET and self.action.kind is Kind.TEXT
        for each in [] if is_keystroke else list(self._requests):
            if each.payload.content == request.payload.content:
                self.repeated.add(each.payload.content)
                self._requests.remove(each)
                self._set_aside(each)
        self._securing.append(spawn(outgoing.hold()))
        if len(self._requests) < _MAX_HELD:
            self._requests.append(request)
        else:
            self._set_aside(request)
        self._needs |= needs
        is_for_tab = outgoing.is_document and tab is not None and tab.target_id == outgoing.frame
        self._hold.blocks_page |= request.blocks_page or is_for_tab
        self._core.changes.notify()

    def _set_aside(self, request: CommitRequest) -> None:
        if request.outgoing.method == SOCKET:  # the messages behind it wait for its end
            self._securing.append(spawn(request.outgoing.drop()))
        else:
            self._unneeded.append(request)

    def note_blocked_page(self) -> None:
        self._hold.blocks_page = True
        self._core.changes.notify()

    async def settle(self, on_answer: Callable[["HeldCommit", bool], None]) -> None:
        """Asks, and acts on the answer. `on_answer` is told it before anything is sent."""
        verdict: str | Failure = upstream_error(f"The request could not be held. {_NOT_SENT}.")
        try:
            try:
                await self._get_approval()
            except Failure as refusal:
                self.takes_more = False
                on_answer(self, False)
                self._log.note(self._key, self.action, self.payloads, "stopped")
                message = f"{refusal.message}\n{_NOT_SENT}: {self._listed(self._requests)}"
                verdict = Failure(refusal.category, message, details=refusal.details)
            else:
                self.takes_more = False
                on_answer(self, True)
                verdict = await self._send()
        finally:
            self.takes_more = False
            await asyncio.gather(*self._securing)
            for each in (*self._requests, *self._unneeded):
                await each.outgoing.drop()
            self.ended.set()
            self._core.holds.end(self._hold, verdict)

    async def _get_approval(self) -> None:
        """Returns once a person has approved. Raises the `Failure` for any other end."""
        core, session, action = self._core, self._session, self.action
        with anyio.move_on_after(_GATHER_SECONDS):
            count = -1
            while count != (count := len(self._securing)):
                await anyio.sleep(_QUIET_SECONDS)
        await asyncio.gather(*self._securing)
        if self._after:
            await self._after.ended.wait()
            if not self._after.action.is_approved:
                self.was_denied = self._after.was_denied
                raise policy_blocked("The page also tried to send more of what was refused.")
        if self._refusal:
            raise self._refusal
        may_mark = await seen_in_place(action, self._hold) is not None
        if self._is_gone():
            raise policy_blocked("The page was closed before the operator could be asked.")
        request = core.requests.open(
            self._draft(may_mark),
            action.agent,
            session.name,
            session.redactor,
            asked_in=action.entry or None,
        )
        self._log.note(self._key, action, self.payloads, "held")
        self._hold.request = request
        async with anyio.create_task_group() as group:
            if may_mark:
                group.start_soon(follow_control, action, self._hold, request, core.changes)
            await core.changes.wait_until(
                lambda: not request.pending or self._is_gone() or self._is_in_persons_way()
            )
            group.cancel_scope.cancel()
        why = "Its page has gone." if self._is_gone() else "A person took the helm of its page."
        core.requests.settle(request, "withdrawn", why)
        self.was_denied = request.state == "denied"
        if not request.granted:
            raise declined_failure(request)
        action.approver = request.by
        # A denial that has come meanwhile still counts.
        core.permissions.needing_approval(self._needs, session, Authorization(action.agent))

    def _is_gone(self) -> bool:
        session, tab = self._session, self.action.tab
        is_closed = bool(tab and tab.page.is_closed())
        return session.browser is not self._browser or session.closing or is_closed

    def _is_in_persons_way(self) -> bool:
        """Says whether it keeps the page from answering a person who has taken the helm."""
        return self._hold.blocks_page and not self._session.visible_to(Viewer.AGENT)

    def _draft(self, may_mark: bool) -> RequestDraft:
        action, session = self.action, self._session
        subject = min(self._needs).subject
        info = prompt.describe(self._core, session, action, subject, self.payloads, held=True)
        note = _AGAIN_NOTE if self._after else info.note
        if action.repeated_by:
            note = prompt.repeat_note(self._core, session, action.repeated_by)
        info = info.model_copy(update={"note": note, "box": info.box if may_mark else None})
        return RequestDraft(
            "approval",
            prompt.title_of(info),
            prompt.body_of(info),
            needs=frozenset(each for each in self._needs if each.subject == subject),
            page_title=action.page_title,
            page_url=action.page_url,
            commit=info,
        )

    async def _send(self) -> str | Failure:
        """Sends the requests in their order, and says what became of them."""
        await asyncio.gather(*self._securing)
        sent, lost = [], []
        # First, so that no crash can leave a change that was sent shown as one that was not.
        self._log.note(self._key, self.action, self.payloads, "sent")
        for each in self._requests:
            delivery = await each.outgoing.send()
            answer = f" ({delivery.answer})" if delivery.answer else ""
            if delivery.left:
                sent.append(prompt.destination(each.payload) + answer)
            else:
                lost.append(each)
        if not sent:
            self._log.note(self._key, self.action, self.payloads, "stopped")
        report = f"The operator approved, and this was sent: {_first(sent)}" if sent else ""
        if lost and not (sent and self.action.kind is Kind.TEXT):  # a later draft replaces it
            lost_text = (
                f"The page had given this up by then, so it was not sent: {self._listed(lost)}"
            )
            advice = "Look at the page before you repeat it."
            return upstream_error(
                "\n".join([report or "The operator approved.", lost_text, advice])
            )
        return report

    def _listed(self, requests: list[CommitRequest]) -> str:
        return _first([prompt.destination(each.payload) for each in requests])


def _first(texts: list[str], most: int = 3) -> str:
    distinct = list(dict.fromkeys(texts))
    more = f" and {len(distinct) - most} more" if len(distinct) > most else ""
    return "; ".join(text[:300] for text in distinct[:most]) + more
