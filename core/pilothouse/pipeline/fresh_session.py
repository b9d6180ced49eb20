"""`sessionMode: fresh`: the implicit session's old browser waits until the new one has worked."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import anyio

from pilothouse.base.effects import Permission
from pilothouse.base.failures import Failure
from pilothouse.browser.options import LaunchOptions
from pilothouse.pipeline.call import Call
from pilothouse.pipeline.core import Core
from pilothouse.pipeline.step_context import NeedsPerson
from pilothouse.sessions.permissions import ApprovalNeeded


def note_outcome(call: Call, status: str, active_before: bool) -> None:
    session = call.session
    if session.kind == "implicit":
        call.details["managedSessionOutcome"] = {
            "status": status,
            "succeeded": status not in ("preserved", "abandoned"),
            "activeBefore": active_before,
            "activeAfter": bool(session.browser),
            "previousSessionName": session.name if active_before else None,
            "currentSessionName": session.name if session.browser else None,
        }


@asynccontextmanager
async def try_fresh_browser(core: Core, call: Call, options: LaunchOptions) -> AsyncIterator[None]:
    """The body starts the new browser and runs the call's first step in it."""
    session, sessions = call.session, core.sessions
    was_live = bool(session.browser)
    await sessions.set_aside(session, options)
    try:
        yield
    except BaseException as error:
        stops = session.browser.stops if session.browser else []
        worth_keeping = was_live or core.restore.kept(session)
        if session.browser and (_goes_on(call, error) or not worth_keeping):
            await _replace(core, call, was_live)
            raise
        await sessions.reinstate(session)
        call.prepared = False  # so that a step which is run again gets a fresh browser again
        kept = session.browser or core.restore.kept(session)
        note_outcome(call, "preserved" if kept else "abandoned", was_live)
        if stops and isinstance(error, Exception):
            reason = stops[0].reason
            raise (ApprovalNeeded(reason) if isinstance(reason, Permission) else reason) from None
        if kept and not isinstance(error, ApprovalNeeded):
            session.notify("The fresh browser was given up. The session is as it was before.")
            if isinstance(error, Failure) and "httpStatus" in error.details:
                error.message = error.message.removesuffix(" That page is loaded.")
                error.next_actions = []  # they are about a page that has gone
        raise
    await _replace(core, call, was_live)


def _goes_on(call: Call, error: BaseException) -> bool:
    """Whether a person, a dialog or the rest of a batch still needs the new browser."""
    session = call.session
    dialog = session.tab and session.tab.dialog
    return bool(isinstance(error, NeedsPerson) or session.helm or dialog or not call.plan.bail)


async def _replace(core: Core, call: Call, was_live: bool) -> None:
    with anyio.CancelScope(shield=True):
        await core.sessions.drop_former(call.session)
    note_outcome(call, "replaced" if was_live else "created", was_live)
