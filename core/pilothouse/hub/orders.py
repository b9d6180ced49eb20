"""Carries out one console's orders."""

import base64
from typing import Any

import anyio

from pilothouse.base.failures import Category, Failure
from pilothouse.browser.live.helm_clipboard import CopySender
from pilothouse.hub import state
from pilothouse.hub.frames import FrameSender
from pilothouse.pipeline.console_context import ConsoleContext, operator_name
from pilothouse.pipeline.core import Core
from pilothouse.pipeline.decisions import decide, deny_what_is_denied
from pilothouse.protocol import orders
from pilothouse.protocol.events import Reply
from pilothouse.sessions.helm_input import ORDER_SECONDS, HelmInput, HelmOrder, problem_with
from pilothouse.sessions.session import Session, Viewer

READ_ONLY = "This console is read-only."


class OrderHandler:
    """Carries out the core's own orders, and passes the others to their features."""

    def __init__(
        self, core: Core, frames: FrameSender, console: str, viewer: Viewer, send: CopySender
    ) -> None:
        self._core = core
        self._frames = frames
        self._id = console
        self._viewer = viewer
        self._operator = operator_name(f"console {console}")
        self._console = ConsoleContext(core, console, self._operator)
        self._helm_input = HelmInput(core.helm, core.tab_views, console, self._operator, send)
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
                decide(core, order, self._operator)
            case orders.ReturnHelm():
                return await self._give_back(console.any_session(order.session), order)
            case _ if isinstance(order, HelmOrder):
                return await self._helm_input.handle(console.any_session(order.session), order)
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
                deny_what_is_denied(core, self._operator)
            case orders.RevokeGrant():
                self._revoke(order.grant)
            case _:
                return await self._handlers[type(order)](console, order)
        return None

    async def _give_back(self, session: Session, order: orders.ReturnHelm) -> dict[str, Any] | None:
        had_helm = session.helm == self._id and session.kind != "watched"
        try:
            return await self._helm_input.handle(session, order)
        finally:  # no call has gone on yet, so the hand-off's reply carries it
            if had_helm and session.helm != self._id:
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
