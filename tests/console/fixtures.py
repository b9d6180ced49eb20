"""Fixtures that open a console on a real hub.

A test module outside this folder gets them with `pytest_plugins = ["tests.console.fixtures"]`.
Importing them instead would start another hub for that module.
"""

import itertools
import os
import sqlite3
from contextlib import AsyncExitStack, closing

import pytest

from pilothouse.protocol import orders
from pilothouse_tui.app import Console
from tests.harness.console import ConsoleDriver
from tests.harness.hub import Hub
from tests.harness.operator import operating
from tests.harness.waiting import eventually

_numbers = itertools.count(1)


@pytest.fixture(scope="session")
def _kept_hub(tmp_path_factory):
    hub = Hub(tmp_path_factory.mktemp("home"))
    yield hub
    hub.stop()


@pytest.fixture
def empty_hub(_kept_hub):
    """Give a supervised hub that shows nothing of earlier tests. Emptying beats restarting."""
    _kept_hub.configure("")
    yield _kept_hub.start()
    with operating(_kept_hub.home) as person:
        for request in person.requests:
            person.send(orders.Deny(request=request.id))
        for session in person.latest["sessions"].sessions:
            person.send(orders.CloseSession(session=session.name))
        for grant in person.latest["controls"].grants:
            person.send(orders.RevokeGrant(grant=grant.id))
        person.send(orders.Pause(agent=None, paused=False))
        eventually(lambda: not person.latest["sessions"].sessions)
    with closing(sqlite3.connect(_kept_hub.home.database)) as database, database:
        database.execute("DELETE FROM journal")


@pytest.fixture
def console_agent(empty_hub):
    """Give an agent with a new name, so that the hub remembers no denial for it."""
    return empty_hub.agent(f"agent-{next(_numbers)}", "main")


@pytest.fixture
async def open_console(console_agent, site):
    """Give a function that opens a console of some size on the hub."""
    async with AsyncExitStack() as consoles:

        async def open_one(size=(120, 40), *, read_only=False, away_summary=False):
            app = Console(console_agent.hub.home, read_only=read_only)
            console = ConsoleDriver(app, console_agent, site)
            await consoles.enter_async_context(console.running(size, away_summary=away_summary))
            return console

        yield open_one


@pytest.fixture
async def console(open_console):
    return await open_console()


@pytest.fixture
def last_opened(tmp_path, monkeypatch):
    """Replace the desktop's opener, and give the file in which it writes what was opened."""
    opened = tmp_path / "opened"
    for name in ("xdg-open", "open"):
        (tmp_path / name).write_text(f'#!/bin/sh\necho "$1" > "{opened}"\n')
        (tmp_path / name).chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}{os.pathsep}{os.environ['PATH']}")
    return opened
