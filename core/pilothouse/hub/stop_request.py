"""Answers `pilothouse stop`, from a client of any version."""

import hmac
from collections.abc import Callable

from pydantic import BaseModel
from starlette.requests import Request
from starlette.responses import Response

from pilothouse.base.failures import Category
from pilothouse.base.text import printable, shorten
from pilothouse.pipeline.caller import agent_name
from pilothouse.pipeline.core import Core

_HELM_HELD = (
    "The hub was not stopped, because a person has the helm of a session. Repeat this once they "
    "have given it back. `--force` ends their take-over and loses what they are doing."
)


class _StopRequest(BaseModel):
    agent: str
    by: str
    force: bool


async def answer_stop(
    core: Core, token: str, stop: Callable[[], None], request: Request
) -> Response:
    """Stops the hub for a holder of the token. During a take-over, only `force` does."""
    # The socket may be forwarded to an agent that is not to have the user's other powers.
    offered = request.headers.get("authorization", "").encode()
    if not hmac.compare_digest(offered, f"Bearer {token}".encode()):
        return Response(status_code=403)
    try:
        order = _StopRequest.model_validate_json(await request.body())
    except ValueError:
        return Response(status_code=400)
    agent, by = agent_name(order.agent), shorten(printable(order.by), 200)
    sessions = [*core.sessions.all.values(), *core.watched_sessions.values()]
    helm_taken = [session.name for session in sessions if session.helm]
    detail = f"A person had the helm of {', '.join(helm_taken)}." if helm_taken else ""
    if helm_taken and not order.force:
        summary, outcome = "Asked to stop the hub", Category.OPERATOR_IN_CONTROL
        core.journal.add("control", agent, "", summary, outcome, detail=detail, by=by)
        return Response(_HELM_HELD, 409)
    summary = "Stopped the hub by force, with the helm taken" if helm_taken else "Stopped the hub"
    core.journal.add("control", agent, "", summary, "ok", detail=detail, by=by)
    stop()
    return Response()
