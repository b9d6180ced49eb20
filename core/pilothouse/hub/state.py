"""The hub's state as a console sees it, redacted."""

import json
import os
from dataclasses import asdict
from functools import lru_cache

from pilothouse.base.text import encodable, shorten
from pilothouse.browser.logs import ConsoleEntry
from pilothouse.browser.tab import Tab
from pilothouse.features.recording.model import Recording
from pilothouse.features.tasks.task import Task
from pilothouse.features.watching.session import WatchedSession
from pilothouse.pipeline.core import Core
from pilothouse.protocol import events, state
from pilothouse.sessions.helm import through_link
from pilothouse.sessions.session import Session

_LINES = 300
_RECORDINGS = 100  # the latest, beside all whose frames are not a file yet
_TASKS = 50  # the latest, beside all that have not ended
_RESULT_CHARACTERS = 4000


def topics(core: Core) -> list[events.Event]:
    helm = core.helm
    waiting = {request.info.session for request in core.requests.pending.values()}
    sessions = [
        _session(core, session, session.name in waiting)
        for session in core.sessions.all.values()
        if session.name in waiting or _is_in_use(core, session)
    ]
    sessions += map(_watched, core.watched.sessions.values())
    return [
        events.Controls(
            preset=core.config.settings.policy.preset,
            config_problem=core.config.problem,
            problems=core.problems,
            all_paused=helm.pauses.everyone,
            paused_agents=sorted(helm.pauses.agents),
            paused_sessions=sorted(helm.pauses.sessions.intersection(s.name for s in sessions)),
            grants=list(core.grants.all),
            remotes=remotes(core),
            queued=core.sessions.pool.remotes.waiting,
        ),
        events.Sessions(sessions=sessions),
        events.Requests(requests=[request.info for request in core.requests.pending.values()]),
        events.RecordingList(recordings=_recordings(list(core.recordings.all.values()))),
        events.TaskList(
            tasks=_tasks(list(core.tasks.all.values())),
            model=core.config.settings.tasks.model,
        ),
    ]


def _is_in_use(core: Core, session: Session) -> bool:
    """Even with no browser yet, there may be a call to cancel or an agent to resume."""
    held = session.name in core.helm.pauses.sessions or (
        session.calls and core.helm.is_paused(session)
    )
    working = session.steps or (session.calls and session.kind == "script")
    return bool(session.browser or session.died or working or held or core.tasks.within(session))


def _session(core: Core, session: Session, waiting: bool) -> state.SessionInfo:
    task = core.tasks.within(session)
    resting = task and task.status == "paused"
    conditions: dict[state.SessionState, object] = {
        "lost": session.died,
        "helm": session.helm,
        "needs-you": waiting,
        "paused": core.helm.is_paused(session) or (resting and not session.steps),
        "working": session.calls,
        "idle": True,
    }
    links, idle_deadline = core.links, core.managed.idle_deadline(session)
    return state.SessionInfo(
        name=session.name,
        agent=session.agent,
        kind=session.kind,
        state=next(name for name, holds in conditions.items() if holds),
        tabs=[tab_info(session, t) for t in (session.browser.tabs if session.browser else [])],
        helm=session.helm,
        take_over=session.take_over.info if session.take_over else None,
        helm_via_link=through_link(session.helm),
        running=_running(session, task),
        expires_at=core.managed.expires_at(session),
        # It is worked out from two clocks, and their jitter must not pass for a change.
        idle_deadline=idle_deadline and int(idle_deadline),
        cdp_clients=links.connected(session, "cdp"),
        viewers=links.connected(session, "live") + links.connected(session, "view"),
        place=place_of(core, session),
    )


def _watched(session: WatchedSession) -> state.SessionInfo:
    return state.SessionInfo(
        name=session.name,
        agent=session.agent,
        kind=session.kind,
        state="helm" if session.helm else "watched",
        tabs=[tab_info(session, t) for t in (session.browser.tabs if session.browser else [])],
        helm=session.helm,
        take_over=session.take_over.info if session.take_over else None,
        place=session.place,
        unseen=session.unseen,
    )


def place_of(core: Core, session: Session) -> str | None:
    return "Electron app" if core.launches.serves(session.options.cdp) else session.place


def remotes(core: Core) -> list[state.RemoteInfo]:
    return [state.RemoteInfo(**asdict(each)) for each in core.sessions.pool.remotes.status()]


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


def healing(core: Core, name: str | None) -> state.Healing:
    core.contracts.refresh()
    session = core.sessions.all.get(name or "")
    return state.Healing(
        metrics=core.intents.metrics(),
        contract_problems=list(map(encodable, core.contracts.problems)),
        steps=[state.ResolutionStep(**step) for step in (session.trace.steps() if session else [])],
    )


def inspection(session: Session) -> state.Inspection:
    def lines(source: list[ConsoleEntry]) -> list[state.ConsoleLine]:
        return [
            state.ConsoleLine(at=line.at, level=line.level, text=_shown(session, line.text))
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
