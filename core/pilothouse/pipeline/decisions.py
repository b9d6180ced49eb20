"""Settles requests as the operator says, whether at a console or on a paired device."""

from pilothouse.base.effects import Effect, Permission
from pilothouse.pipeline.core import Core
from pilothouse.protocol import orders
from pilothouse.sessions.requests import OperatorRequest

Decision = orders.Approve | orders.Deny | orders.Answer


def decide(core: Core, order: Decision, by: str) -> None:
    """Settles a request. Raises `ValueError` if it has ended, or cannot be settled that way."""
    settle = core.requests.settle
    if isinstance(order, orders.Answer):
        settle(pending_request(core, order.request, "question"), "answered", order.text, by)
    elif order.scope != "once":
        _decide_for_later(core, order, pending_request(core, order.request, "approval"), by)
        deny_what_is_denied(core, by)
    elif isinstance(order, orders.Approve):
        settle(pending_request(core, order.request, "approval"), "approved", "", by)
    else:
        request = pending_request(core, order.request)
        settle(request, "failed" if request.info.kind == "handoff" else "denied", order.reason, by)


def pending_request(core: Core, id: str, kind: str | None = None) -> OperatorRequest:
    """Returns the pending request with this id, which must be of this kind if one is given."""
    core.expire_requests()
    request = core.requests.pending.get(id)
    if request is None:
        raise ValueError(core.requests.ending_of(id))
    if kind and request.info.kind != kind:
        raise ValueError(f"A {request.info.kind} cannot be answered that way.")
    return request


def deny_what_is_denied(core: Core, by: str) -> None:
    """Settles the waiting requests that a new denial has answered too."""
    for request in list(core.requests.pending.values()):
        info = request.info
        if any(core.grants.denial(each, info.agent, info.session) for each in request.needs):
            core.requests.settle(request, "denied", "It is no longer allowed.", by)


def _decide_for_later(
    core: Core, order: orders.Approve | orders.Deny, request: OperatorRequest, by: str
) -> None:
    """Settles a request, and adds the grants that answer the same question from now on."""
    info, grants, settle = request.info, core.grants, core.requests.settle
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
