"""`doctor` and `install`, for the command line and for agents alike. Both block."""

import os
import platform
import sqlite3
import stat
from collections.abc import Callable, Mapping
from contextlib import closing
from pathlib import Path
from typing import Any

from pydantic.alias_generators import to_camel

from pilothouse import __version__
from pilothouse.browser import installer
from pilothouse.browser.executable import find_browser
from pilothouse.client import agent
from pilothouse.config.reader import ConfigProblem, parse, read_text
from pilothouse.config.settings import Settings
from pilothouse.failures import Failure, invalid, refused
from pilothouse.healing import cache
from pilothouse.healing.contracts import Contracts
from pilothouse.home import Home
from pilothouse.storage.database import IN_MEMORY, Database, DatabaseTooNew, ReadOnlyDatabase

Check = Callable[[Home], str]  # says what it found, or raises a Failure


def install(home: Home, say: Callable[[str], None]) -> tuple[dict[str, Any], str]:
    path = installer.install(_settings(home).browser.executable, say)
    return {"executable": path}, f"The browser is {path}"


def diagnose(home: Home, further: Mapping[str, Check] = {}) -> tuple[dict[str, Any], str]:
    """Raises the first failed check's category, with every check in its message and data."""
    checks, failures = [], []
    for name, check in {**_CHECKS, **further}.items():
        try:
            status, message = "pass", check(home)
        except Failure as failure:
            status, message = "fail", failure.message
            failures.append(failure)
        checks.append({"id": name, "status": status, "message": message})
    lines = [f"{each['status']}  {each['id']}: {each['message']}" for each in checks]
    heading = f"Pilothouse {__version__}, Python {platform.python_version()}, {platform.system()}"
    data, text = {"checks": checks}, "\n".join([heading, *lines])
    if failures:
        raise Failure(failures[0].category, text, data=data)
    return data, text


def cache_metrics(home: Home) -> tuple[dict[str, Any], str]:
    """From the file, so that no hub need be running."""
    path = home.intents_database
    empty = Database(IN_MEMORY, cache.MIGRATIONS)
    database = ReadOnlyDatabase(path, cache.MIGRATIONS) if os.path.exists(path) else empty
    try:
        with closing(database):
            metrics = cache.Cache(database).metrics()
    except (sqlite3.Error, DatabaseTooNew) as error:
        raise refused(f"{path} cannot be read: {error}") from None
    lines = [f"  {label:15}{value}" for label, value in metrics.rows().items()]
    data = {to_camel(key): value for key, value in metrics}
    return data, "\n".join([f"Intents in the last {metrics.days} days", *lines])


def _settings(home: Home) -> Settings:
    try:
        return parse(read_text(home.config_file), home.config_file)
    except ConfigProblem as problem:
        raise invalid(str(problem)) from None


def _config(home: Home) -> str:
    policy = _settings(home).policy
    source = home.config_file + ("" if os.path.exists(home.config_file) else " (not there yet)")
    return f"{source}; preset {policy.preset}, rules: {len(policy.rules)}"


def _contracts(home: Home) -> str:
    contracts = Contracts(Path(home.contracts_folder))
    good = contracts.refresh()
    if contracts.problems:
        raise invalid("; ".join(contracts.problems))
    return f"{len(good)} in {home.contracts_folder}"


def _privacy(home: Home) -> str:
    for path in (home.state_folder, home.run_folder, home.operator_token, home.database):
        if os.path.exists(path) and stat.S_IMODE(os.stat(path).st_mode) & 0o077:
            raise refused(f"Other users can reach {path}. Run `chmod go-rwx` on it.")
    return f"{home.state_folder} is closed to other users"


def _browser(home: Home) -> str:
    try:
        configured = _settings(home).browser.executable
    except Failure:
        configured = None  # the config's own check reports it
    return f"{installer.proven(find_browser(configured))} opens pages"


def _hub(home: Home) -> str:
    try:
        hub = agent.status(home)
    except OSError as error:
        raise refused(str(error)) from None
    if hub is None:
        return "not running; any command starts it"
    if hub["version"] != __version__:
        raise refused(f"It is version {hub['version']}. Run `pilothouse stop` to replace it.")
    if problem := hub["journalProblem"]:
        raise refused(f"It cannot write its journal ({problem}). Free some space on the disk.")
    sandbox = "" if hub["sandboxed"] else "; Chromium runs without its sandbox here"
    return f"running (pid {hub['pid']}); its log is {home.hub_log}{sandbox}"


_CHECKS = {
    "config": _config,
    "contracts": _contracts,
    "state": _privacy,
    "browser": _browser,
    "hub": _hub,
}
