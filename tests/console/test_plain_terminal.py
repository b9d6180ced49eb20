"""The bytes that a terminal gets under NO_COLOR, and those that call for the operator."""

import re

from tests.harness.terminal import on_terminal
from tests.harness.waiting import eventually

PAGE = '<h1 style="color: red; background: navy">Painted</h1><input value="filled" autofocus>'
# Plain, bold, dim, italic, underlined, reversed and struck through.
ATTRIBUTES = {"", "0", "1", "2", "3", "4", "7", "9"}
ESCAPE = "\x1b[27u"  # which, unlike the lone byte, cannot run into the next key
TOUR = {
    "f": "Review",
    ESCAPE + "m": "Note to",
    ESCAPE + "w": "List",
    "?": "Topic",
    ESCAPE + "h": "All sessions",
    ESCAPE + "t": "YOU HAVE THE HELM",
}


def test_no_colour_code_is_sent_and_a_request_reaches_the_desktop(console_agent, site, tmp_path):
    told = tmp_path / "told"
    for notifier in (tmp_path / "notify-send", tmp_path / "osascript"):
        notifier.write_text(f'#!/bin/sh\nfor last; do :; done; echo "$last" >> "{told}"\n')
        notifier.chmod(0o755)
    env = console_agent.hub.env | {
        "NO_COLOR": "1",
        "TMUX": "x",
        "PATH": f"{tmp_path}:/usr/bin:/bin",
    }
    env.pop("SSH_CONNECTION", None)
    console_agent("open", site.page(PAGE))
    console_agent.hub.configure("[policy]\nwait_seconds = 0")
    console_agent.attempt("eval", "'from before, which is no news'")
    with on_terminal(env) as terminal:
        terminal.printed("Painted")
        assert not told.exists()
        console_agent.attempt("eval", "'secret source'")
        eventually(lambda: told.exists() and told.read_text().endswith("\n"))
        assert told.read_text() == f"{console_agent.name} needs you: Run JavaScript in the page\n"

        console_agent.hub.configure(
            "[policy]\nwait_seconds = 0\n[notifications]\ndesktop = 'terminal'\n"
            "[keys]\napp.quit = 'Q'"
        )
        terminal.printed("\x1b[1mQ")
        for keys, sign in TOUR.items():
            seen = len(terminal.output)
            terminal.type(keys)
            eventually(lambda seen=seen, sign=sign: sign.encode() in terminal.output[seen:])
        # The field that has the focus is underlined and reversed; the caret is on its "f".
        eventually(lambda: re.search(rb"\x1b\[4;7m[^\x1b]*illed", terminal.output))
        terminal.type("\x1d\x10")
        terminal.printed("Read the request")  # in the palette
        console_agent.attempt("ask", "Well?")
        terminal.printed(f"\x1bPtmux;\x1b\x1b]9;Pilothouse: {console_agent.name} needs you: ")
    codes = b";".join(re.findall(rb"\x1b\[([\d;]*)m", terminal.output)).decode().split(";")
    assert {"1", "7"} <= set(codes) <= ATTRIBUTES
    assert len(told.read_text().splitlines()) == 1
