"""Healing as the operator sees it, in the real console."""

import pytest

from pilothouse_tui.app import Console
from tests.harness.console import ConsoleDriver

pytestmark = pytest.mark.anyio


async def test_the_operator_picks_and_sees_the_heal(new_hub, site):
    console = ConsoleDriver(Console(new_hub.home), new_hub.agent("crew", "main"), site)
    click = ("click", "#send", "--intent", "mail.send")
    async with console.running((120, 40)):
        await console.open("<button id=send>Send [b]</button>")
        await console.call(*click)
        await console.open(
            "<button>Send [b]</button><button onclick=document.title=2>Send [b]</button>"
        )
        waiting = console.start(*click)
        await console.sees("Pick the target", "None of these")
        await console.decide("2")
        (await waiting).ok()
        assert (await console.call("get", "title")).data["title"] == "2"
        await console.sees('✚ mail.send to button "Send [b]"')
        await console.press("H")
        await console.sees(
            "healed         1 (50%)", "What was tried in main", "several match", "your pick 1"
        )
