"""Builds the redacted view of the hub's state that consoles are sent."""

import os
from dataclasses import asdict
from typing import Any

from pilothouse.base.text import encodable, shorten
from pilothouse.browser.logs import ConsoleEntry
from pilothouse.pipeline.core import Core
from pilothouse.protocol import events, state
from pilothouse.sessions.helm import through_link
from pilothouse.sessions.session import Session, Viewer
from pilothouse.sessions.tab_views import masked_excerpt, tab_info

HIDDEN = "A person has the helm. Observers see the page again afterwards."
_LINES = 300


def state_events(core: Core, viewer: Viewer) -> list[events.Event]:
    """Returns one event for each part of the state, as far as the viewer may see it."""
    helm = core.helm
    waiting = {request.info.session for request in core.requests.pending.values()}
    sessions = [
        _session(core, session, viewer, session.name in waiting)
        for session in core.sessions.all.values()
        if session.name in waiting or _is_in_use(core, session)
    ]
    sessions += [
        _session(core, session, viewer, False) for session in core.watched_sessions.values()
    ]
    return [
        events.Controls(
            preset=core.config.settings.policy.preset,
            config_problem=core.config.problem,
            problems=core.problems,
            all_paused=helm.pauses.everyone,
            paused_agents=sorted(helm.pauses.agents),
            paused_sessions=sorted(helm.pauses.sessions.intersection(s.name for s in sessions)),
            grants=list(core.grants.all),
            rules=_rules(core),
            remotes=remotes(core),
            queued=core.sessions.pool.remotes.waiting,
        ),
        events.Sessions(sessions=sessions),
        events.Requests(
            requests=[each.info for each in core.requests.pending.values()],
            unmarked=[id for id, each in core.requests.pending.items() if each.has_lost_mark],
        ),
        *(event for feature in core.features for event in feature.state()),
    ]


def _rules(core: Core) -> list[state.RuleInfo]:
    return [
        state.RuleInfo(
            number=number,
            decision=rule.decision,
            effect=rule.effect,
            origin=str(rule.origin) if rule.origin else None,
            agent=rule.agent,
            session=rule.session,
        )
        for number, rule in enumerate(core.config.settings.policy.rules, 1)
    ]


def _is_in_use(core: Core, session: Session) -> bool:
    """Whether consoles list the session.

    One with no browser may have a call to cancel or resume.
    """
    held = session.name in core.helm.pauses.sessions or (
        session.calls and core.helm.is_paused(session)
    )
    working = session.steps or (session.calls and session.kind == "script")
    return bool(session.browser or session.died or working or held or session.task)


def _session(core: Core, session: Session, viewer: Viewer, waiting: bool) -> state.SessionInfo:
    task_paused = session.task and session.task.is_paused() and not session.steps
    conditions: dict[state.SessionState, object] = {
        "lost": session.died,
        "helm": session.helm,
        "watched": session.kind == "watched",
        "needs-you": waiting,
        "paused": core.helm.is_paused(session) or task_paused,
        "working": session.calls,
        "idle": True,
    }
    # Titles, addresses and dialogs would tell what the person at the helm is doing.
    visible = session.visible_to(viewer)
    tabs = session.browser.tabs if session.browser and visible else []
    return state.SessionInfo(
        name=session.name,
        agent=session.agent,
        kind=session.kind,
        folder=encodable(session.folder),
        goal=session.goal,
        note=core.notes.latest(session),
        state=next(name for name, holds in conditions.items() if holds),
        tabs=[tab_info(session, t) for t in tabs],
        helm=session.helm,
        take_over=session.take_over.info if session.take_over and visible else None,
        helm_via_link=through_link(session.helm),
        running=_running(session),
        cdp_clients=session.link_clients["cdp"],
        viewers=session.link_clients["live"] + session.link_clients["view"],
        unseen=session.unseen if visible else HIDDEN,
        **session_details(core, session),
    )


def session_details(core: Core, session: Session) -> dict[str, Any]:
    """Returns the session's `place`, and the fields of `SessionInfo` that features add."""
    details: dict[str, Any] = {"place": session.place}
    for feature in core.features:
        details |= feature.describe_session(session)
    return details


def remotes(core: Core) -> list[state.RemoteInfo]:
    return [state.RemoteInfo(**asdict(each)) for each in core.sessions.pool.remotes.status()]


def _running(session: Session) -> str | None:
    """Returns the summary of the session's running call.

    A task has a row of its own, so its latest call is shown and not the task again.
    """
    task = session.task
    calls = [call for call in session.calls if not (task and call is task.own_call)]
    return shorten(calls[-1 if task else 0].summary, 200) if calls else None


def inspection(session: Session) -> state.Inspection:
    """Returns the session's last snapshot, logs, requests and files, for the inspector."""

    def lines(source: list[ConsoleEntry]) -> list[state.ConsoleLine]:
        return [
            state.ConsoleLine(at=line.at, level=line.level, text=masked_excerpt(session, line.text))
            for line in source[-_LINES:]
        ]

    logs = session.browser.logs if session.browser else None
    return state.Inspection(
        snapshot=shorten(session.redactor.text(session.last_snapshot, from_page=True), 200_000),
        console=lines(list(logs.console) if logs else []),
        errors=lines(list(logs.errors) if logs else []),
        requests=[
            state.NetworkLine(
                at=each.at,
                method=each.request.method,
                url=masked_excerpt(session, each.request.url),
                resource_type=each.request.resource_type,
                status=each.status,
                failure=each.failure,
            )
            for each in (list(logs.network)[-_LINES:] if logs else [])
        ],
        artifacts=[
            state.ArtifactLine(
                at=each["createdAtMs"] / 1000,
                kind=each["kind"],
                path=each["path"],
                size=os.path.getsize(each["path"]) if os.path.exists(each["path"]) else None,
            )
            for each in session.artifacts
        ],
    )
