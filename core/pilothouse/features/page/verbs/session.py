"""Declares the verbs that close, list and describe sessions."""

import hashlib
import os
import re
from pathlib import Path

from pilothouse import __version__
from pilothouse.base.failures import Category, Failure
from pilothouse.pipeline.step_context import StepContext
from pilothouse.pipeline.verbs import arg_types
from pilothouse.pipeline.verbs.outcome import Outcome
from pilothouse.pipeline.verbs.table import Flag, Requires, verb
from pilothouse.sessions.ownership import CallerId
from pilothouse.sessions.restore import namespace_of
from pilothouse.sessions.session import Session, Viewer


def _sessions_in_namespace(ctx: StepContext) -> list[Session]:
    """Returns the open sessions in the call's namespace."""
    namespace = namespace_of(ctx.session)
    return [each for each in ctx.core.sessions.live if namespace_of(each) == namespace]


def _opened_by(session: Session, caller: CallerId) -> bool:
    """Says whether `close --all` counts the session as opened by this caller."""
    opener = session.ownership.caller
    return caller.may_be(opener) if session.kind == "named" else caller == opener


def _short_name(session: Session) -> str:
    """Returns the session's name without its namespace, as `--session` takes it."""
    return session.name.removeprefix(namespace_of(session))


@verb(
    "close",
    None,
    "Close the session and its tabs. No file is deleted.",
    Flag("--all", "Close every session that this caller opened in the namespace."),
    aliases=("quit", "exit"),
    under_task="cancels",
    requires=Requires.SESSION,
    repeatable=True,
    in_scripts=False,
    closes_session=True,
)
async def close(ctx: StepContext, all: bool) -> Outcome:
    sessions, own = ctx.core.sessions, ctx.session
    caller = ctx.authorization.caller
    assert caller
    keep_own = all and not _opened_by(own, caller)
    was_live = bool(own.browser) and not keep_own
    was_attached = was_live and own.options.attached
    closed, busy, of_other_callers = [_short_name(own)] if was_live else [], [], []
    problems = {} if keep_own else {own: await sessions.close(own)}
    for session in _sessions_in_namespace(ctx) if all else []:
        if not _opened_by(session, caller):
            if session.kind == "named" and session.agent == ctx.authorization.agent:
                of_other_callers.append(_short_name(session))
            continue
        if session.helm or session.calls or ctx.core.helm.is_paused(session):
            busy.append(_short_name(session))
        else:
            async with session.turn:
                problems[session] = await sessions.close(session)
            closed.append(_short_name(session))
            session.ownership.note_use(session.name, session.agent, caller, closed=True)
    text = f"Closed {', '.join(closed)}." if closed else "No browser was open."
    outcome = Outcome({"closed": True, "sessions": closed, "busy": busy}, text)
    if was_attached:
        outcome.text += " The attached browser runs on, with the tabs that were its own."
    if busy:
        outcome.text += f" Left open, because they are in use or paused: {', '.join(busy)}."
    if of_other_callers:
        outcome.text += (
            f" Left open, because another caller opened them: {', '.join(of_other_callers)}."
        )
    if own.kind == "implicit":
        outcome.details["managedSessionOutcome"] = {
            "status": "closed",
            "succeeded": True,
            "activeBefore": was_live,
            "activeAfter": False,
            "previousSessionName": own.name,
            "currentSessionName": None,
        }
    if unsaved := [f"{_short_name(s)}: {problem}" for s, problem in problems.items() if problem]:
        message = "\n".join([outcome.text, *unsaved])
        raise Failure(Category.CLEANUP_FAILED, message, data=outcome.data, details=outcome.details)
    return outcome


@verb("session", None, "Name the session that this call would use.", requires=Requires.NOTHING)
async def current(ctx: StepContext) -> Outcome:
    name = _short_name(ctx.session)
    return Outcome({"session": name}, name)


@verb("session list", None, "List the open sessions.", requires=Requires.NOTHING, repeatable=True)
async def list_sessions(ctx: StepContext) -> Outcome:
    live = {_short_name(session): session for session in _sessions_in_namespace(ctx)}
    lines = [
        f"{name} ({', '.join(filter(None, (session.kind, session.agent, session.place)))})"
        for name, session in live.items()
    ]
    places = {name: session.place for name, session in live.items() if session.place}
    data = {"sessions": list(live)} | ({"places": places} if places else {})
    return Outcome(data, "\n".join(lines) or "No sessions are open.")


@verb(
    "session id",
    None,
    "Give a session name that is stable for a folder.",
    Flag(
        "--scope",
        "worktree (the default), git-root or cwd.",
        arg_types.choice("worktree", "git-root", "cwd"),
        "SCOPE",
    ),
    Flag("--prefix", "Begin the name with this.", arg_types.NAME, "TEXT"),
    requires=Requires.NOTHING,
)
async def session_id(ctx: StepContext, scope: str | None, prefix: str | None) -> Outcome:
    folders = [] if scope == "cwd" else [ctx.folder, *ctx.folder.parents]
    root = next((folder for folder in folders if (folder / ".git").exists()), ctx.folder)
    if scope == "git-root":
        root = _main_checkout(root)
    digest = hashlib.sha256(os.fsencode(root)).hexdigest()[:12]
    name = f"{prefix}-{digest}" if prefix else digest
    data = {"session": name, "hash": digest, "path": str(root), "scope": scope or "worktree"}
    return Outcome(data, name)


def _main_checkout(root: Path) -> Path:
    """Returns the main checkout of a linked git worktree, or else `root` itself.

    A linked worktree's `.git` is a file that says `gitdir: MAIN/.git/worktrees/NAME`.
    """
    link = root / ".git"
    text = link.read_text(errors="replace") if link.is_file() else ""
    match = re.fullmatch(r"gitdir: (.+)/\.git/worktrees/.+", text.strip())
    return (root / match[1]).resolve() if match else root


@verb(
    "session info",
    None,
    "Describe the session, its browser and the hub, without queueing behind other calls.",
    requires=Requires.NOTHING,
    repeatable=True,
    reveals_session=True,
)
async def info(ctx: StepContext) -> Outcome:
    session, browser = ctx.session, ctx.session.browser
    visible = session.visible_to(Viewer.AGENT)
    tabs = [
        {"tabId": tab.id, "active": tab is session.tab} | ctx.tab_summary(tab)
        for tab in (browser.tabs if browser and visible else [])
    ]
    status = {"alive": bool(browser), "pid": browser and browser.pid, "lost": session.lost}
    profile = session.options.profile and str(session.options.profile)
    unnamed = "the browser's own" if session.options.attached else "temporary"
    data = {
        "session": _short_name(session),
        "namespace": namespace_of(session).rstrip("/") or None,
        "active": bool(browser),
        "hub": {"pid": os.getpid(), "version": __version__},
        "browser": status | {"headed": session.options.headed},
        "place": session.place,
        "profile": profile,
        "owner": {"agent": session.agent, "kind": session.kind},
        "helm": "operator" if session.helm else "agent",
        "tabs": tabs if visible else None,
    }
    lines = [
        f"Session {session.name}: {session.kind}, owned by {session.agent}",
        f"Hub: version {__version__}, pid {os.getpid()}",
        f"Browser: running, {session.place or f'pid {browser.pid}'}"
        if browser
        else f"Browser: {session.lost or 'none'}",
        f"Profile: {profile or unnamed}",
        *([] if visible else ["The operator has the helm, so the tabs are not shown."]),
        *(f"Tab {tab['tabId']}: {tab['url']}" for tab in tabs),
    ]
    return Outcome(data, "\n".join(lines), from_page=True)
