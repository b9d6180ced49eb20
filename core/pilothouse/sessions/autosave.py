"""Saves running sessions, at moments when that is least likely to slow a call."""

import time
from dataclasses import dataclass, field

from pilothouse.base.concurrency import spawn
from pilothouse.base.failures import Failure
from pilothouse.sessions.restore import SessionRestore, save_status_of
from pilothouse.sessions.session import Session, Viewer

_QUIET_SECONDS = 1  # since the last call
_ACTIVE_SECONDS = 60  # since the last call or change
_SOON_SECONDS = 1
_LATEST_SECONDS = 5  # for a session that is never quiet, and for one that is not active
_REST_FACTOR = 5  # so that a large state keeps the machine busy for a small part of the time
_LONGEST_REST_SECONDS = 30


@dataclass
class _Schedule:
    """Tracks when one browser's state is next saved."""

    running: bool = False
    rests_until: float = field(default_factory=time.monotonic)
    changed_at: float = 0
    failing: bool = False


def start_due_saves(restore: SessionRestore, sessions: list[Session]) -> None:
    """Starts a background save of each session that is due for one."""
    now = time.monotonic()
    for session in sessions:
        if session.browser and save_status_of(session).reader:
            schedule = session.browser.state_for(_Schedule)
            quiet = not session.steps and now - session.used_at > _QUIET_SECONDS
            active = now - max(session.used_at, schedule.changed_at) < _ACTIVE_SECONDS
            pause = _SOON_SECONDS if session.helm or (quiet and active) else _LATEST_SECONDS
            if not schedule.running and now > schedule.rests_until + pause:
                schedule.running = True
                spawn(_save(restore, session, schedule))


async def _save(restore: SessionRestore, session: Session, schedule: _Schedule) -> None:
    began = time.monotonic()
    try:
        if await restore.save_changes(session):
            schedule.changed_at = began
        schedule.failing = False
    except (Failure, OSError) as error:
        if not schedule.failing:
            session.notify(f"The session's cookies and storage are not being saved: {error}")
        # A notice is dropped during a take-over, so the next failure must give it again.
        schedule.failing = session.visible_to(Viewer.AGENT)
    finally:
        now = time.monotonic()
        schedule.rests_until = now + min((now - began) * _REST_FACTOR, _LONGEST_REST_SECONDS)
        schedule.running = False
