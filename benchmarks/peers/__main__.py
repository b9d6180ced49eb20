import argparse
import statistics
import tempfile
import time
from contextlib import ExitStack
from functools import partial
from pathlib import Path

from benchmarks import peers
from benchmarks.peers import works
from benchmarks.peers.pages import serving
from benchmarks.peers.tools import (
    AgentBrowser,
    Pilothouse,
    PlaywrightMcp,
    WithoutCommitGate,
    WithoutTimeline,
)

ALL, WITH_SESSIONS = (Pilothouse, AgentBrowser, PlaywrightMcp), (Pilothouse, AgentBrowser)
# What is printed, the work, who does it, and its share of the rounds.
WORKS = {
    "form": ("Open, snapshot, fill, click, snapshot (ms)", works.form, ALL, 1),
    "replies": ("The same, with only the snapshots needed (ms)", works.form_by_replies, ALL, 1),
    "gate": (
        "The form, beside no commit gate (ms)",
        works.form,
        (Pilothouse, WithoutCommitGate),
        3,
    ),
    "timeline": ("The form, beside no timeline (ms)", works.form, (Pilothouse, WithoutTimeline), 3),
    "paced": (
        "Its calls alone, with a pause for a picture after each (ms)",
        works.form_with_pauses,
        (Pilothouse, WithoutTimeline),
        1,
    ),
    "rows200": ("Snapshot of 200 rows (ms)", works.rows(200), ALL, 0.5),
    "rows2000": ("Snapshot of 2,000 rows (ms)", works.rows(2000), ALL, 0.25),
    "refs": (
        "Fill and click by ref on a table of 6,000 rows, over 600 (ms)",
        works.row_by_ref(6000),
        (Pilothouse,),
        0.25,
    ),
    "session": (
        "A further session, to its first page (ms)",
        works.further_session,
        WITH_SESSIONS,
        0.5,
    ),
    "memory": ("Memory for ten sessions (MiB)", works.ten_sessions, WITH_SESSIONS, 0),
    "cli": ("One CLI call (ms)", works.cli_call, WITH_SESSIONS, 1),
}
PAUSE_SECONDS = 0.2  # so that what one tool does after its reply is not charged to the next


def medians(trials, rounds):
    """The trials take turns, so a busy moment falls on all. The first round only warms up."""
    figures = {name: [] for name in trials}
    for _ in range(rounds + 1):
        for name, trial in trials.items():
            time.sleep(PAUSE_SECONDS)
            figures[name].append(trial())
    return {name: statistics.median(each[1:]) for name, each in figures.items()}


def measure(name, site, rounds):
    """With new processes, so that no work inherits another's memory."""
    title, work, kinds, share = WORKS[name]
    with ExitStack() as stack:
        trials = {}
        for kind in kinds:
            tool = kind(Path(stack.enter_context(tempfile.TemporaryDirectory())))
            stack.callback(tool.stop)
            trials[tool.name] = partial(work, tool, site)
        if name == "cli":
            trials["python -c pass"] = works.bare_python
        if name == "refs":
            trials["600 rows"] = partial(works.row_by_ref(600), tool, site)
        figures = medians(trials, max(1, round(rounds * share)))
    ours = figures.pop(Pilothouse.name)
    print(f"{title}\n  {Pilothouse.name:16}{ours:7.0f}")
    for other, figure in figures.items():
        print(f"  {other:16}{figure:7.0f}   ours is {ours / figure:.2f}x", flush=True)
    return ours


def main():
    parser = argparse.ArgumentParser("python -m benchmarks.peers", description=peers.__doc__)
    parser.add_argument("--rounds", type=int, default=20)
    parser.add_argument("works", nargs="*", metavar="WORK", help=", ".join(WORKS))
    given = parser.parse_args()
    if unknown := set(given.works) - set(WORKS):
        parser.error(f"no work is called {unknown.pop()}")
    with serving() as site:
        ours = {name: measure(name, site, given.rounds) for name in given.works or WORKS}
    if {"rows200", "rows2000"} <= set(ours):
        print(
            f"Ten times the rows costs us {ours['rows2000'] / ours['rows200']:.1f} times as much."
        )


main()
