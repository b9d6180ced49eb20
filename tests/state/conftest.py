import json

import pytest


@pytest.fixture
def assert_unseen(hub):
    def assert_unseen(secret, *shown):
        assert secret not in json.dumps([*shown, hub.journal()], default=str)

    return assert_unseen
