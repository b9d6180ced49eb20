"""Ties a launch to its session, so that neither outlasts the other."""

from typing import Any

from pilothouse.base.concurrency import spawn
from pilothouse.base.text import iso_time
from pilothouse.browser.options import LaunchOptions
from pilothouse.features.electron.launch import Launch
from pilothouse.pipeline.core import Core
from pilothouse.sessions.session import Session


def session_of(core: Core, launch: Launch) -> Session | None:
    """None once the session has gone on to another browser, or to none."""
    session = core.sessions.all.get(launch.session)
    return (
        session if session and launch.endpoint and session.options.cdp == launch.endpoint else None
    )


async def detach(core: Core, launch: Launch) -> None:
    """Also from a port that has died, which some other program may get next."""
    if session := session_of(core, launch):
        await core.sessions.close(session, f"{launch.app.name} ({launch.id}) has ended.")


def tie(core: Core, launch: Launch, session: Session) -> None:
    """For a session that has just attached to the launch."""
    browser, pool = session.browser, core.sessions.pool
    assert browser

    async def before_close() -> None:
        # Otherwise an implicit session would be kept for later, to attach to the same port.
        if session.browser is browser:
            session.detach_browser(None)
            session.options = LaunchOptions()
            session.notify(f"{launch.app.name} ({launch.id}) was ended with this session.")
            await pool.close(browser)
            await launch.end()

    async def follow() -> None:
        await core.changes.wait_until(lambda: launch.ended or not pool.is_alive(browser))
        await launch.end()
        async with session.turn:
            await detach(core, launch)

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
