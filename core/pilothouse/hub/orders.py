"""Carries out one console's orders."""

import base64
import getpass
import os
from typing import Any

import anyio

from pilothouse.base.effects import Effect, Permission
from pilothouse.base.failures import Category, Failure
from pilothouse.hub import state
from pilothouse.hub.frames import FrameSender
from pilothouse.pipeline.console_context import ConsoleContext
from pilothouse.pipeline.core import Core
from pilothouse.protocol import orders
from pilothouse.protocol.events import Reply
from pilothouse.sessions.helm_input import ORDER_SECONDS, HelmInput, HelmOrder, problem_with
from pilothouse.sessions.requests import OperatorRequest
from pilothouse.sessions.session import Session, Viewer

READ_ONLY = "This console is read-only."


def _user() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):  # a container may run under an id that has no name
        return f"user {os.getuid()}"


class OrderHandler:
    """Carries out the core's own orders, and passes the others to their features."""

    def __init__(self, core: Core, frames: FrameSender, console: str, viewer: Viewer) -> None:
        self._core = core
        self._frames = frames
        self._id = console
        self._viewer = viewer
        self._operator = f"{_user()} (console {console})"
        self._console = ConsoleContext(core, self._operator)
        self._helm_input = HelmInput(core.helm, core.tab_views, console, self._operator)
        self._handlers = {
            kind: handler
            for feature in core.features
            for kind, handler in feature.order_handlers().items()
        }

    async def handle(self, numbered: orders.Numbered) -> Reply:
        """Carries out an order. If it fails, the reply's `error` says why."""
        try:
            with anyio.fail_after(ORDER_SECONDS):
                return Reply(number=numbered.number, **await self._run(numbered.order) or {})
        except Exception as error:
            return Reply(number=numbered.number, error=problem_with(error))

    async def _run(self, order: orders.Order) -> dict[str, Any] | None:
        core, console = self._core, self._console
        match order:
            case _ if self._viewer is Viewer.OBSERVER and not order.for_observers:
                raise ValueError(READ_ONLY)
            case orders.Approve() | orders.Deny() | orders.Answer():
                self._decide(order)
            case orders.ReturnHelm():
                await self._give_back(console.any_session(order.session), order)
            case _ if isinstance(order, HelmOrder):
                await self._helm_input.handle(console.any_session(order.session), order)
            case orders.Watch():
                self._frames.watch(order)
            case orders.NextFrame():
                self._frames.allow_next()
            case orders.TakeScreenshot():
                png = await self._screenshot(console.any_session(order.session), order.tab)
                return {"png": base64.b64encode(png).decode()}
            case orders.Inspect():
                return {"inspection": state.inspection(console.session(order.session))}
            case orders.Pause():
                core.helm.pause(order.agent, order.paused, self._operator)
                in_use = (each for each in core.sessions.all.values() if each.browser or each.calls)
                self._send_note(order.note, *(s for s in in_use if order.agent in (None, s.agent)))
            case orders.PauseSession():
                session = console.session(order.session)
                core.helm.pause_session(session, order.paused, self._operator)
                self._send_note(order.note, session)
            case orders.CancelCall():
                self._cancel(session := console.session(order.session))
                self._send_note(order.note, session)
            case orders.CloseSession():
                self._send_note(order.note, session := console.session(order.session))
                await self._close(session)
            case orders.SendNote():
                self._send_note(order.note, console.session(order.session))
            case orders.KeepReadOnly():
                session = console.session(order.session)
                console.record(session.agent, session.name, "Made the session read-only")
                core.grants.keep_read_only(session.name)
                self._deny_what_is_denied()
            case orders.RevokeGrant():
                self._revoke(order.grant)
            case _:
                return await self._handlers[type(order)](console, order)
        return None

    async def _give_back(self, session: Session, order: orders.ReturnHelm) -> None:
        had_helm = session.helm == self._id and session.kind != "watched"
        try:
            await self._helm_input.handle(session, order)
        finally:  # no call has gone on yet, so the hand-off's reply carries it
            if had_helm:
                self._send_note(order.note, session)

    def _send_note(self, text: str, *sessions: Session) -> None:
        for session in sessions:
            self._core.notes.send(session, text, self._operator)

    async def _screenshot(self, session: Session, id: str | None) -> bytes:
        tab = session.browser.find_tab(id) if id and session.browser else session.require_tab()
        self._require_visible(session)
        png = await session.screenshot(tab)
        self._require_visible(session)  # the helm may have been taken meanwhile
        return png

    def _require_visible(self, session: Session) -> None:
        if not session.visible_to(self._viewer):
            raise ValueError(state.HIDDEN)

    def _pending(self, id: str, *kinds: str) -> OperatorRequest:
        """Returns the pending request with this id, which must be of one of `kinds` if given."""
        self._core.expire_requests()
        request = self._core.requests.pending.get(id)
        if request is None:
            raise ValueError("That request has already been answered, withdrawn or expired.")
        if kinds and request.info.kind not in kinds:
            raise ValueError(f"A {request.info.kind} cannot be answered that way.")
        return request

    def _decide(self, order: orders.Approve | orders.Deny | orders.Answer) -> None:
        """Settles a request as the operator says."""
        settle, by = self._core.requests.settle, self._operator
        if isinstance(order, orders.Answer):
            settle(self._pending(order.request, "question"), "answered", order.text, by)
        elif order.scope != "once":
            self._decide_for_later(order, self._pending(order.request, "approval"))
            self._deny_what_is_denied()
        elif isinstance(order, orders.Approve):
            settle(self._pending(order.request, "approval"), "approved", "", by)
        else:
            request = self._pending(order.request)
            settle(
                request, "failed" if request.info.kind == "handoff" else "denied", order.reason, by
            )

    def _decide_for_later(
        self, order: orders.Approve | orders.Deny, request: OperatorRequest
    ) -> None:
        """Settles a request, and adds the grants that answer the same question from now on."""
        info, grants = request.info, self._core.grants
        settle, by = self._core.requests.settle, self._operator
        if order.scope != "read-only" and not (info.sites if order.scope == "site" else info.grant):
            raise ValueError("This request is not bound to one site, so it is answered once only.")
        if isinstance(order, orders.Deny) and order.scope == "read-only":
            settle(request, "denied", f"{order.reason} The session stays read-only.".strip(), by)
            grants.keep_read_only(info.session)
        elif isinstance(order, orders.Deny):
            settle(request, "denied", f"{order.reason} It is never allowed.".strip(), by)
            # Not a commit's `interact`, which would forbid every click on the site.
            commits = [each for each in request.needs if each.effect is Effect.COMMIT]
            for permission in commits or request.needs:
                grants.never_allow(permission)
        elif order.scope == "site":
            settle(request, "approved", "Any commit on this site, always.", by)
            for origin in info.sites:
                grants.give(Permission(Effect.COMMIT, origin), info.agent, None, by)
        else:
            always = order.scope == "always"
            settle(request, "approved", "Always." if always else "For the rest of the session.", by)
            for permission in request.needs:
                grants.give(permission, info.agent, None if always else info.session, by)

    def _deny_what_is_denied(self) -> None:
        """Settles the waiting requests that a new denial has answered too."""
        core = self._core
        for request in list(core.requests.pending.values()):
            info = request.info
            if any(core.grants.denial(each, info.agent, info.session) for each in request.needs):
                core.requests.settle(request, "denied", "It is no longer allowed.", self._operator)

    def _cancel(self, session: Session) -> None:
        if not session.calls:
            raise ValueError(f"No call is running in {session.name}.")
        self._console.record(session.agent, session.name, f"Cancelled: {session.calls[0].summary}")
        session.calls[0].interrupt(Failure(Category.ABORTED, "The operator cancelled this call."))

    async def _close(self, session: Session) -> None:
        why = "The operator closed this session."
        self._console.record(session.agent, session.name, "Closed the session")
        for call in session.calls:
            call.interrupt(Failure(Category.ABORTED, why))
        await self._core.sessions.close(session, why)

    def _revoke(self, id: str) -> None:
        grant = next((each for each in self._core.grants.all if each.id == id), None)
        if grant is None:
            raise ValueError("That grant has already ended.")
        what = f"{grant.control or grant.effect} on {grant.origin}"
        summary = f"Revoked {what}" if grant.decision == "allow" else f"Lifted the denial of {what}"
        if grant.is_read_only:
            summary = "Ended the session's read-only mode"
        self._console.record(grant.agent, grant.session or "", summary)
        self._core.grants.revoke(grant)
