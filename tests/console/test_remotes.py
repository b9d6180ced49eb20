"""Where each session's browser is, and the remotes' health, in the console and in `status`."""

import asyncio
import json

from tests.harness.external_browsers import Chromium, idle_port
from tests.harness.hub import OPEN


def remote(name, url):
    return f'[[browser.remotes]]\nname = "{name}"\nurl = "{url}"\nkind = "cdp"\n'


async def test_places_and_remotes_are_shown(open_console, tmp_path):
    console, chromium = await open_console((80, 24)), Chromium(tmp_path / "profile")
    try:
        with idle_port(listening=False) as port:
            dead = remote("dead", f"ws://127.0.0.1:{port}/?token=hunter2")
            console.hub.configure(OPEN + dead + remote("far", chromium.url))
            await console.sees("○ dead untried 0/1", "○ far untried 0/1")
            await console.open("<title>Far</title>")
            await console.sees("↗ remote far", "✕ dead down (", "● far up 1/1")

            status = (await asyncio.to_thread(console.hub.cli, "status")).stdout
            assert f"main ({console.agent.name}, remote far)" in status
            assert f"far (127.0.0.1:{chromium.port}): 1 of 1 sessions, up" in status
            assert f"dead (127.0.0.1:{port}): 0 of 1 sessions, DOWN: " in status
            assert "hunter2" not in console.text + json.dumps(console.hub.status())

            queued = console.start("open", session="second")
            await console.sees("1 queued")
            await console.call("close")
            assert (await queued)["success"]
            chromium.kill()
            await console.sees("✕ far down", "✕ lost")
    finally:
        chromium.kill()
