"""Ties a launch to its session, so that neither outlasts the other."""

from typing import Any

from pilothouse.base.concurrency import spawn
from pilothouse.base.text import iso_time
from pilothouse.browser.options import LaunchOptions
from pilothouse.features.electron.launch import Launch
from pilothouse.pipeline.core import Harbour
from pilothouse.sessions.session import Session


def session_of(harbour: Harbour, launch: Launch) -> Session | None:
    """None once the session has gone on to another browser, or to none."""
    session = harbour.fleet.sessions.get(launch.session)
    return (
        session if session and launch.endpoint and session.options.cdp == launch.endpoint else None
    )


async def detach(harbour: Harbour, launch: Launch) -> None:
    """Also from a port that has died, which some other program may get next."""
    if session := session_of(harbour, launch):
        await harbour.fleet.close(session, f"{launch.app.name} ({launch.id}) has ended.")


def tie(harbour: Harbour, launch: Launch, session: Session) -> None:
    """For a session that has just attached to the launch."""
    browsing, pool = session.browsing, harbour.fleet.pool
    assert browsing

    async def before_close() -> None:
        # Otherwise an implicit session would be kept for later, to attach to the same port.
        if session.browsing is browsing:
            session.detach_browser(None)
            session.options = LaunchOptions()
            session.notify(f"{launch.app.name} ({launch.id}) was ended with this session.")
            await pool.close(browsing)
            await launch.end()

    async def follow() -> None:
        await harbour.beacon.until(lambda: launch.ended or not pool.is_alive(browsing))
        await launch.end()
        async with session.turn:
            await detach(harbour, launch)

    session.closers.append(before_close)
    spawn(follow())


def facts_of(launch: Launch) -> dict[str, Any]:
    return {
        "launchId": launch.id,
        "sessionName": launch.session.rpartition("/")[2],
        "appName": launch.app.name,
        "executablePath": launch.app.executable,
        "userDataDir": str(launch.profile),
        "startedAt": iso_time(launch.started_at),
        "state": "cleaned" if launch.clean else "cleanup-failed" if launch.ended else "running",
    }
