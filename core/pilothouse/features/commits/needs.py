"""Works out the permissions that a commit needs: which control, on which sites."""

from pilothouse.base.effects import Effect, Permission
from pilothouse.base.origins import is_site, origin_of
from pilothouse.browser.outgoing import SOCKET
from pilothouse.features.commits.actions import Action, Kind
from pilothouse.features.commits.payload import Payload
from pilothouse.features.commits.prompt import masker
from pilothouse.pipeline.core import Core
from pilothouse.sessions.session import Session
from pilothouse.sessions.signed_in import registered_site


def subject_of(action: Action, payload: Payload) -> str:
    """Names the control, as a grant does. Where there is none, it names the request."""
    control = str(action.control)
    if action.kind is Kind.TEXT and control:
        return f"typing in {control}"
    if action.kind is Kind.DRAG and control:
        return f"dragging {control}"
    if (
        action.key
        and control
        and (
            (action.control.is_editable and action.control.role != "button")
            or action.key not in ("Enter", "Space")
        )
    ):
        return f"{action.key} in {control}"
    if control:
        return control
    path = payload.address_pattern.partition("/")[2]
    what = "a message" if payload.method == SOCKET else f"{payload.method} /{path}"
    return f"{what} after `{' '.join(filter(None, (action.name, action.key)))}`"


def needs_of(core: Core, session: Session, action: Action, payload: Payload) -> set[Permission]:
    """Returns the commit on the control's origin, and on any other that has a say in it.

    The request's destination has one if it is another site. So has the tab's page, or a destination
    on the same site, if a rule asks about it or denies it.
    """
    subject = masker(core, session, action.agent)(subject_of(action, payload))
    page, destination = origin_of(action.page_url), origin_of(_as_http(payload.url))
    candidates = [action.control.origin, page] if action.is_input else []
    own = next(filter(is_site, candidates), destination)
    origins = {own} if registered_site(own) == registered_site(destination) else {own, destination}
    for origin in filter(is_site, (page if action.is_input else "", destination)):
        if core.permissions.is_ruled(Permission(Effect.COMMIT, origin), session, action.agent):
            origins.add(origin)
    return {Permission(Effect.COMMIT, origin, subject) for origin in origins}


def _as_http(url: str) -> str:
    return f"http{url[2:]}" if url.startswith("ws") else url
