"""Times the real console, on a pseudo-terminal, with a real hub and Chromium.

A delay runs from the cause to the last byte of the words or the picture that show its effect.
Beside it stands the processor time that the console and the hub spent in that span, which a busy
machine changes less.
"""

import argparse
import os
import re
import statistics
import sys
import tempfile
import time
from contextlib import closing, contextmanager
from functools import partial
from pathlib import Path

import psutil
from PIL import ImageChops

from benchmarks.peers.pages import serving
from pilothouse.storage.database import Database
from pilothouse.storage.journal import Journal
from tests.harness.hub import Hub
from tests.harness.terminal import on_terminal
from tests.harness.waiting import eventually

SIZE = (160, 48)
MAX_DELAY_MS, MAX_ECHO_MS, MAX_IDLE_PERCENT, MIN_FRAMES_A_SECOND = 100, 50, 1, 20
MODES = {"text": False, "pixels": "kitty"}  # with the graphics of the terminal
PAUSE_SECONDS = 0.15  # between keys: a quick typist
GUARD_SECONDS = 0.6  # a new request ignores decisions at first
IDLE_SECONDS = 20
SCROLL_SECONDS, WHEEL_STEPS_A_SECOND = 10, 40
STEPS = 10_000
WHEEL_DOWN = "\x1b[<65;80;24M"
ESCAPE, GIVE_BACK, BACKSPACE = "\x1b[27u", "\x1d", "\x7f"
UP, DOWN, HOME, END = "\x1b[A", "\x1b[B", "\x1b[H", "\x1b[F"
# Each leaves the console as the next expects it: a title, the keys and the words that they bring.
TOUR = [
    ("Pause a session", "p", "p Resume"),
    (None, "p", "p Pause"),
    ("Open the filter", "/", "Filter "),
    ("Type in the filter", "s", " /s"),
    (None, ESCAPE, "? Help"),
    ("Open the wall", "w", "┏━"),
    ("Close the wall", "w", "─ Sessions ─"),
    ("Open the timeline", "h", "All sessions"),
    (None, "/", "Filter "),
    ("Search all of it in vain", "qq", "Nothing matches"),
    (None, ESCAPE, "? Help"),
    (None, ESCAPE, "─ Sessions ─"),
]
_CODES = re.compile(r"\x1b\[[0-9;?<>]*[a-zA-Z]|\x1b\][^\x07]*\x07")


class TimedConsole:
    """Times a running console, and the processor use of it and its hub."""

    def __init__(self, hub, terminal):
        self.hub, self.terminal = hub, terminal
        self._hub_process = psutil.Process(hub.status()["pid"])
        self._console_process = psutil.Process(terminal.process.pid)

    def processor_seconds(self):
        """Return the CPU time of the console, the hub, and the hub's driver and browser."""
        groups = [self._console_process], [self._hub_process], self._hub_process.children(True)
        return [sum(map(_processor_seconds, group)) for group in groups]

    def _own_seconds(self):
        return _processor_seconds(self._console_process) + _processor_seconds(self._hub_process)

    def time(self, cause, words):
        """Call `cause`, and return the delay and CPU time in milliseconds until `words` show."""
        output, spent = self.terminal.output, self._own_seconds()
        start = read = len(output)
        began = time.perf_counter()
        cause()
        while True:
            now = time.perf_counter()
            if len(output) > read:
                read = len(output)
                if words in _CODES.sub("", output[start:read].decode(errors="replace")):
                    break
            if now - began > 30:
                sys.exit(f"The console never showed {words!r}.")
            time.sleep(0.001)
        spent = self._own_seconds() - spent
        self.wait_until_quiet()
        return (now - began) * 1000, spent * 1000

    def press(self, keys, words):
        return self.time(partial(self.terminal.type, keys), words)

    def press_for_picture(self, keys, is_wanted):
        """Work as `press` does, until the first picture whose image `is_wanted` accepts."""
        pictures, spent = self.terminal.screen.pictures, self._own_seconds()
        read, began = len(pictures), time.perf_counter()
        self.terminal.type(keys)
        while time.perf_counter() - began < 30:
            if read == len(pictures):
                time.sleep(0.001)
                continue
            picture, spent_by_now, read = pictures[read], self._own_seconds() - spent, read + 1
            if is_wanted(picture.image()):
                self.wait_until_quiet()
                return (picture.at - began) * 1000, spent_by_now * 1000
        sys.exit(f"The console never drew what {keys!r} does.")

    def wait_until_quiet(self, seconds=PAUSE_SECONDS):
        """Wait until the console has written nothing for so many seconds."""
        written = None
        while written != len(self.terminal.output):
            written = len(self.terminal.output)
            time.sleep(seconds)


def _processor_seconds(process):
    try:
        return sum(process.cpu_times()[:2])
    except psutil.NoSuchProcess:
        return 0


@contextmanager
def writing(hub):
    """Give the journal of a hub that is not running."""
    with closing(Database(hub.home.database)) as database:
        journal = Journal(database)
        journal.recover()
        database.execute("BEGIN")
        yield journal
        database.execute("COMMIT")


def fill_with_calls(rows, hub):
    with writing(hub) as journal:
        for n in range(rows):
            who, summary = n % 50, f"open https://shop.test/orders/{n}"
            journal.add("call", f"agent-{who}", f"session-{who}", summary, "ok", detail="x" * 200)


def fill_with_steps(site, hub):
    """Write a long session, whose steps take turns at the pictures of a form and of a table."""
    agent, pictured = hub.agent("agent-0", "long"), []
    for page, control in (("form", "#vessel"), ("rows/100", "tr:nth-child(9) button")):
        agent("open", f"{site}/{page}")
        agent("hover", control)
        eventually(lambda: hub.journal()[-1]["picture"])
        row = hub.journal()[-1]
        pictured.append({"picture": row["picture"], "box": tuple(row["box"])})
    hub.stop()
    with writing(hub) as journal:
        for n in range(STEPS):
            facts = {
                "title": f'Clicked "Order {n}"',
                "page_title": f"Page {n}.",
                "reason": "A test",
            }
            journal.add("call", "agent-0", "long", "click @e1", "ok", **facts, **pictured[n % 2])


@contextmanager
def timed_console(site, sessions, fill=lambda hub: None, graphics=False):
    """Start a hub with so many sessions and the rows that `fill` writes, and a console on it."""
    with tempfile.TemporaryDirectory() as folder:
        hub = Hub(Path(folder))
        # Or the hub would find the user's own agent-browser sessions.
        os.environ["AGENT_BROWSER_SOCKET_DIR"] = os.environ["PI_AGENT_BROWSER_SOCKET_DIR"] = folder
        try:
            fill(hub)
            for n in range(sessions):
                hub.agent(f"agent-{n}", f"session-{n}")("open", f"{site}/form")
            env = hub.env | {"COLORTERM": "truecolor"}
            with on_terminal(env, size=SIZE, graphics=graphics) as terminal:
                if graphics:
                    eventually(lambda: terminal.screen.pictures)
                else:
                    terminal.printed("Harbour office")
                timed = TimedConsole(hub, terminal)
                timed.wait_until_quiet(1)
                yield timed
        finally:
            hub.stop()


def summary(figures):
    delays, processor = zip(*figures, strict=True)
    return statistics.median(delays), max(delays), statistics.mean(processor)


def report(title, figures, limit=MAX_DELAY_MS):
    median, worst, processor = summary(figures)
    print(f"{title}: median {median:.0f} ms, worst {worst:.0f} ms, processor {processor:.0f} ms")
    return median <= limit


def prompt(site, rounds):
    """Time an agent's `eval` from its sending until the script is on screen."""
    with timed_console(site, 10) as timed:
        agent, figures = timed.hub.agent("agent-0", "session-0"), []
        for n in range(rounds + 1):
            figures.append(timed.time(partial(agent.begin, "eval", f"mark{n}x"), "y Approve"))
            time.sleep(GUARD_SECONDS)
            timed.press("y", "mark")
            timed.wait_until_quiet(0.5)
    return report("Request to prompt on screen", figures[1:])


def echo(site, rounds):
    """Time a key at the helm until the page's field shows it, as text and as pixels."""
    within_limits, letters = True, [chr(ord("a") + n % 26) for n in range(rounds * 2)]
    for mode, graphics in MODES.items():
        with timed_console(site, 10, graphics=graphics) as timed:
            timed.hub.agent("agent-0", "session-0")("focus", "#vessel")
            timed.press("t", "YOU HAVE THE HELM")
            timed.wait_until_quiet(1)
            figures = (_echoes_in_pixels if graphics else _echoes_in_text)(timed, letters)
        within_limits &= report(f"Key to echo at the helm, {mode}", figures, MAX_ECHO_MS)
    return within_limits


def _echoes_in_text(timed, letters):
    timed.press("ZZ", "ZZ")
    figures = []
    for letter in letters:
        figures.append(timed.press(letter, f"ZZ{letter}"))
        timed.press(BACKSPACE, "ZZ")
    return figures


def _echoes_in_pixels(timed, letters):
    empty, figures = timed.terminal.screen.pictures[-1].image(), []

    def has_letter(image):
        # The caret does not blink, but a field's corners are not always drawn alike.
        differences = ImageChops.difference(image, empty).convert("L").histogram()
        return sum(differences[100:]) > 10

    for letter in letters:
        figures.append(timed.press_for_picture(letter, has_letter))
        timed.press_for_picture(BACKSPACE, lambda image: not has_letter(image))
    return figures


def scroll(site, _rounds):
    """Count the different pictures that Kitty is sent while the wheel scrolls a long table."""
    with timed_console(site, 1, graphics="kitty") as timed:
        timed.hub.agent("agent-0", "session-0")("open", f"{site}/rows/2000")
        timed.press("t", "YOU HAVE THE HELM")
        timed.wait_until_quiet(1)
        before, began = timed.processor_seconds(), time.perf_counter()
        while time.perf_counter() - began < SCROLL_SECONDS:
            timed.terminal.type(WHEEL_DOWN)
            time.sleep(1 / WHEEL_STEPS_A_SECOND)
        pictures = {each.data for each in timed.terminal.screen.pictures if each.at > began}
        spent = [now - then for then, now in zip(before, timed.processor_seconds(), strict=True)]
    console, hub, browser = (each * 1000 / len(pictures) for each in spent)
    rate, size = len(pictures) / SCROLL_SECONDS, statistics.mean(map(len, pictures)) / 1000
    print(
        f"Scrolling with Kitty graphics: {rate:.1f} frames a second, of {size:.0f} kB; a frame "
        f"takes the console {console:.0f} ms, the hub {hub:.0f} ms, "
        f"Playwright and Chromium {browser:.0f} ms"
    )
    return rate >= MIN_FRAMES_A_SECOND


def idle(site, _rounds):
    """Measure CPU use with ten sessions on still pages, of which one has a focused field."""
    shares = []
    for mode, graphics in MODES.items():
        with timed_console(site, 10, graphics=graphics) as timed:
            timed.hub.agent("agent-0", "session-0")("focus", "#vessel")
            shares.append(_idle_percent(timed, f"a focused field, {mode}"))
            if not graphics:
                timed.press("w", "┏━")
                shares.append(_idle_percent(timed, "the wall"))
    return max(shares) <= MAX_IDLE_PERCENT


def _idle_percent(timed, title):
    timed.wait_until_quiet(3)
    before = timed.processor_seconds()
    time.sleep(IDLE_SECONDS)
    console, hub, browser = (
        (now - then) / IDLE_SECONDS * 100
        for then, now in zip(before, timed.processor_seconds(), strict=True)
    )
    print(
        f"Idle, {title}: {console + hub:.2f}% of a core (console {console:.2f}%, "
        f"hub {hub:.2f}%); Playwright and Chromium take {browser:.2f}% more"
    )
    return console + hub


def crowd(site, rounds):
    """Time the same keys with 1 and with 50 sessions, in turns so that load affects both alike."""
    fill = partial(fill_with_calls, 100_000)
    with timed_console(site, 1) as few, timed_console(site, 50, fill) as many:
        figures = {title: ([], []) for title, _, _ in TOUR if title}
        for _ in range(rounds // 2 + 1):
            for index, timed in enumerate((few, many)):
                for title, keys, words in TOUR:
                    figure = timed.press(keys, words)
                    if title:
                        figures[title][index].append(figure)
        steps = [many.press(DOWN, f"▎session-{n}") for n in range(1, 50)]
    print(f"{'Median (processor), ms':30}{'1 session':>14}{'50, 100,000 rows':>20}{'ratio':>8}")
    for title, both in figures.items():
        (one, _, one_spent), (fifty, _, fifty_spent) = (summary(each[1:]) for each in both)
        cells = f"{one:.0f} ({one_spent:.0f})", f"{fifty:.0f} ({fifty_spent:.0f})"
        print(f"{title:30}{cells[0]:>14}{cells[1]:>20}{fifty / one:>8.2f}")
    report("Select the next of 50 sessions", steps)
    return True


def timeline(site, rounds):
    """Time the timeline screen in a session of 10,000 steps, each of which has a picture."""

    def picture(step):
        return f"─ Page {step}."  # the pane's title, which is painted with the picture

    last, count = STEPS - 1, rounds * 6  # more steps than the hub sends at a time
    with timed_console(site, 1, partial(fill_with_steps, site)) as timed:
        opening = []
        for _ in range(rounds + 1):
            opening.append(timed.press("h", f'"Order {last}"'))
            timed.press(ESCAPE, "─ Sessions ─")
        timed.press("h", "+ rows")
        timed.press("s", "the latest first")
        timed.press(f"{DOWN}\r", picture(last))
        rows = [timed.press(UP, f'"Order {last - n}"') for n in range(1, count + 1)]
        pictures = [timed.press(UP, picture(last - count - n)) for n in range(1, count + 1)]
        ends = [timed.press(*jump) for jump in [(HOME, "Opened"), (END, picture(last))] * rounds]
    return all(
        [
            report("Open the timeline, until its last rows show", opening[1:]),
            report("Step, until the row shows", rows),
            report("Step, until its picture shows", pictures),
            report("Go to the first or the last step", ends),
        ]
    )


BENCHMARKS = {work.__name__: work for work in (prompt, echo, scroll, idle, crowd, timeline)}


def main():
    parser = argparse.ArgumentParser("python -m benchmarks.console", description=__doc__)
    parser.add_argument("--rounds", type=int, default=20)
    parser.add_argument("works", nargs="*", metavar="WORK", help=", ".join(BENCHMARKS))
    given = parser.parse_args()
    if unknown := set(given.works) - set(BENCHMARKS):
        parser.error(f"no work is called {unknown.pop()}")
    with serving() as site:
        within_limits = [BENCHMARKS[name](site, given.rounds) for name in given.works or BENCHMARKS]
    return int(not all(within_limits))


if __name__ == "__main__":
    sys.exit(main())
