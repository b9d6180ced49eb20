"""A hub that is running, but is of no use to this client."""

import json
import subprocess
import sys

import pytest

from pilothouse import __version__
from pilothouse.sdk import Client
from tests.harness.processes import assert_ended

OLDER = [
    sys.executable,
    "-c",
    "import pilothouse; pilothouse.__version__ = '0.0.1'; import pilothouse.__main__",
]


def test_a_hub_of_another_version(testbed, site):
    hub, url = testbed.hub, site.page("<title>Old</title>")

    def older(*args):
        return subprocess.check_output([*OLDER, *args], env=hub.env, text=True)

    with hub.in_foreground([*OLDER, "serve"]):
        older("open", url)
        both = f"the hub is version 0.0.1, and this client is {__version__}"
        refused = hub.cli("--json", "open", url)
        assert refused.returncode == 1 and both in json.loads(refused.stdout)["error"]
        with Client(home=hub.home.root).sync() as client:
            result = client.call({"args": ["open", url]})
            assert result.category == "upstream-error" and both in result.error
            assert len(site.hits_on(url)) == 1 and older("get", "title") == "Old\n"
            testbed.processes()
            assert "Stopped" in hub.cli("stop").stdout
            client.run("session", "list")


def test_a_frozen_hub(testbed):
    testbed.show("Hello")
    hub, family = testbed.hub_process, testbed.processes()
    hub.suspend()
    with pytest.MonkeyPatch.context() as patch:
        for module in ("hub_process", "agent_connection"):
            patch.setattr(f"pilothouse.protocol.client.{module}.SILENCE_SECONDS", 0.3)
        testbed.agent.attempt("get", "url").failed("timeout", "pilothouse stop")
        with Client(home=testbed.hub.home.root).sync() as client:
            assert client.call({"args": ["get", "url"]}).category == "timeout"
    assert "Stopped" in testbed.hub.cli("stop").stdout
    assert_ended(family)
