"""Gets a session's browser ready for a step: started, with the call's global flags applied."""

from dataclasses import replace
from typing import Any

from pilothouse.browser.launch import LaunchOptions
from pilothouse.commands.options import LAUNCH_KEYS
from pilothouse.commands.settings import scope_headers, set_color_scheme
from pilothouse.commands.table import Reach
from pilothouse.failures import Category, Failure, NextAction, invalid
from pilothouse.pipeline.call import Call
from pilothouse.pipeline.gate import flags_origin
from pilothouse.sessions.harbour import Harbour


async def prepare(harbour: Harbour, call: Call, reach: Reach) -> None:
    session, plan = call.session, call.plan
    asked = {} if call.prepared else _launch_flags(call)
    fresh = plan.fresh and session.kind == "implicit" and not call.prepared
    if plan.attached and not session.browsing:
        raise invalid("An attached qa needs a session with a page open. Give `url` instead.")
    if session.lost and reach is not Reach.REOPEN and not fresh:
        raise session.loss()
    if fresh:
        harbour.continuity.discard(session)
        await _launch(harbour, call, LaunchOptions(**asked), reach)
    elif not session.browsing:
        await _launch(harbour, call, launch_options(call), reach)
    elif changed := [key for key, value in asked.items() if getattr(session.options, key) != value]:
        raise _already_launched(call, changed)
    if not call.prepared:
        call.prepared = True
        await _apply_flags(call)


def launch_options(call: Call) -> LaunchOptions:
    session = call.session
    return session.options if session.browsing else replace(session.options, **_launch_flags(call))


def _launch_flags(call: Call) -> dict[str, Any]:
    options = call.plan.options
    asked = {key: options.values[key] for key in LAUNCH_KEYS if key in options.named}
    if "extension" in asked:
        asked["extension"] = tuple(asked["extension"])
    if "init_script" in asked:
        asked["init_script"] = call.init_scripts
    if asked.get("restore") == "":
        asked["restore"] = call.session.name
    return asked


async def _launch(harbour: Harbour, call: Call, options: LaunchOptions, reach: Reach) -> None:
    session = call.session
    had_browser, lost = bool(session.browsing), session.lost
    status = "preserved" if had_browser else "abandoned"
    try:
        await harbour.fleet.launch(session, options, resume=reach is not Reach.REOPEN)
        status = "replaced" if had_browser else "created"
    finally:
        if session.kind == "implicit":
            call.details["managedSessionOutcome"] = {
                "status": status,
                "succeeded": status in ("created", "replaced"),
                "activeBefore": had_browser,
                "activeAfter": bool(session.browsing),
                "previousSessionName": session.name if had_browser else None,
                "currentSessionName": session.name if session.browsing else None,
            }
    if lost:
        session.notify(f"{lost} This is a new browser, without the old cookies and tabs.")


def _already_launched(call: Call, changed: list[str]) -> Failure:
    flags = ", ".join("--" + key.replace("_", "-") for key in changed)
    hint = (
        f"{flags} can be set only when a session starts. Use sessionMode fresh for the implicit "
        "session, or close the session first."
    )
    action = NextAction("close-session", "Then repeat the command.", ("close",))
    if call.session.kind == "implicit" and not call.plan.is_list:
        again = tuple(call.plan.echo())
        action = NextAction("use-fresh-session", "Start over with these flags.", again, "fresh")
    details = {"sessionRecoveryHint": {"reason": hint, "recommendedSessionMode": "fresh"}}
    return Failure(Category.VALIDATION_ERROR, hint, action, details=details)


async def _apply_flags(call: Call) -> None:
    session, values = call.session, call.plan.options.values
    assert session.browsing
    if values["idle_timeout"] is not None:
        session.idle_seconds = values["idle_timeout"]
    if values["download_path"]:
        session.download_folder = values["download_path"]
    if values["color_scheme"]:
        await set_color_scheme(session.browsing, values["color_scheme"])
    if values["headers"] is not None:
        await scope_headers(session.browsing, flags_origin(call), values["headers"])
