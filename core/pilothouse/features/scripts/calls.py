"""Which `browser()` calls the sandbox refuses, and what the script is told."""

from typing import Any

from pilothouse.base.failures import Category
from pilothouse.features.scripts import limits


def objection(number: int, call: Any) -> str | None:
    """Why the script's call with this number (from 1) may not be dispatched, if so."""
    if number > limits.CALLS:
        return f"A script may make at most {limits.CALLS} browser calls. Split it, or do less."
    if not isinstance(call, dict):
        return 'browser() takes one JSON object, such as {args: ["get", "title"]}.'
    if unknown := sorted(call.keys() - {"args", "stdin", "timeoutMs"}):
        return f"browser() takes only args, stdin and timeoutMs, not {unknown[0][:80]!r}."
    args = call.get("args")
    if not (isinstance(args, list) and args and all(isinstance(arg, str) for arg in args)):
        return "args must be an array of one or more strings."
    if not isinstance(call.get("stdin", ""), str):
        return "stdin must be a string."
    timeout = call.get("timeoutMs", 1)
    if type(timeout) is not int or timeout < 1:
        return "timeoutMs must be a whole number, 1 or more."
    return None


def refusal_envelope(reason: str) -> dict[str, Any]:
    categories = {"resultCategory": "failure", "failureCategory": Category.VALIDATION_ERROR.value}
    return {
        "ok": False,
        "data": None,
        "text": reason,
        "summary": reason,
        "error": reason,
        **categories,
        "details": categories,
    }
