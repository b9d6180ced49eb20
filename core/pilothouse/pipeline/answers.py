"""Tells an agent that its request has had no answer yet, or has been refused."""

from pilothouse.base.failures import Category, Failure, NextAction, policy_blocked
from pilothouse.sessions.requests import OperatorRequest


def resume_actions(id: str) -> tuple[NextAction, ...]:
    """Returns the next actions that wait again for a request, and that withdraw it."""
    return (
        NextAction(
            "approve-confirmation", "Wait again; only a person can approve.", ("confirm", id)
        ),
        NextAction("deny-confirmation", "Withdraw the request.", ("deny", id)),
    )


def unanswered_failure(request: OperatorRequest, attended: bool) -> Failure:
    """Builds the failure that tells the agent how to resume or withdraw a pending request."""
    id = request.info.id
    wanted = f"approval ({'; '.join(request.info.needs)})" if request.needs else "an answer"
    state = "has not answered yet" if attended else "has no console open (`pilothouse` opens one)"
    return Failure(
        Category.CONFIRMATION_REQUIRED,
        f"This waits for {wanted} from the operator, who {state}. The request is {id}.",
        *resume_actions(id),
        data={"confirmation_required": True, "confirmation_id": id},
        details={"confirmationId": id},
    )


def declined_failure(request: OperatorRequest) -> Failure:
    """Builds the failure for a request that was denied, failed, withdrawn or expired."""
    who = "A viewer of the live link" if request.answerer == "link" else "The operator"
    what = {
        "expired": "Nobody answered in time, so the request expired. It was not refused.",
        "withdrawn": "The request was withdrawn.",
        "failed": f"{who} could not do it.",
    }.get(request.state, "The operator denied this.")
    failure = policy_blocked(f"{what} Reason: {request.words}" if request.words else what)
    failure.details = {"confirmationId": request.info.id, "requestOutcome": request.state}
    failure.details |= {"answeredBy": request.answerer} if request.answerer else {}
    return failure
