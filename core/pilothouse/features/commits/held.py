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
from pilothouse.features.commits.payload import Payload
from pilothouse.pipeline.answers import declined_failure
from pilothouse.pipeline.core import Core
from pilothouse.sessions.holds import Hold
from pilothouse.sessions.requests import RequestDraft
from pilothouse.sessions.session import Authorization, Session

_QUIET_SECONDS = 0.1  # after which no more requests are expected for the prompt
_GATHER_SECONDS = 1.5
_MAX_HELD = 1000
_NOT_SENT = "Nothing was sent, whatever the page says"


@dataclass(eq=False)
class _HeldRequest:
    outgoing: Outgoing
    payload: Payload


class HeldCommit:
    """Keeps one action's requests in the browser, in their order, until there is an answer."""

    def __init__(
        self, core: Core, session: Session, action: Action, refusal: Failure | None
    ) -> None:
        """With a `refusal` from the policy, nobody is asked."""
        self.action = action
        self.takes_more = True
        self.was_denied = bool(refusal)
        self._core = core
        self._session = session
        self._browser = session.browser
        self._refusal = refusal
        self._requests: list[_HeldRequest] = []
        self._needs: set[Permission] = set()
        self.ended = asyncio.Event()
        self._hold = Hold(session, action.agent, action.step)
        self._securing: list[asyncio.Task[object]] = []
        core.holds.add(self._hold)

    @property
    def payloads(self) -> list[Payload]:
        return [each.payload for each in self._requests]

    def add(
        self, outgoing: Outgoing, payload: Payload, needs: set[Permission], *, blocks_page: bool
    ) -> None:
        """Holds one more request. It takes the place of an equal one, such as a page's retry."""
        same = (outgoing.method, outgoing.url, outgoing.body)
        repeated = [
            each
            for each in self._requests
            if (each.outgoing.method, each.outgoing.url, each.outgoing.body) == same
            and not (outgoing.method == SOCKET and self.action.kind is Kind.TEXT)
        ]
        self._requests = [each for each in self._requests if each not in repeated]
        self._requests.append(_HeldRequest(outgoing, payload))
        if len(self._requests) > _MAX_HELD:
            repeated.append(self._requests.pop())
        self._needs |= needs
        tab = self.action.tab
        is_for_tab = outgoing.is_document and tab is not None and tab.target_id == outgoing.frame
        self._hold.blocks_page |= blocks_page or is_for_tab
        self._securing += map(spawn, [outgoing.hold(), *(e.outgoing.drop() for e in repeated)])
        self._core.changes.notify()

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
                message = f"{refusal.message}\n{_NOT_SENT}: {self._listed(self._requests)}"
                verdict = Failure(refusal.category, message, details=refusal.details)
            else:
                self.takes_more = False
                on_answer(self, True)
                verdict = await self._send()
        finally:
            self.takes_more = False
            await asyncio.gather(*self._securing)
            for each in self._requests:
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
        if self._refusal:
            raise self._refusal
        if self._is_gone():
            raise policy_blocked("The page was closed before the operator could be asked.")
        request = core.requests.open(self._draft(), action.agent, session.name, session.redactor)
        self._hold.request = request
        await core.changes.wait_until(lambda: not request.pending or self._is_gone())
        core.requests.settle(request, "withdrawn", "Its page has gone.")
        self.was_denied = request.state == "denied"
        if not request.granted:
            raise declined_failure(request)
        # A denial that has come meanwhile still counts.
        core.permissions.needing_approval(self._needs, session, Authorization(action.agent))

    def _is_gone(self) -> bool:
        session, tab = self._session, self.action.tab
        is_closed = bool(tab and tab.page.is_closed())
        return session.browser is not self._browser or session.closing or is_closed

    def _draft(self) -> RequestDraft:
        action, session = self.action, self._session
        subject = min(self._needs).subject
        info = prompt.describe(self._core, session, action, subject, self.payloads, held=True)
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
        for each in self._requests:
            delivery = await each.outgoing.send()
            answer = f" ({delivery.answer})" if delivery.answer else ""
            if delivery.left:
                sent.append(prompt.destination(each.payload) + answer)
            else:
                lost.append(each)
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

    def _listed(self, requests: list[_HeldRequest]) -> str:
        return _first([prompt.destination(each.payload) for each in requests])


def _first(texts: list[str], most: int = 3) -> str:
    distinct = list(dict.fromkeys(texts))
    more = f" and {len(distinct) - most} more" if len(distinct) > most else ""
    return "; ".join(text[:300] for text in distinct[:most]) + more
