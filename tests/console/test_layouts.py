"""Every screen with fifty sessions, as the terminal goes from the largest size to the smallest."""

from pilothouse.home import Home
from pilothouse_tui.app import Console
from pilothouse_tui.rehearsal.sight import screen_text, sees, until
from tests.console.fixed_hub import RECORDINGS, SCRIPT, TASKS, FixedLink, request, session

SESSIONS = [session(), *(session(f"long-name-{n}" * 3, "agent" * 9, "idle") for n in range(49))]
# Its key, and what must stay in sight.
SCREENS = {
    "w": ["needs you orders", "y Approve"],
    "f": ["sha256", "y Approve"],
    "v": ["Ada Byron"],
    "h": ["7 found"],
    "i": ["Artifacts", "Refund"],
    "R": ["orders.mp4", "Details"],
    "T": ["guide to refunds", "Details"],
    "g": ["always"],
    "H": ["Steps of orders"],
}


async def test_what_matters_stays_in_sight_at_every_size(monkeypatch, tmp_path):
    link = FixedLink(SESSIONS, [request("r", SCRIPT[:140])], recordings=RECORDINGS, tasks=TASKS)
    monkeypatch.setattr("pilothouse_tui.hub.open_link", link.open)
    app = Console(Home(tmp_path))

    def is_whole(width, height):
        rows = screen_text(app).split("\n")
        bars = "50 sessions" in rows[0] or "1 waiting" in rows[0], "Help" in rows[-1]
        return (len(rows[0]), len(rows)) == (width, height) and all(bars)

    async with app.run_test(size=(80, 24)) as pilot:
        await sees(app, "y Approve")
        for key, texts in SCREENS.items():
            await pilot.press(key)
            for size in ((250, 70), (80, 24)):
                await pilot.resize_terminal(*size)
                await until(app, lambda size=size: is_whole(*size))
                await sees(app, *texts)
            await pilot.press("escape")
