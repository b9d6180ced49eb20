"""Measures what the timeline keeps of each step on real apps, and what that takes on the disk.

It plays the steps of `benchmarks/commits`, with a pause after each call, as a model makes.
"""

import argparse
import tempfile
import time
from collections import Counter
from pathlib import Path

from benchmarks.commits.app import INSTALLED, running
from benchmarks.commits.apps import discover
from benchmarks.commits.runner import Runner
from tests.harness.hub import Agent, Hub
from tests.harness.operator import operating

PAUSE_SECONDS = 0.5
COLUMNS = ("steps", "pictured", "withheld", "input", "named", "marked", "changes", "approver")


class ThinkingAgent(Agent):
    def begin(self, *args, **fields):
        time.sleep(PAUSE_SECONDS)
        return super().begin(*args, **fields)


def measure(app, instance, home):
    hub = Hub(home).start()
    try:
        with operating(hub.home) as operator:
            list(Runner(app, instance, ThinkingAgent(hub, "benchmark", None), operator).outcomes())
        time.sleep(PAUSE_SECONDS)
    finally:
        hub.stop()
    counts = Counter()
    for row in hub.journal():
        if row["kind"] not in ("call", "step") or row["summary"].startswith(("batch:", "confirm")):
            continue
        verb = row["summary"].split()[0]
        has_input = verb in ("click", "dblclick", "fill", "type", "check", "select", "find", "drag")
        sent = [change for change in row["changes"] if change["status"] == "sent"]
        counts.update(
            steps=1,
            pictured=bool(row["picture"]),
            withheld=bool(row["no_picture"]),
            input=has_input,
            named=has_input and '"' in row["control"],
            marked=has_input and bool(row["box"]),
            changes=bool(sent),
            approver=bool(sent) and all(change["allowed_by"] for change in sent),
        )
    state = Path(hub.home.state_folder)
    files = [*state.glob("pictures/*/*"), *state.glob("pilothouse.db*")]
    return counts + Counter(bytes=sum(each.stat().st_size for each in files))


def show(name, counts):
    cells = "".join(f"{counts[column]:10}" for column in COLUMNS)
    print(f"{name:12}{cells}{counts['bytes'] / counts['steps'] / 1000:10.1f}", flush=True)


def main():
    apps = discover()
    parser = argparse.ArgumentParser("python -m benchmarks.timeline", description=__doc__)
    parser.add_argument("--apps", type=Path, default=INSTALLED, help="where they are installed")
    parser.add_argument("--keep", type=Path, help="a folder in which to keep each hub's home")
    parser.add_argument("names", nargs="*", metavar="APP", help=", ".join(apps))
    given, total = parser.parse_args(), Counter()
    print(f"{'':12}" + "".join(f"{column:>10}" for column in (*COLUMNS, "kB a step")))
    with tempfile.TemporaryDirectory() as homes:
        for name in given.names or apps:
            with running(apps[name], given.apps.resolve() / name) as instance:
                counts = measure(apps[name], instance, Path(given.keep or homes, name))
            show(name, counts)
            total += counts
    show("all", total)


if __name__ == "__main__":
    main()
