"""Decides who may use another agent's session, and tells its owner of such use."""

from pilothouse.base.effects import Effect, Permission
from pilothouse.pipeline.call import Call
from pilothouse.pipeline.core import Core
from pilothouse.pipeline.verbs.table import Requires
from pilothouse.sessions.permissions import ApprovalNeeded
from pilothouse.sessions.session import Notice, Viewer


def is_outsider(call: Call) -> bool:
    """Whether the call is in another agent's session, and has not been let in yet."""
    return not call.admitted and _share_permission(call) is not None


def may_see_session(call: Call) -> bool:
    """Whether the call's reply may tell of its session's pages."""
    return call.session.visible_to(Viewer.AGENT) and not is_outsider(call)


def check(core: Core, call: Call) -> None:
    """Raises `ApprovalNeeded` if the call needs approval to use another agent's session.

    This is asked about by itself, since the call's other permissions would name the page's origin.
    """
    if not _uses_session(call):
        return
    call.admitted = False
    if permission := _share_permission(call):
        asks = core.permissions.needing_approval({permission}, call.session, call.authorization)
        if asks and call.caller.agent not in call.session.ownership.guests:
            raise ApprovalNeeded(permission)
    call.admitted = True


def enter(call: Call) -> None:
    """Makes the caller the owner of a session that is not in use.

    The call has the session's turn.
    """
    session, caller, ownership = call.session, call.caller, call.session.ownership
    if call.owner or (session.single_use and ownership.caller and not session.browser):
        return
    if not _is_held(call):
        if session.agent != caller.agent:
            session.last_url = session.last_snapshot = ""
            session.artifacts, session.notices = [], []
        if session.agent != caller.agent or not caller.id.may_be(ownership.caller or caller.id):
            session.goal = ""
        session.agent, ownership.caller = caller.agent, caller.id
        session.folder = str(caller.folder)
        ownership.guests.clear()
    elif not ownership.caller and session.agent == caller.agent:
        ownership.caller = caller.id


def tell_owner(call: Call, was_open: bool) -> None:
    """Leaves a notice for the session's owner, after a step of another caller has run there."""
    session = call.session
    closed = was_open and not session.browser and session.closed_at >= call.started_at
    if not call.owner:
        session.ownership.note_use(session.name, session.agent, call.caller.id, closed=closed)


def take_notices(call: Call) -> list[Notice]:
    """Returns and removes the notices of what others have done to the caller's session."""
    texts = [] if call.owner else call.session.ownership.take_notices(call.caller.id)
    return list(map(Notice, texts))


def _uses_session(call: Call) -> bool:
    steps = call.remaining
    return any(step.requires is not Requires.NOTHING or step.verb.reveals_session for step in steps)


def _is_held(call: Call) -> bool:
    """Whether the session is in use by its owner.

    A session whose browser died counts, since it still has its owner's launch flags, such as a
    profile.
    """
    session = call.session
    return bool(session.browser or (session.died and not session.single_use))


def _share_permission(call: Call) -> Permission | None:
    session = call.session
    if call.owner or session.agent == call.caller.agent or not _is_held(call):
        return None
    return Permission(Effect.SHARE, subject=f"session {session.name} of {session.agent}")
