"""The hub's state as a console sees it, redacted."""

import json
import os
from dataclasses import asdict
from functools import lru_cache

from pilothouse.base.text import encodable, shorten
from pilothouse.browser.logs import Line
from pilothouse.browser.tab import Tab
from pilothouse.features.recording.model import Recording
from pilothouse.features.tasks.task import Task
from pilothouse.features.watching.session import WatchedSession
from pilothouse.pipeline.core import Harbour
from pilothouse.protocol import events, state
from pilothouse.sessions.helm import through_link
from pilothouse.sessions.session import Session

_LINES = 300
_RECORDINGS = 100  # the latest, beside all whose frames are not a file yet
_TASKS = 50  # the latest, beside all that have not ended
_RESULT_CHARACTERS = 4000


def topics(harbour: Harbour) -> list[events.Event]:
    helm = harbour.helm
    waiting = {ticket.info.session for ticket in harbour.tickets.pending.values()}
    sessions = [
        _session(harbour, session, session.name in waiting)
        for session in harbour.fleet.sessions.values()
        if session.name in waiting or _is_in_use(harbour, session)
    ]
    sessions += map(_watched, harbour.watched.sessions.values())
    return [
        events.Controls(
            preset=harbour.config.settings.policy.preset,
            config_problem=harbour.config.problem,
            problems=harbour.problems,
            all_paused=helm.pauses.everyone,
            paused_agents=sorted(helm.pauses.agents),
            paused_sessions=sorted(helm.pauses.sessions.intersection(s.name for s in sessions)),
            grants=list(harbour.grants.all),
            remotes=remotes(harbour),
            queued=harbour.fleet.pool.remotes.waiting,
        ),
        events.Sessions(sessions=sessions),
        events.Requests(requests=[ticket.info for ticket in harbour.tickets.pending.values()]),
        events.Recordings(recordings=_recordings(list(harbour.recordings.all.values()))),
        events.Tasks(
            tasks=_tasks(list(harbour.tasks.all.values())),
            model=harbour.config.settings.tasks.model,
        ),
    ]


def _is_in_use(harbour: Harbour, session: Session) -> bool:
    """Even with no browser yet, there may be a call to cancel or an agent to resume."""
    held = session.name in harbour.helm.pauses.sessions or (
        session.calls and harbour.helm.is_paused(session)
    )
    working = session.steps or (session.calls and session.kind == "script")
    return bool(
        session.browsing or session.died or working or held or harbour.tasks.within(session)
    )


def _session(harbour: Harbour, session: Session, waiting: bool) -> state.SessionInfo:
    task = harbour.tasks.within(session)
    resting = task and task.status == "paused"
    conditions: dict[state.SessionState, object] = {
        "lost": session.died,
        "helm": session.helm,
        "needs-you": waiting,
        "paused": harbour.helm.is_paused(session) or (resting and not session.steps),
        "working": session.calls,
        "idle": True,
    }
    links, idle_deadline = harbour.links, harbour.managed.idle_deadline(session)
    return state.SessionInfo(
        name=session.name,
        agent=session.agent,
        kind=session.kind,
        state=next(name for name, holds in conditions.items() if holds),
        tabs=[tab_info(session, t) for t in (session.browsing.tabs if session.browsing else [])],
        helm=session.helm,
        take_over=session.take_over.info if session.take_over else None,
        helm_via_link=through_link(session.helm),
        running=_running(session, task),
        expires_at=harbour.managed.expires_at(session),
        # It is worked out from two clocks, and their jitter must not pass for a change.
        idle_deadline=idle_deadline and int(idle_deadline),
        cdp_clients=links.connected(session, "cdp"),
        viewers=links.connected(session, "live") + links.connected(session, "view"),
        place=place_of(harbour, session),
    )


def _watched(session: WatchedSession) -> state.SessionInfo:
    return state.SessionInfo(
        name=session.name,
        agent=session.agent,
        kind=session.kind,
        state="helm" if session.helm else "watched",
        tabs=[tab_info(session, t) for t in (session.browsing.tabs if session.browsing else [])],
        helm=session.helm,
        take_over=session.take_over.info if session.take_over else None,
        place=session.place,
        unseen=session.unseen,
    )


def place_of(harbour: Harbour, session: Session) -> str | None:
    return "Electron app" if harbour.launches.serves(session.options.cdp) else session.place


def remotes(harbour: Harbour) -> list[state.RemoteInfo]:
    return [state.RemoteInfo(**asdict(each)) for each in harbour.fleet.pool.remotes.status()]


def _running(session: Session, task: Task | None) -> str | None:
    """A task has a row of its own, so its latest call is shown and not the task again."""
    calls = [call for call in session.calls if not (task and call.summary.startswith(task.id))]
    return shorten(calls[-1 if task else 0].summary, 200) if calls else None


def _tasks(tasks: list[Task]) -> list[state.TaskInfo]:
    unended = [each for each in tasks[:-_TASKS] if each.run]
    return [
        state.TaskInfo(
            id=each.id,
            session=each.record.session,
            agent=each.record.starter,
            model=each.record.model,
            instructions=each.record.instructions,
            status=each.status,
            steps=each.record.steps,
            max_steps=each.record.max_steps,
            created_at=each.record.created_at,
            paused_by=list(each.pausers),
            result=_result(each) if each.status == "completed" else None,
            error=each.record.problem.message if each.record.problem else None,
        )
        for each in unended + tasks[-_TASKS:]
    ]


@lru_cache(2 * _TASKS)
def _result(task: Task) -> str:
    result = task.record.result
    text = result if isinstance(result, str) else json.dumps(result, ensure_ascii=False)
    return shorten(text, _RESULT_CHARACTERS)


def _recordings(recordings: list[Recording]) -> list[state.RecordingInfo]:
    unwritten = [each for each in recordings[:-_RECORDINGS] if each.spooled]
    return [
        state.RecordingInfo(
            id=each.id,
            session=each.session,
            agent=each.agent,
            path=encodable(each.path),
            state=each.state,
            started_at=each.started_at,
            elapsed=each.elapsed,
            frames=each.frames,
            size=each.size,
            progress=each.progress,
            paused_by=each.paused_by,
            ended_by=each.ended_by,
            cut_short=each.cut_short,
            error=each.error and encodable(each.error),
            retryable=each.state == "failed" and each.spooled,
            withheld=each.video.veiled_seconds if each.video else 0,
        )
        for each in unwritten + recordings[-_RECORDINGS:]
    ]


def tab_info(session: Session, tab: Tab) -> state.TabInfo:
    dialog = None
    if tab.dialog:
        dialog = state.DialogInfo(
            kind=tab.dialog.type,
            message=_shown(session, tab.dialog.message),
            default_text=_shown(session, tab.dialog.default_value),
        )
    return state.TabInfo(
        id=tab.id,
        title=_shown(session, tab.title),
        url=_shown(session, tab.page.url),
        active=tab is session.tab,
        label=tab.label,
        dialog=dialog,
    )


def _shown(session: Session, text: str, limit: int = 2000) -> str:
    # Cut wide first, so that a huge title costs little and the last cut splits no secret.
    return shorten(session.redactor.text(text[: limit * 5]), limit)


def healing(harbour: Harbour, name: str | None) -> state.Healing:
    harbour.contracts.refresh()
    session = harbour.fleet.sessions.get(name or "")
    return state.Healing(
        metrics=harbour.intents.metrics(),
        contract_problems=list(map(encodable, harbour.contracts.problems)),
        steps=[state.ResolutionStep(**step) for step in (session.trace.steps() if session else [])],
    )


def inspection(session: Session) -> state.Inspection:
    def lines(source: list[Line]) -> list[state.ConsoleLine]:
        return [
            state.ConsoleLine(at=line.at, level=line.level, text=_shown(session, line.text))
            for line in source[-_LINES:]
        ]

    logs = session.browsing.logs if session.browsing else None
    return state.Inspection(
        snapshot=shorten(session.redactor.text(session.last_snapshot, from_page=True), 200_000),
        console=lines(list(logs.console) if logs else []),
        errors=lines(list(logs.errors) if logs else []),
        requests=[
            state.NetworkLine(
                at=each.at,
                method=each.request.method,
                url=_shown(session, each.request.url),
                resource_type=each.request.resource_type,
                status=each.status,
                failure=each.failure,
            )
            for each in (list(logs.exchanges)[-_LINES:] if logs else [])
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
