"""The console as a process, fed the bytes that a terminal sends."""

import re
import signal

from tests.harness.terminal import on_terminal
from tests.harness.waiting import eventually

ASCII = "".join(map(chr, range(32, 127)))
RECORDER = """
<title>Recorder</title>
<textarea autofocus></textarea>
<script>
  const seen = [], field = document.querySelector("textarea");
  onkeydown = (event) => {
    if (event.key == "Control" || event.key == "Shift") return;
    if (event.key.length == 1 && !event.ctrlKey) return;
    seen.push((event.ctrlKey ? "^" : "") + (event.shiftKey ? "+" : "") + event.key);
    event.preventDefault();
    if (event.key == "Escape") fetch("/escaped");
  };
  onclick = oncontextmenu = (event) => seen.push(event.type);
  onwheel = () => { seen.push("wheel"); fetch("/wheeled") };
</script>
"""
KEYS = {
    "\t": "Tab",
    "\x1b[Z": "+Tab",
    "\r": "Enter",
    "\x7f": "Backspace",
    "\x1b[3~": "Delete",
    "\x1b[A": "ArrowUp",
    "\x1b[B": "ArrowDown",
    "\x1b[C": "ArrowRight",
    "\x1b[D": "ArrowLeft",
    "\x1b[1;5D": "^ArrowLeft",
    "\x1b[H": "Home",
    "\x1b[6~": "PageDown",
    **{chr(ord(letter) - 96): f"^{letter}" for letter in "cdpqsz"},
    "\x1b[13;2u": "+Enter",
    "\x1b[107;5u": "^k",
    "\x1b": "Escape",
}
# Shift alone, then A, ?, a space and é, from a terminal that speaks the kitty protocol.
KITTY = "\x1b[57441;2u\x1b[97;2;65u\x1b[47;2;63u\x1b[32;;32u\x1b[233;;233u"


def bells(terminal):
    return re.sub(rb"\x1b\][^\x07]*\x07", b"", terminal.output).count(b"\x07")


def test_every_key_paste_mouse_and_wheel_reach_the_page(console_agent, site):
    console_agent("open", site.page(RECORDER))
    with on_terminal(console_agent.hub.env) as terminal:
        terminal.printed("Recorder")
        terminal.type("t")
        terminal.printed("YOU HAVE THE HELM")
        terminal.type(f"{ASCII}éñü日本語{KITTY}\x1b[200~pasted\rtwice\x1b[201~")
        terminal.type("".join(KEYS))
        eventually(lambda: site.hits_on("/escaped"))
        terminal.printed("twice")
        terminal.type("\x1b[<0;50;12M\x1b[<0;50;12m\x1b[<2;50;12M\x1b[<2;50;12m\x1b[<65;50;12M")
        eventually(lambda: site.hits_on("/wheeled"))
        terminal.type("\x1d")
        console_agent.hub.configure("[policy]\npreset = 'open'\n")
        # As numbers, since the text itself is masked.
        typed, seen = console_agent.value("[[...field.value].map((c) => c.codePointAt()), seen]")
        assert "".join(map(chr, typed)) == f"{ASCII}éñü日本語A? épasted\ntwice"
        assert seen == [*KEYS.values(), "click", "contextmenu", "wheel"]
        terminal.type("q")
        assert terminal.process.wait(30) == 0


def test_a_request_rings(console_agent, site):
    console_agent("open", site.page("<script>document.title = 'Odd\\x1b]2;taken\\x07'</script>"))
    with on_terminal(console_agent.hub.env) as terminal:
        terminal.printed("Odd")
        assert bells(terminal) == 0
        console_agent.begin("handoff", "Please sign in")
        terminal.printed("\x1b]2;(1) Needs you · Pilothouse\x07")
        assert eventually(lambda: bells(terminal)) == 1
        assert b"\x1b]2;taken" not in terminal.output


def test_a_frozen_console_holds_no_agent_up_and_catches_up_afterwards(console_agent, site):
    console_agent.hub.configure("[policy]\nwait_seconds = 0\n")
    console_agent("open", site.page("<title>First</title>"))
    with on_terminal(console_agent.hub.env) as terminal:
        terminal.printed("First")
        terminal.process.send_signal(signal.SIGSTOP)
        for number in range(12):  # together, far more state than a socket's buffers hold
            source = f"/*{'x' * 60_000}*/ {number}"
            assert console_agent.attempt("eval", source).category == "confirmation-required"
        assert console_agent("get", "title").data["title"] == "First"
        terminal.process.send_signal(signal.SIGCONT)
        terminal.printed("12 waiting")


def test_a_burst_edits_the_address_in_the_order_of_its_keys(console_agent, site):
    console_agent("open", site.page("<title>Start</title>"))
    target = site.page("<title>Arrived</title>")
    with on_terminal(console_agent.hub.env) as terminal:
        terminal.printed("Start")
        terminal.type("t")
        terminal.printed("YOU HAVE THE HELM")
        # F2, a slip, ctrl+u, the address with another slip, backspace and enter.
        terminal.type(f"\x1bOQoops\x15{target[:9]}x\x7f{target[9:]}\r")
        eventually(lambda: site.hits_on(target[target.rindex("/") :]))
        terminal.type("\x1d")
        eventually(lambda: console_agent("get", "url").data["url"] == target)
