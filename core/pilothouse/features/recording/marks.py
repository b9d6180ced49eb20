"""Defines what a spool says of the mouse and of the journal's rows, beside its pictures."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from pilothouse.features.recording.spool import SpoolEntry, SpoolEntryKind

StepState = Literal[
    "running",
    "done",
    "failed",
    "needs-approval",
    "needs-person",  # for a hand-off or an answer
    "waiting",  # for the end of a pause or a take-over
    "denied",
    "missed",
    "withdrawn",
    "silent",  # the row has a moment, but no caption
]
WAITING_STATES = ("needs-approval", "needs-person", "waiting")


class PointerMark(NamedTuple):
    """Says where the agent's mouse is from now on, in the viewport's CSS pixels."""

    point: tuple[float, float] | None = None  # None if that is not known
    is_down: bool = False


class StepMark(NamedTuple):
    """Says how a row of the journal stands from now on."""

    entry: int
    began: float  # the row's `at`, which changes when a call that has waited goes on
    state: StepState
    text: str = ""
    band: tuple[float, float] | None = None  # the top and bottom of its control, in CSS pixels


@dataclass
class SpoolMarks:
    """Holds all that a spool says beside its pictures. Times are seconds of video."""

    pointers: list[tuple[float, PointerMark]] = field(default_factory=list)
    steps: list[tuple[float, StepMark]] = field(default_factory=list)
    withheld: list[tuple[float, float]] = field(default_factory=list)  # each start and end
    idle_seconds: float = 0  # that were left out


def read_marks(entries: Iterable[SpoolEntry]) -> SpoolMarks:
    marks = SpoolMarks()
    for entry in entries:
        match entry.kind:
            case SpoolEntryKind.POINTER:
                marks.pointers.append((entry.at, PointerMark(*entry.value)))
            case SpoolEntryKind.STEP:
                marks.steps.append((entry.at, StepMark(*entry.value)))
            case SpoolEntryKind.TICK:
                marks.idle_seconds = entry.value or 0
            case SpoolEntryKind.BLANK:
                marks.withheld.append((entry.at, math.inf))
            case SpoolEntryKind.PICTURE if marks.withheld and marks.withheld[-1][1] == math.inf:
                marks.withheld[-1] = marks.withheld[-1][0], entry.at
    return marks
