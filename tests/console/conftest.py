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
    """A supervised hub that shows nothing of earlier tests. Emptying is quicker than starting."""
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
def crew(empty_hub):
    """An agent that no hub remembers having denied."""
    return empty_hub.agent(f"crew-{next(_numbers)}", "main")


@pytest.fixture
async def sit_down(crew, site):
    """Opens a console on the hub."""
    async with AsyncExitStack() as consoles:

        async def open_console(size=(120, 40)):
            console = ConsoleDriver(Console(crew.hub.home), crew, site)
            await consoles.enter_async_context(console.running(size))
            return console

        yield open_console


@pytest.fixture
async def console(sit_down):
    return await sit_down()


@pytest.fixture
def viewer(tmp_path, monkeypatch):
    """Stands in for the desktop's opener. The file that it gives names what was opened."""
    opened = tmp_path / "opened"
    for name in ("xdg-open", "open"):
        (tmp_path / name).write_text(f'#!/bin/sh\necho "$1" > "{opened}"\n')
        (tmp_path / name).chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}{os.pathsep}{os.environ['PATH']}")
    return opened
