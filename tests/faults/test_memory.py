"""A session that lasts all day must not gather what its finished calls have used."""

import json
import subprocess
import sys
from contextlib import contextmanager

from tests.harness.waiting import eventually

CONTROLS = """<input id=name><input id=terms type=checkbox>
<select id=size><option>S<option>L</select><button id=save>Save</button>
<div id=list style="height: 50px; overflow: auto"><p style="height: 500px"></div>"""
WATCH = "window.used = [...document.querySelectorAll('main [id]')].map(e => new WeakRef(e)), 0"
STILL_THERE = """gc({ type: 'major', execution: 'async' })
  .then(() => used.map(each => each.deref()?.id).filter(Boolean))"""
OF_A_SESSION = {"SessionBrowser", "Tab", "Page", "Request", "Worlds"}
# Like Playwright's requests, each record is part of a cycle, and is dropped only when it is old.
CHURN = """
import collections, sys
from pilothouse.base.gc_tuning import tune_gc

tune_gc()
kept, most, before = collections.deque(maxlen=100_000), 0, sys.getallocatedblocks()
for number in range(3_000_000):
    kept.append(record := [])
    record.append(record)
    if number == kept.maxlen:
        needed = sys.getallocatedblocks() - before
    if number % 10_000 == 0:
        most = max(most, sys.getallocatedblocks() - before)
print(most / needed)
"""


def test_no_action_keeps_hold_of_its_element(agent, site):
    """A handle that the hub has kept shows as an element that the page cannot free."""
    page = site.page(f"<main>{CONTROLS}</main><input id=last>")
    agent("--args", "--js-flags=--expose-gc", "open", page)
    agent.value(WATCH)
    for args in (
        ["fill", "#name", "Tern"],
        ["type", "#name", " II"],
        ["keyboard", "type", "I"],
        ["check", "#terms"],
        ["select", "#size", "L"],
        ["click", "#save"],
        ["scroll", "down", "--selector", "#list"],
    ):
        agent(*args)
    agent.value("document.querySelector('main').replaceChildren()")
    agent("click", "#last")  # Playwright and Chromium each remember the latest target
    eventually(lambda: agent.value(STILL_THERE) == [])


@contextmanager
def counted(hub):
    """Gives a function that names the kinds of object in the hub."""
    command = [sys.executable, "-m", "tests.faults.counted_hub"]
    with hub.in_foreground(command, stdin=subprocess.PIPE) as process:

        def kinds():
            print(file=process.stdin, flush=True)
            return set(json.loads(process.stdout.readline()))

        yield kinds


def test_a_closed_session_leaves_nothing_in_the_hub(new_hub, site):
    new_hub.configure('[policy]\npreset = "open"\n')
    page = site.page(f"{CONTROLS}<iframe src={site.page('<button>Inner</button>')}></iframe>")
    agent = new_hub.agent()
    with counted(new_hub) as kinds:
        agent("open", page)
        agent("click", agent("snapshot").ref("button", "Inner"))
        for args in (
            ["fill", "#name", "Tern"],
            ["set", "viewport", 400, 300, 2],
            ["screenshot"],
            ["eval", "console.log({})"],
            ["tab", "new", page],
            ["snapshot"],
        ):
            agent(*args)
        assert kinds() >= OF_A_SESSION
        agent("close")
        eventually(lambda: not kinds() & OF_A_SESSION)


def test_old_garbage_stays_in_proportion_to_what_is_kept():
    ratio = subprocess.run([sys.executable, "-c", CHURN], capture_output=True, check=True).stdout
    assert float(ratio) < 6
