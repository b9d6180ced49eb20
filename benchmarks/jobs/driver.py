"""Follows a plan as an agent would: by what the tool's replies have shown, and nothing else."""

import re
import time
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

from benchmarks.jobs import steps
from benchmarks.jobs.outline import Outline
from benchmarks.jobs.steps import Step, Target
from benchmarks.jobs.tools import Need, Tool

# A model takes time between two calls, in which the page goes on. Without that, a tool that
# replies at once would be charged for snapshots of pages that are half drawn.
SECONDS_BEFORE_ACTION = 0.5
SECONDS_BEFORE_LOOK = 3
PAUSES = (2, 4, 8)  # seconds, while something has not appeared
STALE = re.compile(r"stale|unknown ref|ref \S+ not found", re.IGNORECASE)


class Stuck(Exception):
    """Raised when a step cannot be done."""


class Driver:
    def __init__(self, tool: Tool, url: str) -> None:
        self._tool = tool
        self._first_valid = 0  # the earliest call whose reply still describes the page
        self._seen_whole_at = 0  # the count of calls when there was last no further snapshot
        self.values = {"url": url}

    def do(self, step: Step, *, is_last: bool) -> None:
        if not self._perform(step, is_last):
            raise Stuck(f"refused: {self._tool.calls[-1].reply[:300]}")
        if step.leaves or isinstance(step, steps.Open):
            self._forget_all_but_last()

    def _perform(self, step: Step, is_last: bool) -> bool:
        tool, text = self._tool, self._expand
        match step:
            case steps.Open(url):
                return tool.open(text(url))
            case steps.Click(target):
                return self._act(tool.click, target)
            case steps.DoubleClick(target):
                return self._act(tool.double_click, target)
            case steps.RightClick(target):
                return self._act(tool.right_click, target)
            case steps.Check(target):
                return self._act(tool.check, target, otherwise=tool.click)
            case steps.Fill(target, value, enter, replaces):
                fill = partial(tool.fill_and_enter, replaces=replaces) if enter else tool.fill
                return self._act(lambda element: fill(element, text(value)), target)
            case steps.Write():
                return self._write(step)
            case steps.Type(value):
                return self._act(lambda: tool.type(text(value)))
            case steps.Press(key):
                return self._act(lambda: tool.press(key))
            case steps.Select(target, option):
                return self._act(lambda element: tool.select(element, text(option)), target)
            case steps.Choose():
                return self._choose(step)
            case steps.Upload(target, file):
                upload = partial(tool.upload, file=tool.folder / file)
                return self._act(upload, target, otherwise=lambda _: upload("input[type=file]"))
            case steps.Drag(source, destination):
                return self._act(tool.drag, source, destination)
            case steps.Wait(words):
                shown = self._recall(lambda outline: outline.says(words))
                return bool(shown) or tool.wait(words) or tool.wait(words)
            case steps.Read(name, pattern, in_control):
                self.values[name] = self._read(text(pattern), in_control, is_last)
                return True
        raise TypeError(step)

    def _write(self, step: steps.Write) -> bool:
        tool, text = self._tool, self._expand(step.text)

        def by_keys(element: str) -> bool:
            enter = tool.focus if step.hidden_input else tool.click
            return enter(element) and (step.empty or tool.press("Control+a")) and tool.type(text)

        if tool.fills(step):
            return self._act(lambda each: tool.fill(each, text), step.target, otherwise=by_keys)
        return self._act(by_keys, step.target)

    def _choose(self, step: steps.Choose) -> bool:
        tool, option = self._tool, self._expand(step.option)

        def by_clicks(element: str) -> bool:
            front = self._recall(lambda outline: outline.drawn_over(element.removeprefix("@")))
            if not tool.click(tool.by_ref(front) if front else element):
                return False
            if step.search and not self._act(lambda: tool.type(option)):
                return False
            return self._act(
                tool.click, Target("option|generic|text|StaticText", re.escape(option))
            )

        if tool.chooses_in_drawn_lists:
            return self._act(
                lambda each: tool.select(each, option), step.target, otherwise=by_clicks
            )
        return self._act(by_clicks, step.target)

    def _act(
        self,
        action: Callable[..., bool],
        *targets: Target,
        otherwise: Callable[..., bool] | None = None,
    ) -> bool:
        """Act on the targets. After a refusal, fall back, or look again and try once more."""
        for _ in range(2):
            elements = [self._locate(target) for target in targets]
            time.sleep(SECONDS_BEFORE_ACTION)
            if action(*elements):
                return True
            if otherwise and not self._was_stale() and otherwise(*elements):
                return True
            if not targets:
                break
            self._forget_all_but_last()
        return False

    def _locate(self, target: Target) -> str:
        target = replace(target, name=self._expand(target.name), after=self._expand(target.after))
        named = filter(None, map(_longest_words, (target.name, target.after)))
        need = Need("|".join(named) or target.role, True, lambda outline: outline.ref(target))
        for _ in self._rounds():
            if ref := self._look_for(need):
                return self._tool.by_ref(ref)
            if words := self._recall(lambda outline: outline.words_without_ref(target)):
                return self._tool.by_words(words)
        raise Stuck(f"never shown: {target}")

    def _read(self, pattern: str, in_control: bool, is_last: bool) -> str:
        words = _longest_words(pattern)
        need = Need(words, in_control, lambda outline: outline.search(pattern), is_last)
        for _ in self._rounds():
            if found := self._look_for(need):
                return found
        raise Stuck(f"never shown: {pattern}")

    def _rounds(self) -> Iterator[None]:
        """Yield once, and again after each wait."""
        yield
        for seconds in PAUSES:
            self._tool.pause(seconds)
            yield

    def _look_for(self, need: Need) -> str | None:
        if found := self._recall(need.is_in):
            return found
        if self._seen_whole_at == len(self._tool.calls):
            return None
        time.sleep(SECONDS_BEFORE_LOOK)
        for _ in self._tool.looks(need):
            if found := self._recall(need.is_in):
                return found
        self._seen_whole_at = len(self._tool.calls)
        return None

    def _recall(self, find: Callable[[Outline], str | None]) -> str | None:
        """Search the replies that still describe the page, the newest first."""
        calls = reversed(self._tool.calls[self._first_valid :])
        return next(filter(None, (find(Outline(call.reply)) for call in calls)), None)

    def _was_stale(self) -> bool:
        return bool(STALE.search(self._tool.calls[-1].reply))

    def _forget_all_but_last(self) -> None:
        self._first_valid = len(self._tool.calls) - 1

    def _expand(self, text: str) -> str:
        return re.sub(r"\{([a-z]+)\}", lambda found: self.values[found[1]], text)


def _longest_words(pattern: str) -> str:
    """The longest plain words in each of a pattern's alternatives, as an agent would search for."""
    required = re.sub(r"\(\?.*?\)|\([^)]*\)\?|\\\w|\[.*?\]", ".", pattern)
    runs = (re.findall(r"\w[\w ]*\w:?", each) for each in required.split("|"))
    return "|".join(max(each, key=len) for each in runs if each)
