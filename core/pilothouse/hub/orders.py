"""Carries out one console's orders."""

import base64
import getpass
import os
from pathlib import Path
from typing import Any

import anyio

from pilothouse.base.failures import Category, Failure
from pilothouse.browser.screenshots import screenshot_png
from pilothouse.features.recording.model import Recording
from pilothouse.features.recording.receipt import account
from pilothouse.features.tasks.orders import control_task, start_task
from pilothouse.features.watching.watched_browser import screenshot_as_it_is
from pilothouse.hub import read_only as observers
from pilothouse.hub import state
from pilothouse.hub.frames import FrameSender, TabViews
from pilothouse.pipeline.core import Core
from pilothouse.protocol import orders
from pilothouse.protocol.events import Reply
from pilothouse.sessions.helm_input import ORDER_SECONDS, HelmInput, HelmOrder, problem_with
from pilothouse.sessions.requests import OperatorRequest
from pilothouse.sessions.session import Session
from pilothouse.storage.journal import JournalQuery

_DEEDS = {"pause": "Paused", "resume": "Resumed", "stop": "Stopped", "retry": "Retried"}


def _user() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):  # a container may run under an id that has no name
        return f"user {os.getuid()}"


class OrderHandler:
    def __init__(
        self, core: Core, tab_views: TabViews, lookout: FrameSender, console: str, read_only: bool
    ) -> None:
        self._read_only = read_only
        self._core = core
        self._lookout = lookout
        self._operator = f"{_user()} (console {console})"
        self._helmsman = HelmInput(core, tab_views, console, self._operator)

    async def carry_out(self, numbered: orders.Numbered) -> Reply:
        try:
            with anyio.fail_after(ORDER_SECONDS):
                return Reply(number=numbered.number, **await self._obey(numbered.order) or {})
        except Exception as error:
            return Reply(number=numbered.number, error=problem_with(error))

    async def _obey(self, order: orders.Order) -> dict[str, Any] | None:
        core = self._core
        match order:
            case _ if self._read_only and not isinstance(order, observers.LOOKING):
                raise ValueError(observers.REFUSAL)
            case orders.Approve() | orders.Deny() | orders.Answer():
                self._decide(order)
            case _ if isinstance(order, HelmOrder):
                await self._helmsman.obey(self._in_sight(order.session), order)
            case orders.Watch():
                self._lookout.watch(order)
            case orders.NextFrame():
                self._lookout.allow_next()
            case orders.TakeScreenshot():
                png = await self._photograph(self._in_sight(order.session), order.tab)
                return {"png": base64.b64encode(png).decode()}
            case orders.GetLink():
                return {"url": await self._link(self._session(order.session), order)}
            case orders.StartRecording():
                await self._start_recording(self._session(order.session), Path(order.path))
            case orders.ControlRecording():
                self._control_recording(order)
            case orders.CheckVideo():
                if (recording := self._recording(order.recording)).file_status != "saved":
                    raise ValueError(account(recording))
            case orders.StartTask():
                session = self._session(order.session) if order.session else None
                return {"task": start_task(core, session, order.instructions, self._operator)}
            case orders.ControlTask():
                await control_task(core, order, self._operator)
            case orders.Inspect():
                return {"inspection": state.inspection(self._session(order.session))}
            case orders.ReviewHealing():
                return {"healing": state.healing(core, order.session)}
            case orders.Pause():
                core.helm.pause(order.agent, order.paused, self._operator)
            case orders.PauseSession():
                core.helm.pause_session(self._session(order.session), order.paused, self._operator)
            case orders.CancelCall():
                self._cancel(self._session(order.session))
            case orders.CloseSession():
                await self._close(self._session(order.session))
            case orders.RevokeGrant():
                self._revoke(order.grant)
            case orders.SearchJournal():
                query = JournalQuery(words=order.words)
                return {"entries": await core.journal.search(query, order.limit, order.before)}
        return None

    def _in_sight(self, name: str) -> Session:
        if (session := self._core.in_sight(name)) is None:
            raise ValueError(f"Session {name} has closed.")
        return session

    def _session(self, name: str) -> Session:
        if (session := self._in_sight(name)).kind == "watched":
            raise ValueError("That session is only watched. You can see it and take its helm.")
        return session

    def _recording(self, id: str) -> Recording:
        if id not in self._core.recordings.all:
            raise ValueError("That recording has been deleted.")
        return self._core.recordings.all[id]

    async def _photograph(self, session: Session, id: str | None) -> bytes:
        tab = session.browser.find_tab(id) if id and session.browser else session.require_tab()
        self._refuse_if_veiled(session)
        png = await (screenshot_as_it_is if session.kind == "watched" else screenshot_png)(tab)
        self._refuse_if_veiled(session)  # the helm may have been taken meanwhile
        return png

    def _refuse_if_veiled(self, session: Session) -> None:
        if self._read_only and session.helm_taken:
            raise ValueError(observers.VEILED)

    def _ticket(self, id: str, *kinds: str) -> OperatorRequest:
        self._core.expire_requests()
        request = self._core.requests.pending.get(id)
        if request is None:
            raise ValueError("That request has already been answered, withdrawn or expired.")
        if kinds and request.info.kind not in kinds:
            raise ValueError(f"A {request.info.kind} cannot be answered that way.")
        return request

    def _decide(self, order: orders.Approve | orders.Deny | orders.Answer) -> None:
        settle, by = self._core.requests.settle, self._operator
        if isinstance(order, orders.Deny):
            request = self._ticket(order.request)
            settle(
                request, "failed" if request.info.kind == "handoff" else "denied", order.reason, by
            )
        elif isinstance(order, orders.Answer):
            settle(self._ticket(order.request, "question"), "answered", order.text, by)
        elif order.scope == "once":
            settle(self._ticket(order.request, "approval"), "approved", "", by)
        else:
            request = self._ticket(order.request, "approval")
            if not request.info.grantable:
                raise ValueError(
                    "This request is not bound to one site, so it is allowed once only."
                )
            always = order.scope == "always"
            settle(request, "approved", "Always." if always else "For the rest of the session.", by)
            for permission in request.needs:
                session = None if always else request.info.session
                self._core.grants.give(permission, request.info.agent, session)

    def _note(self, agent: str, session: str, summary: str, detail: str = "") -> None:
        journal = self._core.journal
        journal.add("control", agent, session, summary, "ok", detail=detail, by=self._operator)

    async def _link(self, session: Session, order: orders.GetLink) -> str:
        if not session.browser:
            raise ValueError(f"{session.name} has no browser open, so it has no link.")
        url = await self._core.links.url(session, order.kind, for_console=True)
        form = "live" if order.kind == "live" else "view-only"
        self._note("", session.name, f"Was given the {form} link")
        return url

    async def _start_recording(self, session: Session, path: Path) -> None:
        if not session.tab:
            raise ValueError(f"{session.name} has no page to record.")
        self._core.seclusion.refuse(session, "be recorded")
        if os.path.lexists(path):
            raise ValueError(f"{path.name} exists already. Name another file.")
        with anyio.CancelScope(shield=True):  # it goes on without its console, and is journaled
            await self._core.recordings.start(session, path, agent=None)
            self._note("", session.name, f"Started recording {path.name}", str(path))

    def _control_recording(self, order: orders.ControlRecording) -> None:
        recordings, recording = self._core.recordings, self._recording(order.recording)
        if order.action == "retry":
            if not (recording.state == "failed" and recording.spooled):
                raise ValueError("That recording has no frames that wait for another try.")
        elif recording.ended_by:
            raise ValueError("That recording has already been stopped.")
        if order.action == "pause":
            recordings.pause(recording, None)
        elif order.action == "resume":
            recordings.resume(recording, None)
        else:
            recordings.stop(recording, "operator")
        summary = f"{_DEEDS[order.action]} recording {Path(recording.path).name}"
        self._note(recording.agent or "", recording.session, summary, recording.path)

    def _cancel(self, session: Session) -> None:
        if not session.calls:
            raise ValueError(f"No call is running in {session.name}.")
        self._note(session.agent, session.name, f"Cancelled {session.calls[0].summary}")
        session.calls[0].interrupt(Failure(Category.ABORTED, "The operator cancelled this call."))

    async def _close(self, session: Session) -> None:
        why = "The operator closed this session."
        self._note(session.agent, session.name, "Closed the session")
        for call in session.calls:
            call.interrupt(Failure(Category.ABORTED, why))
        await self._core.sessions.close(session, why)

    def _revoke(self, id: str) -> None:
        grant = next((each for each in self._core.grants.all if each.id == id), None)
        if grant is None:
            raise ValueError("That grant has already ended.")
        self._note(grant.agent, grant.session or "", f"Revoked {grant.effect} on {grant.origin}")
        self._core.grants.revoke(grant)
