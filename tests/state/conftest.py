import json
import secrets

import pytest


@pytest.fixture
def secret():
    """A value that no redaction pattern would catch by its looks."""
    return f"plum{secrets.token_hex(4)}"


@pytest.fixture
def roamer(agent):
    """The same agent without a session name, so that it gets an implicit session."""
    return agent.hub.agent(agent.name)


@pytest.fixture
def assert_unseen(hub):
    def assert_unseen(secret, *shown):
        assert secret not in json.dumps([*shown, hub.journal()], default=str)

    return assert_unseen
