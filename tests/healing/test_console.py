"""Healing as the operator sees it, in the real console."""

import pytest

from pilothouse_tui.app import Console
from tests.console.desk import Desk

pytestmark = pytest.mark.anyio


async def test_the_operator_picks_and_sees_the_heal(new_hub, site):
    desk = Desk(Console(new_hub.home), new_hub.agent("crew", "main"), site)
    click = ("click", "#send", "--intent", "mail.send")
    async with desk.running((120, 40)):
        await desk.open("<button id=send>Send [b]</button>")
        await desk.call(*click)
        await desk.open(
            "<button>Send [b]</button><button onclick=document.title=2>Send [b]</button>"
        )
        waiting = desk.start(*click)
        await desk.sees("Pick the target", "None of these")
        await desk.decide("2")
        (await waiting).ok()
        assert (await desk.call("get", "title")).data["title"] == "2"
        await desk.sees('✚ mail.send to button "Send [b]"')
        await desk.press("H")
        await desk.sees("heal rate      50.0%", "Steps of main", "ambiguous-selector", "operator 1")
