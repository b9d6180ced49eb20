"""Binds a launch to its session, so that neither outlasts the other."""

from typing import Any

from pilothouse.base.concurrency import spawn
from pilothouse.base.text import iso_time
from pilothouse.browser.options import LaunchOptions
from pilothouse.features.electron.launch import Launch
from pilothouse.pipeline.core import Core
from pilothouse.sessions.session import Session


def session_of(core: Core, launch: Launch) -> Session | None:
    """Returns the launch's session, or None if that has since left the app."""
    session = core.sessions.all.get(launch.session)
    return (
        session if session and launch.endpoint and session.options.cdp == launch.endpoint else None
    )


async def detach(core: Core, launch: Launch) -> None:
    """Closes the launch's session, even if its port is dead: another program may get that next."""
    if session := session_of(core, launch):
        await core.sessions.close(session, f"{launch.app.name} ({launch.id}) has ended.")


def bind_session(core: Core, launch: Launch, session: Session) -> None:
    """Makes a session that has just attached to an app end with it, and the other way round."""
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


def launch_data(launch: Launch) -> dict[str, Any]:
    """Describes a launch for a reply's `data`."""
    return {
        "launchId": launch.id,
        "sessionName": launch.session.rpartition("/")[2],
        "appName": launch.app.name,
        "executablePath": launch.app.executable,
        "userDataDir": str(launch.profile),
        "startedAt": iso_time(launch.started_at),
        "state": "cleaned" if launch.clean else "cleanup-failed" if launch.ended else "running",
    }
