"""Implements `pilothouse status`: what the hub is running, and where."""

from typing import Any

from pilothouse.base.home import Home
from pilothouse.protocol.client import one_call


def report(home: Home) -> tuple[object, str]:
    """Return the status as data and as text. Without a hub, it lists problems on the disk."""
    hub = one_call.status(home)
    if hub is None:
        problems = _problems_on_disk(home)
        text = "\n".join(["The hub is not running. Any command starts it.", *problems])
        return {"running": False} | ({"problems": problems} if problems else {}), text
    lines = [
        f"Hub {hub['version']} is running (pid {hub['pid']}), preset {hub['preset']}.",
        f"Consoles: {hub['consoles']}. Waiting requests: {hub['pendingRequests']}. "
        f"Browsers: {len(hub['browserPids'])}. Sessions: {len(hub['sessions'])}.",
        *map(_format_session, hub["sessions"]),
    ]
    # A hub of an earlier release may still be running, and knows none of these.
    if remotes := hub.get("remotes"):
        lines.append(f"Remotes: {len(remotes)}. Sessions queued: {hub['queuedSessions']}.")
        lines += map(_format_remote, remotes)
    if watched := hub.get("watchedSessions"):
        lines.append(f"Sessions of agent-browser, watched and not gated: {watched}.")
    if observers := hub.get("observers"):
        lines.append(f"Read-only consoles: {observers}.")
    lines += hub.get("problems", [])
    if hub["configProblem"]:
        lines.append(f"The config has a problem: {hub['configProblem']}")
    return {"running": True, **hub}, "\n".join(lines)


def _problems_on_disk(home: Home) -> list[str]:
    from pilothouse.config.loader import ConfigProblem
    from pilothouse.config.stored import current_settings
    from pilothouse.storage.inspection import stored_problems
    from pilothouse.storage.vault import Vault

    problems = stored_problems(home) + Vault(home.state_folder).problems()
    try:
        current_settings(home)
    except ConfigProblem as problem:
        problems.append(f"The config has a problem: {problem}")
    return problems


def _format_session(session: dict[str, Any]) -> str:
    facts = filter(None, (session["agent"], session.get("place")))
    return f"  {session['name']} ({', '.join(facts)})"


def _format_remote(remote: dict[str, Any]) -> str:
    capacity = (
        f"of {remote['capacity']} sessions" if remote["capacity"] else "left, not in the config"
    )
    health = f"DOWN: {remote['problem']}" if remote["health"] == "down" else remote["health"]
    return f"  {remote['name']} ({remote['address']}): {remote['load']} {capacity}, {health}"
