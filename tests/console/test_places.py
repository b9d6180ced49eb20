"""Where each session's browser is, and the remotes' health, in the console and in `status`."""

import asyncio
import json

from tests.conftest import OPEN
from tests.remotes.outsiders import Chromium, idle_port


def remote(name, url):
    return f'[[browser.remotes]]\nname = "{name}"\nurl = "{url}"\nkind = "cdp"\n'


async def test_places_and_remotes_are_shown(sit_down, tmp_path):
    desk, chromium = await sit_down((80, 24)), Chromium(tmp_path / "profile")
    try:
        with idle_port(listening=False) as port:
            dead = remote("dead", f"ws://127.0.0.1:{port}/?token=hunter2")
            desk.hub.configure(OPEN + dead + remote("far", chromium.url))
            await desk.sees("○ dead untried 0/1", "○ far untried 0/1")
            await desk.open("<title>Far</title>")
            await desk.sees("↗ remote far", "✕ dead down (", "● far up 1/1")

            status = (await asyncio.to_thread(desk.hub.cli, "status")).stdout
            assert f"main ({desk.crew.name}, remote far)" in status
            assert f"far (127.0.0.1:{chromium.port}): 1 of 1 sessions, up" in status
            assert f"dead (127.0.0.1:{port}): 0 of 1 sessions, DOWN: " in status
            assert "hunter2" not in desk.text + json.dumps(desk.hub.status())

            queued = desk.start("open", session="second")
            await desk.sees("1 queued")
            await desk.call("close")
            assert (await queued)["success"]
            chromium.kill()
            await desk.sees("✕ far down", "✕ lost")
    finally:
        chromium.kill()
