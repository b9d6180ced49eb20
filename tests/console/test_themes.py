"""Themes: their contrast as painted, the user's own, and the memory of the choice."""

import json
from contextlib import asynccontextmanager
from pathlib import Path

import pytest

from pilothouse.base.home import Home
from pilothouse.protocol.client.preferences import ConfigProblem
from pilothouse_themes import shipped_themes
from pilothouse_themes.theme_file import read_theme_file
from pilothouse_tui.app import Console
from pilothouse_tui.demo.screen_reader import screen_rows, screen_text, sees, until
from pilothouse_tui.liveview import LiveView
from pilothouse_tui.theme.colours import contrast
from tests.console.fixed_hub import RECORDINGS, SCRIPT, TASKS, FixedLink, request

pytestmark = pytest.mark.anyio

LEAST = {"pilothouse-night": 4.5, "pilothouse-day": 4.5, "pilothouse-contrast": 7}  # WCAG AA, AAA
SEPIA = 'background = "#f4ecd8"\nprimary = "teal"\n'


@pytest.fixture
def home(tmp_path, monkeypatch):
    for name in ("NO_COLOR", "PILOTHOUSE_THEME"):
        monkeypatch.delenv(name, raising=False)
    return Home(tmp_path)


@pytest.fixture
def console(home, monkeypatch):
    @asynccontextmanager
    async def running(**state):
        monkeypatch.setattr("pilothouse_tui.shell.hub_client.open_link", FixedLink(**state).open)
        async with Console(home).run_test(size=(160, 40), notifications=True) as pilot:
            await sees(pilot.app, "supervised")
            yield pilot

    return running


def header_colour(app):
    """The colour that is painted behind the header."""
    return next(iter(screen_rows(app)[0])).style.bgcolor.triplet.hex


def text_contrasts(app):
    """Each piece of text with its contrast, but for the page's and what a dialog has dimmed."""
    dialogs = [each.region for each in app.screen.query(".dialog")]
    pages = [each.region for each in app.screen.query(LiveView)]
    for y, row in enumerate(screen_rows(app)):
        x = 0
        for text, style, _ in row:
            own = all(area.contains(x, y) for area in dialogs)
            if own and any(map(str.isalnum, text)) and not any(a.contains(x, y) for a in pages):
                yield text.strip(), contrast(style.color.triplet, style.bgcolor.triplet)
            x += len(text)


async def test_all_text_has_the_contrast_that_its_theme_promises(console):
    assert LEAST.keys() == shipped_themes().keys()
    changed = request("r1", SCRIPT.replace("tr.order", "tr.\u200bpaid"), denied_body=SCRIPT)
    state = {"requests": [changed, request("r2", "Which?", "question")], "all_paused": True}
    state |= {"recordings": RECORDINGS, "tasks": TASKS, "config_problem": "line 3: unknown key"}
    scenes = {"": "stale-ref", "R": "encoding", "l": "Copy", "t": "THE HELM"}
    weak, measured = set(), 0
    async with console(**state) as pilot:
        app = pilot.app
        for key, ready in scenes.items():
            await pilot.press(*key)
            await sees(app, ready)
            for name, least in LEAST.items():
                app.theme = name
                await pilot.pause()
                await until(
                    app,
                    lambda: (
                        app.theme_variables["background"] == shipped_themes()[app.theme].background
                    ),
                )
                await pilot.pause()
                pieces = list(text_contrasts(app))
                measured += len(pieces)
                weak |= {(name, text, round(ratio, 1)) for text, ratio in pieces if ratio < least}
            await pilot.press("escape")
    assert not weak and measured > 500


async def test_a_users_theme_is_reloaded_survives_a_slip_and_is_remembered(home, console):
    file = Path(home.themes_folder, "Old Paper.TOML")
    async with console() as pilot:
        app = pilot.app
        file.parent.mkdir()
        file.write_text(SEPIA + 'surface = "#eadfc4"')
        await until(app, lambda: "old-paper" in app.available_themes)
        app.action_change_theme()
        await sees(app, "old-paper")
        await pilot.press(*"old-p")
        await until(app, lambda: "nord" not in screen_text(app) and "old-paper" in screen_text(app))
        await pilot.press("enter")
        await until(app, lambda: header_colour(app) == "#eadfc4")
        assert app.theme_variables["foreground"] == "#18222D", "the rest is the light theme's"

        for slip, cause in {
            'surface = "#12"': "Old Paper.TOML, line 3: surface: '#12' is not an opaque colour",
            'foreground = "#f0e8d0"': "its foreground cannot be read on its background",
            'base = "nord"': "write one of pilothouse-contrast",
        }.items():
            file.write_text(SEPIA + slip)
            await until(app, lambda cause=cause: cause in " ".join(screen_text(app).split()))
            assert header_colour(app) == "#eadfc4"

        draft = file.with_name(".draft.toml")
        draft.write_text(SEPIA + 'surface = "#e0d0b0"')
        draft.replace(file)
        await until(
            app, lambda: header_colour(app) == "#e0d0b0" and "not loaded" not in screen_text(app)
        )
    assert json.loads(Path(home.console_memory).read_text()) == {"version": 1, "theme": "old-paper"}
    assert Console(home).theme == "old-paper"

    file.write_text("primary = ")
    assert Console(home).theme == "pilothouse-night"
    assert "Old Paper.TOML" in Console(home).preference_problems[0]


async def test_the_variable_outranks_the_memory_and_a_newer_memory_is_kept(
    home, console, monkeypatch
):
    home.prepare()
    memory = Path(home.console_memory)
    memory.write_text("\0\0")
    assert Console(home).theme == "pilothouse-night"
    memory.write_text('{"version": 1, "theme": "nord"}')
    monkeypatch.setenv("PILOTHOUSE_THEME", "Pilothouse-Day")
    monkeypatch.setenv("NO_COLOR", "")
    assert Console(home).theme == "pilothouse-day"

    memory.write_text(newer := '{"version": 2}')
    monkeypatch.setenv("PILOTHOUSE_THEME", "plaid")
    async with console() as pilot:
        await sees(pilot.app, "No theme is called plaid")
        pilot.app.action_change_theme()
        await sees(pilot.app, "pilothouse-night", "gruvbox")
        await pilot.press("enter")  # the current one
        await sees(pilot.app, "The theme is not remembered")
        await until(pilot.app, lambda: "plaid" not in screen_text(pilot.app))
    assert memory.read_text() == newer


@pytest.mark.parametrize(
    "saved",
    [
        SEPIA.replace("\n", "\r\n"),
        SEPIA.replace("\n", "\r"),
        "\ufeff" + SEPIA.strip(),
        "\n\n\t" + SEPIA.replace("\n", "  \n\n"),
        SEPIA.upper(),
        SEPIA.replace('"', "'").replace("teal", " rgb(0, 128, 128) "),
    ],
)
def test_a_theme_reads_the_same_however_it_was_saved(saved, tmp_path):
    (tmp_path / "sepia.toml").write_bytes(saved.encode())
    theme_file = read_theme_file(tmp_path / "sepia.toml")
    assert (theme_file.background, theme_file.primary, theme_file.dark) == (
        "#F4ECD8",
        "#008080",
        False,
    )


@pytest.mark.parametrize(
    ("saved", "cause"),
    [
        (SEPIA.encode("utf-16"), "is not UTF-8 text"),
        (b"\nprimary = #ffffff", "line 2"),
        ("primary = “red”".encode(), "column 11.*retype the left double quotation mark"),
        ('primary\u00a0= "red"'.encode(), "retype the no-break space"),
        (b'\nprimry = "red"', "line 2: primry: unknown key"),
        (b'primary = "red"\nPrimary = "blue"', "primary is given twice"),
        (b'primary = "#ffffff80"', "not an opaque colour"),
        (b'primary = "ansi_red"', "not an opaque colour"),
        (b"primary = 7", "not an opaque colour"),
        (b"format = 2", "line 1: format"),
        pytest.param(b"#" * 70_000, "too large", id="large"),
    ],
)
def test_a_bad_theme_names_its_file_and_the_cause(saved, cause, tmp_path):
    (tmp_path / "bad.toml").write_bytes(saved)
    with pytest.raises(ConfigProblem, match=f"bad.toml.*{cause}"):
        read_theme_file(tmp_path / "bad.toml")
