"""Works out, from a spool's marks, which captions a video shows when, and each row's moment."""

import math
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby

from pilothouse.features.recording.marks import WAITING_STATES, StepMark, StepState

_READING_SECONDS = 3.0  # for which a caption outlasts its step
_LONGEST_RUNNING_SECONDS = 10.0
_WITHHELD_MARGIN_SECONDS = 0.5  # a page may be drawn only after the step that opened it has ended
_LEADS: dict[StepState, str] = {
    "failed": "Failed",
    "needs-approval": "Waiting for approval",
    "needs-person": "Waiting for a person",
    "waiting": "Waiting",
    "denied": "Denied",
    "missed": "Not answered",
    "withdrawn": "Withdrawn",
}

TimedSteps = list[tuple[float, StepMark]]


@dataclass(frozen=True)
class Caption:
    """One state of one step, and the seconds of video between which it is shown."""

    start: float
    end: float
    text: str
    state: StepState
    band: tuple[float, float] | None  # the top and bottom of its control, in CSS pixels


def find_moments(steps: TimedSteps) -> dict[int, float]:
    """Returns the seconds at which each row began, or went on after it had waited."""
    return {
        entry: next(at for at, mark in marks if mark.began == marks[-1][1].began)
        for entry, marks in _by_entry(steps).items()
    }


def find_captions(steps: TimedSteps, withheld: list[tuple[float, float]]) -> list[Caption]:
    """Returns the captions by their start. A step has none if the page was withheld meanwhile."""
    captions: list[Caption] = []
    for marks in _by_entry(steps).values():
        began, (ended, last) = marks[0][0], marks[-1]
        if last.state in ("running", *WAITING_STATES):
            ended = math.inf
        ended += _WITHHELD_MARGIN_SECONDS
        if not any(start <= ended and began <= end for start, end in withheld):
            captions += _captions_of(marks)
    return sorted(captions, key=lambda caption: caption.start)


def _by_entry(steps: TimedSteps) -> dict[int, TimedSteps]:
    rows = defaultdict(list)
    for at, mark in steps:
        rows[mark.entry].append((at, mark))
    return rows


def _captions_of(marks: TimedSteps) -> Iterator[Caption]:
    """Yields a caption for each state of a row, in the last words that the state had.

    A row gets its title and its control only once its step has found that control.
    """
    band = next((mark.band for _, mark in reversed(marks) if mark.band), None)
    runs = [list(run) for _, run in groupby(marks, key=lambda each: each[1].state)]
    ends = [*(run[0][0] for run in runs[1:]), math.inf]
    for run, end in zip(runs, ends, strict=True):
        start, last = run[0][0], run[-1][1]
        if last.state == "running":
            end = min(end, start + _LONGEST_RUNNING_SECONDS)
        elif last.state not in WAITING_STATES:
            end = min(end, start + _READING_SECONDS)
        if text := ": ".join(filter(None, [_LEADS.get(last.state), last.text])):
            yield Caption(start, end, text, last.state, band)
