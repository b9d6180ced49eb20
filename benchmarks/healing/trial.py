"""Plays a case through a real hub, and judges it by what the page saw."""

import json
import tempfile
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from pilothouse.base.home import Home
from pilothouse.cli.stop import stop_hub
from pilothouse.protocol.client import one_call

from .case import Case, Fault

ORACLE = (Path(__file__).parent / "oracle.js").read_text()
SELECTORS = (Path(__file__).parent / "selectors.js").read_text()
TIMEOUT_MS = 1800


@dataclass
class Attempt:
    reply: dict
    hit: bool
    others: list[str]

    @property
    def wrong(self):
        # Checking a box that is already checked sends no event, so the reply is evidence too.
        return bool(self.others) or (self.reply["success"] and not self.hit)

    @property
    def found(self):
        return self.reply["success"] and not self.wrong

    @property
    def refused(self):
        category = self.reply["details"].get("failureCategory")
        return category == "target-unresolved" and not self.wrong

    @property
    def heal(self):
        return self.reply["details"].get("heal") or {}


@dataclass
class Result:
    case: Case
    selector: str
    ours: Attempt
    baseline: Attempt | None  # None if the old selector matches nothing

    @property
    def right(self):
        return self.ours.refused if self.case.gone else self.ours.found


class Browser:
    def __init__(self, home):
        self.home = home

    def call(self, *args, **options):
        return one_call.call(self.home, {"args": args, **options}, "benchmark", lambda _: None)

    def must(self, *args):
        reply = self.call(*args)
        if not reply["success"]:
            raise Fault(f"{args[0]}: {reply['text']}")
        return reply["data"]

    def run(self, function, *args):
        return self.must("eval", f"({function})(...{json.dumps(args)})")["result"]

    def count(self, selector):
        return self.must("get", "count", selector)["count"]

    def attempt(self, case, version, words, **options):
        self.run(ORACLE, version.truth, version.present, case.action)
        reply = self.call(case.action, *words, **options)
        return Attempt(reply, **self.run("() => window[Symbol.for('oracle')]"))


@contextmanager
def browser():
    with tempfile.TemporaryDirectory() as folder:
        home = Home(Path(folder, "home"))
        home.prepare()
        Path(home.config_file).write_text('[policy]\npreset = "open"\n')
        try:
            yield Browser(home)
        finally:
            stop_hub(home)


def play(browser, show, case):
    value = [] if case.value is None else [case.value]
    intent = ["--intent", f"case.{case.id}"]

    browser.must("open", show(case.old.scene) + case.path)
    selector = _selector(browser, case)
    lesson = browser.attempt(case, case.old, [selector, *value, *intent])
    if not lesson.found:
        raise Fault(f"{selector} fails on the old page: {lesson.reply['text']} {lesson.others}")

    url = show(case.new.scene) + case.path
    browser.must("open", url)
    # Playwright loads its scripts for a page's first selector, with or without an intent.
    browser.must("get", "box", "html")
    matches = browser.count(selector)
    given = [] if case.alone else [selector]
    ours = browser.attempt(case, case.new, [*given, *value, *intent], timeoutMs=TIMEOUT_MS)

    baseline = None
    # The pages are still, so a selector that matches nothing would only wait out its time.
    if matches:
        browser.must("open", url)
        baseline = browser.attempt(case, case.new, [selector, *value], timeoutMs=TIMEOUT_MS)
    return Result(case, selector, ours, baseline)


def _selector(browser, case):
    written = browser.run(SELECTORS, case.old.truth)
    candidates = (selector for kind in case.kinds for selector in written[kind])
    return next(selector for selector in candidates if browser.count(selector) == 1)
