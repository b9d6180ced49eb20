"""Fixtures for the console's tests."""

from contextlib import AsyncExitStack
from types import SimpleNamespace

import pytest

from pilothouse.base.home import Home
from pilothouse_tui.app import Console
from tests.console.fixed_hub import FixedLink
from tests.harness.console import ConsoleDriver


def pytest_configure(config):
    # `pytest_plugins` is allowed in test modules, but in no conftest.py below the root.
    config.pluginmanager.import_plugin("tests.console.fixtures")


@pytest.fixture
async def show(monkeypatch, tmp_path):
    """Give a function that opens a console on these requests. Its `link` is the fixed hub."""
    async with AsyncExitStack() as stack:

        async def open_one(*requests, size=(80, 24), read_only=False, **state):
            link = FixedLink(requests=requests, **state)
            monkeypatch.setattr("pilothouse_tui.shell.hub_client.open_link", link.open)
            app = Console(Home(tmp_path), read_only=read_only)
            console = ConsoleDriver(app, SimpleNamespace(hub=None), SimpleNamespace(page=None))
            console.link = link
            await stack.enter_async_context(console.running(size))
            return console

        yield open_one
