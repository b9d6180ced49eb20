"""Pictures of the main screens. Accept new ones with `pytest --snapshot-update`."""

import time
from types import SimpleNamespace

import pytest

from pilothouse.base.home import Home
from pilothouse.protocol.state import DialogInfo
from pilothouse_tui.app import Console
from pilothouse_tui.demo.screen_reader import screen_text, sees, until
from tests.console.fixed_hub import (
    NOON,
    RECORDINGS,
    SCRIPT,
    SESSIONS,
    TASKS,
    FixedLink,
    commit_request,
    request,
    session,
    tab,
)

SMALL, LARGE = (80, 24), (160, 48)
EVAL = request("r1", "document.querySelector('h1').textContent")
LONG = request("r2", SCRIPT * 3, title="Run a script")
TRICKY = request(
    "r3",
    SCRIPT.replace("tr.order", "tr.\u200border", 1).replace("order.\n", "order.\u2028steal();\n"),
    denied_body=SCRIPT,
)
HANDOFF = request("r4", "Please sign in to the shop.", "handoff", title="Take the helm")
QUESTION = request("r5", "Which plan?", "question", title="Answer", choices=["Monthly", "Yearly"])
PROMPT = DialogInfo(kind="prompt", message="Why refund order 1042?", default_text="Damaged")
AT_THE_HELM = {"sessions": [session(state="helm", helm="me")], "requests": [HANDOFF]}
IN_A_DIALOG = {
    "sessions": [session(state="helm", helm="me", tabs=[tab("t1", "Orders", "/", dialog=PROMPT)])]
}
MANAGED = [
    session(
        state="idle",
        tabs=[tab("t1", "Orders", "/")],
        expires_at=NOON + 1140,
        idle_deadline=NOON + 40,
    ),
    session(
        "docs",
        "codex",
        "helm",
        tabs=[tab("t1", "Guide", "/")],
        helm="link-1",
        helm_via_link=True,
        expires_at=NOON + 420,
        cdp_clients=1,
        viewers=2,
    ),
]
BROKEN = {"config_problem": "config.toml, line 3: unknown key 'prest'", "all_paused": True}

# The state of the hub, the terminal's size, keys to press and the text that shows it is ready.
SCENES = {
    "empty": ({"sessions": [], "entries": []}, SMALL, [], "pilothouse demo"),
    "approval": ({"requests": [EVAL]}, SMALL, [], "Always"),
    "commit": ({"requests": [commit_request()]}, SMALL, [], "▶Refund◀"),
    "commit-held": ({"requests": [commit_request(held=True), EVAL]}, LARGE, [], "▶Refund◀"),
    "long-script": ({"requests": [LONG, EVAL]}, SMALL, [], "Read on"),
    "queue": ({"requests": [request("r0", SCRIPT), QUESTION, HANDOFF]}, LARGE, [], "Always"),
    "question": ({"requests": [QUESTION], **BROKEN}, SMALL, [], "Yearly"),
    "diff": ({"requests": [TRICKY]}, (100, 28), ["f"], "Always"),
    "helm": (AT_THE_HELM, SMALL, ["t"], "Ada Byron"),
    "page-dialog": (IN_A_DIALOG, SMALL, ["t"], "Damaged"),
    "history": ({}, (110, 30), ["h", "home", "right"], "▶Refund◀"),
    "inspector": ({}, SMALL, ["i", "4"], "api/stock"),
    "grants": ({}, SMALL, ["g"], "always"),
    "recordings": (
        {"recordings": RECORDINGS},
        SMALL,
        ["R", "down", "down", "down"],
        "Encode again",
    ),
    "managed": (
        {"sessions": MANAGED, "recordings": RECORDINGS, "tasks": TASKS},
        SMALL,
        [],
        "Ada Byron",
    ),
    "tasks": ({"tasks": TASKS}, SMALL, ["T", "down"], "result"),
    "link": ({"requests": [HANDOFF]}, SMALL, ["l"], "Copy"),
    "wall": (
        {"sessions": [*SESSIONS[1:], session()], "requests": [EVAL]},
        (120, 30),
        ["w"],
        "Always",
    ),
    "note": ({}, SMALL, ["down", "m", *"Use the new guide"], "Use the new guide"),
    "filter": ({}, SMALL, ["slash", *"codex"], "1 of 3"),
    "help": ({}, SMALL, ["question_mark"], "At the helm"),
    "day-theme": ({}, SMALL, [], "stale-ref"),
}


@pytest.fixture(autouse=True)
def same_everywhere():
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TZ", "UTC")
        for name in ("NO_COLOR", "PILOTHOUSE_THEME"):
            patch.delenv(name, raising=False)
        patch.setattr("pilothouse_tui.main.session_list.time", SimpleNamespace(time=lambda: NOON))
        time.tzset()
        yield
    time.tzset()


@pytest.mark.parametrize("scene", SCENES)
def test_screen(scene, snap_compare, monkeypatch, tmp_path):
    state, size, keys, ready = SCENES[scene]
    monkeypatch.setattr("pilothouse_tui.shell.hub_client.open_link", FixedLink(**state).open)
    if scene == "day-theme":
        monkeypatch.setenv("PILOTHOUSE_THEME", "pilothouse-day")

    async def stage(pilot):
        await sees(pilot.app, "supervised")
        await pilot.pause()  # a screen that is under a dialog is not laid out again
        await pilot.press(*keys)
        await sees(pilot.app, ready)
        await until(pilot.app, lambda: "Waiting for a picture" not in screen_text(pilot.app))
        for field in pilot.app.screen.query("Input, TextArea"):
            field.cursor_blink = False

    assert snap_compare(Console(Home(tmp_path)), terminal_size=size, run_before=stage)
