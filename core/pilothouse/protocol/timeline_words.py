"""Holds what the console, the export and the log say alike about a row of the timeline."""

from collections.abc import Iterable
from itertools import groupby

from pilothouse.protocol.timeline import Change, ChangeStatus, Entry, RequestRecord

CHANGE_FAILED = "change failed"
NOT_RUN = "It was approved, but the agent never came back for it."
_HUB_STOPPED = ("The hub stopped", "The hub was stopped")
_UNANSWERED = {
    "pending": "Nobody has answered yet.",
    "expired": "Nobody answered in time.",
    "withdrawn": "It was taken back before anyone answered.",
}


def changes_of(entry: Entry, *statuses: ChangeStatus) -> list[Change]:
    return [change for change in entry.changes if change.status in statuses]


def shown_status(entry: Entry) -> str:
    """Return a row's status. A call that succeeded is not `ok` if its change then failed."""
    status = entry.status
    return CHANGE_FAILED if status == "ok" and changes_of(entry, "failed") else status


def change_problems(entry: Entry) -> str:
    """Say why a row's changes failed, such as `HTTP 500`. It is empty if none did."""
    problems = (change.problem or "no known cause" for change in changes_of(entry, "failed"))
    return ", ".join(dict.fromkeys(problems))


def allowed_names(entry: Entry) -> list[str]:
    """List who or what allowed a row's changes, whether those were then sent or failed."""
    return list(dict.fromkeys(filter(None, (change.allowed_by for change in entry.changes))))


def requests_of(entry: Entry) -> list[RequestRecord]:
    """Return the requests that were asked in a row. A request's own row stands for itself."""
    if entry.kind == "request":
        return [RequestRecord(**entry.model_dump(include=set(RequestRecord.model_fields)))]
    return entry.requests


def why_unanswered(request: RequestRecord, entry: Entry) -> str:
    """Say why a row's request has no answer. It is empty if it has one."""
    # An earlier request of the row may have ended long before the hub did.
    details = [request.detail, entry.detail if request in entry.requests[-1:] else ""]
    if request.outcome in _UNANSWERED and any(each.startswith(_HUB_STOPPED) for each in details):
        return "The hub stopped before anyone answered."
    return _UNANSWERED.get(request.outcome, "")


def grouped_values(values: Iterable[tuple[str, str]]) -> list[tuple[str, str]]:
    """Join the values that follow each other under one label, as a list's ticked rows do."""
    groups = groupby(values, lambda pair: pair[0])
    return [(label, ", ".join(value for _, value in pairs)) for label, pairs in groups]
