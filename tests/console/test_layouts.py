"""Every screen with fifty sessions, as the terminal goes between its largest and smallest size."""

import re
from pathlib import Path

import pilothouse_tui
from pilothouse.base.home import Home
from pilothouse_tui.app import Console
from pilothouse_tui.demo.screen_reader import screen_text, sees, until
from tests.console.fixed_hub import RECORDINGS, SCRIPT, TASKS, FixedLink, request, session

SESSIONS = [session(), *(session(f"long-name-{n}" * 3, "agent" * 9, "idle") for n in range(49))]
# Its key, and what must stay in sight.
SCREENS = {
    "w": ["needs you orders", "y Approve"],
    "f": ["sha256", "y Approve"],
    "v": ["Ada Byron"],
    "h": ["7 rows"],
    "i": ["Artifacts", "Refund"],
    "R": ["orders.mp4", "Details"],
    "T": ["guide to refunds", "Details"],
    "g": ["always"],
    "H": ["names a control with"],
}


async def test_what_matters_stays_in_sight_at_every_size(monkeypatch, tmp_path):
    link = FixedLink(SESSIONS, [request("r", SCRIPT[:140])], recordings=RECORDINGS, tasks=TASKS)
    monkeypatch.setattr("pilothouse_tui.shell.hub_client.open_link", link.open)
    app = Console(Home(tmp_path))

    def is_whole(width, height):
        rows = screen_text(app).split("\n")
        bars = "50 sessions" in rows[0] or "1 waiting" in rows[0], "Help" in rows[-1]
        return (len(rows[0]), len(rows)) == (width, height) and all(bars)

    async with app.run_test(size=(80, 24)) as pilot:
        await sees(app, "y Approve")
        size, other = (80, 24), (250, 70)
        for key, texts in SCREENS.items():
            await pilot.press(key)
            await sees(app, *texts)
            size, other = other, size
            await pilot.resize_terminal(*size)
            await until(app, lambda size=size: is_whole(*size))
            await sees(app, *texts)
            await pilot.press("escape")


def test_no_handler_is_both_decorated_and_named_for_an_event():
    """Textual then ignores the name without a warning, and the event goes unhandled."""
    sources = list(Path(pilothouse_tui.__file__).parent.rglob("*.py"))
    both = re.compile(r"@on\(.*\n\s+(?:async )?def _?on_\w+")
    assert sources and not [found for each in sources for found in both.findall(each.read_text())]
