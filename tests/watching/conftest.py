import tempfile
from contextlib import contextmanager

import pytest

from tests.harness.agent_browser import AgentBrowser
from tests.harness.hub import OPEN
from tests.harness.waiting import eventually

NAME = "watched:default"


@contextmanager
def _running():
    # Not under pytest's folder, whose path is too long for a socket's.
    with tempfile.TemporaryDirectory(prefix="ab-", dir="/tmp", ignore_cleanup_errors=True) as root:
        theirs = AgentBrowser(root)
        try:
            yield theirs
        finally:
            theirs.kill_all()


def watching(theirs, *more):
    folders = ", ".join(f'"{each.folder}"' for each in (theirs, *more))
    return f"{OPEN}[watching]\nfolders = [{folders}]\n"


def watched(operator):
    return [each.name for each in operator.latest["sessions"].sessions if not each.gated]


def tabs(operator, name=NAME):
    """Their titles, with a mark on the active one."""
    session = operator.session(name)
    return [
        f">{tab.title}" if tab.active else tab.title for tab in (session.tabs if session else [])
    ]


def shows(operator, *titles, name=NAME):
    eventually(lambda: tabs(operator, name) == list(titles))


@pytest.fixture
def agent_browser():
    """Gives a context manager for one agent-browser, and marks the test as needing it."""
    return _running


@pytest.fixture
def theirs(hub, agent_browser):
    """agent-browser, in a folder that the shared hub watches and that does not exist yet."""
    with agent_browser() as running:
        hub.configure(watching(running))
        yield running
        hub.configure(OPEN)


@pytest.fixture
def titled(site):
    return lambda title, html="": site.page(f"<!doctype html><title>{title}</title>{html}")
