"""A session that lasts all day must not gather what its finished calls have used."""

import subprocess
import sys

from tests.harness.waiting import eventually

CONTROLS = """<input id=name><input id=terms type=checkbox>
<select id=size><option>S<option>L</select><button id=save>Save</button>
<div id=list style="height: 50px; overflow: auto"><p style="height: 500px"></div>"""
WATCH = "window.used = [...document.querySelectorAll('main [id]')].map(e => new WeakRef(e)), 0"
STILL_THERE = """gc({ type: 'major', execution: 'async' })
  .then(() => used.map(each => each.deref()?.id).filter(Boolean))"""
# Like Playwright's requests, each record is part of a cycle, and is dropped only when it is old.
CHURN = """
import collections, sys
from pilothouse.garbage import tune_collector

tune_collector()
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


def test_old_garbage_stays_in_proportion_to_what_is_kept():
    ratio = subprocess.run([sys.executable, "-c", CHURN], capture_output=True, check=True).stdout
    assert float(ratio) < 6
