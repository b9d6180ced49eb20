"""`[keys]` in config.toml."""

import json

import pytest

from pilothouse.base.home import Home
from pilothouse.cli.admin import run_admin_command
from pilothouse.protocol.client.preferences import ConfigProblem, Preferences
from pilothouse_tui.keymap.defaults import default_bindings
from pilothouse_tui.keymap.keymap import Keymap
from pilothouse_tui.keymap.names import key_name, parse_key
from pilothouse_tui.keymap.remapping import chosen_keys

pytestmark = pytest.mark.anyio

REMAPPED = """
[keys]
request.yes = "n"
request.no = "y"
"session.pause" = "Ctrl+S"
session.watch = []
screen.back = "z"
helm.give = "ctrl+g"
helm.address = "ctrl+l"
"""


def read(tmp_path, lines):
    (tmp_path / "config.toml").write_text(f"[keys]\n{lines}")
    preferences = Preferences(Home(tmp_path))
    if preferences.problem:
        raise ConfigProblem(preferences.problem)
    return chosen_keys(preferences)


@pytest.mark.parametrize(
    ("written", "key"),
    {
        "Y": "Y",
        "shift+y": "Y",
        ",": "comma",
        "+": "plus",
        " ": "space",
        "é": "é",
        "Ctrl + G": "ctrl+g",
        "ctrl+]": "ctrl+right_square_bracket",
        "shift+ctrl+Up": "ctrl+shift+up",
        "PgDn": "pagedown",
        "F11": "f11",
        "ctrl+space": "ctrl+@",
    }.items(),
)
def test_keys_are_read_as_people_write_them(written, key):
    assert parse_key(written) == key == parse_key(key_name(key))


@pytest.mark.parametrize(
    ("lines", "message"),
    {
        '\nrequest.yse = "Y"': r"line 3: keys.request.yse: unknown id \(is it request.yes\?\)",
        'request.yes = "cmd+y"': "no key is called 'cmd\\+y'",
        'request.yes = "y,Y"': "no key is called",
        'request.yes = ""': "no key is called",
        'request.yes = "ctrl+m"': "terminals send 'ctrl\\+m' as enter",
        "request.yes = 1": "give request.yes a key in quotes",
        'request.yes = "Y"\n"Request.Yes" = "Z"': "request.yes is given twice",
        'request.yes = "t"': "keys.request.yes: t is already the key of session.take-helm",
        'request.yes = "j"': "j is already the key of list.down",
        'request.yes = "ctrl+q"': "“quit”, which cannot be moved",
        'session.resume = "y"': "keys.session.resume: y is already the key of request.yes",
        'helm.give = "f5"': "F5 is already the key of helm.reload",
        'helm.give = "ctrl+g"\nhelm.quit = "ctrl+]"': "ctrl\\+] is already the key of helm.give",
        'helm.give = "q"': "q is needed for typing",
        'helm.back = "esc"': "esc is needed for typing",
        'filter.keep = "space"': "space is needed for typing",
        'screen.back = "backspace"': "backspace is needed in text fields",
    }.items(),
)
def test_a_bad_remap_is_refused_with_its_cause(lines, message, tmp_path):
    with pytest.raises(ConfigProblem, match=message):
        read(tmp_path, lines)


def test_the_ways_out_stay_and_a_toggle_moves_whole(tmp_path):
    keymap = Keymap(read(tmp_path, 'helm.give = []\nscreen.back = "z"\ntask.pause = "u"'))
    assert keymap.keys("helm.give") == ["ctrl+right_square_bracket"]
    assert keymap.keys("screen.back") == ["z", "escape"]
    assert (keymap.keys("task.resume"), keymap.keys("session.resume")) == (["u"], ["p"])


def test_a_newer_key_gives_way_to_a_table_that_already_uses_it(tmp_path):
    keymap = Keymap(read(tmp_path, 'session.watch = ["m", "M"]\nhelm.give = "ctrl+t"'))
    assert (keymap.keys("session.watch"), keymap.keys("session.note")) == (["m", "M"], [])
    assert keymap.keys("helm.give-note") == keymap.keys("app.phone") == []
    for table in ('helm.quit = "f10"', 'helm.quit = "f20"\nhelm.reload = "f10"'):
        assert Keymap(read(tmp_path, table)).keys("helm.give-alt") == []
    keymap = Keymap(read(tmp_path, 'helm.help = ["shift+f10", "ctrl+g", "ctrl+l"]'))
    assert [keymap.keys(f"helm.{id}") for id in ("quit", "later", "link")] == [[], [], []]


async def test_saved_keys_apply_at_once_show_everywhere_and_swallow_no_text(console, capsys):
    await console.open("<input autofocus>")
    console.hub.configure(REMAPPED)
    await console.sees("ctrl+s Pause")
    assert "v View" not in console.text
    console.burst("p", "ctrl+s")
    await console.sees("1 session paused", "ctrl+s Resume")
    console.burst("ctrl+s", "h", "slash", *"lazy")
    await console.sees("lazy", "Nothing matches")
    console.burst("escape", "escape", "question_mark")
    await console.sees("ctrl+s P", "z Close")
    console.burst("z")

    await console.take_helm()
    await console.sees("ctrl+g Give back", "ctrl+l")
    console.burst(*"ynz", "f2", "ctrl+g")
    reading = console.start("eval", "document.querySelector('input').value == 'ynz'")
    await console.sees("n Approve  y Deny")

    console.hub.configure(REMAPPED + 'app.quit = "n"')
    await console.sees("Keys not changed", "n Approve")
    await console.decide("n")
    assert (await reading).data["result"] is True

    assert run_admin_command(["keys", "--json"], console.hub.home) == 1
    listed = json.loads(capsys.readouterr().out)
    assert "already the key of" in listed["error"]
    assert [each["id"] for each in listed["data"]["keys"]] == list(default_bindings())
    plain = console.hub.cli("keys")
    assert "request.yes" in plain.stdout and "line 10: keys.app.quit" in plain.stderr
    console.hub.configure("")
    await console.sees("p Pause")
    assert "Keys not changed" not in console.text
